package simulator

import (
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/dynamic-resource-allocation/resourceclaim"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

// history names a template and the sequence of claims put on a copy of it.
//
// The allocator is deterministic, so two nodes with one history have the same
// devices left. We run it for the first of them, and for the others only look
// up its answer. Their allocations are owed: they are made if a plugin ever
// needs to see that node's devices.
//
// A template's own history is negative, and later ones count up from 1.
type history int32

const (
	// unknownHistory is a node that the allocator must always be asked about.
	unknownHistory history = 0
	// exhausted is the outcome of a step whose claims do not fit.
	exhausted history = -1 << 31
)

// step is a pod's claims arriving on a node with some history.
type step struct {
	from   history
	claims string
}

// appendClaims fingerprints a pod's claims. It fails unless they are all the pod's own and not yet allocated.
func (s *Snapshot) appendClaims(key []byte, pod *v1.Pod) ([]byte, bool) {
	for i := range pod.Spec.ResourceClaims {
		name, generated, err := resourceclaim.Name(pod, &pod.Spec.ResourceClaims[i])
		if err != nil || name == nil || !generated {
			return key, false
		}
		claim := s.claim(pod.Namespace, *name)
		if claim == nil || claim.Status.Allocation != nil || claim.DeletionTimestamp != nil || !metav1.IsControlledBy(claim, pod) {
			return key, false
		}
		key = fingerprint.Message(key, &claim.Spec)
	}
	return key, true
}

// learn records the allocator's answer for a step.
func (d *deviceLedger) learn(taken step, fits bool) {
	if _, known := d.outcomes[taken]; known || taken.from == unknownHistory {
		return
	}
	if d.outcomes == nil {
		d.outcomes = map[step]history{}
	}
	d.outcomes[taken] = exhausted
	if fits {
		d.outcomes[taken] = history(len(d.outcomes))
	}
}

func (d *deviceLedger) owe(node int, pod *v1.Pod) {
	if d.owed == nil {
		d.owed = map[int][]*v1.Pod{}
	}
	d.owed[node] = append(slices.Clip(d.owed[node]), pod) // Forks share these lists.
}

// preFilterFor starts a cycle that sees the devices of one node only, and is valid for that node only.
func (s *session) preFilterFor(pod *v1.Pod, node int, without ...string) *cycle {
	s.settle(node)
	s.focus = node
	defer func() { s.focus = wholeCluster }()
	return s.preFilterAlone(pod, without...)
}

var allButDevices = slices.DeleteFunc(slices.Clone(standardFilters), func(name string) bool { return name == names.DynamicResources })

// settle makes the allocations that a node is owed.
func (s *session) settle(node int) {
	owed := s.devices.owed[node]
	delete(s.devices.owed, node)
	for _, pod := range owed {
		c := s.preFilterFor(pod, node, allButDevices...)
		if rejection := s.filter(c, node); rejection == nil {
			s.reserve(c, node)
		} else if s.err == nil {
			s.err = fmt.Errorf("devices for pod %s/%s fitted one node but not its twin: %v", pod.Namespace, pod.Name, rejection.Messages)
		}
	}
}

func (s *session) settleAll() {
	if len(s.devices.owed) == 0 {
		return
	}
	for _, node := range slices.Sorted(maps.Keys(s.devices.owed)) {
		s.settle(node)
	}
}
