package scheduler

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTally(t *testing.T) {
	for name, c := range map[string]struct {
		came, went []int32
		occupied   []domainCount
		fewest     int32
		turnovers  int
	}{
		"domains stay in order":       {[]int32{5, 1, 3, 1}, nil, []domainCount{{1, 2}, {3, 1}, {5, 1}}, 1, 3},
		"the fewest rises":            {[]int32{0, 1, 0, 1}, nil, []domainCount{{0, 2}, {1, 2}}, 2, 2},
		"the fewest falls":            {[]int32{0, 1, 0, 1}, []int32{1}, []domainCount{{0, 2}, {1, 1}}, 1, 2},
		"a new domain has the fewest": {[]int32{1, 1, 1, 0}, nil, []domainCount{{0, 1}, {1, 3}}, 1, 2},
		"an empty domain is dropped":  {[]int32{0, 1, 1, 1}, []int32{0}, []domainCount{{1, 3}}, 3, 3},
	} {
		t.Run(name, func(t *testing.T) {
			counts := &tally{}
			for _, domain := range c.came {
				counts.add(domain, 1)
			}
			for _, domain := range c.went {
				counts.add(domain, -1)
			}
			counts.clone().add(1, 1) // It must leave the original as it is.

			assert.Equal(t, c.occupied, counts.occupied)
			assert.Equal(t, c.fewest, counts.fewest)
			assert.Equal(t, c.turnovers, counts.turnovers)
			assert.Equal(t, len(c.came)+len(c.went), counts.changes)
			for _, want := range c.occupied {
				assert.Equal(t, want.count, counts.in(want.domain))
			}
			assert.Zero(t, counts.in(2))
		})
	}
}
