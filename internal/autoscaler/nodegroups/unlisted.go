package nodegroups

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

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
	if pool.Created && change.FormerSize == nil {
		return changedMembers{}
	}
	count := int(ptr.Deref(change.FormerSize, pool.Size()))
	isEmptyNow := pool.Tool == cloudfiles.Terraform && pool.TargetSize != nil && *pool.TargetSize == 0
	if count == 0 || isEmptyNow { // Only a live file gives a plan's pool a TargetSize.
		return changedMembers{}
	}

	nodes := filter(f.nodesOfNoFile(), func(node *v1.Node) bool { return node.Labels[cloudfiles.EKSPoolLabel] == "" })
	ofItsTypes := filter(nodes, func(node *v1.Node) bool { return launchedBefore(group, change, node) })
	if len(ofItsTypes) >= count { // Otherwise it may have some of a still older type.
		nodes = ofItsTypes
	}
	return changedMembers{nodes: nodes, count: count, areGuessed: true}
}

// launchedBefore is false only for a node of another type than the group had before the change.
func launchedBefore(group *Group, change *cloudfiles.RoomChange, node *v1.Node) bool {
	if change.Type && kube.InstanceType(node) != "" {
		return len(change.FormerTypes) == 0 || slices.Contains(change.FormerTypes, kube.InstanceType(node))
	}
	return group.Launches(node)
}
