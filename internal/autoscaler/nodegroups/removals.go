package nodegroups

import (
	"cmp"
	"path"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Removed is what goes with the pools that a change takes away.
type Removed struct {
	// Nodes and Groups are names and ids. Those groups can grow no more.
	Nodes, Groups sets.Set[string]
	Diagnostics   diag.List
}

// RemovedByPlans is what the input's plans take away.
func (f Found) RemovedByPlans() Removed {
	var removals []cloudfiles.Removal
	for file := range objects.Each[*cloudfiles.File](f.finder.store) {
		removals = append(removals, file.Removals...)
	}
	return f.finder.removed(removals)
}

// RemovedSince is what a diff takes away. It compares the files of each tool alone, since another may describe the live pools on both sides.
func (f Found) RemovedSince(before Found) Removed {
	was := poolsByTool(before.finder.pools)
	is := poolsByTool(f.finder.pools)
	var removals []cloudfiles.Removal
	for _, tool := range sets.List(sets.KeySet(was)) {
		later := is[tool]
		for newTool := range sets.KeySet(is).Difference(sets.KeySet(was)) { // It may have taken a pool over.
			later = slices.Concat(later, is[newTool])
		}
		removals = append(removals, cloudfiles.Removals(was[tool], later)...)
	}
	return f.finder.removed(removals)
}

func poolsByTool(pools []cloudfiles.Pool) map[cloudfiles.Tool][]cloudfiles.Pool {
	byTool := map[cloudfiles.Tool][]cloudfiles.Pool{}
	for _, pool := range pools {
		byTool[pool.Tool] = append(byTool[pool.Tool], pool)
	}
	return byTool
}

func (f *finder) removed(removals []cloudfiles.Removal) Removed {
	r := Removed{Nodes: sets.New[string](), Groups: sets.New[string]()}
	for _, removal := range removals {
		nodes := f.nodesOfRemoved(removal)
		for _, node := range nodes {
			r.Nodes.Insert(node.Name)
		}
		stays := func(member *v1.Node) bool { return !r.Nodes.Has(member.Name) }
		groups := f.groupsOfRemoved(removal, nodes)
		for _, group := range groups {
			if endsWith(removal, group) && !slices.ContainsFunc(group.Members, stays) {
				r.Groups.Insert(group.ID)
			}
		}

		title := cmp.Or(removal.Name, removal.ID)
		subject := diag.NodeGroup(title)
		switch {
		case len(nodes) > 0 && len(removal.Zones) > 0:
			r.Diagnostics.AddNew(diag.Simulated.New(subject, "the change takes %s out of %s, so its nodes there are drained", title, some(removal.Zones)))
		case len(nodes) > 0:
			r.Diagnostics.AddNew(diag.Simulated.New(subject, "the change removes %s, so its nodes are drained", title))
		case removal.Unlabelled && len(groups) == 0 && f.hasNodesOfNoFile():
			r.Diagnostics.AddNew(diag.RemovalUntraced.New(subject, "the change removes nodes of %s, and the input does not tell which they are; "+
				"add the output of aws autoscaling describe-auto-scaling-groups", title))
		}
	}
	return r
}

// endsWith is false for a group that goes on in a zone which its pool keeps.
func endsWith(removal cloudfiles.Removal, group *Group) bool {
	if len(removal.Zones) == 0 {
		return true
	}
	if group.parsed.zone != "" {
		return takesZone(removal, group.parsed.zone)
	}
	return group.pool == nil && len(group.Members) > 0
}

// takesZone matches the numbers by which AKS names its zones too.
func takesZone(removal cloudfiles.Removal, zone string) bool {
	names := func(lost string) bool { return zone == lost || strings.HasSuffix(zone, "-"+lost) }
	return len(removal.Zones) == 0 || slices.ContainsFunc(removal.Zones, names)
}

func (f *finder) nodesOfRemoved(removal cloudfiles.Removal) []*v1.Node {
	hasInstance := func(node *v1.Node) bool { return slices.Contains(removal.InstanceIDs, path.Base(node.Spec.ProviderID)) }
	nodes := slices.Concat(f.nodes().byPool[removal.Name], filter(f.ownNodes, hasInstance))
	if group := f.lookup(removal.ID); group != nil {
		nodes = append(nodes, group.Members...)
	}
	return filter(nodes, func(node *v1.Node) bool { return takesZone(removal, zoneOf(node)) })
}

// groupsOfRemoved are those that name the pool, or have some of its nodes.
func (f *finder) groupsOfRemoved(removal cloudfiles.Removal, nodes []*v1.Node) []*Group {
	named := sets.New(f.lookup(removal.ID))
	if removal.Name != "" {
		named.Insert(f.groupsOfPool(removal.Name)...)
	}
	isRemoved := sets.New(nodes...).Has
	return filter(f.groups, func(group *Group) bool { return named.Has(group) || slices.ContainsFunc(group.Members, isRemoved) })
}

// hasNodesOfNoFile reports whether some node is of no pool that a cloud's file describes.
func (f *finder) hasNodesOfNoFile() bool {
	described := 0
	for _, group := range f.groups {
		if group.pool != nil {
			described += len(group.Members)
		}
	}
	return described < len(f.ownNodes)
}

// IsCreated reports whether a plan makes the group's pool.
func (g *Group) IsCreated() bool { return g.pool != nil && g.pool.Created }

// IsNewSince reports whether a cloud's file adds the group in a diff, whose earlier side has such files too.
func (g *Group) IsNewSince(before Found) bool {
	isSame := func(other *Group) bool { return other.ID == g.ID }
	isOfSameTool := func(pool cloudfiles.Pool) bool { return pool.Tool == g.pool.Tool }
	return g.pool != nil && slices.ContainsFunc(before.finder.pools, isOfSameTool) && !slices.ContainsFunc(before.Groups, isSame)
}
