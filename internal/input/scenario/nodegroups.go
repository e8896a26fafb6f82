package scenario

import (
	"fmt"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

func (s *Scenario) readNodeGroups(store *objects.Store) error {
	var diagnostics diag.List
	found, err := nodegroups.Find(store, &s.Input.Cluster, &s.Settings, &diagnostics)
	if err != nil {
		return err
	}
	s.Found = found
	s.Diagnostics.Add(diagnostics...)
	s.Unrepeatable.Add(diagnostics.Where(func(kind *diag.Kind) bool { return kind == diag.InputCutShort })...)
	s.Source.Zones = map[string][]string{}
	s.Input.NodeGroupInfos = map[string]decision.NodeGroupInfo{}
	nodes := len(s.Input.Cluster.Nodes)
	for _, group := range found.Groups {
		info := group.Info
		target := group.TargetSize()
		for _, member := range group.Members {
			info.Members = append(info.Members, member.Name)
		}
		nodes += max(0, target-len(info.Members))
		if nodes > objects.MaxNodes {
			tooMany := fmt.Sprintf("%d takes the input past the limit of %d nodes", target, objects.MaxNodes)
			if group.Declared != nil {
				return group.Declared.Problemf("spec.targetSize", "%s", tooMany)
			}
			return fmt.Errorf("node group %s: its target size of %s", group.ID, tooMany)
		}
		s.Input.NodeGroups = append(s.Input.NodeGroups, decision.NewNodeGroup(group.ID, group.MinSize, group.MaxSize, target))
		s.Input.NodeGroupInfos[group.ID] = info
		s.Source.Zones[group.ID] = group.Zones()
	}
	return s.findOutOfStock()
}

// findOutOfStock turns the names that --out-of-stock gives into ids.
func (s *Scenario) findOutOfStock() error {
	var ids []string
	for _, name := range s.Disruptions.OutOfStock {
		groups, err := s.Found.Named(name)
		if err != nil {
			return fmt.Errorf("--out-of-stock: %w", err)
		}
		for _, group := range groups {
			ids = append(ids, group.ID)
		}
	}
	s.Source.OutOfStock = ids
	return nil
}
