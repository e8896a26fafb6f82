package stays

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/scaledown"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Work is counted in objects read, so that every machine finds the same fixes.
const (
	allowedObjects = 1_000_000
	mostTrials     = 20
	// mostRemedies is how many one fix may combine.
	mostRemedies = 6
)

// Fix is a change under which a run settles with fewer nodes, and leaves no more pods without one.
type Fix struct {
	Change string `json:"change"`
	// Risk is empty if it puts no workload at any.
	Risk string `json:"risk,omitempty"`
	// Nodes go, and did not without it. Saves is nil if a price is missing.
	Nodes      []string   `json:"nodes"`
	FewerNodes int        `json:"fewerNodes"`
	Saves      *cost.Rate `json:"saves,omitempty"`
}

// findFixes takes the blocked nodes, the dearest first. A node that is asked about alone gets a fix even if it is well used.
func (q *inquiry) findFixes(ctx context.Context, a *Answer) error {
	a.Fixes = []Fix{}
	if !settles(q.baseline) {
		return nil
	}
	staying := slices.DeleteFunc(slices.Clone(a.Nodes), func(n *Node) bool { return n.GoesAfterSeconds != nil || n.cause == "" && q.Node == "" })
	slices.SortStableFunc(staying, func(a, b *Node) int { return cmp.Compare(b.hourly(), a.hourly()) })

	size := len(q.Input.Cluster.Nodes) + len(q.Input.Cluster.Pods)
	trials := min(max(1, allowedObjects/(1+size*mostRemedies)), mostTrials)
	done := map[string]bool{}
	for _, n := range staying {
		first := remedyFor(n.judgement)
		if first == nil || slices.ContainsFunc(a.Fixes, func(fix Fix) bool { return slices.Contains(fix.Nodes, n.Node) }) {
			continue
		}
		if trials == 0 {
			a.FixesIncomplete = true
			break
		}
		trials--

		changed, applied, err := q.clearTheWay(ctx, n.judgement)
		if err != nil {
			return err
		}
		key := changeOf(applied, nil)
		if changed == nil || done[key] {
			continue
		}
		done[key] = true
		fix, err := q.prove(ctx, changed, applied)
		if err != nil {
			return err
		}
		if fix != nil && (q.Node == "" || slices.Contains(fix.Nodes, q.Node)) {
			a.Fixes = append(a.Fixes, *fix)
		}
	}
	slices.SortStableFunc(a.Fixes, func(a, b Fix) int { return cmp.Or(cmp.Compare(b.hourly(), a.hourly()), b.FewerNodes-a.FewerNodes) })
	return nil
}

func (n *Node) hourly() float64 { return ptr.Deref(n.Cost, cost.Rate{}).Hourly }
func (f Fix) hourly() float64   { return ptr.Deref(f.Saves, cost.Rate{}).Hourly }

// clearTheWay applies a remedy for one reason after another, until the node has none left for which there is one.
func (q *inquiry) clearTheWay(ctx context.Context, j *scaledown.Judgement) (_ *variant, applied []*remedy, err error) {
	changed := q.unchanged()
	for j != nil {
		next := remedyFor(j)
		if next == nil {
			break
		}
		if len(applied) == mostRemedies || slices.ContainsFunc(applied, func(r *remedy) bool { return r.change == next.change }) {
			return nil, applied, nil
		}
		next.apply(changed)
		applied = append(applied, next)
		j, err = changed.judge(ctx, j.Node.Name)
		if err != nil {
			return nil, nil, err
		}
	}
	return changed, applied, nil
}

// prove is nil if the change saves no node, or costs a pod its place.
func (q *inquiry) prove(ctx context.Context, changed *variant, applied []*remedy) (*Fix, error) {
	trial, err := changed.run(ctx)
	if !settles(trial) {
		return nil, err
	}
	was := q.Prices.At(q.baseline.Lasting)
	is := q.Prices.At(trial.Lasting)
	fix := &Fix{Change: changeOf(applied, trial), FewerNodes: was.Cost().Nodes - is.Cost().Nodes, Saves: was.Minus(is)}
	if fix.FewerNodes <= 0 || fix.hourly() < 0 || trial.Settled.Undone() > q.baseline.Settled.Undone() {
		return nil, nil
	}

	goAnyway := removalTimes(q.baseline)
	for _, removed := range trial.Settled.Removed {
		if _, goes := goAnyway[removed.Node]; !goes {
			fix.Nodes = append(fix.Nodes, removed.Node)
		}
	}
	slices.Sort(fix.Nodes)

	var risks []string
	for _, r := range applied {
		if r.risk != "" && !slices.Contains(risks, r.risk) {
			risks = append(risks, r.risk)
		}
	}
	fix.Risk = strings.Join(risks, "; ")
	return fix, nil
}

// changeOf takes nil before there is a trial.
func changeOf(applied []*remedy, trial *timeline.History) string {
	changes := make([]string, len(applied))
	for i, r := range applied {
		changes[i] = r.change
		if r.reword != nil && trial != nil {
			changes[i] = r.reword(trial)
		}
	}
	return strings.Join(changes, "; ")
}
