package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

const claimCopiesKey fwk.StateKey = "scaleupsim/claimCopies"

// claimCopies are the claims with alternatives that the plugin holds in one cycle, by the devices of each original.
//
// The allocator tries every combination of devices for one alternative before it turns to the next, and has no
// option to skip one. So we edit the claim for the length of a search. Other goroutines read the original.
type claimCopies map[*resourceapi.DeviceClaim]*resourceapi.ResourceClaim

// Clone shares the copies, as the plugin's own state does.
func (c claimCopies) Clone() fwk.StateData { return c }

// copyClaimsWithAlternatives is nil for most pods.
func (s *session) copyClaimsWithAlternatives(pod *v1.Pod) claimCopies {
	hasAlternatives := func(request resourceapi.DeviceRequest) bool { return len(request.FirstAvailable) > 1 }

	var copies claimCopies
	for _, name := range kube.DeviceClaims(pod) {
		claim := s.claim(name.Namespace, name.Name)
		if claim == nil || claim.Status.Allocation != nil || !slices.ContainsFunc(claim.Spec.Devices.Requests, hasAlternatives) {
			continue
		}
		if copies == nil {
			copies = claimCopies{}
		}
		copies[&claim.Spec.Devices] = claim.DeepCopy()
	}
	return copies
}

func claimCopiesIn(state fwk.CycleState) claimCopies {
	data, err := state.Read(claimCopiesKey)
	if err != nil { // No claim has alternatives.
		return nil
	}
	return data.(claimCopies)
}

// ruleOut makes alternatives select no device. They stay in their list, since a node's score depends on the place of the one chosen.
func (c claimCopies) ruleOut(impossible []alternativeID) (restore func()) {
	selectors := map[*resourceapi.DeviceSubRequest][]resourceapi.DeviceSelector{}
	for _, id := range impossible {
		claim := c[id.claim]
		if claim == nil {
			continue
		}
		alternative := &claim.Spec.Devices.Requests[id.request].FirstAvailable[id.index]
		if alternative.AllocationMode == resourceapi.DeviceAllocationModeAll { // It has one combination, whose size the allocator checks.
			continue
		}
		selectors[alternative] = alternative.Selectors
		alternative.Selectors = []resourceapi.DeviceSelector{{CEL: &resourceapi.CELDeviceSelector{Expression: "false"}}}
	}

	return func() {
		for alternative, original := range selectors {
			alternative.Selectors = original
		}
	}
}
