package nodegroups

import (
	"cmp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Removed is what goes with the pools that a change takes away.
type Removed struct {
	// Nodes have their prices, or nil, by name. Groups are ids.
	Nodes  map[string]*instances.Price
	Groups sets.Set[string]
	// Uncounted names the pools that go, each with the zones that it loses, where the input has no node to tell how much.
	Uncounted   sets.Set[string]
	Diagnostics diag.List
}

// removal is one of a pool's file, with the zones that it takes. None stands for all.
type removal struct {
	cloudfiles.Removal
	zones []string
}

func newRemoved() *Removed {
	return &Removed{Nodes: map[string]*instances.Price{}, Groups: sets.New[string](), Uncounted: sets.New[string]()}
}

// RemovedByPlans is what the input's plans take away.
func (f Found) RemovedByPlans() *Removed {
	r := newRemoved()
	for file := range objects.Each[*cloudfiles.File](f.finder.store) {
		for _, given := range file.Removals {
			f.remove(r, given, f.finder.subnetZones)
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
	if len(f.finder.plans()) > 0 { // A plan may leave out a pool that stays, and names those that go.
		delete(was, cloudfiles.Terraform)
		f.finder.doubtOmissionsBesidePlans(r, before.finder)
	} else {
		r.Diagnostics = f.finder.doubtLostProfiles(cloudfiles.LostSelectors(before.finder.provisionersInFiles(), f.finder.provisionersInFiles()))
	}
	f.finder.doubtUnnamedPools(r, before.finder)

	subnetZones := merged(before.finder.subnetZones, f.finder.subnetZones)
	for _, tool := range sets.List(sets.KeySet(was)) {
		later := is[tool]
		for newTool := range sets.KeySet(is).Difference(sets.KeySet(was)) { // It may have taken a pool over.
			later = slices.Concat(later, is[newTool])
		}
		for _, given := range cloudfiles.Removals(was[tool], later) {
			if before.Undiscovered[given.ID] { // Its name may be that of another cluster's pool.
				given.Name = ""
			}
			if len(later) == 0 {
				f.finder.doubtOmission(r, removal{Removal: given})
			} else {
				f.remove(r, given, subnetZones)
			}
		}
	}
	return r
}

// plans are the files that tell a change to a state.
func (f *finder) plans() []*cloudfiles.File {
	return filter(objects.All[*cloudfiles.File](f.store), func(file *cloudfiles.File) bool { return file.Plan })
}

func poolsByTool(pools []cloudfiles.Pool) map[cloudfiles.Tool][]cloudfiles.Pool {
	byTool := map[cloudfiles.Tool][]cloudfiles.Pool{}
	for _, pool := range pools {
		byTool[pool.Tool] = append(byTool[pool.Tool], pool)
	}
	return byTool
}

func (f Found) remove(r *Removed, given cloudfiles.Removal, subnetZones map[string]string) {
	gone := removal{Removal: given}
	if given.Move != nil {
		zones, told := given.Move.LostZones(subnetZones)
		if !told {
			f.finder.doubtLostZone(r, gone)
		}
		if len(zones) == 0 {
			return
		}
		gone.zones = zones
	}

	nodes := f.finder.nodesOfRemoved(gone)
	groups := f.finder.groupsOfRemoved(gone, nodes)
	isEmpty := func(group *Group) bool { return group.TargetSize() == 0 }
	switch {
	case len(nodes) > 0 && f.finder.hasNamesake(gone):
		r.note(diag.RemovalUntraced, gone, "the change removes %s from one of several clusters; give the files of the dump's cluster alone")
		return
	case len(nodes) > 0 && len(gone.zones) > 0:
		r.note(diag.Simulated, gone, "the change takes %s out of %s, so its nodes there are drained", some(gone.zones))
	case len(nodes) > 0:
		r.note(diag.Simulated, gone, "the change removes %s, so its nodes are drained")
	case len(f.finder.nodesOfOutsider(gone)) > 0:
		r.note(diag.RemovalUntraced, gone, "the change removes nodes of %s, which the autoscaler does not know, and what takes their place is not simulated")
	case gone.Unlabelled && !slices.ContainsFunc(groups, isEmpty) && len(f.finder.nodesOfNoFile()) > 0:
		r.note(diag.RemovalUntraced, gone, "the change removes nodes of %s, and the input does not tell which they are; "+
			"add the output of aws autoscaling describe-auto-scaling-groups")
	}

	for _, node := range nodes {
		r.Nodes[node.Name] = f.priceOfRemoved(node, gone, groups)
	}
	if len(f.finder.cluster.Nodes) == 0 && !f.Unrelated[gone.ID] {
		r.Uncounted.Insert(gone.title() + "/" + strings.Join(gone.zones, ","))
	}
	stays := func(member *v1.Node) bool { return !r.has(member) }
	for _, group := range groups {
		if gone.ends(group) && !slices.ContainsFunc(group.Members, stays) {
			r.Groups.Insert(group.ID)
		}
	}
}

// priceOfRemoved goes by the node's group, unless nothing but the node's labels tells of that.
func (f Found) priceOfRemoved(node *v1.Node, gone removal, groups []*Group) *instances.Price {
	own := first(filter(groups, func(group *Group) bool { return slices.Contains(group.Members, node) }))
	if own != nil && (own.pool != nil || own.spec != nil) {
		return f.PriceOf(node, own)
	}
	return f.Prices.Of(node, gone.Spot)
}

func (r *Removed) has(node *v1.Node) bool {
	_, has := r.Nodes[node.Name]
	return has
}

// note gives the format the pool's name, and then the other arguments.
func (r *Removed) note(kind *diag.Kind, gone removal, format string, args ...any) {
	title := gone.title()
	r.Diagnostics.AddNew(kind.New(diag.NodeGroup(title), format, append([]any{title}, args...)...))
}

// findUnrelatedRemovals keeps the names of other machines' groups out of a capture.
func (f *finder) findUnrelatedRemovals() {
	f.Unrelated = map[string]bool{}
	for file := range objects.Each[*cloudfiles.File](f.store) {
		for _, gone := range file.Removals {
			isKnown := f.lookup(gone.ID) != nil || len(f.nodesOfOutsider(removal{Removal: gone})) > 0
			if gone.Name == "" && !gone.Unlabelled && !isKnown {
				f.Unrelated[gone.ID] = true
			}
		}
	}
}

func (gone removal) title() string { return cmp.Or(gone.Name, gone.ID) }

// ends is false for a group that goes on in a zone which its pool keeps.
func (gone removal) ends(group *Group) bool {
	if len(gone.zones) == 0 {
		return true
	}
	if group.parsed.zone != "" {
		return gone.takesZone(group.parsed.zone)
	}
	return group.pool == nil && len(group.Members) > 0
}

// takesZone matches the numbers by which AKS names its zones too.
func (gone removal) takesZone(zone string) bool {
	names := func(lost string) bool { return zone == lost || strings.HasSuffix(zone, "-"+lost) }
	return len(gone.zones) == 0 || slices.ContainsFunc(gone.zones, names)
}

func (f *finder) nodesOfRemoved(gone removal) []*v1.Node {
	nodes := slices.Concat(f.nodes().byPool[gone.Name], f.instancesOf([]cloudfiles.Pool{{InstanceIDs: gone.InstanceIDs}}))
	if group := f.lookup(gone.ID); group != nil {
		nodes = append(nodes, group.Members...)
	}
	if gone.Unnamed { // Only the id of its auto scaling group, which starts with the prefix, may tell.
		for _, group := range f.newMatcher().byPool[gone.Name] {
			nodes = append(nodes, group.Members...)
		}
	}
	return filter(nodes, func(node *v1.Node) bool { return gone.takesZone(zoneOf(node)) })
}

// groupsOfRemoved are those that name the pool, or have some of its nodes.
func (f *finder) groupsOfRemoved(gone removal, nodes []*v1.Node) []*Group {
	named := sets.New(f.lookup(gone.ID))
	if gone.Name != "" {
		named.Insert(f.groupsOfPool(gone.Name)...)
	}
	isRemoved := sets.New(nodes...).Has
	return filter(f.groups, func(group *Group) bool { return named.Has(group) || slices.ContainsFunc(group.Members, isRemoved) })
}
