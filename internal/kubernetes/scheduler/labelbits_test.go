package scheduler

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLabelBitsRuleOutOnlyMissingLabels(t *testing.T) {
	var node labelBits
	node.add("pool", "a")
	node.add("zone", "b")
	mayHave := func(key, value string) bool {
		var selector labelBits
		selector.add(key, value)
		return node.mayHave(selector)
	}
	assert.True(t, node.mayHave(labelBits{}))
	assert.True(t, mayHave("pool", "a"))
	assert.True(t, mayHave("zone", "b"))

	// About one in a thousand gets through, whatever the seed.
	letThrough := 0
	for i := range 1000 {
		if mayHave("pool", strconv.Itoa(i)) {
			letThrough++
		}
	}
	assert.Less(t, letThrough, 100)
}
