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
	// Nodes and Groups are names and ids.
	Nodes, Groups sets.Set[string]
	Diagnostics   diag.List
}

func newRemoved() *Removed { return &Removed{Nodes: sets.New[string](), Groups: sets.New[string]()} }

// RemovedByPlans is what the input's plans take away.
func (f Found) RemovedByPlans() *Removed {
	r := newRemoved()
	for file := range objects.Each[*cloudfiles.File](f.finder.store) {
		for _, removal := range file.Removals {
			f.finder.remove(r, removal)
		}
		r.Diagnostics.AddNew(f.finder.doubtLostProfiles(file.LostSelectors)...)
	}
	return r
}

// RemovedSince is what a diff takes away. It compares the files of each tool alone, since another may describe the live pools on both sides.
func (f Found) RemovedSince(before Found) *Removed {
	r := newRemoved()
	was := poolsByTool(before.finder.pools)
	is := poolsByTool(f.finder.pools)
	isPlan := func(file *cloudfiles.File) bool { return file.Plan }
	if slices.ContainsFunc(objects.All[*cloudfiles.File](f.finder.store), isPlan) { // It may leave out a pool that stays, and names those that go.
		delete(was, cloudfiles.Terraform)
	} else {
		r.Diagnostics = f.finder.doubtLostProfiles(cloudfiles.LostSelectors(before.finder.provisionersInFiles(), f.finder.provisionersInFiles()))
	}

	subnetZones := merged(before.finder.subnetZones, f.finder.subnetZones)
	for _, tool := range sets.List(sets.KeySet(was)) {
		later := is[tool]
		for newTool := range sets.KeySet(is).Difference(sets.KeySet(was)) { // It may have taken a pool over.
			later = slices.Concat(later, is[newTool])
		}
		for _, removal := range cloudfiles.Removals(was[tool], later, subnetZones) {
			if before.Undiscovered[removal.ID] { // Its name may be that of another cluster's pool.
				removal.Name = ""
			}
			if len(later) == 0 {
				f.finder.doubtOmission(r, removal)
			} else {
				f.finder.remove(r, removal)
			}
		}
	}
	return r
}

func poolsByTool(pools []cloudfiles.Pool) map[cloudfiles.Tool][]cloudfiles.Pool {
	byTool := map[cloudfiles.Tool][]cloudfiles.Pool{}
	for _, pool := range pools {
		byTool[pool.Tool] = append(byTool[pool.Tool], pool)
	}
	return byTool
}

// remove doubts what it cannot trace to its nodes.
func (f *finder) remove(r *Removed, removal cloudfiles.Removal) {
	nodes := f.nodesOfRemoved(removal)
	groups := f.groupsOfRemoved(removal, nodes)
	isEmpty := func(group *Group) bool { return group.TargetSize() == 0 }
	switch {
	case removal.SomeZone:
		f.doubtLostZone(r, removal, nodes)
		return
	case len(nodes) > 0 && f.hasNamesake(removal):
		r.note(diag.RemovalUntraced, removal, "the change removes %s from one of several clusters; give the files of the dump's cluster alone")
		return
	case len(nodes) > 0 && len(removal.Zones) > 0:
		r.note(diag.Simulated, removal, "the change takes %s out of %s, so its nodes there are drained", some(removal.Zones))
	case len(nodes) > 0:
		r.note(diag.Simulated, removal, "the change removes %s, so its nodes are drained")
	case removal.Unlabelled && !slices.ContainsFunc(groups, isEmpty) && f.hasNodesOfNoFile():
		r.note(diag.RemovalUntraced, removal, "the change removes nodes of %s, and the input does not tell which they are; "+
			"add the output of aws autoscaling describe-auto-scaling-groups")
	}

	for _, node := range nodes {
		r.Nodes.Insert(node.Name)
	}
	stays := func(member *v1.Node) bool { return !r.Nodes.Has(member.Name) }
	for _, group := range groups {
		if endsWith(removal, group) && !slices.ContainsFunc(group.Members, stays) {
			r.Groups.Insert(group.ID)
		}
	}
}

// note gives the format the pool's name, and then the other arguments.
func (r *Removed) note(kind *diag.Kind, removal cloudfiles.Removal, format string, args ...any) {
	title := cmp.Or(removal.Name, removal.ID)
	r.Diagnostics.AddNew(kind.New(diag.NodeGroup(title), format, append([]any{title}, args...)...))
}

// findUnrelatedRemovals keeps the names of other machines' groups out of a capture.
func (f *finder) findUnrelatedRemovals() {
	f.Unrelated = map[string]bool{}
	for file := range objects.Each[*cloudfiles.File](f.store) {
		for _, removal := range file.Removals {
			if removal.Name == "" && !removal.Unlabelled && f.lookup(removal.ID) == nil {
				f.Unrelated[removal.ID] = true
			}
		}
	}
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
