package scheduler

import (
	"maps"
	"slices"
)

// tally counts pods, or nodes, in each domain of a topology key. Its size is that of what it counts, not that of the cluster.
type tally struct {
	// occupied has no empty domain.
	occupied map[int32]int32
	// withCount says how many domains have each count. That keeps fewest, the lowest count above zero, cheap to maintain.
	withCount []int32
	fewest    int32
	// changes grows with each, and turnovers when a domain gains its first or loses its last.
	changes, turnovers int
}

func newTally() *tally { return &tally{occupied: map[int32]int32{}} }

func (t *tally) clone() *tally {
	made := *t
	made.occupied = maps.Clone(t.occupied)
	made.withCount = slices.Clone(t.withCount)
	return &made
}

// add takes a change of 1 or -1.
func (t *tally) add(domain, change int32) {
	was := t.occupied[domain]
	is := was + change
	t.changes++
	if was == 0 || is == 0 {
		t.turnovers++
	}
	if is == 0 {
		delete(t.occupied, domain)
	} else {
		t.occupied[domain] = is
	}

	t.withCount = withIndex(t.withCount, int(is))
	t.withCount[was]--
	t.withCount[is]++
	t.fewest = max(1, min(t.fewest, is))
	for len(t.occupied) > 0 && t.withCount[t.fewest] == 0 {
		t.fewest++
	}
}
