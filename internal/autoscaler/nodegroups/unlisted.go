package nodegroups

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// successorsOfUnlisted is for an auto scaling group whose nodes the input does not tell. It tries all that could be its own.
func (f *finder) successorsOfUnlisted(group *Group, pool cloudfiles.Pool, change *cloudfiles.RoomChange) diag.List {
	size := ptr.Deref(change.FormerSize, pool.Size())
	isEmptyNow := pool.Tool == cloudfiles.Terraform && pool.TargetSize != nil && *pool.TargetSize == 0
	if size == 0 || isEmptyNow { // Only a live file gives a plan's pool a TargetSize.
		return nil
	}
	nodes := filter(f.nodesOfNoFile(), func(node *v1.Node) bool { return mayHaveLaunched(group, change, node) })
	lacks := f.successorsOf(nodes, group, pool, change)
	for _, node := range nodes {
		if why := f.whyUnlistedMayLose(group, node, size, change); why != "" {
			subjects := []diag.Subject{diag.Node(node.Name), diag.NodeGroup(group.ID)}
			lacks.Add(diag.UnknownSuccessor.About(subjects, "node group %s %s", group.ID, why))
		}
	}
	for i := range lacks {
		lacks[i].Message += " (aws autoscaling describe-auto-scaling-groups would tell which nodes it has)"
	}
	return lacks
}

func mayHaveLaunched(group *Group, change *cloudfiles.RoomChange, node *v1.Node) bool {
	switch {
	case node.Labels[cloudfiles.EKSPoolLabel] != "":
		return false
	case change.Type && kube.InstanceType(node) != "":
		return len(change.FormerTypes) == 0 || slices.Contains(change.FormerTypes, kube.InstanceType(node))
	}
	return group.Launches(node)
}

// whyUnlistedMayLose has the changes that are looked into only for a group's known members.
func (f *finder) whyUnlistedMayLose(group *Group, node *v1.Node, size int32, change *cloudfiles.RoomChange) string {
	formerTypes := append([]string{kube.InstanceType(node)}, change.FormerTypes...)
	switch {
	case change.MostNodes != nil && size > *change.MostNodes:
		return fmt.Sprintf("keeps only %d of its %d nodes", *change.MostNodes, size)
	case slices.ContainsFunc(change.AddedTaints, f.keepsPodsOff):
		return "adds a taint"
	case len(change.LostLabels) > 0 || labels.Conflicts(change.NewLabels, node.Labels):
		return "drops or alters a label"
	case change.Type && !f.architecturesOf(group.InstanceTypes).Equal(f.architecturesOf(formerTypes)):
		return "may change its architecture"
	}
	return ""
}

// architecturesOf has true for Arm.
func (f *finder) architecturesOf(types []string) sets.Set[bool] {
	found := sets.New[bool]()
	for _, name := range types {
		if name != "" {
			found.Insert(f.catalogue.Lookup(name).Arm)
		}
	}
	return found
}
