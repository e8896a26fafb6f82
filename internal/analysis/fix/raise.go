package fix

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// withLeastRaise completes a plan with the least raising of limits that places the pods. It is empty if none does.
//
// All the limits follow from one number, the extra nodes that they must allow. We
// start from what the pods need by themselves, and go higher if others take that room.
func (s *search) withLeastRaise(ctx context.Context, stuck *stuckPods, p plan) ([]change.Change, error) {
	if p.group == nil {
		if _, works, err := s.try(ctx, stuck, p.changes); !works {
			return nil, err
		}
		return p.changes, nil
	}
	enough, err := s.nodesFor(ctx, stuck, p)
	if enough == 0 {
		return nil, err
	}
	with := func(extra int) []change.Change { return p.with(s.raises(stuck, p, extra)...).changes }
	var latest *trial
	pods := s.history.Pods
	works := func(extra int) (placed bool) {
		if changes := with(extra); err == nil && len(changes) > 0 {
			latest, placed, err = s.try(ctx, stuck, changes)
		}
		// With no room made at all, the pods must not simply take the place of others.
		return placed && (extra > 0 || latest.unplaced <= pods.Count()-len(pods.Triggered)-len(pods.Fit)-len(stuck.pods))
	}

	tooFew := -1
	ample := s.ampleNodes()
	if !works(enough) {
		s.allowance.credit = overdraftSteps // Or else an input that can pay for just one trial would get no fix.
		possible := works(ample)
		if possible {
			tooFew = enough
			enough = min(ample, max(enough+1, latest.added-s.history.Nodes))
			for enough < ample && !works(enough) {
				tooFew = enough
				enough = min(ample, 2*enough)
			}
		}
		s.allowance.credit = 0
		if !possible {
			return nil, err
		}
	}
	// A large number is narrowed down only to within 2%.
	for probe := enough - 1; enough-tooFew > max(1, enough/50) && len(with(enough)) > len(p.changes); probe = (tooFew + enough) / 2 {
		if works(probe) {
			enough = probe
		} else {
			tooFew = probe
		}
	}
	if len(p.peers) > 0 && err == nil {
		return s.trimRaises(ctx, stuck, with(enough))
	}
	return with(enough), err
}

// ampleNodes is one for each pod that is pending or booked, or that a rollout may yet make.
func (s *search) ampleNodes() int {
	nodes := max(s.history.Pods.Count(), len(s.history.Last.Pending.Queue))
	for _, rollout := range s.history.Rollouts {
		nodes += rollout.OldPods
	}
	return nodes
}

// nodesFor packs the stuck pods alone. Zero shows, far more cheaply than a trial, that the plan cannot work.
func (s *search) nodesFor(ctx context.Context, stuck *stuckPods, p plan) (int, error) {
	seesOtherwise := has(p.changes, change.AwareOfCSINodes) || has(p.changes, change.LowerPriorityCutoff)
	if seesOtherwise || slices.ContainsFunc(p.changes, change.Change.EditsInput) { // The snapshot has the objects as they were.
		return 1, nil
	}
	changes := p.changes
	if len(p.peers) > 0 { // One group stands in for them all.
		changes = p.with(p.relaxation).changes
	}
	template := *p.group.Template
	pods := make([]*v1.Pod, len(stuck.pods))
	template.Node = change.NewNode(template.Node, changes)
	for i, pod := range stuck.pods {
		pods[i] = change.Pod(pod, changes)
	}
	s.allowance.left -= checkSteps + len(pods) + s.history.Last.NodeCount
	estimate, err := s.history.Last.Snapshot.Estimate(ctx, &template, equivalence.BuildPodGroups(pods), scheduler.UpTo(len(pods)))
	if err != nil {
		return 0, err
	}
	return (estimate.NodeCount + len(p.peers)) / (1 + len(p.peers)), nil
}

// raises lifts each limit that stands in the way of some more nodes, in each of the plan's groups, than the simulation ended with.
func (s *search) raises(stuck *stuckPods, p plan, extra int) (changes []change.Change) {
	if extra == 0 {
		return nil
	}
	group := p.group
	flags := s.history.Last.Flags
	if group.Info.ZeroOrMax {
		extra = max(extra, group.Room())
	}
	for _, g := range append([]*decision.Group{group}, p.peers...) {
		if size := g.CountedSize() + extra; size > g.MaxSize && !addsGroup(p.changes) && !has(p.changes, change.SplitByZone) {
			changes = append(changes, change.Change{Action: change.RaiseMaxSize, NodeGroup: g.ID, From: g.MaxSize, To: size})
		}
	}
	extra *= 1 + len(p.peers)
	step := group.NewSize - s.history.First.Group(group.ID).InputSize + extra
	limit := *flags.MaxNodesPerScaleUp
	if limit > 0 && step > limit && (stuck.waits() || flags.AllOrNothing) { // Otherwise it only takes more loops.
		changes = append(changes, change.Change{Action: change.RaiseMaxNodesPerScaleUp, To: step})
	}
	nodes, quotas := s.history.Last.Grown()
	if flags.MaxNodesTotal > 0 && nodes+extra > flags.MaxNodesTotal {
		changes = append(changes, change.Change{Action: change.RaiseMaxNodesTotal, To: nodes + extra})
	}
	for _, overrun := range decision.Overruns(quotas, group, extra) {
		raise := change.Change{Action: change.RaiseTotal, Key: overrun.Resource, To: int(decision.TotalOf(overrun.Resource).RoundUp(overrun.Used + overrun.Needed))}
		if overrun.Quota != decision.ClusterWide {
			raise.Action = change.RaiseQuota
			raise.Value = overrun.Quota
		}
		changes = append(changes, raise)
	}
	return changes
}
