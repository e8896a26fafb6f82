package scheduler

import (
	"math/bits"
	"slices"
)

// nodeSet has a bit for each node of a snapshot. Sets that are combined have the same length.
type nodeSet []uint64

// grown has space for so many nodes.
func (s nodeSet) grown(nodes int) nodeSet {
	if missing := (nodes+63)/64 - len(s); missing > 0 {
		return append(s, make(nodeSet, missing)...)
	}
	return s
}

func (s nodeSet) has(node int) bool { return s[node/64]&(1<<(node%64)) != 0 }
func (s nodeSet) add(node int)      { s[node/64] |= 1 << (node % 64) }
func (s nodeSet) remove(node int)   { s[node/64] &^= 1 << (node % 64) }

func (s nodeSet) set(node int, member bool) {
	if member {
		s.add(node)
	} else {
		s.remove(node)
	}
}

func (s nodeSet) addAll(other nodeSet) {
	for word := range s {
		s[word] |= other[word]
	}
}

func (s nodeSet) keepAll(other nodeSet) {
	for word := range s {
		s[word] &= other[word]
	}
}

func (s nodeSet) removeAll(other nodeSet) {
	for word := range s {
		s[word] &^= other[word]
	}
}

func (s nodeSet) isEmpty() bool {
	return !slices.ContainsFunc(s, func(word uint64) bool { return word != 0 })
}

func (s nodeSet) count() (nodes int) {
	for _, word := range s {
		nodes += bits.OnesCount64(word)
	}
	return nodes
}

// all yields the nodes in order. The caller may remove the one that it was given.
func (s nodeSet) all(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// nth counts from 0. The set must have more nodes than that.
func (s nodeSet) nth(n int) int {
	word := 0
	for ; bits.OnesCount64(s[word]) <= n; word++ {
		n -= bits.OnesCount64(s[word])
	}
	node := s.next(word * 64)
	for range n {
		node = s.next(node + 1)
	}
	return node
}

// next is the first node from this one on. If there is none, it lies past the last.
func (s nodeSet) next(node int) int {
	for word := node / 64; word < len(s); word++ {
		if rest := s[word] >> (node % 64); rest != 0 {
			return node + bits.TrailingZeros64(rest)
		}
		node = (word + 1) * 64
	}
	return node
}

// sparseNodes is a nodeSet without its empty words, so that a domain of one node takes one.
type sparseNodes []nodeWord

type nodeWord struct {
	index int
	nodes uint64
}

func (s sparseNodes) with(node int, member bool) sparseNodes {
	at := len(s) - 1
	for at >= 0 && s[at].index != node/64 {
		at--
	}
	if at < 0 {
		at = len(s)
		s = append(s, nodeWord{index: node / 64})
	}
	s[at].nodes &^= 1 << (node % 64)
	if member {
		s[at].nodes |= 1 << (node % 64)
	}
	return s
}

func (s sparseNodes) addTo(set nodeSet) {
	for _, word := range s {
		set[word.index] |= word.nodes
	}
}

func (s sparseNodes) removeFrom(set nodeSet) {
	for _, word := range s {
		set[word.index] &^= word.nodes
	}
}

func (s sparseNodes) meets(set nodeSet) bool {
	return slices.ContainsFunc(s, func(word nodeWord) bool { return set[word.index]&word.nodes != 0 })
}

// scratchSets lends sets for the choice of one pod's node.
type scratchSets struct {
	sets  []nodeSet
	lent  int
	nodes int
}

// reset takes all sets back.
func (s *scratchSets) reset(nodes int) {
	s.lent = 0
	s.nodes = nodes
}

func (s *scratchSets) copyOf(original nodeSet) nodeSet {
	set := s.empty()
	copy(set, original)
	return set
}

func (s *scratchSets) empty() nodeSet {
	s.sets = withIndex(s.sets, s.lent)
	set := s.sets[s.lent].grown(s.nodes)
	s.sets[s.lent] = set
	s.lent++
	clear(set)
	return set
}
