package orchestrator

import (
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/evidence"
)

func (w *witness) Homes(ctx context.Context) ([]evidence.Home, error) {
	l := w.last
	if l.halted != "" {
		return nil, nil
	}
	homes := l.fittedHomes()
	opened := len(homes)
	// Balancing shares out a count of nodes, not particular ones, so the packed nodes go to the groups in turn.
	for _, up := range l.scaleUps {
		homes = append(homes, slices.Repeat([]evidence.Home{{NodeGroup: up.NodeGroup, Added: true}}, up.NewSize-up.CurrentSize)...)
	}
	if l.winner != nil {
		estimate, err := l.pack(ctx, l.winner)
		if err != nil {
			return nil, err
		}
		for i, packing := range estimate.Groups {
			for j, node := range packing.Nodes {
				if node < l.added {
					homes[opened+node].Pods = append(homes[opened+node].Pods, l.winner.podGroups[i].Pods[j])
				}
			}
		}
	}
	return slices.DeleteFunc(homes, func(home evidence.Home) bool { return !home.Added && len(home.Pods) == 0 }), nil
}

// fittedHomes has an entry for each node of the loop's snapshot, in the order of addUpcomingNodes.
func (l *loop) fittedHomes() []evidence.Home {
	var homes []evidence.Home
	for _, node := range l.nodes.kept {
		homes = append(homes, evidence.Home{Node: node.Name})
	}
	for _, group := range l.nodeGroups {
		homes = append(homes, slices.Repeat([]evidence.Home{{NodeGroup: group.id}}, group.upcomingAt(group.initialTarget))...)
	}
	for _, group := range l.nodeGroups {
		homes = append(homes, slices.Repeat([]evidence.Home{{NodeGroup: group.id, Added: true}}, group.upcoming()-group.upcomingAt(group.initialTarget))...)
	}
	homes = homes[:l.nodeCount] // What this loop itself added came later.
	for i, nodes := range l.fitted {
		for j, node := range nodes {
			homes[node].Pods = append(homes[node].Pods, l.pods.groups[i].Pods[j])
		}
	}
	return homes
}
