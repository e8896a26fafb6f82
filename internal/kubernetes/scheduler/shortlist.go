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
		for c := range s.cache.baseNodeOf(template).shape.mayMeet(all) {
			for at := first[c.id]; at > 0; at = next[at-1] {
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

// mayMeet yields those of all constraints that the shape is not known to fail.
func (s *shape) mayMeet(all []*nodeConstraints) iter.Seq[*nodeConstraints] {
	return func(yield func(*nodeConstraints) bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for ; s.listed < len(all); s.listed++ {
			if c := all[s.listed]; !c.excludes(s.info.Node()) {
				s.notFailed = append(s.notFailed, c)
			}
		}
		s.notFailed = slices.DeleteFunc(s.notFailed, func(c *nodeConstraints) bool { return c.id < len(s.verdicts) && s.verdicts[c.id].rejection != nil })
		for _, c := range s.notFailed {
			if c.id >= len(all) || !yield(c) { // Another caller may know more constraints.
				return
			}
		}
	}
}
