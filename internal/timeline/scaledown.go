package timeline

import (
	"context"
	"slices"
	"strconv"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubernetes/pkg/util/taints"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/scaledown"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// scaleDown is the autoscaler's side of removing nodes.
type scaleDown struct {
	// planner is nil if no node is to go: scale-down is off, or the input lacks what it reads.
	planner *scaledown.Planner
	// plan is the last loop's, until the next tick applies it.
	plan      scaledown.Plan
	plannedAt time.Duration
	removals  []*removal
	evicted   map[types.UID]bool
}

// removal is a node that the autoscaler has tainted, and not yet deleted.
type removal struct {
	scaledown.Removal
	// untainted is the node as it was.
	untainted *v1.Node
	// due is when its drain begins and, once that has, when it is given up.
	due      time.Duration
	draining bool
	evicted  int
}

func (s *Simulation) startScaleDown(context.Context) error {
	if s.options.ScaleDown.Disabled {
		return nil
	}
	s.history.ScaleDownUnknown = s.missingFacts(s.plane.controllers)
	if len(s.history.ScaleDownUnknown) == 0 {
		s.down.evicted = map[types.UID]bool{}
		s.down.planner = scaledown.NewPlanner(s.options, s.interval(), plannersWorkloads{s.plane.controllers, s.plane.podTimes})
	}
	return nil
}

// planScaleDown is the second half of the autoscaler's loop.
func (s *Simulation) planScaleDown(ctx context.Context) error {
	if s.down.planner == nil {
		return nil
	}
	moment := scaledown.Moment{Now: s.clock(), Version: s.cluster.Version()}
	for _, r := range s.down.removals {
		moment.Removals = append(moment.Removals, r.Removal)
	}
	plan, err := s.down.planner.Plan(ctx, s.history.Last, moment)
	if err != nil {
		return err
	}

	s.down.plan = *plan
	s.down.plannedAt = s.now
	if plan.Unseen != "" {
		s.history.ScaleDownUnknown = []string{unseenKind(plan.Unseen)}
		s.down.planner = nil
		s.down.plan = scaledown.Plan{}
	}
	return nil
}

// applyLastScaleDownPlan taints and untaints nodes, and starts removals. It waits for the next tick, so that the loop's record holds until then.
func (s *Simulation) applyLastScaleDownPlan(context.Context) error {
	plan := s.down.plan
	s.down.plan = scaledown.Plan{}
	since := strconv.FormatInt(s.start.Add(s.down.plannedAt).Unix(), 10)
	for _, name := range plan.Untaint {
		node := *s.cluster.Nodes.Named(name)
		node.Spec.Taints, _ = taints.DeleteTaintsByKey(node.Spec.Taints, kube.DeletionCandidateTaint)
		s.cluster.Nodes.Put(&node)
	}
	for _, name := range plan.Taint {
		soft := v1.Taint{Key: kube.DeletionCandidateTaint, Value: since, Effect: v1.TaintEffectPreferNoSchedule}
		s.cluster.Nodes.Put(tainted(s.cluster.Nodes.Named(name), soft))
	}

	for _, chosen := range plan.Removals {
		r := &removal{Removal: chosen, untainted: s.cluster.Nodes.Named(chosen.Node), due: s.startOfDrains()}
		s.down.removals = append(s.down.removals, r)
		node := tainted(r.untainted, v1.Taint{Key: kube.ToBeDeletedTaint, Value: since, Effect: v1.TaintEffectNoSchedule})
		if *s.options.ScaleDown.Cordon {
			node = cordoned(node)
		}
		s.cluster.Nodes.Put(node)
	}
	return nil
}

func (s *Simulation) startOfDrains() time.Duration {
	return plus(s.down.plannedAt, *s.options.ScaleDown.DelayAfterTaint)
}

// beginOrGiveUpScaleDownDrains begins the drains that are due, and gives up those that budgets have held for too long.
func (s *Simulation) beginOrGiveUpScaleDownDrains(context.Context) error {
	for _, r := range slices.Clone(s.down.removals) {
		if r.due > s.now {
			continue
		}
		if r.draining || !s.beginDrain(r) {
			s.giveUp(r)
		}
	}
	return nil
}

// beginDrain is false if the node's pods no longer allow it.
func (s *Simulation) beginDrain(r *removal) bool {
	if s.down.planner == nil {
		return false
	}
	pods, allowed := s.down.planner.PodsToEvict(r.Removal, s.cluster.PodsOn(r.Node), s.clock())
	if allowed {
		r.draining = true
		r.due = plus(s.now, *s.options.ScaleDown.MaxPodEvictionTime)
		s.drains = append(s.drains, &drain{node: r.untainted, pods: s.evictees(pods), removal: r})
	}
	return allowed
}

func (s *Simulation) giveUp(r *removal) {
	s.down.removals = slices.DeleteFunc(s.down.removals, func(other *removal) bool { return other == r })
	s.drains = slices.DeleteFunc(s.drains, func(d *drain) bool { return d.removal == r })
	s.cluster.Nodes.Put(r.untainted)
	if s.down.planner != nil {
		s.down.planner.Refused(r.Removal, s.clock())
	}
}

// endRemovals takes the nodes that are gone, by name.
func (s *Simulation) endRemovals(gone map[string]bool) {
	s.down.removals = slices.DeleteFunc(s.down.removals, func(r *removal) bool {
		if gone[r.Node] {
			s.history.Removed = append(s.history.Removed, RemovedNode{Node: r.Node, NodeGroup: r.NodeGroup, Seconds: s.now.Seconds(), EvictedPods: r.evicted})
		}
		return gone[r.Node]
	})
}

// removalTimes are those at which a removal that the last loop saw goes on.
func (s *Simulation) removalTimes() []time.Duration {
	var due []time.Duration
	for _, r := range s.down.removals {
		due = append(due, r.due)
	}
	return due
}

// planTimes are those at which the last loop's plan leads to something.
func (s *Simulation) planTimes() []time.Duration {
	var due []time.Duration
	if len(s.down.plan.Removals) > 0 {
		due = append(due, s.now)
	}
	if next := s.down.plan.Next; next != nil {
		due = append(due, next.Sub(s.start))
	}
	if s.down.planner == nil {
		return due
	}

	if s.awaitsBookings() {
		due = append(due, bookingTime)
	}
	for _, group := range s.history.Last.Groups {
		for _, node := range group.Starting { // One that stays unready becomes a candidate.
			due = append(due, s.endOfStartup(node))
		}
	}
	return due
}

// tainted is a copy with one more taint.
func tainted(given *v1.Node, taint v1.Taint) *v1.Node {
	node := *given
	node.Spec.Taints = append(slices.Clip(node.Spec.Taints), taint)
	return &node
}
