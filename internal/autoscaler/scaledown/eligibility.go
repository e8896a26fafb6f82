package scaledown

import (
	"slices"
	"strconv"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// deletionTime is how long the autoscaler takes a tainted node to be on its way out.
const deletionTime = 5 * time.Minute

// findEligible gives each node a reason, and returns those whose pods are worth a look, in the order in which they get it.
func (l *loop) findEligible() []*node {
	var byTurn [turns][]*node
	for _, n := range l.present {
		n.reason = l.whyIneligible(n)
		if n.reason != "" {
			continue
		}

		n.reason = NotUnneededOtherReason
		n.eligible = true
		l.judgeResidents(n)
		turn := n.turn
		if n.unneededSince == nil {
			turn++
		}
		byTurn[turn] = append(byTurn[turn], n)
	}
	return slices.Concat(byTurn[:]...)
}

// Empty nodes get their turn first, those that wait for a pod last among them. Of each sort, the last loop's unneeded nodes lead.
const (
	turnOfEmpty = 2 * iota
	turnOfAwaiting
	turnOfOthers
	turns
)

func turnOf(residents []*resident) int {
	turn := turnOfEmpty
	for _, r := range residents {
		if r.fate == awaitsCompletion {
			turn = turnOfAwaiting
		} else if r.fate != staysBehind {
			return turnOfOthers
		}
	}
	return turn
}

// whyIneligible gives the first reason that applies, or none.
func (l *loop) whyIneligible(n *node) Reason {
	switch {
	case n.group == nil:
		return NotAutoscaled
	case n.group.CountedSize() <= n.group.MinSize:
		return NodeGroupMinSizeReached
	case n.group.delayed:
		return NotUnneededOtherReason
	case l.failedRecently(n):
		return RecentlyUnremovable
	case l.isBeingDeleted(n):
		return CurrentlyBeingDeleted
	case n.disabled:
		return ScaleDownDisabledAnnotation
	}

	usage := l.usageOf(n)
	switch {
	case usage.unknown:
		return UnexpectedError
	case l.flags.UnreadyDisabled && !l.record.IsReady(n.object):
		return ScaleDownUnreadyDisabled
	case usage.share > usage.threshold, usage.share == usage.threshold && !l.release.Has(releases.ThresholdPasses):
		return NotUnderutilized
	}
	return ""
}

func (l *loop) isBeingDeleted(n *node) bool {
	if !n.tainted {
		return false
	}
	if slices.ContainsFunc(l.Removals, func(r Removal) bool { return r.Node == n.object.Name }) {
		return true
	}
	since, tainted := taintTime(n.object, kube.ToBeDeletedTaint)
	return tainted && l.Now.Sub(since) < deletionTime
}

// taintTime reads a taint whose value is a Unix time.
func taintTime(node *v1.Node, key string) (time.Time, bool) {
	for _, taint := range node.Spec.Taints {
		if taint.Key == key {
			seconds, err := strconv.ParseInt(taint.Value, 10, 64)
			return time.Unix(seconds, 0), err == nil
		}
	}
	return time.Time{}, false
}
