package fix

import (
	"cmp"
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

// plan is a guess at what would open one node group to some stuck pods. Until it is tried, it raises no size limit.
type plan struct {
	// group is nil for a plan that needs no new node.
	group    *decision.Group
	changes  []change.Change
	distance float64
	// peers are groups in other zones that have to grow with it, since the rule that relaxation drops spreads the pods over them.
	peers      []*decision.Group
	relaxation change.Change
}

func (p plan) weakensPod() bool { return slices.ContainsFunc(p.changes, change.Change.WeakensPod) }

// clusterFirst orders the plans that leave the pod as it is before the others.
func clusterFirst(a, b plan) int {
	rank := map[bool]int{true: 1}
	return rank[a.weakensPod()] - rank[b.weakensPod()]
}

// includes reports whether the plan has a step like each of these.
func (p plan) includes(changes []change.Change) bool {
	return !slices.ContainsFunc(changes, func(c change.Change) bool { return !slices.ContainsFunc(p.changes, c.Resembles) })
}

// with returns a plan that has some more steps, each once.
func (p plan) with(changes ...change.Change) plan {
	for _, c := range changes {
		if !slices.Contains(p.changes, c) {
			p.changes = append(slices.Clip(p.changes), c)
		}
	}
	return p
}

func has(changes []change.Change, action change.Action) bool {
	return slices.ContainsFunc(changes, func(c change.Change) bool { return c.Action == action })
}

func addsGroup(changes []change.Change) bool { return has(changes, change.AddNodeGroup) }

// plansFor puts the nearest first.
func (s *search) plansFor(ctx context.Context, stuck *stuckPods) (plans []plan, err error) {
	last := s.history.Last
	results, err := s.explainer.AllFailures(ctx, stuck.pods[0])
	s.allowance.left -= explainSteps(last)
	plans = s.plansAcrossZones(stuck, results)
	for _, result := range results {
		if group := last.Group(result.NodeGroup); group.Template != nil {
			plans = slices.Concat(plans, s.plansToSplit(group, stuck, result.Obstacles), s.plansOn(group, stuck, result.Obstacles))
		}
	}
	plans = append(plans, s.plansForRollout(stuck)...)
	if remedies := s.explainer.SpreadRemedies(stuck.pods[0]); len(remedies) > 0 {
		plans = append(plans, plan{changes: remedies})
	}
	plans = s.withDeletions(stuck, plans)
	slices.SortStableFunc(plans, func(a, b plan) int { return cmp.Compare(a.distance, b.distance) })
	return plans, err
}

// plansOn takes the likeliest remedy for each obstacle, and then some variations.
func (s *search) plansOn(group *decision.Group, stuck *stuckPods, obstacles []explain.Obstacle) []plan {
	likeliest := plan{group: group, distance: explain.Distance(obstacles)}
	alternative := likeliest
	differs := false
	queued := len(s.scope.Queued) > 0 && slices.ContainsFunc(stuck.workloads, func(workload string) bool { return s.scope.Queued[workload] })
	for _, o := range obstacles {
		if o.Plugin == "" { // The group's skip reasons are left to unblock and raises.
			continue
		}
		remedies := slices.DeleteFunc(slices.Clone(o.Remedies), func(c change.Change) bool { return queued && c.Action == change.RemoveNodeSelector })
		if len(remedies) == 0 {
			return nil
		}
		likeliest = likeliest.with(o.Prerequisites...)
		alternative = alternative.with(o.Prerequisites...)
		likeliest = likeliest.with(remedies[0])
		alternative = alternative.with(remedies[len(remedies)-1])
		differs = differs || len(remedies) > 1
	}
	plans := []plan{s.unblock(likeliest)}
	vary := func(variant plan) {
		variant.distance += 3 * explain.Limit
		plans = append(plans, variant)
	}
	if differs {
		vary(s.unblock(alternative))
	}
	if stuck.reason == decision.DeferredConstraint || len(stuck.pods) > 1 { // A node that suits one pod may not suit its replicas.
		for _, relaxation := range explain.Relaxations(stuck.pods[0]) {
			vary(s.unblock(likeliest.with(relaxation)))
		}
	}
	if s.history.Last.Flags.AllOrNothing {
		vary(s.unblock(likeliest).with(change.Change{Action: change.AllowPartialScaleUp}))
	}
	return plans
}

// unblock adds the steps that let the cluster and the group grow at all.
func (s *search) unblock(p plan) plan {
	last := s.history.Last
	found := p.group.State
	remembered := p.group.Info.State
	if addsGroup(p.changes) { // A new group starts healthy.
		found = decision.StateReady
		remembered = decision.StateReady
	}
	switch {
	case last.Halted == decision.DeferredNoReadyNodes:
		p = p.with(change.Change{Action: change.ScaleUpFromZero})
	case last.Halted == decision.DeferredClusterUnhealthy || found == decision.StateUnhealthy && remembered != decision.StateUnhealthy:
		p = p.with(change.Change{Action: change.RaiseOKUnreadyCount, To: last.UnreadyNodes})
	}
	switch remembered {
	case decision.StateBackoff:
		p = p.with(change.Change{Action: change.EndBackoff, NodeGroup: p.group.ID})
	case decision.StateUnhealthy:
		p = p.with(change.Change{Action: change.RestoreHealth, NodeGroup: p.group.ID})
	}
	return p
}
