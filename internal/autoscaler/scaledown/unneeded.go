package scaledown

import (
	"context"
	"slices"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// findUnneeded takes the candidates one at a time. Each that is unneeded is gone for the later ones, and its pods stay where they landed.
func (l *loop) findUnneeded(ctx context.Context, candidates []*node) error {
	var unneeded []*node
	search := func(mover *scheduler.Mover) {
		for _, removal := range l.Removals {
			if n := l.nodes[removal.Node]; n != nil && n.loop == l.loops {
				mover.Close(n.number)
			}
		}
		left := l.searchLimit()
		for _, n := range candidates {
			n.beyondLimit = left <= 0
			if n.beyondLimit && !l.reviews || mover.Stopped() {
				l.goOnNextLoop(unneeded)
				return
			}
			n.reason = l.tryToVacate(mover, n)
			if n.reason != "" {
				l.noteFailure(n)
				continue
			}
			unneeded = append(unneeded, n)
			if !n.group.Info.ZeroOrMax {
				left--
			}
		}
	}
	if len(candidates) > 0 {
		if err := l.record.Snapshot.Move(ctx, podsOn(candidates[:min(len(candidates), l.searchLimit())]), search); err != nil {
			return err
		}
	}
	l.updateTimers(unneeded)
	return nil
}

func podsOn(nodes []*node) (pods int) {
	for _, n := range nodes {
		pods += len(n.pods)
	}
	return pods
}

// searchLimit lets the list of unneeded nodes grow from loop to loop, up to as many as can go within the unneeded time.
func (l *loop) searchLimit() int {
	const most = 1 << 30
	parallel := min(*l.flags.MaxParallelism, most)
	loops := min(max(1, *l.flags.NodeGroupDefaults.UnneededTime/l.interval), most)
	return min(len(l.unneeded)+2*parallel, parallel*int(loops)+parallel)
}

// goOnNextLoop is for a search that was cut short. The next one gets further only if this one did.
func (l *loop) goOnNextLoop(found []*node) {
	if len(found) > len(l.unneeded) {
		l.wakeAt(l.Now)
	}
}

// tryToVacate returns no reason if it succeeds.
func (l *loop) tryToVacate(mover *scheduler.Mover, n *node) Reason {
	residents := append(slices.Clip(n.residents), n.arrivals...)
	if l.findBlocking(n, residents) {
		return BlockedByPod
	}

	l.moving = l.moving[:0]
	l.staying = l.staying[:0]
	for _, r := range residents {
		if r.fate == moves || r.fate == movesWithinBudgets {
			n.moving = append(n.moving, r)
			l.moving = append(l.moving, &r.Resident)
			continue
		}
		l.staying = append(l.staying, &r.Resident)
		if r.fate == awaitsCompletion {
			n.awaited = r
		}
	}
	n.stranding = mover.Vacate(n.number, l.moving, l.staying, l.reviews)
	if n.stranding != nil {
		return NoPlaceToMovePods
	}

	for _, r := range n.moving {
		destination := l.present[r.Destination]
		destination.arrivals = append(destination.arrivals, r)
		for _, budget := range r.budgets {
			l.allowed[budget] = l.disruptionsLeft(budget) - 1
			n.risky = n.risky || l.allowed[budget] < 0
		}
	}
	return ""
}

// findBlocking notes the first pod that keeps the node. Each is judged alone, so one disruption frees a node with two pods.
func (l *loop) findBlocking(n *node, residents []*resident) bool {
	for _, r := range residents {
		if r.fate == blocks {
			n.blocking = r
			return true
		}
		if r.fate != movesWithinBudgets {
			continue
		}
		for _, budget := range r.budgets {
			if l.disruptionsLeft(budget) < 1 {
				n.blocking = r
				n.budget = budget
				return true
			}
		}
	}
	return false
}

func (l *loop) disruptionsLeft(budget *controllers.Budget) int {
	left, known := l.allowed[budget]
	if !known {
		left = l.workloads.DisruptionsAllowed(budget)
		l.allowed[budget] = left
	}
	return left
}

// updateTimers restarts the timer of each node that this loop has not found unneeded.
func (l *loop) updateTimers(unneeded []*node) {
	for _, n := range l.unneeded {
		if n.loop != l.loops || n.reason != "" {
			n.unneededSince = nil
		}
	}
	for _, n := range unneeded {
		if n.unneededSince == nil {
			n.unneededSince = new(l.startOfTimer(n))
		}
	}
	l.unneeded = unneeded
}

// startOfTimer is earlier than now only for an autoscaler that takes over the taints which it finds at its start.
func (l *loop) startOfTimer(n *node) time.Time {
	since, tainted := taintTime(n.object, kube.DeletionCandidateTaint)
	if tainted && l.loops == 1 && l.flags.CandidateTTL > 0 && l.Now.Sub(since) <= l.flags.CandidateTTL {
		return since
	}
	return l.Now
}
