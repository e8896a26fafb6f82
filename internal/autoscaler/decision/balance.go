package decision

import (
	"cmp"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
)

// share is one group's part of a scale-up.
type share struct {
	group *Group
	nodes int
}

// similarTo lists the groups that could take part of a candidate's scale-up.
func (l *loop) similarTo(c *Candidate) []*Group {
	if !l.options.BalanceSimilarNodeGroups && c.Group.Info.Pool == "" || c.Group.Info.ZeroOrMax {
		return nil
	}
	var similar []*Group
	for _, other := range l.record.Candidates {
		if other != c && !other.Group.Info.ZeroOrMax && l.options.balancesWith(c.Group, other.Group) && other.fitsAllOf(c) {
			similar = append(similar, other.Group)
		}
	}
	return similar
}

// fitsAllOf relies on both lists being in the loop's order.
func (c *Candidate) fitsAllOf(other *Candidate) bool {
	rest := c.PodGroups
	for _, podGroup := range other.PodGroups {
		at := slices.Index(rest, podGroup)
		if at < 0 {
			return false
		}
		rest = rest[at+1:]
	}
	return true
}

// balance gives nodes one at a time to the smallest of the chosen group and its similar groups.
func (l *loop) balance(nodes int) (shares []share, total int) {
	winner := l.record.Chosen
	shares = []share{{group: winner.Group}}
	for _, similar := range winner.similar {
		shares = append(shares, share{group: similar})
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(a.group.TargetSize, b.group.TargetSize) })
	if winner.Group.Info.PoolSizes {
		nodes = min(nodes, winner.Group.Room())
	}
	if len(shares) == 1 {
		shares[0].nodes = min(nodes, winner.Group.Room())
		nodes = 0
	}
	for range nodes {
		var smallest *share
		for i := range shares {
			if s := &shares[i]; s.nodes < s.group.Room() && (smallest == nil || s.size() < smallest.size()) {
				smallest = s
			}
		}
		if smallest == nil {
			break
		}
		smallest.nodes++
	}
	// Similar nodes may be a little larger than the winner's, so the quotas are checked again.
	quotas := cloneQuotas(l.record.Quotas)
	for i := range shares {
		s := &shares[i]
		if l.view.release.Has(releases.QuotasAfterBalancing) {
			s.nodes = min(s.nodes, nodesAllowed(quotas, s.group))
		}
		charge(quotas, s.group.charges, s.nodes)
		total += s.nodes
	}
	return slices.DeleteFunc(shares, func(s share) bool { return s.nodes == 0 }), total
}

func (s *share) size() int { return s.group.TargetSize + s.nodes }
