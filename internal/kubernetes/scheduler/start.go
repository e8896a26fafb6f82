package scheduler

import (
	"errors"
	"slices"
	"sync"
)

// errOutdated is a fault of the caller, which would otherwise get a wrong answer.
var errOutdated = errors.New("a snapshot was used after its cluster had changed")

// start is the cluster at one version, before a simulation adds to it. Its snapshots share it.
type start struct {
	nodes []*baseNode
	// topologies are guarded by givenCounts.mu.
	topologies map[*domainNumbers]*topology
}

// Snapshot follows the cluster, and returns it as it is now, less the hidden nodes and their pods.
// Earlier snapshots can no longer be used.
func (c *Cache) Snapshot(hidden map[string]bool) *Snapshot {
	c.Follow()
	if c.unmeasured {
		c.measure()
	}

	next := &start{nodes: make([]*baseNode, 0, len(c.existing)), topologies: map[*domainNumbers]*topology{}}
	unchanged := 0
	for _, n := range c.existing {
		if len(hidden) > 0 && hidden[n.object.Name] {
			c.setIndex(n, absent)
			continue
		}
		c.describe(n)
		index := len(next.nodes)
		if unchanged == index && n.index == index && !n.reopened {
			unchanged++
		}
		if n.reopened || n.index == absent {
			c.reopened = append(c.reopened, n)
		}
		c.setIndex(n, index)
		n.reopened = false
		next.nodes = append(next.nodes, n)
	}
	for id, nodes := range c.ruledOut {
		c.ruledOut[id] = min(nodes, unchanged)
	}

	c.start = next
	c.newest = c.snapshotAt(next, c.newest.giveUpMemory())
	return c.newest
}

// spareLists are the memory of an earlier snapshot, or none.
type spareLists struct {
	nodes      []node
	placements []placement
}

func (c *Cache) snapshotAt(start *start, spare spareLists) *Snapshot {
	nodes := slices.Grow(spare.nodes[:0], len(start.nodes)+spareNodes)
	for _, n := range start.nodes {
		nodes = append(nodes, node{baseNode: n})
	}
	return &Snapshot{cache: c, start: start, nodes: nodes, placements: spare.placements[:0], cursor: -1}
}

// giveUpMemory is for a snapshot that can no longer be used. A nil snapshot has none.
func (s *Snapshot) giveUpMemory() spareLists {
	if s == nil {
		return spareLists{}
	}
	spare := spareLists{s.nodes, s.placements}
	s.nodes = nil
	s.placements = nil
	return spare
}

// Restart returns a snapshot without the nodes and pods that were added to this one.
func (s *Snapshot) Restart() *Snapshot { return s.cache.snapshotAt(s.start, spareLists{}) }

func (s *Snapshot) isOutdated() bool {
	return s.start != s.cache.start || s.cache.seen != s.cache.cluster.Version()
}

// ownNodes counts those of the cluster, which come before any copy of a template.
func (s *Snapshot) ownNodes() int {
	if s.parent != nil {
		return 0
	}
	return len(s.start.nodes)
}

// firstPossible gives each batch a node before which it fits none. Pods that wait for many loops so try each node once.
func (s *session) firstPossible(batches []*batch) []int {
	first := make([]int, len(batches))
	if len(s.placements) > 0 {
		return first
	}
	c := s.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	most := sync.OnceValue(func() *freeResources { return s.free.most(s.ownNodes()) })
	for i, batch := range batches {
		if batch == nil || batch.class.opaque {
			continue
		}
		class := batch.class
		c.ruledOut = withIndex(c.ruledOut, class.demand)
		node := c.ruledOut[class.demand]
		if node < s.ownNodes() && !most().has(0, class.needs) {
			node = s.ownNodes()
		}
		for node < s.ownNodes() && (!s.free.has(node, class.needs) || !s.meets(class.constraints, node)) {
			node++
		}
		c.ruledOut[class.demand] = node
		first[i] = node
	}
	return first
}
