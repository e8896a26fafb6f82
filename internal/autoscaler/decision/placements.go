package decision

import (
	"context"
	"math/rand/v2"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// addUpcomingNodes puts those that were already on their way before those that earlier loops asked for.
func (l *loop) addUpcomingNodes(added map[string]int) error {
	v := l.view
	r := l.record
	r.Groups = v.Groups()
	for _, group := range r.Groups {
		group.TargetSize += added[group.ID]
		group.NewSize = group.TargetSize
	}
	if err := checkSizes(r.Groups); err != nil {
		return err
	}
	if err := checkUpcomingObjects(r.Groups); err != nil {
		return err
	}
	r.Snapshot = v.freshSnapshot()
	r.Quotas = v.usedQuotas(r.Groups)
	add := func(group *Group, count int, added bool) {
		if count > 0 {
			r.Snapshot.AddNodes(group.Template, count)
			r.newNodes = append(r.newNodes, slices.Repeat([]Node{{NodeGroup: group.ID, Added: added}}, count)...)
		}
	}
	for _, group := range r.Groups {
		add(group, group.Upcoming(group.InputSize), false)
	}
	for _, group := range r.Groups {
		add(group, group.Upcoming(group.TargetSize)-group.Upcoming(group.InputSize), true)
	}
	r.NodeCount = r.NodeCountAfter()
	r.CountedNodes = r.NodeCount
	if !v.release.Has(releases.LimitCountsUnreadyNodes) {
		r.CountedNodes -= v.nodes.kept - v.nodes.schedulable
	}
	return nil
}

// placeOnPresentNodes makes the loop's own PodGroups from the pods that find no existing or upcoming node.
func (l *loop) placeOnPresentNodes(ctx context.Context, shuffle bool) error {
	r := l.record
	nodes, err := l.schedulePending(ctx, shuffle)
	if err != nil {
		return err
	}

	own := make([]equivalence.PodGroup, len(r.Pending.Groups))
	r.PodGroups = slices.Grow(r.PodGroups, len(own))
	for i, group := range r.Pending.Groups {
		placed := 0
		if nodes != nil {
			placed = len(nodes[i])
		}
		if placed > 0 {
			r.Placements = append(r.Placements, Placement{group.Pods[:placed], nodes[i]})
		}
		if left := r.Pending.Triggering(group.Pods[placed:]); len(left) > 0 {
			own[i].Pods = left
			r.PodGroups = append(r.PodGroups, &own[i])
			r.PodCount += len(left)
		}
	}
	return nil
}

// schedulePending returns the nodes of each group's leading pods, or nil if no pod is worth trying.
func (l *loop) schedulePending(ctx context.Context, shuffle bool) ([][]int, error) {
	r := l.record
	var turns []int32
	if shuffle {
		turns = r.Pending.drawTurns(l.random) // Even if they are not needed, or the engines' later draws would differ.
	}
	if r.Halted != "" || r.standstill().repeats(l.view.nonePlacedAt) {
		return nil, nil
	}

	queue := r.Pending.Queue
	var random *rand.Rand
	if shuffle {
		queue = r.Pending.inTurns(turns)
		random = l.random
	}
	nodes, err := r.Snapshot.ScheduleAtRandom(ctx, queue, r.Pending.Groups, random)
	if err != nil {
		return nil, err
	}
	l.view.nonePlacedAt = r.standstill()
	return nodes, nil
}

// placeOnNewNodes follows the chosen packing, as far as the limits let its nodes through.
func (l *loop) placeOnNewNodes(ctx context.Context, allowed int) error {
	r := l.record
	estimate := l.record.Chosen.estimate
	if estimate == nil {
		var err error
		estimate, err = r.Snapshot.Estimate(ctx, r.Chosen.Group.Template, r.Chosen.PodGroups, scheduler.UpTo(r.Chosen.NodeLimit))
		if err != nil {
			return err
		}
	}
	for i, packing := range estimate.Groups {
		pods := r.Chosen.PodGroups[i].Pods
		nodes := packing.Nodes
		placement := Placement{make([]*v1.Pod, 0, len(nodes)), nodes[:0]}
		var capped []*v1.Pod
		for j, node := range nodes {
			if node < allowed {
				placement.Pods = append(placement.Pods, pods[j])
				placement.Nodes = append(placement.Nodes, r.NodeCount+node)
			} else {
				capped = append(capped, pods[j])
			}
		}
		r.Placements = append(r.Placements, placement)
		r.Deferred = addDeferred(r.Deferred, capped, DeferredCapped)
		if packing.Limited {
			r.Deferred = addDeferred(r.Deferred, pods[len(nodes):], DeferredNodeLimit)
		} else {
			r.Deferred = addDeferred(r.Deferred, pods[len(nodes):], DeferredConstraint)
		}
	}
	return nil
}

func addDeferred(list []Deferred, pods []*v1.Pod, reason DeferReason) []Deferred {
	if len(pods) == 0 {
		return list
	}
	return append(list, Deferred{pods, reason})
}

// recordGrowth names the new nodes. Balancing shares out a count, not particular nodes, so they go to the groups in turn.
func (l *loop) recordGrowth() {
	r := l.record
	for _, up := range r.ScaleUps {
		r.newNodes = append(r.newNodes, slices.Repeat([]Node{{NodeGroup: up.NodeGroup, Added: true}}, up.NewSize-up.CurrentSize)...)
	}
	r.Next.Added = map[string]int{}
	for _, group := range r.Groups {
		if group.NewSize > group.InputSize {
			r.Next.Added[group.ID] = group.NewSize - group.InputSize
		}
	}
}
