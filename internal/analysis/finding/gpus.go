package finding

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

func hasGPU(node *v1.Node) bool { return kube.GPUs(node.Status.Allocatable) > 0 }

// withoutGPU names the nodes that offer none, and no devices either: those with an accelerator label, and the others.
func withoutGPU(h *timeline.History, nodes []*v1.Node, withDevices sets.Set[string]) (labelled, others []string) {
	provider := releases.Of(h.Last.Flags.AutoscalerVersion).Provider(h.Last.Flags.CloudProvider)
	for _, node := range nodes {
		switch _, accelerated := provider.GPUType(node.Labels); {
		case hasGPU(node) || withDevices.Has(node.Name):
		case accelerated:
			labelled = append(labelled, node.Name)
		default:
			others = append(others, node.Name)
		}
	}
	return labelled, others
}

func nodesWithDevices(h *timeline.History) sets.Set[string] {
	nodes := sets.New[string]()
	for _, slice := range h.Input.Cluster.ResourceSlices {
		if slice.Spec.NodeName != nil {
			nodes.Insert(*slice.Spec.NodeName)
		}
	}
	return nodes
}

// ungroupedGPUs are nodes whose GPUs the autoscaler can count neither from the node nor from a template.
func ungroupedGPUs(h *timeline.History) []Finding {
	nodes, _ := withoutGPU(h, h.Input.Cluster.Nodes, nodesWithDevices(h))
	if len(nodes) == 0 || len(h.Groups) == 0 {
		return nil
	}
	grouped := sets.New[string]()
	for _, group := range h.Groups {
		grouped.Insert(group.Info.Members...)
	}
	nodes = slices.DeleteFunc(nodes, grouped.Has)
	if len(nodes) == 0 {
		return nil
	}
	f := Finding{Kind: UngroupedGPU, Nodes: nodes, Detail: fmt.Sprintf(
		"the real autoscaler fails every scale-up, since it cannot count the GPUs of a node that has an accelerator label, no allocatable GPU and no node group: %s; "+
			"start the device plugin there, or remove the label", words.Some(nodes, mostNames))}
	return []Finding{f.doubting(diag.UngroupedGPUNode, diag.Each(diag.Node, nodes))}
}

func missingGPUs(h *timeline.History) (found []Finding) {
	withDevices := nodesWithDevices(h)
	for _, group := range h.Groups {
		add := func(nodes []string, consequence string) {
			if len(nodes) > 0 {
				found = append(found, Finding{Kind: GPUMissing, NodeGroup: group.ID, Nodes: nodes, Detail: fmt.Sprintf(
					"no GPU is allocatable yet on %s of %s, so check the driver and the device plugin; %s", words.Some(nodes, mostNames), group.ID, consequence)})
			}
		}
		labelled, others := withoutGPU(h, group.Members, withDevices)
		add(labelled, "the autoscaler counts such a node as on its way until --max-node-startup-time is over, and then as unready")
		if declared := group.Info.Template; slices.ContainsFunc(group.Members, hasGPU) || declared != nil && hasGPU(declared.Node) {
			add(others, "with no accelerator label on it, the autoscaler does not wait for such a node, and may add another for the same pods")
		}
	}
	return found
}
