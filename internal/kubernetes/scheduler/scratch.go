package scheduler

import (
	"slices"

	"github.com/scaleupsim/scaleupsim/equivalence"
)

// reach is how much bears on a pod's fit on a new node, besides that node's template.
type reach uint8

const (
	freeResourcesOnly reach = iota
	podsOnTheNode
	// countsInDomains are those of the pods in the node's zone, or the like.
	countsInDomains
	otherNodes
)

// ownReach goes by the pods' own spec. Another pod's anti-affinity can widen it.
func (b *batch) ownReach() reach {
	c := b.class
	switch {
	case c.opaque || c.volumes || c.claims || b.spreadsOverHosts || slices.ContainsFunc(c.rules.affinity, (*topologyGroup).isPerNode):
		return otherNodes
	case len(c.rules.spread)+len(c.rules.affinity) > 0:
		return countsInDomains
	case len(c.rules.antiAffinity) > 0:
		return reachOf(c.rules.antiAffinity...)
	case c.local:
		return podsOnTheNode
	}
	return freeResourcesOnly
}

// reachOf is that of anti-affinity. A new node shares its hostname with no other.
func reachOf(groups ...*topologyGroup) reach {
	if slices.ContainsFunc(groups, func(g *topologyGroup) bool { return !g.isPerNode() }) {
		return countsInDomains
	}
	return podsOnTheNode
}

func (c *Cache) widestReach(batches []*batch) (widest reach) {
	for _, batch := range batches {
		if batch == nil {
			continue
		}
		widest = max(widest, batch.reach)
		if widest >= countsInDomains { // Another pod's anti-affinity reaches no further.
			continue
		}
		for _, term := range c.groups.existingAntiAffinity(batch.class) {
			widest = max(widest, reachOf(term.owners))
		}
	}
	return widest
}

// DependsOnCluster reports whether other nodes may bear on Check and Estimate for these groups. If not, those give the same
// answer as on any snapshot that this one came from. True promises nothing, and is all that the reference engine says.
func (s *Snapshot) DependsOnCluster(groups []*equivalence.PodGroup) bool {
	batches, _ := s.cache.batchesOf(groups)
	return s.cache.widestReach(batches) >= countsInDomains
}

// scratchFor returns a copy to add nodes to. It is empty unless these pods have to be shown the other nodes.
func (s *Snapshot) scratchFor(groups []*equivalence.PodGroup, morePods int) (scratch *Snapshot, batches []*batch) {
	batches, columns := s.cache.batchesOf(groups)
	if reach := s.cache.widestReach(batches); reach == otherNodes {
		scratch = s.fork(morePods)
	} else {
		scratch = &Snapshot{cache: s.cache, start: s.start, cursor: -1, parent: s, forgetsPods: reach == freeResourcesOnly}
	}
	scratch.free.widen(columns, scratch.nodes)
	return scratch, batches
}
