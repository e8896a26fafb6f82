package scheduler

import (
	"maps"
	"sync"
)

// snapshotCounts has the domainCounts that have been asked of one snapshot.
type snapshotCounts struct {
	// mu is for the snapshot's scratch copies, which inherit from it at the same time.
	mu      sync.Mutex
	byGroup map[*topologyGroup]*domainCounts
	// spare is memory for the next few.
	spare      []domainCounts
	topologies map[*domainNumbers]*topology
	spreads    map[*coverage]*spreadDomains
	index      *addedPods
}

// noPods is read-only.
var noPods = &tally{}

// countsOf may lag behind the snapshot until it has caught up.
func (s *Snapshot) countsOf(g *topologyGroup) *domainCounts {
	all := &s.counts
	if known := all.byGroup[g]; known != nil {
		return known
	}

	begun := progress{nodes: s.ownNodes()}
	if all.byGroup == nil {
		all.byGroup = map[*topologyGroup]*domainCounts{}
		all.topologies = map[*domainNumbers]*topology{}
		all.spreads = map[*coverage]*spreadDomains{}
		all.index = newAddedPods(begun)
	}
	if len(all.spare) == 0 {
		all.spare = make([]domainCounts, 1+min(len(all.byGroup), 64))
	}
	made := &all.spare[0]
	all.spare = all.spare[1:]
	*made = domainCounts{id: len(all.byGroup), group: g, index: all.index, seen: begun}
	all.byGroup[g] = made

	switch {
	case s.parent == nil:
		s.startFromCluster(made)
	case g.isPerNode():
		s.startFromNothing(made)
	default:
		s.startFrom(s.parent.finalCountsOf(g), made)
	}
	return made
}

func (s *Snapshot) startFromCluster(t *domainCounts) {
	all := &s.counts
	g := t.group
	if all.topologies[g.numbers] == nil {
		all.topologies[g.numbers] = s.cache.counts.topologyOf(g.numbers, s.start).overlay()
	}
	t.topology = all.topologies[g.numbers]
	t.tally = s.cache.counts.tallyOf(g, s.start)

	if g.coverage != nil && all.spreads[g.coverage] == nil {
		all.spreads[g.coverage] = &spreadDomains{coverage: g.coverage, topology: t.topology}
	}
	t.spread = all.spreads[g.coverage]
}

// startFromNothing is for anti-affinity within a node, since no pod elsewhere is in a new node's domain.
func (s *Snapshot) startFromNothing(t *domainCounts) {
	all := &s.counts
	numbers := t.group.numbers
	if all.topologies[numbers] == nil {
		all.topologies[numbers] = &topology{domainNumbers: &domainNumbers{key: numbers.key}}
	}
	t.topology = all.topologies[numbers]
	t.tally = noPods
}

// startFrom takes another snapshot's counts and domains, and none of its nodes.
func (s *Snapshot) startFrom(other, t *domainCounts) {
	all := &s.counts
	g := t.group
	if all.topologies[g.numbers] == nil {
		all.topologies[g.numbers] = &topology{domainNumbers: g.numbers, added: maps.Clone(other.topology.added), newDomains: other.topology.newDomains}
	}
	t.topology = all.topologies[g.numbers]
	t.tally = other.tally

	if g.coverage != nil && all.spreads[g.coverage] == nil {
		all.spreads[g.coverage] = &spreadDomains{
			coverage: g.coverage, topology: t.topology, moreNodes: maps.Clone(other.spread.moreNodes), moreDomains: other.spread.moreDomains,
		}
	}
	t.spread = all.spreads[g.coverage]
}

// finalCountsOf has caught up, so nothing writes to it for as long as the snapshot stays as it is.
func (s *Snapshot) finalCountsOf(g *topologyGroup) *domainCounts {
	s.counts.mu.Lock()
	defer s.counts.mu.Unlock()
	counts := s.countsOf(g)
	if counts.seen != s.progress() {
		counts.catchUp(s)
	}
	return counts
}
