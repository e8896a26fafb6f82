package report

import (
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// placements finds the node of each placed pod.
type placements struct {
	nodes []decision.Node
	// nodeOf has an index into nodes, by the pod's name.
	nodeOf map[string]int
}

func (d *Document) placements() *placements {
	layout := d.Finished.History.Layout
	p := &placements{nodes: layout.Nodes, nodeOf: map[string]int{}}
	for pod, node := range layout.Placed() {
		p.nodeOf[kube.Key(pod)] = node
	}
	return p
}

// places is where some pods went.
type places struct {
	words string
	// byGroup counts the pods on added nodes.
	byGroup map[string]int
}

func (p *placements) of(pods []string) places {
	var kinds []decision.Node
	counts := map[decision.Node]int{}
	seen := map[int]bool{}
	byGroup := map[string]int{}
	for _, name := range pods {
		index, placed := p.nodeOf[name]
		if !placed {
			continue
		}
		node := p.nodes[index]
		if node.Added {
			byGroup[node.NodeGroup]++
		}
		if !seen[index] {
			seen[index] = true
			counts[node]++
			if counts[node] == 1 {
				kinds = append(kinds, node)
			}
		}
	}
	names := make([]string, len(kinds))
	for i, node := range kinds {
		switch {
		case node.Added:
			names[i] = words.Count(counts[node], "new node") + " of " + node.NodeGroup
		case node.Name == "":
			names[i] = words.Count(counts[node], "upcoming node") + " of " + node.NodeGroup
		default:
			names[i] = "node " + node.Name
		}
	}
	return places{words.Some(names, mostNodeGroups), byGroup}
}
