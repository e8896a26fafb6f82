package simulator

import "sync"

// startCounts has the counts on a cluster before a simulation adds to it. All snapshots that start there share them.
type startCounts struct {
	start func() *Snapshot
	// index has the pods that arrived after the base was made.
	index func() *addedPods

	mu         sync.Mutex
	byGroup    map[*topologyGroup]func() *domainCounts
	topologies map[string]*topology
}

func newStartCounts(start func() *Snapshot) *startCounts {
	c := &startCounts{start: sync.OnceValue(start), byGroup: map[*topologyGroup]func() *domainCounts{}, topologies: map[string]*topology{}}
	c.index = sync.OnceValue(func() *addedPods {
		index := newAddedPods(progress{})
		index.catchUp(c.start())
		return index
	})
	return c
}

// of is read-only.
func (c *startCounts) of(g *topologyGroup) *domainCounts {
	c.mu.Lock()
	if c.topologies[g.topologyKey] == nil {
		c.topologies[g.topologyKey] = newTopology(g.topologyKey)
		c.topologies[g.topologyKey].catchUp(c.start())
	}
	count := c.byGroup[g]
	topology := c.topologies[g.topologyKey]
	if count == nil {
		count = sync.OnceValue(func() *domainCounts { return c.count(g, topology) })
		c.byGroup[g] = count
	}
	c.mu.Unlock()
	return count()
}

func (c *startCounts) count(g *topologyGroup, topology *topology) *domainCounts {
	start := c.start()
	t := &domainCounts{group: g, topology: topology, index: c.index(), seen: progress{nodes: len(start.nodes)}}
	if g.covers != nil {
		t.spread = newSpreadCounts()
		t.spread.addNodes(start, g, topology)
	}
	for _, node := range g.running() {
		t.add(int(node), 1)
	}
	t.catchUp(start)
	return t
}
