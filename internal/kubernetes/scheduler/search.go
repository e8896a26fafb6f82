package scheduler

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

// failure says for how long a node that failed a pod will fail others of its class.
type failure uint8

const (
	// podSpecific failures come from the pod's own ports, volumes or claims, and may not stop the next pod.
	podSpecific failure = iota
	// temporary failures can end: a skew evens out, or a pod arrives that satisfies an affinity.
	temporary
	// permanent failures last for as long as pods are only added.
	permanent
)

// fewOpenNodes of a word are sooner asked one by one.
const fewOpenNodes = 16

// search remembers the nodes that turned a pod away, so that the next one like it does not ask them again.
type search struct {
	rules   *topologyFilter
	volumes *volumeRule
	// plain is the same search without the rules. It hears of the nodes that are full or unsuitable, so that the next one need not find them again.
	plain *search
	// closed has a bit for each node with any failure; closedPermanently, for each with a permanent one.
	closed, closedPermanently nodeSet
	// firstOpen is a word before which all are closed.
	firstOpen int
	// met says which kinds of failure are in closed; the next three, under what conditions they were met.
	met      [permanent + 1]bool
	loosened int
	class    *class
	claims   string
	// accepted is the last shape that met the node constraints, and that the volumes reach.
	accepted *shape
}

// prepare makes space for new nodes, and reopens those whose failure may not hold for this pod.
func (s *search) prepare(nodes int, class *class, claims string) {
	if s.plain != nil {
		s.plain.grow(nodes)
	}
	if s.plain != nil && s.closed == nil {
		s.closed = slices.Clone(s.plain.closedPermanently)
		s.closedPermanently = slices.Clone(s.closed)
	}
	s.grow(nodes)
	loosened := s.rules.loosened()
	if s.met[temporary] && loosened != s.loosened || s.met[podSpecific] && (class != s.class && s.class.local || claims != s.claims || class.ownVolumes) {
		s.reopenTemporary()
	}
	s.loosened = loosened
	s.class = class
	s.claims = claims
}

func (s *search) grow(nodes int) {
	s.closed = s.closed.grown(nodes)
	s.closedPermanently = s.closedPermanently.grown(nodes)
}

func (s *search) reopenTemporary() {
	copy(s.closed, s.closedPermanently)
	s.met[temporary] = false
	s.met[podSpecific] = false
	s.firstOpen = 0
}

// next is the first node from this one on that is still worth asking. It may lie past the last node.
func (s *search) next(node int) int {
	for s.firstOpen < len(s.closed) && s.closed[s.firstOpen] == math.MaxUint64 {
		s.firstOpen++
	}
	node = max(node, s.firstOpen*64)
	for word := node / 64; word < len(s.closed); word++ {
		if open := ^s.closed[word] >> (node % 64); open != 0 {
			return node + bits.TrailingZeros64(open)
		}
		node = (word + 1) * 64
	}
	return node
}

// open yields the nodes of [from, to) that are still worth asking, a word at a time.
func (s *search) open(from, to int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := s.next(from); at < to; at = s.next(at | 63 + 1) {
			for open := ^s.closed[at/64] >> (at % 64); open != 0; open &= (open - 1) & (^s.closed[at/64] >> (at % 64)) {
				if node := at + bits.TrailingZeros64(open); node >= to || !yield(node) {
					return
				}
			}
		}
	}
}

func (s *search) ruleOut(node int, by failure) {
	s.closed.add(node)
	s.met[by] = true
	if by == permanent {
		s.closedPermanently.add(node)
	}
}

// ruleOutUnsuitable takes a node that fails by its name, labels or taints.
func (s *search) ruleOutUnsuitable(node int) {
	for ; s != nil; s = s.plain {
		s.ruleOut(node, permanent)
	}
}

// ruleOutDomain takes a node that fails a topology rule, and the counts by which its whole domain does, if any.
func (s *search) ruleOutDomain(node int, counts *domainCounts, by failure) {
	s.ruleOut(node, by)
	if counts == nil || counts.topology.isPerNode() {
		return
	}
	domain := counts.topology.nodesIn(counts.topology.domainOf[node])
	domain.addTo(s.closed)
	if by == permanent {
		domain.addTo(s.closedPermanently)
	}
}

// ruleOutFull takes a node that has no room. Full nodes come in rows, so it looks at the others of its word too.
func (s *search) ruleOutFull(node int, free *freeResources, needs []amount) {
	word := node / 64
	full := uint64(1) << (node % 64)
	if bits.OnesCount64(^s.closed[word]) > fewOpenNodes {
		full = free.full(word*64, needs)
	}
	for ; s != nil; s = s.plain {
		s.closed[word] |= full
		s.closedPermanently[word] |= full
	}
}

func (s *search) accepts(session *session, constraints *nodeConstraints, node int) bool {
	shape := session.nodes[node].shape
	if shape == s.accepted {
		return true
	}
	if !session.meets(constraints, node) || !session.reaches(s.volumes, node) {
		return false
	}
	if !constraints.namesHosts && (s.volumes == nil || !s.volumes.namesHosts) {
		s.accepted = shape
	}
	return true
}

// appendSearchKey is equal for classes that fail on the same nodes, ports, volumes and devices apart.
func appendSearchKey(key []byte, c *class, rules *topologyFilter) []byte {
	return rules.appendKey(fingerprint.Int(key, c.demand))
}

func appendNeeds(key []byte, c *class) []byte {
	key = fingerprint.Int(key, len(c.needs))
	for _, need := range c.needs {
		key = fingerprint.Int(fingerprint.Int(key, need.column), int(need.value))
	}
	return key
}
