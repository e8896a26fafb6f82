package scheduler

import "slices"

// tally counts pods, or nodes, in each domain of a topology key. Its size is that of what it counts, not that of the cluster.
type tally struct {
	// occupied is in the order of the domains, and has no empty one. Unlike a map, it is copied at little cost.
	occupied []domainCount
	// withCount says how many domains have each count. That keeps fewest, the lowest count above zero, cheap to maintain.
	withCount []int32
	fewest    int32
	// changes grows with each, and turnovers when a domain gains its first or loses its last.
	changes, turnovers int
}

type domainCount struct{ domain, count int32 }

func (t *tally) clone() *tally {
	made := *t
	made.occupied = append(make([]domainCount, 0, len(t.occupied)+4), t.occupied...)
	made.withCount = slices.Clone(t.withCount)
	return &made
}

// position is where a domain is in occupied, or belongs.
func (t *tally) position(domain int32) (at int, found bool) {
	end := len(t.occupied)
	if end == 0 || t.occupied[end-1].domain < domain { // A new node's is the highest.
		return end, false
	}
	if domain >= 0 && int(domain) < end && t.occupied[domain].domain == domain { // If every lower domain has a pod, the domain is its own index.
		return int(domain), true
	}
	for at < end {
		if middle := (at + end) / 2; t.occupied[middle].domain < domain {
			at = middle + 1
		} else {
			end = middle
		}
	}
	return at, t.occupied[at].domain == domain
}

func (t *tally) in(domain int32) int32 {
	if at, found := t.position(domain); found {
		return t.occupied[at].count
	}
	return 0
}

// add takes a change of 1 or -1.
func (t *tally) add(domain, change int32) {
	at, found := t.position(domain)
	if !found {
		t.occupied = slices.Insert(t.occupied, at, domainCount{domain: domain})
	}
	was := t.occupied[at].count
	is := was + change
	t.occupied[at].count = is
	if is == 0 {
		t.occupied = slices.Delete(t.occupied, at, at+1)
	}
	t.changes++
	if was == 0 || is == 0 {
		t.turnovers++
	}

	t.withCount = withIndex(t.withCount, int(is))
	t.withCount[was]--
	t.withCount[is]++
	t.fewest = max(1, min(t.fewest, is))
	for len(t.occupied) > 0 && t.withCount[t.fewest] == 0 {
		t.fewest++
	}
}
