package provisioning

import (
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// bookings keep room as the autoscaler does: by placing the requests' pods again, before anything else, in every loop.
type bookings struct {
	// list has the largest pods first. Pods are placed round-robin, so small ones would otherwise spoil every node for them.
	list     []booking
	requests map[string]bool
}

type booking struct {
	size []int64
	pods []*v1.Pod
}

// A pending pod with this annotation takes room that is there, but never causes a scale-up.
var takesRoomOnly = map[string]string{kube.DaemonSetPodAnnotation: "true"}

func (b *bookings) add(r *Request) {
	if b.requests == nil {
		b.requests = map[string]bool{}
	}
	b.requests[r.Name] = true
	for _, pod := range r.Pods {
		b.addPod(pod)
	}
}

func (b *bookings) addPod(pod *v1.Pod) {
	requests := kube.Requests(pod)
	size := []int64{kube.GPUs(requests), requests.Cpu().MilliValue(), requests.Memory().Value()}
	at, found := slices.BinarySearchFunc(b.list, size, func(other booking, size []int64) int { return slices.Compare(size, other.size) })
	if !found {
		b.list = slices.Insert(b.list, at, booking{size: size})
	}
	b.list[at].pods = append(b.list[at].pods, standIn(pod, takesRoomOnly))
}

func (b *bookings) pods() []*v1.Pod {
	var pods []*v1.Pod
	for _, booked := range b.list {
		pods = append(pods, booked.pods...)
	}
	return pods
}

// standIn goes before every ordinary pod, and is never too young, expendable or gated.
func standIn(pod *v1.Pod, annotations map[string]string) *v1.Pod {
	clone := new(*pod)
	clone.Annotations, clone.CreationTimestamp = annotations, metav1.Time{}
	clone.Spec.Priority, clone.Spec.SchedulingGates = new(int32(math.MaxInt32)), nil
	return clone
}
