package fix

import (
	"context"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

// plansAcrossZones let the nearest group of each zone grow, since pods that spread get nowhere while only one does.
func (s *search) plansAcrossZones(stuck *stuckPods, results []explain.FitResult) (plans []plan) {
	other := func(o explain.Obstacle) bool { return o.Plugin != "" && o.Plugin != names.PodTopologySpread }
	for _, relaxation := range explain.Relaxations(stuck.pods[0]) {
		if relaxation.Key == v1.LabelHostname || relaxation.Action == change.PreferAffinity {
			continue
		}
		var groups []*decision.Group
		var unblocked plan
		seen := map[string]bool{"": true}
		for _, result := range results {
			group := s.history.Last.Group(result.NodeGroup)
			if group.Template == nil || slices.ContainsFunc(result.Obstacles, other) {
				continue
			}
			if domain := group.Template.Node.Labels[relaxation.Key]; !seen[domain] {
				seen[domain] = true
				groups = append(groups, group)
				unblocked = unblocked.with(s.unblock(plan{group: group}).changes...)
			}
		}
		if len(groups) > 1 {
			slices.SortFunc(groups, func(a, b *decision.Group) int { return strings.Compare(a.ID, b.ID) })
			plans = append(plans, plan{group: groups[0], peers: groups[1:], relaxation: relaxation, changes: unblocked.changes, distance: explain.Limit})
		}
	}
	return plans
}

// trimRaises lowers each maxSize to what its group came to in the trial, since zones seldom need the same.
func (s *search) trimRaises(ctx context.Context, stuck *stuckPods, changes []change.Change) ([]change.Change, error) {
	t := s.trials[keyOf(changes, stuck)]
	if t == nil {
		return changes, nil
	}
	var trimmed []change.Change
	for _, c := range changes {
		if c.Action == change.RaiseMaxSize {
			c.To = min(c.To, t.sizes[c.NodeGroup])
		}
		if c.Action != change.RaiseMaxSize || c.To > c.From {
			trimmed = append(trimmed, c)
		}
	}
	if len(trimmed) == 0 {
		return changes, nil
	}
	if _, works, err := s.try(ctx, stuck, trimmed); !works {
		return changes, err
	}
	return trimmed, nil
}

// plansToSplit is for a group that spans zones, and pods whose every obstacle is about a zone.
func (s *search) plansToSplit(group *decision.Group, stuck *stuckPods, obstacles []explain.Obstacle) []plan {
	onZone := func(c change.Change) bool { return explain.IsZone(c.Key) }
	zonal := slices.ContainsFunc(explain.Relaxations(stuck.pods[0]), onZone)
	for _, o := range obstacles {
		if o.Plugin != "" && !slices.ContainsFunc(o.Remedies, onZone) {
			return nil
		}
		zonal = zonal || o.Plugin != ""
	}
	if !zonal || group.State != decision.StateReady || group.Info.ZeroOrMax {
		return nil
	}
	zones := s.explainer.NewNode(group.ID).Zones()
	if len(zones) < 2 {
		return nil
	}
	split := change.Change{Action: change.SplitByZone, NodeGroup: group.ID, Value: strings.Join(zones, ", "), To: group.MaxSize}
	return []plan{s.unblock(plan{group: group, changes: []change.Change{split}, distance: 3 * explain.Limit})}
}
