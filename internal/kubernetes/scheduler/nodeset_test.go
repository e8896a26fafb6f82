package scheduler

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// threeWords is the size of these tests' sets.
const threeWords = 192

func setOf(nodes ...int) nodeSet {
	set := nodeSet{}.grown(threeWords)
	for _, node := range nodes {
		set.add(node)
	}
	return set
}

func TestANodeSetIsReadInOrderAcrossItsWords(t *testing.T) {
	for _, nodes := range [][]int{nil, {0}, {63, 64}, {1, 130}, {191}} {
		set := setOf(nodes...)
		assert.Equal(t, nodes, slices.Collect(set.all))
		assert.Equal(t, len(nodes), set.count())
		assert.Equal(t, len(nodes) == 0, set.isEmpty())
		from := 0
		for i, node := range nodes {
			assert.True(t, set.has(node))
			assert.Equal(t, node, set.nth(i))
			assert.Equal(t, node, set.next(from))
			from = node + 1
		}
		assert.GreaterOrEqual(t, set.next(from), threeWords)
	}
}

func TestNodeSetsCombine(t *testing.T) {
	other := setOf(64, 130)
	sparse := sparseNodes{}.with(130, true).with(1, true).with(64, true).with(1, false)
	for name, c := range map[string]struct {
		change func(nodeSet)
		want   nodeSet
	}{
		"addAll":     {func(s nodeSet) { s.addAll(other) }, setOf(1, 64, 130)},
		"keepAll":    {func(s nodeSet) { s.keepAll(other) }, setOf(64)},
		"removeAll":  {func(s nodeSet) { s.removeAll(other) }, setOf(1)},
		"addTo":      {sparse.addTo, setOf(1, 64, 130)},
		"removeFrom": {sparse.removeFrom, setOf(1)},
	} {
		set := setOf(1, 64)
		c.change(set)
		assert.Equal(t, c.want, set, name)
	}
	assert.True(t, sparse.meets(setOf(130)))
	assert.False(t, sparse.meets(setOf(1, 65)))
}
