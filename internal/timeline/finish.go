package timeline

import (
	"context"
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// finish completes the history of a run that is done.
func (s *Simulation) finish(ctx context.Context) (_ *History, err error) {
	h := s.history
	h.Pods, err = h.Last.Outcomes(ctx)
	if err != nil {
		return nil, err
	}
	h.Layout = s.Layout()
	h.Rollouts = h.Setup.source.Rollouts
	h.NotCreated = h.Setup.source.NotCreated
	if s.plane != nil {
		h.Rollouts = s.plane.controllers.Rollouts(s.AtRest())
		h.NotCreated = s.plane.controllers.NotCreated()
		h.Preempted = s.plane.preempted
		h.ReadyAfter = s.plane.controllers.LastReady()
	}
	if err := s.runSteps(ctx, s.plan.finish); err != nil {
		return nil, err
	}
	for _, entry := range h.Pods.Unschedulable {
		h.Unschedulable += len(entry.Pods)
	}
	for _, entry := range h.Pods.Deferred {
		h.Deferred += len(entry.Pods)
	}
	s.accountGrowth()
	h.Ending = s.ending()
	h.Diagnostics.Add(s.shapeDiagnostics...)
	s.shapeDiagnostics = nil
	return h, s.findProblems(ctx)
}

func (s *Simulation) ending() *Ending {
	e := &Ending{Sizes: sizesOf(s.history.Last), Gone: map[string]bool{}}
	if s.plane == nil {
		return e
	}
	for _, node := range s.history.Input.Cluster.Nodes {
		if s.cluster.Nodes.Named(node.Name) == nil {
			e.Gone[node.Name] = true
		}
	}
	return e
}

// AtRest reports whether the run has ended because nothing more happens.
func (s *Simulation) AtRest() bool { return s.history.End == AtRest }

// Added counts the nodes asked for so far.
func (s *Simulation) Added() (nodes int) {
	for _, g := range s.groups {
		nodes += g.added
	}
	return nodes
}

// Layout has the pods that the scheduler bound, as they were when pending. Short of rest, it also has the last loop's placements.
func (s *Simulation) Layout() decision.Layout {
	last := s.history.Last.Layout()
	if s.history.End == AfterOneLoop {
		return last
	}
	layout := decision.Layout{Nodes: last.Nodes}
	indexOf := make(map[string]int, len(last.Nodes))
	for i, node := range layout.Nodes {
		indexOf[node.Name] = i
	}
	for _, g := range s.groups {
		for _, node := range g.arrived {
			layout.Nodes[indexOf[node.name]] = decision.Node{NodeGroup: g.given.ID, Added: node.added, ZoneIsSure: node.zoneIsSure}
		}
		for _, node := range g.departed { // Pods may have finished on it.
			indexOf[node.name] = len(layout.Nodes)
			layout.Nodes = append(layout.Nodes, decision.Node{NodeGroup: g.given.ID, Added: node.added})
		}
	}
	bound := decision.Placement{Pods: make([]*v1.Pod, 0, len(s.plane.bindings)), Nodes: make([]int, 0, len(s.plane.bindings))}
	for _, binding := range s.plane.bindings {
		pod := binding.Pod
		if s.cluster.Pods.At(binding.Position) != pod && !s.plane.controllers.Finished(pod) {
			continue
		}
		node, known := indexOf[pod.Spec.NodeName]
		if !known { // The node is still starting, so the loop saw an upcoming one in its place.
			node = len(layout.Nodes)
			layout.Nodes = append(layout.Nodes, decision.Node{Name: pod.Spec.NodeName})
		}
		bound.Pods = append(bound.Pods, binding.Pending)
		bound.Nodes = append(bound.Nodes, node)
	}
	layout.Placements = []decision.Placement{bound}
	if !s.AtRest() {
		layout.Placements = append(layout.Placements, last.Placements...)
	} else if buffers := bufferPlacement(last); len(buffers.Pods) > 0 {
		layout.Placements = append(layout.Placements, buffers)
	}
	return layout
}

// classifyBoundPods replaces the last loop's Fit and Triggered, since that loop saw only the pods that were still pending.
// A bound pod is Triggered if this run asked for its node.
func (s *Simulation) classifyBoundPods(context.Context) error {
	h := s.history
	h.Pods.Fit, h.Pods.Triggered = h.Layout.Split(h.Last.Pending.NonTriggering)
	return nil
}

// deferUnboundPods finds, at rest, the pods that have no node although the last loop asked for none.
// It also counts the ignored pods that have no room.
func (s *Simulation) deferUnboundPods(context.Context) error {
	if !s.AtRest() {
		return nil
	}
	h := s.history
	pending := h.Last.Pending
	h.IgnoredWithoutRoom = len(pending.Ignored[decision.IgnoredExpendable]) + len(pending.Ignored[decision.IgnoredOtherScheduler])
	for _, placement := range h.Last.Placements { // The autoscaler sees room for these, and the scheduler does not.
		pods := slices.DeleteFunc(slices.Clone(pending.Triggering(placement.Pods)), kube.IsBuffer)
		if len(pods) > 0 {
			h.Pods.Deferred = append(h.Pods.Deferred, decision.Deferred{Pods: pods, Reason: decision.DeferredNotBound})
		}
	}
	return nil
}

// countEmptyNodes counts the added nodes that got no pod but their own, and hold no buffer.
func (s *Simulation) countEmptyNodes(context.Context) error {
	h := s.history
	couldMove := func(pod *v1.Pod) bool { return !kube.StaysOnItsNode(pod) }
	empty := map[string]bool{}
	for _, g := range s.groups {
		for _, node := range g.arrived {
			if node.added && !slices.ContainsFunc(s.cluster.PodsOn(node.name), couldMove) {
				empty[node.name] = true
			}
		}
	}
	last := h.Last.Layout()
	for _, node := range bufferPlacement(last).Nodes {
		delete(empty, last.Nodes[node].Name)
	}
	h.EmptyNodes = len(empty)
	return nil
}

// accountProvisionedJobPods adds to a single loop's outcomes those that the ProvisioningRequests had for their Jobs' pods.
func (s *Simulation) accountProvisionedJobPods(context.Context) error {
	h := s.history
	for _, answer := range h.Answers {
		if len(answer.Started) > 0 {
			h.Pods.Triggered = append(h.Pods.Triggered, answer.Outcomes.Triggered...)
			h.Pods.Fit = append(h.Pods.Fit, answer.Outcomes.Fit...)
		}
	}
	return nil
}

// accountGrowth lists the groups in the order in which they first grew.
func (s *Simulation) accountGrowth() {
	h := s.history
	cost := 0.0
	listed := map[string]bool{}
	for _, loop := range h.Loops {
		for _, up := range loop.ScaleUps {
			added := s.group(up.NodeGroup).added
			group := h.Last.Group(up.NodeGroup)
			if listed[group.ID] || added == 0 {
				continue
			}
			listed[group.ID] = true
			h.Nodes += added
			before := max(0, group.NewSize-added) // Some of the added nodes may have gone again.
			h.ScaleUps = append(h.ScaleUps, decision.ScaleUp{NodeGroup: group.ID, CurrentSize: before, NewSize: before + added, MaxSize: group.MaxSize})
			if price := group.Info.PricePerHour; price != nil {
				cost += *price * float64(added)
			} else {
				h.Unpriced = append(h.Unpriced, group.ID)
			}
		}
	}
	h.KnownCost = math.Round(cost*1e6) / 1e6 // Hides binary fractions: 3 × 0.19 is 0.57.
	if len(h.Unpriced) == 0 && slices.ContainsFunc(h.Groups, func(group *decision.Group) bool { return group.Info.PricePerHour != nil }) {
		h.HourlyCost = new(h.KnownCost)
	}
}
