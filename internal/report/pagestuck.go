package report

import (
	"fmt"
	"slices"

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

	firstPod string
}

// What holds stuck pods, in the order in which the page lists them.
var (
	fitsNoGroup   = remark{red, "no group can run"}
	heldByLimit   = remark{yellow, "held by a limit"}
	heldOtherwise = remark{yellow, "held otherwise"}
	holds         = []remark{fitsNoGroup, heldByLimit, heldOtherwise}
)

func (d *Document) holdOf(c *summary) remark {
	entry := decision.Unschedulable{Rejected: c.rejected, Skipped: c.skipped}
	if entry.NeverFits() {
		return fitsNoGroup
	}
	if reason := decision.DeferReason(c.reason); reason == decision.DeferredCapped || reason == decision.DeferredNodeLimit {
		return heldByLimit
	}
	for id := range c.skipped {
		if slices.ContainsFunc(d.Simulation.History.Last.Group(id).Skips, isLimit) {
			return heldByLimit
		}
	}
	if c.outcome == unschedulable && len(d.NodeGroups) > 0 && len(c.rejected)+len(c.skipped) == 0 { // The cluster is at --max-nodes-total.
		return heldByLimit
	}
	return heldOtherwise
}

func isLimit(skip decision.Skip) bool {
	return skip.Reason == decision.SkipMaxSize || skip.Reason == decision.SkipQuota || skip.Reason == decision.SkipAtomicTooLarge
}

func (p *page) addStuck(d *Document, summaries []*summary) {
	total := 0
	counts := map[remark]int{}
	for i, c := range summaries {
		if !c.outcome.stuck() {
			continue
		}
		stuck := stuckPods{
			Entry: i, Label: c.label(), Requests: pairs(d.requests(c), "%s %s"), Outcome: c.outcome.words(), Class: c.outcome.style().class(), Pods: len(c.pods),
			Hold: d.holdOf(c), ExistingNodes: c.existingNodes, Reasons: d.reasons(c), Unsearched: c.fixesIncomplete, firstPod: c.pods[0],
		}
		for _, fix := range c.fixes {
			stuck.Fixes = append(stuck.Fixes, remark{map[bool]style{false: green, true: yellow}[fix.WeakensPod], fixWords(fix)})
		}
		p.Stuck = append(p.Stuck, stuck)
		total += len(c.pods)
		counts[stuck.Hold] += len(c.pods)
	}

	slices.SortStableFunc(p.Stuck, func(a, b stuckPods) int { return slices.Index(holds, a.Hold) - slices.Index(holds, b.Hold) })
	p.StuckTitle = words.Count(total, "pod") + " without a node"
	for _, hold := range holds {
		if counts[hold] > 0 {
			p.StuckKinds = append(p.StuckKinds, remark{hold.style, fmt.Sprintf("%s: %d", hold.Text, counts[hold])})
		}
	}
}
