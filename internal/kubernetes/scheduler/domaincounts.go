package scheduler

// domainCounts counts a topologyGroup on one snapshot. It starts from the tally of the
// cluster as given, which all snapshots share, and catches up with what was added.
type domainCounts struct {
	id       int
	group    *topologyGroup
	topology *topology
	// spread is nil for an affinity term.
	spread *spreadDomains
	index  *addedPods
	seen   progress

	// tally is copied before its first change, and owned from then on.
	*tally
	owned bool

	// lastLowest is the count that skew was last measured from, and rises how often that has gone up.
	lastLowest int32
	rises      int

	// The verdict on the last class seen, since placements come in runs.
	lastClass  *class
	lastCounts bool
}

const (
	absent = -1
	// fewPlacements are sooner read than looked up.
	fewPlacements = 16
)

// at is the count in a node's domain, and whether the node is in one.
func (t *domainCounts) at(node int) (count int32, labelled bool) {
	domain := t.topology.domainOf[node]
	if domain == absent {
		return 0, false
	}
	return t.in(domain), true
}

// lowest is the count that skew is measured from. It is zero while there are too few domains.
func (t *domainCounts) lowest(minDomains int32) int32 {
	if domains := t.spread.size(); domains < minDomains || int32(len(t.occupied)) < domains || domains == 0 {
		return 0
	}
	return t.fewest
}

// loosened grows when the lowest count is higher than at the last call.
func (t *domainCounts) loosened(minDomains int32) int {
	lowest := t.lowest(minDomains)
	if lowest > t.lastLowest {
		t.rises++
	}
	t.lastLowest = lowest
	return t.rises
}

func (t *domainCounts) catchUp(s *Snapshot) {
	if t.seen.nodes < len(s.nodes) {
		t.addNodes(s)
	}
	at := t.seen.placements
	t.seen = s.progress()
	for at < len(s.placements) {
		at = t.addRun(s, at)
		if len(s.placements)-at > fewPlacements && len(t.group.tags) > 0 {
			for _, start := range t.index.runsSince(s, at, t.group.tags) {
				t.addRun(s, int(start))
			}
			return
		}
	}
}

func (t *domainCounts) addNodes(s *Snapshot) {
	t.topology.catchUp(s)
	if t.spread != nil {
		t.spread.catchUp(s)
	}
	if !t.index.mayBeOnTemplates(s, t.group.tags) {
		return
	}
	for index := t.seen.nodes; index < len(s.nodes); index++ {
		for _, class := range s.nodes[index].podClasses {
			if t.counted(class) {
				t.addOn(s, index, 1)
			}
		}
	}
}

// addRun counts the placements from this one on that have its class, and returns where they end.
func (t *domainCounts) addRun(s *Snapshot, at int) int {
	class := s.placements[at].class
	change := int32(1)
	if class.removal {
		change = -1
	}
	for counted := t.counted(class); at < len(s.placements) && s.placements[at].class == class; at++ {
		if counted {
			t.addOn(s, int(s.placements[at].node), change)
		}
	}
	return at
}

func (t *domainCounts) counted(c *class) bool {
	if c != t.lastClass {
		t.lastClass = c
		t.lastCounts = t.group.counts(c)
	}
	return t.lastCounts
}

// addOn takes a change of 1 or -1.
func (t *domainCounts) addOn(s *Snapshot, node int, change int32) {
	domain := t.topology.domainOf[node]
	if domain == absent || t.spread != nil && !t.spread.has(s, node) {
		return
	}
	if !t.owned {
		t.tally = t.clone()
		t.owned = true
	}
	t.add(domain, change)
}
