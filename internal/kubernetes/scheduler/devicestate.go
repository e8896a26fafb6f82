package scheduler

import (
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/dynamic-resource-allocation/resourceclaim"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

// deviceState identifies a template and the sequence of claims allocated on a copy of it.
//
// The allocator is deterministic, so two nodes in one state have the same devices
// left. We run it for the first of them and reuse its verdict for the others, whose
// allocations are deferred until a plugin needs to see that node's devices.
//
// A template's own state is negative, and later ones count up from 1.
type deviceState int32

const (
	// unknownState is a node that the allocator must always be asked about.
	unknownState deviceState = 0
	// exhausted is the outcome of a step whose claims do not fit.
	exhausted deviceState = -1 << 31
)

// step is a pod's claims arriving on a node in some state.
type step struct {
	from   deviceState
	claims string
}

// podClaims is what the fast engine needs to know of a pod's device claims.
type podClaims struct {
	// specs is the fingerprint of claims that are not allocated yet. If one is shared, its allocation cannot be deferred.
	specs  string
	shared bool
	// node is set instead if they are all allocated, on that node.
	node string
}

func (c podClaims) any() bool { return c != podClaims{} }

// readClaims fails on any other mix of claims, and on those that the plugin would refuse.
func (s *session) readClaims(pod *v1.Pod) (found podClaims, known bool) {
	seen := make([]*resourceapi.ResourceClaim, 0, 4)
	s.specs = s.specs[:0]
	for i := range pod.Spec.ResourceClaims {
		name, generated, err := resourceclaim.Name(pod, &pod.Spec.ResourceClaims[i])
		if err != nil || name == nil {
			return found, false
		}
		claim := s.claim(pod.Namespace, *name)
		if claim == nil || claim.DeletionTimestamp != nil || slices.Contains(seen, claim) {
			return found, false
		}
		seen = append(seen, claim)
		// Another pod's own claim may have been deferred.
		if generated && !metav1.IsControlledBy(claim, pod) || !generated && isPodsOwn(claim) {
			return found, false
		}
		if claim.Status.Allocation == nil {
			s.specs = fingerprint.Message(s.specs, &claim.Spec)
			found.shared = found.shared || !generated
			continue
		}
		found.node = onlyNode(claim.Status.Allocation.NodeSelector)
		if found.node == "" {
			return found, false
		}
	}
	if s.lastSpecs != string(s.specs) { // Replicas come in runs, and can share the string.
		s.lastSpecs = string(s.specs)
	}
	found.specs = s.lastSpecs
	return found, found.specs == "" || found.node == ""
}

func isPodsOwn(claim *resourceapi.ResourceClaim) bool {
	owner := metav1.GetControllerOfNoCopy(claim)
	return owner != nil && owner.Kind == "Pod"
}

// onlyNode is empty unless the selector is the one that the allocator writes for a node's own devices.
func onlyNode(selector *v1.NodeSelector) string {
	if selector == nil || len(selector.NodeSelectorTerms) != 1 || len(selector.NodeSelectorTerms[0].MatchFields) != 1 {
		return ""
	}
	if field := selector.NodeSelectorTerms[0].MatchFields[0]; field.Key == metav1.ObjectNameField && field.Operator == v1.NodeSelectorOpIn && len(field.Values) == 1 {
		return field.Values[0]
	}
	return ""
}

// learn records the allocator's answer for a step.
func (d *deviceAllocations) learn(taken step, fits bool) {
	if _, known := d.outcomes[taken]; known || taken.from == unknownState {
		return
	}
	if d.outcomes == nil {
		d.outcomes = map[step]deviceState{}
	}
	d.outcomes[taken] = exhausted
	if fits {
		d.outcomes[taken] = deviceState(len(d.outcomes))
	}
}

func (d *deviceAllocations) deferAllocation(node int, pod *v1.Pod) {
	if d.deferred == nil {
		d.deferred = map[int][]*v1.Pod{}
	}
	d.deferred[node] = append(d.deferred[node], pod)
}

// preFilterFor starts a cycle that sees the devices of one node only, and is valid for that node only.
func (s *session) preFilterFor(pod *v1.Pod, node int, without ...string) *cycle {
	s.allocateDeferred(node)
	s.focus = node
	defer func() { s.focus = wholeCluster }()
	return s.preFilterAlone(pod, without...)
}

var allButDevices = slices.DeleteFunc(slices.Clone(standardFilters), func(name string) bool { return name == names.DynamicResources })

// allocateDeferred makes a node's deferred allocations.
func (s *session) allocateDeferred(node int) {
	deferred := s.devices.deferred[node]
	delete(s.devices.deferred, node)
	for _, pod := range deferred {
		c := s.preFilterFor(pod, node, allButDevices...)
		if rejection := s.filter(c, node); rejection == nil {
			s.reserve(c, node)
		} else if s.err == nil {
			s.err = fmt.Errorf("devices for pod %s/%s fitted one node but not an identical one: %v", pod.Namespace, pod.Name, rejection.Messages)
		}
	}
}

func (s *session) allocateAllDeferred() {
	if len(s.devices.deferred) == 0 {
		return
	}
	for _, node := range slices.Sorted(maps.Keys(s.devices.deferred)) {
		s.allocateDeferred(node)
	}
}
