package orchestrator

import (
	"cmp"
	"maps"
	"slices"
)

// share is one group's part of a scale-up.
type share struct {
	group *nodeGroup
	nodes int
}

// similarTo lists the candidates that could take part of this one's scale-up.
func (l *loop) similarTo(c *candidate) []*candidate {
	if !l.options.BalanceSimilarNodeGroups || c.info.ZeroOrMax {
		return nil
	}
	var similar []*candidate
	for _, other := range l.candidates {
		if other != c && !other.info.ZeroOrMax && l.options.difference(c.template, other.template) == "" && other.fitsAllOf(c) {
			similar = append(similar, other)
		}
	}
	return similar
}

// fitsAllOf relies on both lists being in the loop's order.
func (c *candidate) fitsAllOf(other *candidate) bool {
	rest := c.podGroups
	for _, podGroup := range other.podGroups {
		at := slices.Index(rest, podGroup)
		if at < 0 {
			return false
		}
		rest = rest[at+1:]
	}
	return true
}

// balance deals nodes one at a time to the smallest of the winner and its similar groups.
func (l *loop) balance(winner *candidate, nodes int) (shares []share, total int) {
	shares = []share{{group: winner.nodeGroup}}
	for _, similar := range winner.similar {
		shares = append(shares, share{group: similar.nodeGroup})
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(a.group.target, b.group.target) })
	if len(shares) == 1 {
		shares[0].nodes, nodes = min(nodes, winner.room()), 0
	}
	for range nodes {
		var smallest *share
		for i := range shares {
			if s := &shares[i]; s.nodes < s.group.room() && (smallest == nil || s.size() < smallest.size()) {
				smallest = s
			}
		}
		if smallest == nil {
			break
		}
		smallest.nodes++
	}
	// Similar nodes may be a little larger than the winner's, so the totals are checked again.
	left := maps.Clone(l.quota)
	for i := range shares {
		s := &shares[i]
		s.nodes = min(s.nodes, left.nodesAllowed(s.group))
		left.spend(s.group.template.Node, s.nodes)
		total += s.nodes
	}
	return slices.DeleteFunc(shares, func(s share) bool { return s.nodes == 0 }), total
}

func (s *share) size() int { return s.group.target + s.nodes }
