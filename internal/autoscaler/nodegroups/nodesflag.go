package nodegroups

import (
	"fmt"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

// listNodesFlags reads --nodes. It takes a short name or a pool's as well as an id, so that nobody has to type a UUID.
func listNodesFlags(f *finder) error {
	names := f.names()
	for _, bounds := range f.settings.Nodes {
		bounds.ID = idInNodesFlag(f.settings.Options.CloudProvider, bounds.ID)
		if declared := f.store.Find(apis.Group, "NodeGroup", "", bounds.ID); f.isDeclared(bounds.ID) {
			f.diagnostics.Add(declared.Diagnose(diag.Simulated, "", "its sizes win over those of --nodes"))
		}
		var named []*Group
		if f.lookup(bounds.ID) == nil {
			named = f.groupsOfPool(bounds.ID)
			if len(named) == 0 {
				named = names.meant(bounds.ID)
			}
			if groups := names.answering[bounds.ID]; len(named) == 0 && len(groups) > 0 {
				return fmt.Errorf("--nodes: %w", names.ambiguous(bounds.ID, groups))
			}
		}
		if len(named) == 0 {
			inPool := func(node *v1.Node) bool { return node.Labels[gkePoolLabel] == bounds.ID }
			for _, zonal := range splitByZone(bounds.ID, filter(f.nodes().byPool[bounds.ID], inPool)) {
				named = append(named, f.group(zonal.ID))
			}
		}
		for _, group := range named {
			group.MinSize = bounds.Min
			group.MaxSize = bounds.Max
			group.sized = true
			group.sizedByFlag = true
		}
	}
	f.complete = f.complete || len(f.settings.Nodes) > 0 && len(f.settings.AutoDiscovery) == 0
	return nil
}
