package nodegroups

import (
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
)

// findOutsiders is for the auto scaling groups that the autoscaler does not know, and that have or may have nodes of the cluster.
// A run has no such group, but a change may still reshape its nodes.
func (f *finder) findOutsiders() {
	f.Outsiders = map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(f.Undiscovered)) {
		group := f.outsider(id)
		if group == nil {
			continue
		}
		pool := f.settledPool(group, &v1.Node{})
		group.InstanceTypes = pool.InstanceTypes
		group.requirements = pool.Requirements
		group.planned = pool.RoomChange
		if machine, err := f.machine(first(pool.InstanceTypes), pool, nil); err == nil {
			group.Info.RealNode = newTemplate(id, realNode(machine, pool, &apis.NodeTemplate{}, nil))
		}

		f.outsiders = append(f.outsiders, group)
		f.diagnostics.Add(f.successors(group, pool, group.planned)...)
		mayReshapeNodes := group.planned != nil && len(f.membersUnder(group, group.planned).nodes) > 0
		if len(group.Members) > 0 || mayReshapeNodes {
			f.Outsiders[id] = true
		}
	}
}

// outsider is nil for a group that is known to have none of the dump's nodes.
func (f *finder) outsider(id string) *Group {
	pools := f.poolsWithID(id)
	if len(pools) == 0 {
		return nil
	}
	group := &Group{ID: id, Members: f.instancesOf(pools), isOutsider: true}
	for _, pool := range pools {
		f.addPool(group, pool)
	}
	pool := group.pool
	isListed := slices.ContainsFunc(pools, func(pool cloudfiles.Pool) bool { return pool.Tool == cloudfiles.CloudCLI })
	if len(group.Members) == 0 && (isListed || !pool.IsUnlisted() || f.isOfAnotherCluster(*pool)) {
		return nil
	}

	pool.Fixed = true
	if pool.Tool == cloudfiles.Terraform { // Nothing else resizes it, so that file has the size which it will have.
		pool.TargetSize = nil
	}
	return group
}

// nodesOfOutsider are those that a removal takes from a group which is not the run's, and that another file lists.
func (f *finder) nodesOfOutsider(gone removal) []*v1.Node {
	if !f.Undiscovered[gone.ID] {
		return nil
	}
	return filter(f.instancesOf(f.poolsWithID(gone.ID)), func(node *v1.Node) bool { return gone.takesZone(zoneOf(node)) })
}

// isOfAnotherCluster needs tags that name the pool's cluster, and others that name the autoscaler's.
func (f *finder) isOfAnotherCluster(pool cloudfiles.Pool) bool {
	ours := clustersIn(f.discoveryTags)
	for _, group := range f.groups {
		if group.pool != nil {
			ours = ours.Union(clustersOf(*group.pool))
		}
	}
	its := clustersOf(pool)
	return len(ours) > 0 && len(its) > 0 && len(ours.Intersection(its)) == 0
}

func clustersOf(pool cloudfiles.Pool) sets.Set[string] {
	names := clustersIn(slices.Collect(maps.Keys(pool.Tags)))
	if pool.Cluster != "" {
		names.Insert(pool.Cluster)
	}
	return names
}

// clustersIn takes the keys of tags, with or without their values.
func clustersIn(tags []string) sets.Set[string] {
	names := sets.New[string]()
	for _, tag := range tags {
		key, _, _ := strings.Cut(tag, "=")
		for _, prefix := range []string{"kubernetes.io/cluster/", "k8s.io/cluster-autoscaler/"} {
			name, has := strings.CutPrefix(key, prefix)
			if has && key != cloudfiles.EnabledTag && !strings.Contains(name, "/") {
				names.Insert(name)
			}
		}
	}
	return names
}

// withOutsiders are all the groups whose nodes a change may reshape.
func (f Found) withOutsiders() []*Group { return slices.Concat(f.Groups, f.finder.outsiders) }
