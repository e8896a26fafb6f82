package decision

import (
	"slices"
	"strings"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// csiNodesByName is empty unless the autoscaler reads CSINodes.
func (a *Autoscaler) csiNodesByName() map[string]*storagev1.CSINode {
	if !a.options.CSINodeAwareScheduling {
		return nil
	}
	byName := make(map[string]*storagev1.CSINode, len(a.input.Cluster.CSINodes))
	for _, csiNode := range a.input.Cluster.CSINodes {
		byName[csiNode.Name] = csiNode
	}
	return byName
}

// findAwaitingDrivers finds the members that lack a CSI driver of their group's declared template.
func (a *Autoscaler) findAwaitingDrivers(c *nodeStates) {
	if len(c.csiNodes) == 0 {
		return
	}
	for _, group := range a.input.NodeGroups {
		info := a.input.NodeGroupInfos[group.Id()]
		declared := info.Template
		if declared == nil || declared.CSINode == nil || declared.Node == nil || strings.HasPrefix(declared.Node.Name, templatePrefix) {
			continue // A remembered copy of a member is not the provider's template.
		}
		for _, name := range info.Members {
			own := c.csiNodes[name]
			at := slices.IndexFunc(declared.CSINode.Spec.Drivers, func(driver storagev1.CSINodeDriver) bool { return kube.CSIDriverOf(own, driver.Name) == nil })
			if own == nil || at < 0 {
				continue
			}
			c.awaiting.Insert(name)
			if !a.isNew(c.byName[name]) {
				a.diagnostics.AddNew(diag.Simulated.New(diag.NodeGroup(group.Id()),
					"node group %s has nodes that lack the CSI driver %s of its template, so they count as unready",
					group.Id(), declared.CSINode.Spec.Drivers[at].Name))
			}
		}
	}
}
