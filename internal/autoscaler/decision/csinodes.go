package decision

import (
	"slices"
	"strings"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// csiNode is nil unless the autoscaler reads CSINodes.
func (a *Autoscaler) csiNode(name string) *storagev1.CSINode {
	if !a.options.CSINodeAwareScheduling {
		return nil
	}
	return a.cluster.CSINodes.Named(name)
}

// findAwaitingDrivers finds the members that lack a CSI driver of their group's declared template.
func (v *View) findAwaitingDrivers(awaiting sets.Set[string]) {
	if !v.options.CSINodeAwareScheduling {
		return
	}
	for _, group := range v.moment.NodeGroups {
		info := v.moment.NodeGroupInfos[group.Id()]
		declared := info.Template
		if declared == nil || declared.CSINode == nil || declared.Node == nil || strings.HasPrefix(declared.Node.Name, templatePrefix) {
			continue // A remembered copy of a member is not the provider's template.
		}
		for _, name := range info.Members {
			own := v.csiNode(name)
			at := slices.IndexFunc(declared.CSINode.Spec.Drivers, func(driver storagev1.CSINodeDriver) bool { return kube.CSIDriverOf(own, driver.Name) == nil })
			if own == nil || at < 0 {
				continue
			}
			awaiting.Insert(name)
			if !v.isNew(v.known.node(name)) {
				v.diagnostics.AddNew(diag.Simulated.New(diag.NodeGroup(group.Id()),
					"node group %s has nodes that lack the CSI driver %s of its template, so they count as unready",
					group.Id(), declared.CSINode.Spec.Drivers[at].Name))
			}
		}
	}
}
