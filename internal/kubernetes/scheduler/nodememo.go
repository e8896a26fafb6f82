package scheduler

import "math/bits"

// nodeLog lists the node of each change of some kind, the oldest first.
type nodeLog []int32

// nodeMemo says of which nodes something has been worked out since they last changed.
type nodeMemo struct {
	known nodeSet
	// seen is how much of the log has been read.
	seen int
}

// forget drops the nodes that have changed, and makes space for new ones.
func (m *nodeMemo) forget(log nodeLog, words int) {
	changed := log[m.seen:]
	m.seen = len(log)
	isNew := m.known == nil
	m.known = m.known.grown(words * 64)
	if isNew || len(changed) > words*64 {
		clear(m.known)
		return
	}
	for _, node := range changed {
		m.known.remove(int(node))
	}
}

// update has those of some nodes worked out that are not known.
func (m *nodeMemo) update(log nodeLog, nodes nodeSet, workOut func(node int)) {
	m.forget(log, len(nodes))
	for i, word := range nodes {
		for unknown := word &^ m.known[i]; unknown != 0; unknown &= unknown - 1 {
			workOut(i*64 + bits.TrailingZeros64(unknown))
		}
		m.known[i] |= word
	}
}

// nodeTest remembers a verdict that depends on one node alone.
type nodeTest struct {
	nodeMemo
	passed nodeSet
}

// keepPassing removes from a set the nodes that fail.
func (t *nodeTest) keepPassing(log nodeLog, nodes nodeSet, passes func(node int) bool) {
	t.passed = t.passed.grown(len(nodes) * 64)
	t.update(log, nodes, func(node int) { t.passed.set(node, passes(node)) })
	nodes.keepAll(t.passed)
}

// nodeTests has a test for each key that has been asked.
type nodeTests[K comparable] map[K]*nodeTest

func (t nodeTests[K]) of(key K) *nodeTest {
	if t[key] == nil {
		t[key] = &nodeTest{}
	}
	return t[key]
}
