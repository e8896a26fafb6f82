package simulator

import (
	"slices"

	"github.com/scaleupsim/scaleupsim/equivalence"
)

// Shortlist returns, for each template, the groups that are worth a Check: at least all that fit it, in their order.
// With many teams, each on nodes of its own, that is a few groups and not all of them.
func (s *Snapshot) Shortlist(templates []*Template, groups []*equivalence.PodGroup) [][]*equivalence.PodGroup {
	batches, _ := s.base.batchesOf(groups)
	bySelector := newSelectorIndex()
	for i, batch := range batches {
		var required []tag
		if s.base.fast && batch != nil {
			required = batch.class.constraints.required
		}
		bySelector.add(i, required)
	}
	lists := make([][]*equivalence.PodGroup, len(templates))
	for i, template := range templates {
		for _, at := range bySelector.candidates(template.Node.Labels, 0) {
			lists[i] = append(lists[i], groups[at])
		}
	}
	return lists
}

// DependsOnCluster is false if Check and Estimate give these groups the same answer on this
// snapshot as on any that it came from, whatever nodes and pods were added since.
func (s *Snapshot) DependsOnCluster(groups []*equivalence.PodGroup) bool {
	batches, _ := s.base.batchesOf(groups)
	return slices.ContainsFunc(batches, s.base.dependsOnCluster)
}

// scratchFor returns a copy to add nodes to. It is empty if nothing in the cluster bears on these pods on a new node.
func (s *Snapshot) scratchFor(groups []*equivalence.PodGroup, morePods int) (*Snapshot, []*batch) {
	batches, columns := s.base.batchesOf(groups)
	scratch := &Snapshot{base: s.base, arrivals: s.arrivals, cursor: -1, newNodesOnly: true}
	if slices.ContainsFunc(batches, s.base.dependsOnCluster) {
		scratch = s.fork(morePods)
	} else {
		scratch.forgetsPods = !slices.ContainsFunc(batches, func(b *batch) bool { return b != nil && b.class.local })
	}
	scratch.free.widen(columns, scratch.nodes)
	return scratch, batches
}

func (b *base) dependsOnCluster(batch *batch) bool {
	if batch == nil {
		return false
	}
	return batch.looksAtCluster || len(b.groups.existingAntiAffinity(batch.class)) > 0
}
