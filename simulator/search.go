package simulator

import (
	"math"
	"math/bits"
)

// obstacle is how long a node stays closed to a class.
type obstacle uint8

const (
	none obstacle = iota
	// passing obstacles can go away: a skew evens out, a friend arrives, the next pod has other claims.
	passing
	// lasting obstacles cannot, since pods are only ever added.
	lasting
)

// search remembers the nodes that turned a class away, so that its next pod does not ask them again.
type search struct {
	rules *boundRules
	// closed has a bit for each node with any obstacle; forGood, for each with a lasting one.
	closed, forGood []uint64
	// firstOpen is a word before which all are closed, so that going round again starts near the end.
	firstOpen int
	// anyPassing, loosened and claims say whether, and under what conditions, passing obstacles were met.
	anyPassing bool
	loosened   int
	claims     string
	// accepted is the last shape that met the class's node constraints.
	accepted *shape
}

// prepare makes space for new nodes, and reopens those whose obstacle may have passed.
func (s *search) prepare(nodes int, claims string, ownVolumes bool) {
	if missing := (nodes+63)/64 - len(s.closed); missing > 0 {
		s.closed = append(s.closed, make([]uint64, missing)...)
		s.forGood = append(s.forGood, make([]uint64, missing)...)
	}
	loosened := s.rules.loosened()
	if s.anyPassing && (loosened != s.loosened || claims != s.claims || ownVolumes) {
		copy(s.closed, s.forGood)
		s.anyPassing, s.firstOpen = false, 0
	}
	s.loosened, s.claims = loosened, claims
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
	if by == lasting {
		s.forGood[node/64] |= 1 << (node % 64)
	} else {
		s.anyPassing = true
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
