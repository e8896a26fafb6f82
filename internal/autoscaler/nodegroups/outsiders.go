package nodegroups

import (
	"maps"
	"path"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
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
		quiet := *f // What else its files leave open bears only on growth.
		quiet.diagnostics = &diag.List{}
		_ = quiet.buildShapes(group) // A type that is not known is a doubt about its successors.

		f.Outsiders[id] = true
		f.outsiders = append(f.outsiders, group)
		f.diagnostics.Add(f.successors(group, f.settledPool(group, group.example), group.planned)...)
	}
}

// outsider is nil unless some of the dump's nodes are the group's, or may be.
func (f *finder) outsider(id string) *Group {
	group := &Group{ID: id}
	instances := sets.New[string]()
	for _, pool := range f.pools {
		if pool.ID == id {
			instances.Insert(pool.InstanceIDs...)
			f.addPool(group, pool)
		}
	}
	if group.pool == nil {
		return nil
	}
	group.Members = filter(f.ownNodes, func(node *v1.Node) bool { return instances.Has(path.Base(node.Spec.ProviderID)) })

	isOfAnotherAutoscaler := hasTag(*group.pool, cloudfiles.EnabledTag)
	mayHaveNodes := len(instances) == 0 && group.pool.IsUnlisted() && !isOfAnotherAutoscaler && len(f.nodesOfNoFile()) > 0
	if len(group.Members) == 0 && !mayHaveNodes {
		return nil
	}
	return group
}

// withOutsiders are all the groups whose nodes a change may reshape.
func (f Found) withOutsiders() []*Group { return slices.Concat(f.Groups, f.finder.outsiders) }
