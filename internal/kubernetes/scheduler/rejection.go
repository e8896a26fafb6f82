package scheduler

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/equivalence"
)

// Rejection says why a node, or a node group, is not an option for a pod.
type Rejection = equivalence.Rejection

func rejectionBy(plugin string, messages ...string) *Rejection {
	return &Rejection{Plugin: plugin, Messages: append([]string{}, messages...)}
}

// rejectionFrom is nil for a success. As upstream, it counts a plugin's error as a rejection.
func rejectionFrom(status *fwk.Status) *Rejection {
	if status.IsSuccess() {
		return nil
	}
	rejection := rejectionBy(status.Plugin(), status.Reasons()...)
	if rejection.Plugin == names.NodeResourcesFit {
		slices.SortFunc(rejection.Messages, compareShortages) // The plugin lists extended resources in map order.
	}
	return rejection
}

// shortage is NodeResourcesFit's message for a resource.
func shortage(name v1.ResourceName) string {
	if name == v1.ResourcePods {
		return "Too many pods"
	}
	return "Insufficient " + string(name)
}

var leadingShortages = []string{
	shortage(v1.ResourcePods), shortage(v1.ResourceCPU), shortage(v1.ResourceMemory), shortage(v1.ResourceEphemeralStorage),
}

func compareShortages(a, b string) int {
	rank := func(message string) int {
		if i := slices.Index(leadingShortages, message); i >= 0 {
			return i
		}
		return len(leadingShortages)
	}
	if rank(a) != rank(b) {
		return rank(a) - rank(b)
	}
	return strings.Compare(a, b)
}
