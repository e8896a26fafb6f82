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
	}
	return nil
}
