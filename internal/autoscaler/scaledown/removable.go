package scaledown

import (
	"maps"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
)

// mostRefusals is how often a node's drain is given up before a run stops waiting for the next try.
const mostRefusals = 2

// findRemovable lists the unneeded nodes that may go now: the empty ones, then the others, and last those that overdraw a budget.
func (l *loop) findRemovable() []*node {
	var empty, safe, risky []*node
	for _, n := range l.unneeded {
		switch {
		case !l.hasWaited(n):
		case len(n.moving) == 0:
			empty = append(empty, n)
		case n.risky:
			risky = append(risky, n)
		default:
			safe = append(safe, n)
		}
	}

	removable := slices.Concat(empty, safe, risky)
	for _, hold := range []func([]*node){l.holdMinimums, l.holdPartsOfZeroOrMax, holdAwaitedPods} {
		hold(removable)
		removable = slices.DeleteFunc(removable, func(n *node) bool { return n.heldBy != "" })
	}
	return removable
}

// hasWaited reports whether the node's timer has run out, and the cluster's cool-down too.
func (l *loop) hasWaited(n *node) bool {
	due := l.dueTime(n)
	if l.reviews || !l.Now.Before(due) {
		return true
	}
	if n.refusals < mostRefusals {
		l.plan.Waiting++
		l.wakeAt(due)
	}
	return false
}

func (l *loop) dueTime(n *node) time.Time {
	due := *n.unneededSince
	if wait := l.waitOf(n); wait > 0 {
		due = after(due, wait)
	}
	if end := l.delays.ends[""]; end.After(due) {
		return end
	}
	return due
}

func (l *loop) waitOf(n *node) time.Duration {
	if l.record.IsReady(n.object) {
		return *n.group.options.UnneededTime
	}
	return *n.group.options.UnreadyTime
}

// holdMinimums keeps each group at its minimum size, and the cluster at the minimums of its totals.
func (l *loop) holdMinimums(nodes []*node) {
	if len(nodes) == 0 {
		return
	}
	going := map[string]int{}
	for _, removal := range l.Removals {
		going[removal.NodeGroup]++
	}
	spare := l.spareTotals()
	for _, n := range nodes {
		switch {
		case n.group.CountedSizeWithout(going) <= n.group.MinSize:
			n.heldBy = NodeGroupMinSizeReached
		case !l.takeFrom(spare, n.object):
			n.heldBy = MinimalResourceLimitExceeded
		default:
			going[n.group.ID]++
		}
	}
}

// spareTotals is how far the cluster is above each minimum that is set.
func (l *loop) spareTotals() map[string]int64 {
	minimums := map[string]int64{"cpu": l.flags.MinCores, "memory": l.flags.MinMemoryGiB * decision.TotalOf("memory").Size}
	maps.Copy(minimums, l.flags.MinGPUs)
	spare := map[string]int64{}
	for resource, least := range minimums {
		if least > 0 {
			spare[resource] = -least
		}
	}
	if len(spare) == 0 {
		return nil
	}

	for _, n := range l.present {
		if l.isBeingDeleted(n) {
			continue
		}
		totals := l.record.Totals(n.object)
		for resource := range spare {
			spare[resource] += totals[resource]
		}
	}
	return spare
}

// takeFrom takes nothing unless there is enough of all that the node has.
func (l *loop) takeFrom(spare map[string]int64, node *v1.Node) bool {
	if spare == nil {
		return true
	}
	totals := l.record.Totals(node)
	for resource, left := range spare {
		if totals[resource] > max(0, left) {
			return false
		}
	}
	for resource := range spare {
		spare[resource] -= totals[resource]
	}
	return true
}

func (l *loop) holdPartsOfZeroOrMax(nodes []*node) {
	counts := countByGroup(nodes)
	for _, n := range nodes {
		if n.group.Info.ZeroOrMax && !l.isWholeGroup(n.group, counts[n.group]) {
			n.heldBy = AtomicScaleDownFailed
		}
	}
}

func (l *loop) isWholeGroup(g *group, nodes int) bool {
	return nodes == g.NewSize || nodes == len(g.Members) && l.release.Has(releases.ZeroOrMaxByRegisteredNodes)
}

func countByGroup(nodes []*node) map[*group]int {
	counts := map[*group]int{}
	for _, n := range nodes {
		counts[n.group]++
	}
	return counts
}

// holdAwaitedPods holds all of a zero-or-max group for one of them.
func holdAwaitedPods(nodes []*node) {
	awaiting := map[*group]bool{}
	for _, n := range nodes {
		if n.awaited != nil {
			n.heldBy = BlockedByOnCompletionPod
			awaiting[n.group] = true
		}
	}
	for _, n := range nodes {
		if n.heldBy == "" && n.group.Info.ZeroOrMax && awaiting[n.group] {
			n.heldBy = AtomicScaleDownFailed
		}
	}
}
