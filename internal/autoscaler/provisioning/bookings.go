package provisioning

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// bookings keep room as the autoscaler does: by placing the requests' pods again, before anything else, in every loop.
// The largest pods come first. Pods are placed round-robin, so small ones would otherwise leave no node whole for them.
type bookings []booking

type booking struct {
	size []int64
	pods []*v1.Pod
}

func (b bookings) with(pods ...*v1.Pod) bookings {
	for _, pod := range pods {
		requests := kube.Requests(pod)
		size := []int64{kube.GPUs(requests), requests.Cpu().MilliValue(), requests.Memory().Value()}
		at, found := slices.BinarySearchFunc(b, size, func(other booking, size []int64) int { return slices.Compare(size, other.size) })
		if !found {
			b = slices.Insert(b, at, booking{size: size})
		}
		b[at].pods = append(b[at].pods, pod)
	}
	return b
}

func (b bookings) injected() decision.InjectedPods {
	injected := decision.InjectedPods{NonTriggering: true}
	for _, booked := range b {
		injected.Pods = append(injected.Pods, booked.pods...)
	}
	return injected
}
