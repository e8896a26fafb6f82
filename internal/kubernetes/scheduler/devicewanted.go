package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// wantedDevices is the claims that the allocator has to serve for a pod on a node.
type wantedDevices struct {
	claims  []*resourceapi.DeviceClaim
	classes map[string]*resourceapi.DeviceClass
}

func (s *session) devicesWantedBy(pod *v1.Pod, node *v1.Node) wantedDevices {
	wanted := wantedDevices{classes: s.cache.devices.classes}
	var seen []*resourceapi.ResourceClaim
	for _, name := range kube.DeviceClaims(pod) {
		claim := s.claim(name.Namespace, name.Name)
		if claim != nil && claim.Status.Allocation == nil && !slices.Contains(seen, claim) {
			seen = append(seen, claim)
			wanted.claims = append(wanted.claims, &claim.Spec.Devices)
		}
	}
	if pod.Status.ExtendedResourceClaimStatus != nil {
		return wanted
	}

	// The plugin makes a claim for each extended resource that a class backs and the node does not list.
	for name, amount := range kube.Requests(pod) {
		class := s.cache.devices.extended.GetDeviceClass(name)
		if listed := node.Status.Allocatable[name]; class != nil && listed.IsZero() {
			request := resourceapi.DeviceRequest{Exactly: &resourceapi.ExactDeviceRequest{DeviceClassName: class.Name, Count: amount.Value()}}
			wanted.claims = append(wanted.claims, &resourceapi.DeviceClaim{Requests: []resourceapi.DeviceRequest{request}})
		}
	}
	return wanted
}

// alternativesOf lists the ways to serve a request.
func alternativesOf(request *resourceapi.DeviceRequest) []resourceapi.DeviceSubRequest {
	exact := request.Exactly
	if exact == nil {
		return request.FirstAvailable
	}
	return []resourceapi.DeviceSubRequest{{
		DeviceClassName: exact.DeviceClassName,
		Selectors:       exact.Selectors,
		AllocationMode:  exact.AllocationMode,
		Count:           exact.Count,
		Tolerations:     exact.Tolerations,
	}}
}

// leastCount is the fewest devices that serve an alternative.
func leastCount(alternative *resourceapi.DeviceSubRequest) int {
	if alternative.AllocationMode == resourceapi.DeviceAllocationModeAll {
		return 1
	}
	return int(min(alternative.Count, resourceapi.AllocationResultsMaxSize))
}

// mayAbortSearch reports whether a request for all devices may break a constraint. The allocator then fails
// in place of trying on, so even an alternative that cannot fit can decide the answer.
func mayAbortSearch(claim *resourceapi.DeviceClaim) bool {
	if len(claim.Constraints) == 0 {
		return false
	}
	for i := range claim.Requests {
		for _, alternative := range alternativesOf(&claim.Requests[i]) {
			if alternative.AllocationMode == resourceapi.DeviceAllocationModeAll {
				return true
			}
		}
	}
	return false
}

func hasAdminAccess(request *resourceapi.DeviceRequest) bool {
	return request.Exactly != nil && ptr.Deref(request.Exactly.AdminAccess, false)
}

// selectorsOf is in the allocator's order: the class's first.
func (w wantedDevices) selectorsOf(alternative *resourceapi.DeviceSubRequest) []resourceapi.DeviceSelector {
	class := w.classes[alternative.DeviceClassName]
	if class == nil {
		return alternative.Selectors
	}
	return append(slices.Clip(class.Spec.Selectors), alternative.Selectors...)
}

// mayBeCostly reports whether some selector's estimated cost is above the limit. Its real cost is often far less.
func (w wantedDevices) mayBeCostly() bool {
	costly := func(selector resourceapi.DeviceSelector) bool {
		return selector.CEL != nil && kube.CompileDeviceSelector(selector.CEL.Expression).MaxCost > maxSelectorCost
	}
	for _, claim := range w.claims {
		for i := range claim.Requests {
			for _, alternative := range alternativesOf(&claim.Requests[i]) {
				if slices.ContainsFunc(w.selectorsOf(&alternative), costly) {
					return true
				}
			}
		}
	}
	return false
}
