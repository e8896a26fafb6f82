package timeline

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

func (s *Setup) withBuffers(injected []decision.InjectedPods, pods []*v1.Pod) []decision.InjectedPods {
	if len(pods) == 0 {
		return injected
	}
	return append(slices.Clip(injected), decision.InjectedPods{Pods: s.edited(pods), ByPriority: true})
}

// bufferPods follow the workloads, if the controllers act.
func (s *Simulation) bufferPods() ([]*v1.Pod, error) {
	if s.history.Setup.detached {
		return s.history.Setup.source.BufferPods, nil
	}
	return s.plane.controllers.BufferPods()
}

// realPending counts the pending pods without those of buffers.
func realPending(record *decision.Record) int {
	count := record.Pending.Count
	for _, injected := range record.Injected {
		if injected.ByPriority {
			count -= len(injected.Pods)
		}
	}
	return count
}

// bufferPlacement is the room that a loop found for the buffers. Their pods are never bound, so at rest this is where they are.
func bufferPlacement(layout decision.Layout) (placement decision.Placement) {
	for pod, node := range layout.Placed() {
		if kube.IsBuffer(pod) {
			placement.Pods = append(placement.Pods, pod)
			placement.Nodes = append(placement.Nodes, node)
		}
	}
	return placement
}
