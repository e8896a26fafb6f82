package scaledown

import (
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// slots is how many more removals may be under way, and how many of those may be drains.
type slots struct{ removals, drains int }

func (s *slots) take(removal Removal) {
	s.removals--
	if removal.Drains {
		s.drains--
	}
}

func (n *node) removal() Removal {
	return Removal{Node: n.object.Name, NodeGroup: n.group.ID, Drains: len(n.moving) > 0}
}

// choose begins as many removals as the limits on parallelism allow. Zero-or-max groups go first, and whole.
func (l *loop) choose(removable []*node) {
	free := slots{*l.flags.MaxParallelism, *l.flags.MaxDrainParallelism}
	for _, removal := range l.Removals {
		free.take(removal)
	}
	begin := func(n *node) {
		removal := n.removal()
		free.take(removal)
		l.plan.Removals = append(l.plan.Removals, removal)
		l.delays.start(removal.NodeGroup, l.Now, l.flags.DelayAfterDelete)
	}

	for _, nodes := range zeroOrMaxGroups(removable) {
		if free.holdGroup(nodes, len(l.plan.Removals) == 0) {
			for _, n := range nodes {
				begin(n)
			}
		}
	}
	for _, n := range removable {
		if !n.group.Info.ZeroOrMax && free.removals > 0 && (len(n.moving) == 0 || free.drains > 0) {
			begin(n)
		}
	}
}

func zeroOrMaxGroups(nodes []*node) [][]*node {
	var groups [][]*node
	for _, n := range nodes {
		if !n.group.Info.ZeroOrMax {
			continue
		}
		at := slices.IndexFunc(groups, func(members []*node) bool { return members[0].group == n.group })
		if at < 0 {
			at = len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], n)
	}
	return groups
}

// holdGroup lets the first group of a loop exceed both limits, unless one that it needs is used up.
func (s slots) holdGroup(nodes []*node, isFirst bool) bool {
	drains := 0
	for _, n := range nodes {
		if len(n.moving) > 0 {
			drains++
		}
	}
	if isFirst {
		return s.removals > 0 && (drains == 0 || s.drains > 0)
	}
	return s.removals >= len(nodes) && s.drains >= drains
}

// planSoftTaints first frees the nodes that are needed again.
func (l *loop) planSoftTaints() {
	left := *l.flags.MaxSoftTaints
	if left == 0 {
		return
	}
	change := func(n *node, names *[]string) {
		isChosen := slices.ContainsFunc(l.plan.Removals, func(r Removal) bool { return r.Node == n.object.Name })
		switch {
		case isChosen || kube.BeingRemoved(n.object):
		case left == 0:
			l.wakeAt(l.Now)
		default:
			*names = append(*names, n.object.Name)
			left--
		}
	}

	for _, n := range l.present {
		if n.group != nil && n.reason != "" && n.softTainted {
			change(n, &l.plan.Untaint)
		}
	}
	for _, n := range l.unneeded {
		if !n.softTainted {
			change(n, &l.plan.Taint)
		}
	}
}

// PodsToEvict is the autoscaler's last look at a tainted node's pods, under the budgets as they are now. It is false if the node must stay.
func (p *Planner) PodsToEvict(removal Removal, pods []*v1.Pod, now time.Time) ([]*v1.Pod, bool) {
	var evicted []*v1.Pod
	for _, pod := range pods {
		if decision.IsExpendable(pod, *p.options.ExpendablePriorityCutoff) {
			continue
		}
		r := &resident{Resident: scheduler.Resident{Pod: pod}}
		p.judge(r, now)
		if r.fate == staysBehind {
			continue
		}
		if !removal.Drains || r.fate == blocks || r.fate == awaitsCompletion || r.fate == movesWithinBudgets && p.isOutOfBudget(r) {
			return nil, false
		}
		evicted = append(evicted, pod)
	}
	return evicted, true
}

func (p *Planner) isOutOfBudget(r *resident) bool {
	return slices.ContainsFunc(r.budgets, func(budget *controllers.Budget) bool { return p.workloads.DisruptionsAllowed(budget) < 1 })
}
