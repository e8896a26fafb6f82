package scheduler

import "sync"

// startCounts has the counts on a cluster before a simulation adds to it. All snapshots that start there share them.
type startCounts struct {
	start func() *Snapshot

	mu         sync.Mutex
	byGroup    map[*topologyGroup]func() *domainCounts
	topologies map[string]*topology
}

func newStartCounts(start func() *Snapshot) *startCounts {
	return &startCounts{start: sync.OnceValue(start), byGroup: map[*topologyGroup]func() *domainCounts{}, topologies: map[string]*topology{}}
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
	t := &domainCounts{group: g, topology: topology, seen: progress{nodes: len(start.nodes)}}
	if g.covers != nil {
		t.spread = newSpreadCounts()
		t.spread.addNodes(start, g, topology)
	}
	for _, node := range g.running() {
		t.add(int(node), 1)
	}
	return t
}
