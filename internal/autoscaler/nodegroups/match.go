package nodegroups

import (
	"cmp"
	"path"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
)

func (f *finder) matchNodes() {
	m := f.newMatcher()
	for _, node := range f.ownNodes {
		if group := m.groupOf(node); group != nil {
			group.Members = append(group.Members, node)
		} else {
			f.ungrouped = append(f.ungrouped, node)
		}
	}
}

// groupOf is nil for a node of no listed group. What identifies the machine comes before a label.
func (m matcher) groupOf(node *v1.Node) *Group {
	group := cmp.Or(m.groupByOwner(node), m.groupByProviderID(node), likeliest(m.byNodePrefix[withoutHash(node.Name)], node), m.byKey[zonalName(node)])
	for _, label := range m.poolLabels {
		if pool := node.Labels[label]; group == nil && pool != "" {
			group = m.byKey[pool]
			if group == nil {
				group = m.groupByLabel(node, label)
			}
		}
	}
	return group
}

func (f *finder) groupByProviderID(node *v1.Node) *Group {
	if group := f.byInstance[path.Base(node.Spec.ProviderID)]; group != nil {
		return group
	}
	for _, c := range clouds {
		if c.providerID == nil {
			continue
		}
		if parts := c.providerID.FindStringSubmatch(node.Spec.ProviderID); parts != nil {
			return cmp.Or(f.lookup(parts[1]), f.byKey[strings.ToLower(parts[1])])
		}
	}
	return nil
}

func (m matcher) groupByLabel(node *v1.Node, label string) *Group {
	candidates := m.byPool[node.Labels[label]]
	for _, c := range clouds {
		if len(candidates) == 0 && c.groupsOfPool != nil && slices.Contains(c.poolLabels, label) {
			candidates = c.groupsOfPool(m.groups, node.Labels[label], node.Name)
		}
	}
	return likeliest(candidates, node)
}

// likeliest chooses among groups of one pool: by zone, and then one that is not known to be empty.
func likeliest(candidates []*Group, node *v1.Node) (best *Group) {
	zone := zoneOf(node)
	bestScore := -1
	for _, group := range candidates {
		if own := group.parsed.zone; own != "" && zone != "" && own != zone {
			continue
		}
		own := group.parsed.instanceType
		actual := node.Labels[v1.LabelInstanceTypeStable]
		if own != "" && actual != "" && !strings.EqualFold(own, actual) {
			continue
		}
		score := 0
		if template := group.Info.Template; template != nil && zoneOf(template.Node) == zone {
			score += 2
		}
		if group.target == nil || *group.target > 0 {
			score++
		}
		if score > bestScore {
			best = group
			bestScore = score
		}
	}
	return best
}

// groupsOfPool lists the groups that a pool's name stands for: those that name it or have its nodes, and their other zones.
func (m matcher) groupsOfPool(pool string) []*Group {
	found := slices.Clone(m.byPool[pool])
	for _, node := range m.nodes().byPool[pool] {
		if group := m.groupOf(node); group != nil && !slices.Contains(found, group) {
			found = append(found, group)
		}
	}
	return filter(m.groups, func(group *Group) bool {
		gkePool := group.parsed.gkePool()
		return slices.ContainsFunc(found, func(other *Group) bool { return other == group || gkePool != "" && gkePool == other.parsed.gkePool() })
	})
}

// groupsOfPool is for a source that is still adding groups.
func (f *finder) groupsOfPool(pool string) []*Group { return f.newMatcher().groupsOfPool(pool) }

// withoutHash cuts a name at its last dash.
func withoutHash(name string) string { return name[:max(0, strings.LastIndexByte(name, '-'))] }
