package scheduler

import (
	"iter"
	"slices"

	"github.com/scaleupsim/scaleupsim/equivalence"
)

// Shortlist returns, for each template, the groups that are worth a Check: at least all that fit it, in their order.
// With many teams, each on nodes of its own, that is a few groups and not all of them.
func (s *Snapshot) Shortlist(templates []*Template, groups []*equivalence.PodGroup) [][]*equivalence.PodGroup {
	lists := make([][]*equivalence.PodGroup, len(templates))
	if !s.cache.fast {
		for i := range lists {
			lists[i] = slices.Clone(groups)
		}
		return lists
	}
	batches, _ := s.cache.batchesOf(groups)
	s.cache.mu.Lock()
	all := s.cache.classes.allConstraints
	s.cache.mu.Unlock()
	// first and next chain the groups of each set of constraints, counted from 1.
	first := make([]int32, len(all))
	next := make([]int32, len(groups))
	for i, batch := range slices.Backward(batches) {
		if batch != nil {
			id := batch.class.constraints.id
			next[i] = first[id]
			first[id] = int32(i + 1)
		}
	}
	var found []int32
	for i, template := range templates {
		found = found[:0]
		for id := range s.cache.baseNodeOf(template).shape.mayMeet(all) {
			for at := first[id]; at > 0; at = next[at-1] {
				found = append(found, at-1)
			}
		}
		slices.Sort(found)
		lists[i] = slices.Grow(lists[i], len(found))
		for _, at := range found {
			lists[i] = append(lists[i], groups[at])
		}
	}
	return lists
}

// mayMeet yields the ids of those of all constraints that the shape is not known to fail.
func (s *shape) mayMeet(all []*nodeConstraints) iter.Seq[int] {
	return func(yield func(int) bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for ; s.listed < len(all); s.listed++ {
			if !all[s.listed].excludes(s.info.Node()) {
				s.notFailed = append(s.notFailed, s.listed)
			}
		}
		s.notFailed = slices.DeleteFunc(s.notFailed, func(id int) bool { return id < len(s.verdicts) && s.verdicts[id].rejection != nil })
		for _, id := range s.notFailed {
			if id >= len(all) || !yield(id) { // Another caller may know more constraints.
				return
			}
		}
	}
}
