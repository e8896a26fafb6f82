package scheduler

import (
	"context"
	"fmt"
	"math/rand/v2"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Schedule places pods, in the order given, on the nodes that the snapshot
// already has. Each search starts after the node that took the last pod, and a
// group's first pod that does not fit ends that group. groups must be BuildPodGroups of pods.
//
// It returns, for each group, the nodes that took its leading pods. Nodes are
// numbered from 0: the cluster's own in order, then those added.
func (s *Snapshot) Schedule(ctx context.Context, pods []*v1.Pod, groups []*equivalence.PodGroup) ([][]int, error) {
	return s.ScheduleAtRandom(ctx, pods, groups, nil)
}

// ScheduleAtRandom is Schedule with each search starting at a random one of the added nodes, as
// in the Cluster Autoscaler, which lists its nodes in map order. With a nil source it is Schedule.
func (s *Snapshot) ScheduleAtRandom(ctx context.Context, pods []*v1.Pod, groups []*equivalence.PodGroup, random *rand.Rand) ([][]int, error) {
	placed := make([][]int, len(groups))
	if len(s.nodes) == 0 {
		return placed, ctx.Err()
	}
	batches := s.batchesOf(groups)
	return placed, s.run(ctx, func(session *session) {
		first := session.firstPossible(batches)
		revisions := s.revisionsOf(batches)
		if session.allMiss(batches, first, revisions) { // Their order then does not matter.
			return
		}
		turns := newTurns(groups)
		for _, pod := range pods {
			group, position, found := turns.take(pod)
			if !found {
				session.err = fmt.Errorf("pod %s is not in the groups, or not in their order", kube.Key(pod))
			}
			if session.stopped() {
				return
			}
			class := batches[group].class
			if position != len(placed[group]) || session.stillMisses(class, revisions[group]) {
				continue
			}
			if added := len(s.nodes) - s.ownNodes(); random != nil && added > 0 {
				s.cursor = s.ownNodes() + random.IntN(added) - 1
			}
			session.consider(class, pod)
			if node := session.placeRoundRobin(first[group]); node >= 0 {
				placed[group] = append(placed[group], node)
			} else {
				s.noteMiss(class, revisions[group])
			}
		}
	})
}

// allMiss is true only if no pod fits any node. It gives up at a batch whose miss could not be kept for later loops.
func (s *session) allMiss(batches []*batch, first []int, revisions []int) bool {
	for i, batch := range batches {
		revision := revisions[i]
		if first[i] == len(s.nodes) || batch != nil && s.stillMisses(batch.class, revision) {
			continue
		}
		if revision == 0 {
			return false
		}
		s.consider(batch.class, batch.sample)
		if s.firstFit(first[i], len(s.nodes)) >= 0 {
			return false
		}
		s.noteMiss(batch.class, revision)
	}
	return len(batches) > 0
}

// turns finds each pod's group without a map of all pods: it must be next in line in one of them.
type turns struct {
	groups  []*equivalence.PodGroup
	taken   []int
	waiting map[*v1.Pod]int
	// current is the last pod's group, whose next pod is kept out of waiting.
	current int
}

func newTurns(groups []*equivalence.PodGroup) *turns {
	t := &turns{groups: groups, taken: make([]int, len(groups)), waiting: make(map[*v1.Pod]int, len(groups))}
	for group := 1; group < len(groups); group++ {
		t.waiting[t.next(group)] = group
	}
	return t
}

func (t *turns) next(group int) *v1.Pod {
	if group >= len(t.groups) || t.taken[group] == len(t.groups[group].Pods) {
		return nil
	}
	return t.groups[group].Pods[t.taken[group]]
}

func (t *turns) take(pod *v1.Pod) (group, position int, found bool) {
	if expected := t.next(t.current); pod != expected {
		group, found = t.waiting[pod]
		if !found {
			return 0, 0, false
		}
		delete(t.waiting, pod)
		t.waiting[expected] = t.current
		t.current = group
	}
	t.taken[t.current]++
	return t.current, t.taken[t.current] - 1, true
}
