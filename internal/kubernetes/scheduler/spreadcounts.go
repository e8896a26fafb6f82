package scheduler

import (
	"math"
	"slices"
)

// spreadCounts is what a spread constraint needs beyond an affinity: which domains take part, empty ones too, and the lowest count.
type spreadCounts struct {
	// covered says for each node whether its pods count.
	covered []bool
	// counts is indexed by domain, and is absent where no covered node lies.
	counts []int32
	// withCount says how many domains have each count, which keeps fewest cheap to maintain.
	withCount []int32

	domains, fewest int32
	// vacant is how many of the domains have lost all their nodes to a Mover. They have no pods, and no longer take part.
	vacant int32
	// fewestRose is how often that has happened.
	fewestRose int
}

func newSpreadCounts() *spreadCounts {
	return &spreadCounts{fewest: math.MaxInt32, withCount: []int32{0}}
}

func (c *spreadCounts) clone() *spreadCounts {
	if c == nil {
		return nil
	}
	made := *c
	made.covered = cloneWithSpare(c.covered)
	made.counts = cloneWithSpare(c.counts)
	made.withCount = slices.Clone(c.withCount)
	return &made
}

func (c *spreadCounts) addNodes(s *Snapshot, g *topologyGroup, topology *topology) {
	for len(c.counts) < int(topology.size) {
		c.counts = append(c.counts, absent)
	}
	byShape := map[*shape]bool{}
	for index := len(c.covered); index < len(s.nodes); index++ {
		domain := topology.domainOf[index]
		c.covered = append(c.covered, domain != absent && g.coversNode(s, index, byShape))
		if c.covered[index] && c.counts[domain] == absent {
			c.counts[domain] = 0
			c.fewest = 0
			c.withCount[0]++
			c.domains++
		}
	}
}

func (g *topologyGroup) coversNode(s *Snapshot, index int, byShape map[*shape]bool) bool {
	n := &s.nodes[index]
	switch {
	case g.namesHosts && n.template != nil:
		return g.covers(n.template.node(s.nodeName(index)))
	case g.namesHosts:
		return g.covers(n.object)
	}
	covered, known := byShape[n.shape]
	if !known {
		covered = g.covers(n.object)
		byShape[n.shape] = covered
	}
	return covered
}

// lowest is the count that skew is measured from. It is zero while there are too few domains.
func (c *spreadCounts) lowest(minDomains int32) int32 {
	if c.domains-c.vacant < minDomains {
		return 0
	}
	if c.vacant == 0 || c.withCount[0] > c.vacant {
		return c.fewest
	}
	return 1 + int32(slices.IndexFunc(c.withCount[1:], func(domains int32) bool { return domains > 0 }))
}

// add takes a change of 1 or -1.
func (c *spreadCounts) add(domain, change int32) {
	was := c.counts[domain]
	c.counts[domain] += change
	if int(was+change) == len(c.withCount) {
		c.withCount = append(c.withCount, 0)
	}
	c.withCount[was]--
	c.withCount[was+change]++
	c.fewest = min(c.fewest, was+change)
	if c.withCount[c.fewest] == 0 {
		c.fewest++
		c.fewestRose++
	}
}
