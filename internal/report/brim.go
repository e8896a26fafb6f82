package report

import (
	"fmt"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// On the three clouds, a node of common size has no more than these shares of its nominal cores and memory for pods.
var realShares = amounts{0.99, 0.95}

// brimNotes are for the templates, written with a capacity alone, that pods fill further than they could a real node.
func (d *Document) brimNotes() []string {
	h := d.Finished.History
	free := map[string]amounts{}
	for _, up := range d.ScaleUps {
		if group := h.First.Group(up.NodeGroup); group.TemplateSource == decision.TemplateDeclared && d.foundGroup(group.ID).Nominal() {
			var node load
			d.loadOf(group.ID, 1, &node)
			free[group.ID] = amounts{node.capacity[0]*realShares[0] - node.daemonSets[0], node.capacity[1]*realShares[1] - node.daemonSets[1]}
		}
	}
	if len(free) == 0 || d.podsTookTurns() {
		return nil
	}
	var full []string
	requested := make([]amounts, len(h.Layout.Nodes))
	for pod, i := range h.Layout.Placed() {
		group := h.Layout.Nodes[i].NodeGroup
		if most, nominal := free[group]; nominal && !slices.Contains(full, group) {
			requested[i].add(kube.Requests(pod), 1)
			if requested[i][0] > most[0] || requested[i][1] > most[1] {
				full = append(full, group)
			}
		}
	}
	if len(full) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Pods fill the template of %s to the brim, and a real node has less: give its allocatable, or an instanceType.", words.Some(full, 3))}
}
