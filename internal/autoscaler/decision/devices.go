package decision

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/diag"
)

var claimsIgnored = diag.AutoscalerMisled.New(diag.Flag("enable-dynamic-resource-allocation"),
	"dynamic resource allocation is off in this autoscaler, so it plans as if pods claimed no devices; "+
		"releases 1.32 to 1.34 need --enable-dynamic-resource-allocation")

// withoutClaims is a pending pod as an autoscaler without dynamic resource allocation sees it.
func (a *Autoscaler) withoutClaims(pod *v1.Pod) *v1.Pod {
	a.diagnostics.AddNew(claimsIgnored)
	pod = new(*pod)
	pod.Spec.ResourceClaims = nil
	pod.Status.ResourceClaimStatuses = nil
	return pod
}

// findAwaitingDevices finds the members that have published fewer pools of devices than a new node of their group has.
func (a *Autoscaler) findAwaitingDevices(c *nodeStates) {
	if !*a.options.DynamicResourceAllocation || !a.release.Has(releases.AwaitsResourceSlices) {
		return
	}
	for _, group := range a.input.NodeGroups {
		info := a.input.NodeGroupInfos[group.Id()]
		var declared, copied map[string]int
		if info.Template != nil {
			declared = completePools(info.Template.ResourceSlices)
		}
		if len(c.slices) > 0 && a.release.Has(releases.AwaitsSlicesOfCopies) {
			if at := slices.IndexFunc(info.Members, func(name string) bool { return len(c.slices[name]) > 0 && !a.isNew(c.byName[name]) }); at >= 0 {
				copied = completePools(c.slices[info.Members[at]])
			}
		}
		if len(declared)+len(copied) == 0 {
			continue
		}
		for _, name := range info.Members {
			wanted := declared
			isNew := a.isNew(c.byName[name])
			published := completePools(c.slices[name])
			if copied != nil && (isNew || len(c.slices[name]) > 0) { // A copy of a member wins over the declared template.
				wanted = nil
			}
			if copied != nil && isNew { // Among older members, any might have been the one that was copied.
				wanted = copied
			}
			for driver, pools := range wanted {
				if published[driver] < pools {
					c.awaiting.Insert(name)
				}
			}
			if c.awaiting.Has(name) && !isNew {
				a.diagnostics.AddNew(diag.Simulated.New(diag.NodeGroup(group.Id()),
					"node group %s has nodes that lack the ResourceSlices of its template, so they count as unready", group.Id()))
			}
		}
	}
}

// completePools counts, by driver, the pools that have all their slices.
func completePools(resourceSlices []*resourceapi.ResourceSlice) map[string]int {
	if len(resourceSlices) == 0 {
		return nil
	}
	type pool struct {
		driver string
		resourceapi.ResourcePool
	}
	seen := map[pool]int64{}
	complete := map[string]int{}
	for _, slice := range resourceSlices {
		key := pool{slice.Spec.Driver, slice.Spec.Pool}
		seen[key]++
		if seen[key] == max(1, key.ResourceSliceCount) {
			complete[key.driver]++
		}
	}
	return complete
}
