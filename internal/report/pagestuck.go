package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// stuckPods is a summary of pods that get no node.
type stuckPods struct {
	// Entry is its place in the index.
	Entry                           int
	Label, Requests, Outcome, Class string
	Pods                            int
	// Hold says whether a higher limit could help, and Blame whether a change strands them.
	Hold, Blame   remark
	ExistingNodes string
	// Reasons has the nearest miss first.
	Reasons []reason
	Fixes   []remark
	// Unsearched means that the search for fixes did not reach it.
	Unsearched bool

	hold     hold
	firstPod string
}

// hold is what keeps stuck pods from a node. The page lists them in this order.
type hold int

const (
	fitsNoGroup hold = iota
	heldByLimit
	heldOtherwise
)

var holdWords = []remark{fitsNoGroup: {red, "no group can run"}, heldByLimit: {yellow, "held by a limit"}, heldOtherwise: {yellow, "held otherwise"}}

func (d *Document) holdOf(ctx context.Context, c *summary) (hold, error) {
	entry := decision.Unschedulable{Rejected: c.rejected, Skipped: c.skipped}
	reason := decision.DeferReason(c.reason)
	switch {
	case entry.NeverFits():
		return fitsNoGroup, nil
	case reason == decision.DeferredCapped, reason == decision.DeferredNodeLimit:
		return heldByLimit, nil
	case c.outcome == unschedulable && len(c.rejected)+len(c.skipped) == 0:
		return d.holdOfUntried(ctx, c)
	}
	for id := range c.skipped {
		if slices.ContainsFunc(d.Finished.History.Last.Group(id).Skips, isLimit) {
			return heldByLimit, nil
		}
	}
	return heldOtherwise, nil
}

// holdOfUntried is for a cluster that is at --max-nodes-total, or has no node group.
func (d *Document) holdOfUntried(ctx context.Context, c *summary) (hold, error) {
	fits, err := d.explainer.FirstFailures(ctx, []*v1.Pod{c.first})
	if err == nil && slices.ContainsFunc(fits[0], func(fit explain.FitResult) bool { return fit.Fits }) {
		return heldByLimit, nil
	}
	return fitsNoGroup, err
}

func isLimit(skip decision.Skip) bool {
	return skip.Reason == decision.SkipMaxSize || skip.Reason == decision.SkipQuota || skip.Reason == decision.SkipAtomicTooLarge
}

func (p *page) addStuck(ctx context.Context, d *Document, summaries []*summary) error {
	total := 0
	counts := make([]int, len(holdWords))
	for i, c := range summaries {
		if !c.outcome.stuck() {
			continue
		}
		held, err := d.holdOf(ctx, c)
		if err != nil {
			return err
		}
		stuck := stuckPods{
			Entry: i, Label: c.label(), Requests: pairs(d.requests(c), "%s %s"), Outcome: c.outcome.words(), Class: c.outcome.style().class(), Pods: len(c.pods),
			Hold: holdWords[held], hold: held, ExistingNodes: c.existingNodes, Reasons: d.reasons(c), Unsearched: c.fixesIncomplete, firstPod: c.pods[0],
		}
		for _, fix := range c.fixes {
			stuck.Fixes = append(stuck.Fixes, remark{fixStyle(fix), fixWords(fix)})
		}
		p.Stuck = append(p.Stuck, stuck)
		total += len(c.pods)
		counts[held] += len(c.pods)
	}

	slices.SortStableFunc(p.Stuck, func(a, b stuckPods) int { return cmp.Compare(a.hold, b.hold) })
	p.StuckTitle = words.Count(total, "pod") + " without a node"
	for held, label := range holdWords {
		if counts[held] > 0 {
			p.StuckKinds = append(p.StuckKinds, remark{label.style, fmt.Sprintf("%s: %d", label.Text, counts[held])})
		}
	}
	return nil
}
