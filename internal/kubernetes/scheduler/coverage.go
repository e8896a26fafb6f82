package scheduler

import (
	"sync"

	v1 "k8s.io/api/core/v1"
)

// coverage picks the nodes that take part in a spread constraint. Constraints that pick alike share one.
type coverage struct {
	numbers *domainNumbers
	picks   func(*v1.Node) bool
	// namesHosts means that it may pick differently among nodes of one shape.
	namesHosts bool

	// given counts the cluster's nodes that it picks. It is nil until it is needed, and then follows each change.
	given *tally

	mu      sync.Mutex
	byShape map[*shape]bool
}

func (c *coverage) covers(n *baseNode) bool {
	if c.namesHosts {
		return c.picks(n.object)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	covered, known := c.byShape[n.shape]
	if !known {
		covered = c.picks(n.object)
		c.byShape[n.shape] = covered
	}
	return covered
}

// count takes 1 for one of the cluster's nodes that came, and -1 for one that went.
func (c *coverage) count(n *baseNode, change int32) {
	if c.covers(n) {
		c.given.add(c.numbers.of(n), change)
	}
}

// spreadDomains is a coverage on one snapshot: which domains take part, empty ones too.
type spreadDomains struct {
	*coverage
	topology *topology
	// moreNodes is how many a domain has gained or lost since the snapshot began, and moreDomains the same for their number.
	moreNodes   map[int32]int32
	moreDomains int32
	// seen is how many of the snapshot's nodes have been counted.
	seen int

	// The verdict on the last shape seen, since new nodes come in runs.
	lastShape   *shape
	lastCovered bool
}

func (d *spreadDomains) size() int32 { return int32(len(d.given.occupied)) + d.moreDomains }

func (d *spreadDomains) nodesIn(domain int32) int32 {
	return d.given.in(domain) + d.moreNodes[domain]
}

// has goes by the node as the snapshot began with it.
func (d *spreadDomains) has(s *Snapshot, index int) bool {
	n := s.nodes[index].baseNode
	switch {
	case d.namesHosts && n.template != nil:
		return d.picks(n.template.node(s.nodeName(index)))
	case d.namesHosts:
		return d.picks(s.start.nodes[index].object)
	case n.shape != d.lastShape && n.template == nil:
		d.lastCovered = d.covers(s.start.nodes[index])
	case n.shape != d.lastShape:
		d.lastCovered = d.covers(n)
	}
	d.lastShape = n.shape
	return d.lastCovered
}

// catchUp takes in the copies of templates.
func (d *spreadDomains) catchUp(s *Snapshot) {
	for d.seen = max(d.seen, s.ownNodes()); d.seen < len(s.nodes); d.seen++ {
		switch {
		case !d.has(s, d.seen):
		case d.numbers.isPerNode():
			d.moreDomains++
		default:
			d.add(d.topology.domainOf[d.seen], 1)
		}
	}
}

// add takes 1 for a covered node that came, and -1 for one that went.
func (d *spreadDomains) add(domain, change int32) {
	if d.moreNodes == nil {
		d.moreNodes = map[int32]int32{}
	}
	was := d.nodesIn(domain)
	d.moreNodes[domain] += change
	if was == 0 || was+change == 0 {
		d.moreDomains += change
	}
}
