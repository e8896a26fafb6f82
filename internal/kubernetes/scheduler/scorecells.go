package scheduler

import "slices"

// mostCells is where parting the nodes costs more than scoring each.
const mostCells = 64

// cells part the feasible nodes, so that those of one differ in no score but that of their resources.
// Each cell's best node then stands for it. The others could neither win nor change how scores are normalised.
type cells struct {
	sets    []nodeSet
	scratch *scratchSets
}

func (c *cells) areTooMany() bool { return len(c.sets) > mostCells }

// split parts each cell that has nodes both in a set and outside it.
func (c *cells) split(by nodeSet) {
	if c.areTooMany() {
		return
	}
	for _, cell := range c.sets {
		var inside, outside uint64
		for i, word := range cell {
			inside |= word & by[i]
			outside |= word &^ by[i]
		}
		if inside != 0 && outside != 0 {
			part := c.scratch.copyOf(cell)
			part.keepAll(by)
			cell.removeAll(by)
			c.sets = append(c.sets, part)
		}
	}
}

// splitByCount parts the nodes by whether they are in a domain, and by its count.
func (c *cells) splitByCount(counts *domainCounts) {
	c.split(counts.topology.labelledNodes())
	const usualCounts = 8
	values := make([]int32, 0, usualCounts)
	sets := make([]nodeSet, 0, usualCounts)
	for _, occupied := range counts.occupied {
		domain := occupied.domain
		count := occupied.count
		at := slices.Index(values, count)
		if at < 0 {
			at = len(values)
			values = append(values, count)
			sets = append(sets, c.scratch.empty())
		}
		counts.topology.nodesIn(domain).addTo(sets[at])
	}
	for _, set := range sets {
		c.split(set)
	}
}

// bestOf breaks ties as best does.
func (s *bindState) bestOf(cell nodeSet, totals []int64, seed uint64) int {
	best := cell.next(0)
	highest := totals[best]
	bestDraw := draw(seed, s.hashes[best])
	for node := range cell.all {
		if totals[node] < highest {
			continue
		}
		if drawn := draw(seed, s.hashes[node]); totals[node] > highest || drawn > bestDraw {
			best = node
			highest = totals[node]
			bestDraw = drawn
		}
	}
	return best
}
