package nodegroups

import (
	"path"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// changedMembers are the nodes that a change to their group replaces.
type changedMembers struct {
	nodes []*v1.Node
	// count is how many the group has.
	count int
	// areGuessed is for an auto scaling group whose nodes the input does not tell. They are then all that could be its own.
	areGuessed bool
}

func (f *finder) membersUnder(group *Group, change *cloudfiles.RoomChange) changedMembers {
	pool := group.pool
	if len(group.Members) > 0 || pool == nil || !pool.IsUnlisted() {
		return changedMembers{nodes: group.Members, count: len(group.Members)}
	}
	count := sizeBefore(*pool, change)
	isEmptyNow := pool.Tool == cloudfiles.Terraform && pool.TargetSize != nil && *pool.TargetSize == 0
	if count == 0 || isEmptyNow { // Only a live file gives a plan's pool a TargetSize.
		return changedMembers{}
	}

	nodes := filter(f.nodesOfNoFile(), func(node *v1.Node) bool { return node.Labels[cloudfiles.EKSPoolLabel] == "" })
	isOfItsTypes := func(node *v1.Node) bool { return f.launchedBefore(group, change, node) }
	guessed := filter(nodes, isOfItsTypes)
	if len(guessed) < count && !group.isOutsider { // It may have some of a still older type.
		others := f.typesOfOtherUnlisted(group)
		guessed = filter(nodes, func(node *v1.Node) bool { return isOfItsTypes(node) || !others.Has(kube.InstanceType(node)) })
	}
	return changedMembers{nodes: guessed, count: count, areGuessed: true}
}

// sizeBefore takes a change that may be nil.
func sizeBefore(pool cloudfiles.Pool, change *cloudfiles.RoomChange) int {
	switch {
	case change != nil && change.FormerSize != nil:
		return int(*change.FormerSize)
	case pool.Created:
		return 0
	}
	return int(pool.Size())
}

// typesOfOtherUnlisted are those that the autoscaler's other such groups run before any plan.
func (f *finder) typesOfOtherUnlisted(group *Group) sets.Set[string] {
	types := sets.New[string]()
	for _, given := range f.pools {
		if given.ID == group.ID || !given.IsUnlisted() || f.Undiscovered[given.ID] || sizeBefore(given, given.RoomChange) == 0 {
			continue
		}
		other := f.settledPool(&Group{pool: &given}, &v1.Node{})
		if change := other.RoomChange; change != nil && change.Type {
			types.Insert(change.FormerTypes...)
		} else {
			types.Insert(other.InstanceTypes...)
		}
	}
	return types
}

func (f *finder) poolsWithID(id string) []cloudfiles.Pool {
	return filter(f.pools, func(pool cloudfiles.Pool) bool { return id != "" && pool.ID == id })
}

// instancesOf are the nodes that the pools list.
func (f *finder) instancesOf(pools []cloudfiles.Pool) []*v1.Node {
	ids := sets.New[string]()
	for _, pool := range pools {
		ids.Insert(pool.InstanceIDs...)
	}
	return filter(f.ownNodes, func(node *v1.Node) bool { return ids.Has(path.Base(node.Spec.ProviderID)) })
}

// launchedBefore is false only for a node of another type than the group had before the change.
func (f *finder) launchedBefore(group *Group, change *cloudfiles.RoomChange, node *v1.Node) bool {
	if own := f.catalogue.Lookup(kube.InstanceType(node)); change.FormerRequirements != nil && own.Name != "" {
		return change.FormerRequirements.Admit(own)
	}
	if change.Type && kube.InstanceType(node) != "" {
		return len(change.FormerTypes) == 0 || slices.Contains(change.FormerTypes, kube.InstanceType(node))
	}
	return group.Launches(node)
}
