package decision

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/diag"
)

var claimsIgnored = diag.AutoscalerMisled.New(diag.Flag("enable-dynamic-resource-allocation"),
	"dynamic resource allocation is off in this autoscaler, so it plans as if pods claimed no devices; "+
		"releases 1.32 to 1.34 need --enable-dynamic-resource-allocation")

// withoutClaims is a pending pod as an autoscaler without dynamic resource allocation sees it.
func withoutClaims(pod *v1.Pod) *v1.Pod {
	pod = new(*pod)
	pod.Spec.ResourceClaims = nil
	pod.Status.ResourceClaimStatuses = nil
	return pod
}

// findAwaitingDevices finds the members that have published fewer pools of devices than a new node of their group has.
func (v *View) findAwaitingDevices(awaiting sets.Set[string]) {
	if !*v.options.DynamicResourceAllocation || !v.release.Has(releases.AwaitsResourceSlices) {
		return
	}
	for _, group := range v.moment.NodeGroups {
		info := v.moment.NodeGroupInfos[group.Id()]
		var declared, copied map[string]int
		if info.Template != nil {
			declared = completePools(info.Template.ResourceSlices)
		}
		if v.cluster.ResourceSlices.Len() > 0 && v.release.Has(releases.AwaitsSlicesOfCopies) {
			if at := slices.IndexFunc(info.Members, v.isOldWithDevices); at >= 0 {
				copied = completePools(v.cluster.SlicesOn(info.Members[at]))
			}
		}
		if len(declared)+len(copied) == 0 {
			continue
		}
		for _, name := range info.Members {
			wanted := declared
			isNew := v.isNew(v.known.node(name))
			published := completePools(v.cluster.SlicesOn(name))
			if copied != nil && (isNew || len(v.cluster.SlicesOn(name)) > 0) { // A copy of a member wins over the declared template.
				wanted = nil
			}
			if copied != nil && isNew { // Among older members, any might have been the one that was copied.
				wanted = copied
			}
			for driver, pools := range wanted {
				if published[driver] < pools {
					awaiting.Insert(name)
				}
			}
			if awaiting.Has(name) && !isNew {
				v.diagnostics.AddNew(diag.Simulated.New(diag.NodeGroup(group.Id()),
					"node group %s has nodes that lack the ResourceSlices of its template, so they count as unready", group.Id()))
			}
		}
	}
}

func (v *View) isOldWithDevices(node string) bool {
	return len(v.cluster.SlicesOn(node)) > 0 && !v.isNew(v.known.node(node))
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
