package decision

// joinPools lets the groups whose limits are their pool's see each other's sizes.
func joinPools(groups []*Group) {
	pools := map[string][]*Group{}
	for _, group := range groups {
		if name := group.Info.Pool; name != "" {
			pools[name] = append(pools[name], group)
		}
	}
	for _, group := range groups {
		if group.Info.PoolSizes {
			group.pool = pools[group.Info.Pool]
		}
	}
}

// CountedSize is what the group's minimum and maximum go by: its NewSize, or that of its whole pool.
func (g *Group) CountedSize() int { return g.CountedSizeWithout(nil) }

// CountedSizeWithout leaves out some nodes, which are counted by the ids of their groups.
func (g *Group) CountedSizeWithout(going map[string]int) int {
	if len(g.pool) == 0 {
		return g.NewSize - going[g.ID]
	}
	size := 0
	for _, zone := range g.pool {
		size += zone.NewSize - going[zone.ID]
	}
	return size
}

// balancesWith goes by the pools of groups that have one, and else by the flags.
func (o *Options) balancesWith(a, b *Group) bool {
	if a.Info.Pool != "" || b.Info.Pool != "" {
		return a.Info.Pool == b.Info.Pool
	}
	return o.BalanceSimilarNodeGroups && o.areSimilar(a.Template, b.Template)
}
