package simulator

import (
	"math"
	"math/bits"
)

// obstacle is how long a node stays closed to a class.
type obstacle uint8

const (
	none obstacle = iota
	// personal obstacles come from the pod's own ports, volumes or claims, and may not stop the next pod.
	personal
	// passing obstacles can go away: a skew evens out, or a friend arrives.
	passing
	// lasting obstacles cannot, since pods are only ever added.
	lasting
)

// search remembers the nodes that turned a pod away, so that the next one like it does not ask them again.
type search struct {
	rules *boundRules
	// closed has a bit for each node with any obstacle; forGood, for each with a lasting one.
	closed, forGood []uint64
	// firstOpen is a word before which all are closed.
	firstOpen int
	// met says which kinds of obstacle are in closed; the next three, under what conditions they were met.
	met      [lasting + 1]bool
	loosened int
	class    *class
	claims   string
	// accepted is the last shape that met the node constraints.
	accepted *shape
}

// prepare makes space for new nodes, and reopens those whose obstacle may not hold for this pod.
func (s *search) prepare(nodes int, class *class, claims string) {
	if missing := (nodes+63)/64 - len(s.closed); missing > 0 {
		s.closed = append(s.closed, make([]uint64, missing)...)
		s.forGood = append(s.forGood, make([]uint64, missing)...)
	}
	loosened := s.rules.loosened()
	if s.met[passing] && loosened != s.loosened || s.met[personal] && (class != s.class || claims != s.claims || class.ownVolumes) {
		copy(s.closed, s.forGood)
		s.met[passing], s.met[personal], s.firstOpen = false, false, 0
	}
	s.loosened, s.class, s.claims = loosened, class, claims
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

func (s *search) ruleOut(node int, by obstacle) {
	s.closed[node/64] |= 1 << (node % 64)
	if s.met[by] = true; by == lasting {
		s.forGood[node/64] |= 1 << (node % 64)
	}
}

func (s *search) accepts(session *session, constraints *nodeConstraints, node int) bool {
	shape := session.nodes[node].shape
	if shape == s.accepted {
		return true
	}
	if session.constraintRejection(constraints, node) != nil {
		return false
	}
	if !constraints.namesHosts {
		s.accepted = shape
	}
	return true
}
