package scheduler

import "maps"

// domainCounts counts a topologyGroup on one snapshot. It starts from the counts for the
// cluster as given, which all snapshots share, and catches up with what was added.
type domainCounts struct {
	id       int
	group    *topologyGroup
	topology *topology
	index    *addedPods
	seen     progress

	// The counts of a spread constraint are in spread. Those of an affinity term are in occupied, which has no empty domain.
	spread   *spreadCounts
	occupied map[int32]int32
	// added and removed say how often a count went up and down.
	added, removed int

	// The verdict on the last class seen, since placements come in runs.
	lastClass  *class
	lastCounts bool
}

const (
	absent = -1
	// fewPlacements are sooner read than looked up.
	fewPlacements = 16
)

// sessionCounts holds one session's counts.
type sessionCounts struct {
	snapshot   *Snapshot
	byGroup    map[*topologyGroup]*domainCounts
	topologies map[string]*topology
	index      *addedPods
}

func (t *sessionCounts) of(g *topologyGroup) *domainCounts {
	if found := t.byGroup[g]; found != nil {
		return found
	}
	start := t.startOf(g)
	if t.byGroup == nil {
		t.byGroup = map[*topologyGroup]*domainCounts{}
		t.topologies = map[string]*topology{}
		t.index = newAddedPods(start.seen)
	}
	if t.topologies[g.topologyKey] == nil {
		t.topologies[g.topologyKey] = start.topology.overlay()
	}
	made := *start
	made.id = len(t.byGroup)
	made.topology = t.topologies[g.topologyKey]
	made.index = t.index
	made.spread = made.spread.clone()
	made.occupied = maps.Clone(made.occupied)
	t.byGroup[g] = &made
	return &made
}

func (t *sessionCounts) startOf(g *topologyGroup) *domainCounts {
	if t.snapshot.newNodesOnly {
		return &domainCounts{group: g, topology: &topology{key: g.topologyKey}}
	}
	return t.snapshot.start.counts.of(g)
}

// at is the count in a node's domain, and whether the node is in one.
func (t *domainCounts) at(node int) (count int32, labelled bool) {
	switch domain := t.topology.domainOf[node]; {
	case domain == absent:
		return 0, false
	case t.spread != nil:
		return max(0, t.spread.counts[domain]), true
	default:
		return t.occupied[domain], true
	}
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
		t.spread.addNodes(s, t.group, t.topology)
	}
	if !t.index.mayBeOnTemplates(s, t.group.tags) {
		return
	}
	for index := t.seen.nodes; index < len(s.nodes); index++ {
		for _, class := range s.nodes[index].podClasses {
			if t.counted(class) {
				t.add(index, 1)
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
			t.add(int(s.placements[at].node), change)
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

// add takes a change of 1 or -1.
func (t *domainCounts) add(node int, change int32) {
	switch domain := t.topology.domainOf[node]; {
	case domain == absent || t.spread != nil && !t.spread.covered[node]:
		return
	case t.spread != nil:
		t.spread.add(domain, change)
	case t.occupied == nil:
		t.occupied = map[int32]int32{domain: change}
	case t.occupied[domain]+change == 0:
		delete(t.occupied, domain)
	default:
		t.occupied[domain] += change
	}
	if change > 0 {
		t.added++
	} else {
		t.removed++
	}
}
