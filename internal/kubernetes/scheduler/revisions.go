package scheduler

import (
	"slices"
	"sync"
)

// A pod that waits for many loops is asked about in each. Where topology rules decide, the last answer holds until their counts change.

// batchRevisions are kept, since node group after node group is asked about the same pods. One that is too low only spoils an answer for later.
type batchRevisions struct {
	start   *start
	batches []*batch
	all     []int
}

// isAsGiven is false once a simulation has added a node or placed a pod.
func (s *Snapshot) isAsGiven() bool { return s.progress() == progress{nodes: s.ownNodes()} }

// revisionsOf has an entry for each batch. Zero means that no answer is kept, as on a snapshot that a simulation has added to.
func (s *Snapshot) revisionsOf(batches []*batch) []int {
	c := s.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.fast || !s.isAsGiven() {
		c.noRevisions = withIndex(c.noRevisions, len(batches))
		return c.noRevisions[:len(batches)]
	}
	if last := &c.lastRevisions; last.start == s.start && slices.Equal(last.batches, batches) {
		return last.all
	}
	all := make([]int, len(batches))
	c.lastRevisions = batchRevisions{s.start, batches, all}
	c.counts.mu.Lock()
	defer c.counts.mu.Unlock()
	for i, batch := range batches {
		if batch == nil {
			continue
		}
		class := batch.class
		hasRules := len(class.rules.spread)+len(class.rules.affinity)+len(class.rules.antiAffinity) > 0
		if hasRules && !class.opaque && !class.local && !class.claims {
			all[i] = c.revisionOf(class)
		}
	}
	return all
}

// revisionOf is that of the counts which a class's rules read. It only ever grows.
func (c *Cache) revisionOf(class *class) int {
	existing := c.groups.matching(&c.groups.antiAffinity, class)
	revision := 1 + len(existing)
	for _, rule := range class.rules.spread {
		revision += rule.group.revision()
	}
	for _, group := range class.rules.affinity {
		revision += group.revision()
	}
	for _, group := range class.rules.antiAffinity {
		revision += group.revision()
	}
	for _, term := range existing {
		revision += term.owners.revision()
	}
	return revision
}

// revision is zero until the group has been counted, and so before any answer rests on it.
// It stays zero for one that repels within nodes.
func (g *topologyGroup) revision() int {
	switch {
	case g.given == nil || g.repelsWithinNodes():
		return 0
	case g.coverage != nil:
		return 1 + g.given.changes + g.coverage.given.turnovers
	}
	return 1 + g.given.changes
}

// Openings grows with each change to the cluster that may let some pod fit where it did not, on a new node too.
// It is zero if it cannot tell: on a snapshot that is outdated or has been added to, and once the reference engine has had a pod.
func (s *Snapshot) Openings() int {
	c := s.cache
	if !c.fast || c.handedOver.Load() || s.isOutdated() || !s.isAsGiven() {
		return 0
	}
	return 1 + c.generation + len(c.reopened) + c.counts.changes + c.otherChanges
}

// lastChecks has the last verdict on each class on one template. Its methods need mu, unless the revision is zero.
type lastChecks struct {
	mu      sync.Mutex
	byClass []lastCheck
}

type lastCheck struct {
	class     *class
	revision  int
	rejection *Rejection
}

func (l *lastChecks) get(class *class, revision int) (rejection *Rejection, known bool) {
	if revision == 0 {
		return nil, false
	}
	if class.id >= len(l.byClass) {
		return nil, false
	}
	last := l.byClass[class.id]
	return last.rejection, last.class == class && last.revision == revision
}

func (l *lastChecks) put(class *class, revision int, rejection *Rejection) {
	if revision == 0 {
		return
	}
	l.byClass = withIndex(l.byClass, class.id)
	l.byClass[class.id] = lastCheck{class, revision, rejection}
}

// lastMiss is when a class last fitted none of the cluster's nodes.
type lastMiss struct {
	revision int
	// reopened is how many of the Cache's reopened nodes it has been tried on.
	reopened int
}

func (s *Snapshot) noteMiss(class *class, revision int) {
	if revision == 0 || len(s.placements) > 0 {
		return
	}
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	class.lastMiss = lastMiss{revision: revision, reopened: len(s.cache.reopened)}
}

// stillMisses reports whether a class is known to fit no node, for as long as no pod is placed.
func (s *session) stillMisses(class *class, revision int) bool {
	if revision == 0 || len(s.placements) > 0 {
		return false
	}
	c := s.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if class.lastMiss.revision != revision {
		return false
	}
	for _, n := range c.reopened[class.lastMiss.reopened:] {
		if n.index != absent && s.free.has(n.index, class.needs) && s.meets(class.constraints, n.index) {
			return false
		}
	}
	class.lastMiss.reopened = len(c.reopened)
	return true
}
