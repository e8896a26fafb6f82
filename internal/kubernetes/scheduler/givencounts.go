package scheduler

import (
	"maps"
	"sync"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// givenCounts has the tallies on the cluster as it is, which all snapshots start from.
// Each is counted when it is first needed, and then follows each change.
type givenCounts struct {
	// mu is for snapshots that ask at the same time. No snapshot is in use while the Cache follows its cluster.
	mu sync.Mutex
	// groups and coverages are those that have a tally. byTag finds the groups that select by labels.
	groups    []*topologyGroup
	byTag     tagIndex
	coverages []*coverage
	// lastSelection has no pod once the groups have changed.
	lastSelection podSelection

	// changed, unless nil, hears of each *topologyGroup that gains or loses a pod, and each *coverage that gains or loses a domain.
	changed func(any)
	// changes counts those events, except those of the groups that repel within nodes.
	changes int
}

// podSelection is a pod with the groups that select it.
type podSelection struct {
	pod    *v1.Pod
	groups []*topologyGroup
}

// topologyOf is read-only.
func (c *givenCounts) topologyOf(numbers *domainNumbers, start *start) *topology {
	c.mu.Lock()
	defer c.mu.Unlock()
	if start.topologies[numbers] == nil {
		start.topologies[numbers] = newTopology(numbers, start.nodes)
	}
	return start.topologies[numbers]
}

// tallyOf is read-only. It needs the group's topology to have been asked for.
func (c *givenCounts) tallyOf(g *topologyGroup, start *start) *tally {
	c.mu.Lock()
	defer c.mu.Unlock()
	if g.given != nil {
		return g.given
	}
	if g.coverage != nil && g.coverage.given == nil {
		g.coverage.given = &tally{}
		for _, n := range start.nodes {
			if n.index != absent {
				g.coverage.count(n, 1)
			}
		}
		c.coverages = append(c.coverages, g.coverage)
	}
	g.given = &tally{}
	for _, node := range g.running() {
		g.count(start.nodes[node], 1)
	}
	if g.selects != nil {
		c.byTag.add(len(c.groups), g.tags)
	}
	c.groups = append(c.groups, g)
	c.lastSelection.pod = nil
	return g.given
}

// countPod takes 1 for a pod that came to a node of the newest snapshot, and -1 for one that went.
func (c *givenCounts) countPod(pod *v1.Pod, terms []*existingTerm, n *baseNode, change int32) {
	if len(c.groups) == 0 {
		return
	}
	for _, g := range c.groupsSelecting(pod) {
		c.count(g, n, change)
	}
	for _, term := range terms {
		if term.owners.given != nil {
			c.count(term.owners, n, change)
		}
	}
}

// groupsSelecting keeps its last answer, since replicas come and go in a row. The list holds until the next call.
func (c *givenCounts) groupsSelecting(pod *v1.Pod) []*topologyGroup {
	last := &c.lastSelection
	if last.pod != nil && kube.AreSelectedAlike(pod, last.pod) {
		return last.groups
	}
	last.pod = pod
	last.groups = last.groups[:0]
	for at := range c.byTag.selecting(pod.Labels) {
		if g := c.groups[at]; g.selects(pod) {
			last.groups = append(last.groups, g)
		}
	}
	return last.groups
}

func (c *givenCounts) count(g *topologyGroup, n *baseNode, change int32) {
	if !g.count(n, change) {
		return
	}
	if !g.repelsWithinNodes() {
		c.changes++
	}
	if c.changed != nil {
		c.changed(g)
	}
}

// countsAlike reports whether a node is in the same domains as it was.
func (c *givenCounts) countsAlike(was, is *baseNode) bool {
	for _, coverage := range c.coverages {
		if coverage.covers(was) != coverage.covers(is) {
			return false
		}
	}
	return maps.Equal(was.object.Labels, is.object.Labels)
}

// forget drops the tallies of pods.
func (c *givenCounts) forget() {
	for _, g := range c.groups {
		g.given = nil
	}
	c.groups = nil
	c.byTag = tagIndex{}
	c.lastSelection.pod = nil
}

// countNode takes 1 for a node that joins the newest snapshot with its pods, and -1 for one that leaves it.
func (c *Cache) countNode(n *baseNode, change int32) {
	for _, coverage := range c.counts.coverages {
		before := coverage.given.turnovers
		coverage.count(n, change)
		if coverage.given.turnovers == before {
			continue
		}
		c.counts.changes++
		if c.counts.changed != nil {
			c.counts.changed(coverage)
		}
	}
	if len(c.counts.groups) == 0 {
		return
	}
	for _, pod := range n.pods {
		c.counts.countPod(pod, c.groups.termsOf(pod), n, change)
	}
}

// setIndex gives a node its place in the newest snapshot, or none.
func (c *Cache) setIndex(n *baseNode, index int) {
	switch {
	case n.index == absent && index != absent:
		c.countNode(n, 1)
	case n.index != absent && index == absent:
		c.countNode(n, -1)
	}
	n.index = index
}
