package orchestrator

import (
	"context"
	"math"
)

// report describes the last loop's pods, and the growth of all loops.
func (s *simulation) report(ctx context.Context, last *loop, grown []Loop) (*Result, error) {
	result := &Result{
		APIVersion: "scaleupsim/v1", Kind: "Result", Verdict: last.verdict, PendingPods: s.pods.count,
		ScaleUps: []ScaleUp{}, Options: last.reportedOptions(), NodeGroups: []NodeGroupStatus{},
		PodsTriggeredScaleUp: []string{}, PodsAwaitEvaluation: []string{}, PodsFitExistingNodes: []string{},
		PodsRemainUnschedulable: []UnschedulablePods{}, PodsDeferred: []DeferredPods{}, PodsIgnored: []IgnoredPods{},
	}
	if err := last.account(ctx, result); err != nil {
		return nil, err
	}
	for i := range result.PodsRemainUnschedulable {
		result.PodsRemainUnschedulable[i].Fixes = []Fix{}
	}
	for i := range result.PodsDeferred {
		result.PodsDeferred[i].Fixes = []Fix{}
	}
	if len(grown) > 0 {
		result.Verdict, result.Options = ScaleUpSuccessful, grown[0].Options
	}
	for _, l := range grown {
		for _, scaleUp := range l.ScaleUps {
			result.ScaleUps = mergeScaleUp(result.ScaleUps, scaleUp)
		}
	}
	for _, group := range s.nodeGroups {
		result.NodeGroups = append(result.NodeGroups, last.statusOf(group))
	}
	if s.options.UntilStable {
		result.Loops, result.FinalSizes = append([]Loop{}, grown...), map[string]int{}
		for _, group := range s.nodeGroups {
			result.FinalSizes[group.id] = group.target
		}
	}
	result.HourlyCost, result.Warnings = s.hourlyCost(), s.warnings
	return result, nil
}

func (l *loop) reportedOptions() []Option {
	options := make([]Option, len(l.offers))
	for i, c := range l.offers {
		options[i] = Option{
			NodeGroup: c.id, NodeCount: c.nodeCount, PodCount: c.podCount,
			Scores: c.scores, Chosen: c.chosen, EliminatedBy: c.eliminatedBy, Tied: c.tied,
		}
	}
	return options
}

func (l *loop) statusOf(group *nodeGroup) NodeGroupStatus {
	status := NodeGroupStatus{
		Name: group.id, MinSize: group.minSize, MaxSize: group.maxSize, TargetSize: group.initialTarget,
		Members: len(group.members), UpcomingNodes: group.upcomingAt(group.initialTarget), State: group.state,
		TemplateSource: group.templateSource, TemplateNode: group.templateNode,
	}
	if price := group.info.PricePerHour; price != nil {
		status.PricePerHour = new(*price)
	}
	if reason := l.skipped[group]; reason != nil {
		status.SkipReason = reason.Messages[0]
	}
	return status
}

// hourlyCost is nil if no group has a price, or if one that grew has none.
func (s *simulation) hourlyCost() *float64 {
	total, priced := 0.0, false
	for _, group := range s.nodeGroups {
		added, price := group.target-group.initialTarget, group.info.PricePerHour
		if price != nil {
			total, priced = total+*price*float64(added), true
		} else if added > 0 {
			return nil
		}
	}
	if !priced {
		return nil
	}
	return new(math.Round(total*1e6) / 1e6) // Hides binary fractions: 3 × 0.19 is 0.57.
}
