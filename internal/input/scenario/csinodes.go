package scenario

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// warnOfCSINodes says where the input and --enable-csi-node-aware-scheduling do not go together.
func (s *Scenario) warnOfCSINodes() {
	if !s.Options.CSINodeAwareScheduling {
		for _, group := range s.Input.NodeGroups {
			if template := s.Input.NodeGroupInfos[group.Id()].Template; template != nil && template.CSINode != nil {
				ignored := diag.Simulated.New(diag.NodeGroup(group.Id()),
					"node group %s declares attach limits, which the autoscaler ignores without --enable-csi-node-aware-scheduling", group.Id())
				s.Diagnostics.Add(ignored.On("attach limits"))
			}
		}
		return
	}
	without := sets.New[string]()
	for _, node := range s.Input.Cluster.Nodes {
		without.Insert(node.Name)
	}
	for _, csiNode := range s.Input.Cluster.CSINodes {
		without.Delete(csiNode.Name)
	}
	if len(without) > 0 {
		nodes := sets.List(without)
		s.Diagnostics.Add(diag.AutoscalerDiffers.About(diag.Each(diag.Node, nodes), "the input has no CSINode for %s, so no attach limit is assumed there; "+
			"with --enable-csi-node-aware-scheduling, every loop of the autoscaler fails while a node really has none", words.Some(nodes, 3)))
	}
}
