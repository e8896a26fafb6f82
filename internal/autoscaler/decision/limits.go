package decision

import "math"

const unlimited = math.MaxInt

// RoomInCluster is how many more nodes --max-nodes-total allowed when the loop began.
func (r *Record) RoomInCluster() int {
	if r.Flags.MaxNodesTotal <= 0 {
		return unlimited
	}
	return max(0, r.Flags.MaxNodesTotal-r.CountedNodes)
}

// nodeLimit bounds a candidate's packing. Quotas do not: they cut the winner afterwards.
func (l *loop) nodeLimit(c *Candidate) int {
	limit := c.Group.Room()
	for _, similar := range c.similar {
		if !similar.Info.PoolSizes { // Otherwise its room is the same room.
			limit += min(similar.Room(), unlimited-limit)
		}
	}
	if perScaleUp := *l.options.MaxNodesPerScaleUp; perScaleUp != 0 {
		limit = min(limit, perScaleUp)
	}
	return min(limit, l.record.RoomInCluster())
}

// growToMinimum checks each group alone against the limits as they were when the loop began, as upstream does.
func (l *loop) growToMinimum() {
	for _, group := range l.record.Groups {
		if group.State != StateReady || group.Template == nil {
			continue
		}
		nodes := min(group.MinSize-group.CountedSize(), nodesAllowed(l.record.FirstRound().Quotas, group))
		if limit := l.options.MaxNodesTotal; limit > 0 {
			nodes = min(nodes, limit-group.NewSize)
		}
		if nodes > 0 {
			l.grow(group, nodes)
		}
	}
}
