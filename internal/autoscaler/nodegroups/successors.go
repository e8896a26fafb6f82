package nodegroups

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// successors says, for each member, what the node that replaces it lacks. The pool is as the change leaves it.
func (f *finder) successors(group *Group, pool cloudfiles.Pool, change *cloudfiles.RoomChange) (lacks diag.List) {
	if change == nil {
		return nil
	}
	members := f.membersUnder(group, change)
	change = f.withNarrowing(group, members, change)
	smallestAllowed := f.smallestAllowedTypes(pool)
	for _, member := range members.nodes {
		subjects := []diag.Subject{diag.Node(member.Name), diag.NodeGroup(group.ID)}
		// A guessed member of another type is most likely another group's, so that alone is no change.
		changesType := group.mayChangeTypeOf(member, change) && (change.Type || !members.areGuessed)
		if parts := changedParts(change, changesType); len(parts) > 0 {
			smaller := diag.SmallerSuccessor.About(subjects, "node group %s changes %s", group.ID, some(parts))
			smaller.Amounts = v1.ResourceList{}
			for _, name := range successorTypes(group, member, smallestAllowed, pool, change) {
				smaller.Amounts = quota.Max(smaller.Amounts, f.lostRoom(group, member, name, pool, change))
			}
			if untold := untoldRoom(member, change); len(untold) > 0 {
				smaller.Message += " by an amount that its file does not tell"
				maps.Copy(smaller.Amounts, untold)
			}
			lacks.Add(smaller)
		}
		if why := f.whyNoSuccessor(group, member, members.count, pool, change); why != "" {
			lacks.Add(diag.UnknownSuccessor.About(subjects, "node group %s %s", group.ID, why))
		}
	}
	if members.areGuessed {
		for i := range lacks {
			lacks[i].Message += " (aws autoscaling describe-auto-scaling-groups would tell which nodes it has)"
		}
	}
	return lacks
}

// withNarrowing counts narrower requirements as a change of type, if a member no longer meets them.
func (f *finder) withNarrowing(group *Group, members changedMembers, change *cloudfiles.RoomChange) *cloudfiles.RoomChange {
	if change.FormerRequirements == nil || group.requirements == nil {
		return change
	}
	isLeftOut := func(member *v1.Node) bool {
		own := f.catalogue.Lookup(kube.InstanceType(member))
		isAnotherGroups := members.areGuessed && own.Name != "" && !change.FormerRequirements.Admit(own)
		return !isAnotherGroups && !group.requirements.Admit(own)
	}
	narrowed := *change
	narrowed.Type = change.Type || slices.ContainsFunc(members.nodes, isLeftOut)
	return &narrowed
}

// mayChangeTypeOf is false if the member's successor is known to be of its type, or the change leaves the choice as it was.
func (g *Group) mayChangeTypeOf(member *v1.Node, change *cloudfiles.RoomChange) bool {
	isOpen := len(g.InstanceTypes) > 1 || g.requirements != nil || kube.InstanceType(member) == ""
	return !g.Launches(member) || change.Type && isOpen
}

// whyNoSuccessor is empty unless a pod that asks for nothing may lose its place too.
func (f *finder) whyNoSuccessor(group *Group, member *v1.Node, members int, pool cloudfiles.Pool, change *cloudfiles.RoomChange) string {
	isUnknown := func(name string) bool {
		isNew := change.Type && !slices.Contains(change.FormerTypes, name) && name != kube.InstanceType(member)
		return isNew && f.catalogue.Lookup(name).Name == "" && f.liveNode(group, name) == nil
	}
	unknown := filter(group.InstanceTypes, isUnknown)
	switch {
	case len(unknown) > 0:
		return "goes to " + some(unknown) + ", whose size is not known"
	case change.OS && member.Labels[v1.LabelOSStable] != osOf(pool):
		return "changes its operating system"
	case len(change.Unsimulated) > 0:
		return "may change " + some(change.Unsimulated) + " in a way that is not simulated"
	case change.MostNodes != nil && members > int(*change.MostNodes):
		return fmt.Sprintf("keeps only %d of its %d nodes, which the cloud chooses", *change.MostNodes, members)
	}
	return ""
}

func changedParts(change *cloudfiles.RoomChange, ofOtherType bool) (parts []string) {
	for _, part := range []struct {
		changes bool
		words   string
	}{
		{ofOtherType, "its type"},
		{change.OS, "its operating system"},
		{change.PodLimit, "its pod limit"},
		{change.GPUs, "its GPUs"},
		{change.Disk, "its disk"},
		{change.Reserved, "what its kubelets reserve"},
	} {
		if part.changes {
			parts = append(parts, part.words)
		}
	}
	return parts
}

// untoldRoom is all that the member has of each resource whose loss the file does not tell.
func untoldRoom(member *v1.Node, change *cloudfiles.RoomChange) v1.ResourceList {
	room := member.Status.Allocatable
	untold := v1.ResourceList{}
	if change.Before.Unread || change.After.Unread {
		untold[v1.ResourceCPU] = *room.Cpu()
		untold[v1.ResourceMemory] = *room.Memory()
	}
	if change.PodLimit && change.After.MaxPodsUnread {
		untold[v1.ResourcePods] = *room.Pods()
	}
	return untold
}

// leastType stands for the smallest that meets a pool's requirements.
const leastType = "*"

// successorTypes are those of which the node that replaces a member may be.
func successorTypes(group *Group, member *v1.Node, smallestAllowed []string, pool cloudfiles.Pool, change *cloudfiles.RoomChange) []string {
	if change.Type && smallestAllowed != nil {
		return smallestAllowed
	}
	if change.Type && pool.Requirements != nil {
		return []string{leastType}
	}
	if group.Launches(member) && (!change.Type || len(group.InstanceTypes) == 0) {
		return []string{typeOf(member, pool)}
	}
	return group.InstanceTypes
}

func typeOf(member *v1.Node, pool cloudfiles.Pool) string {
	return cmp.Or(kube.InstanceType(member), first(pool.InstanceTypes))
}

// lostRoom is the difference of two estimates, in which what they get wrong about the machine cancels out.
// What gets a new size is compared with the member itself, since the old size may have been a default that no file tells.
// So is all of a member that does not tell the type which it leaves.
func (f *finder) lostRoom(group *Group, member *v1.Node, successorType string, pool cloudfiles.Pool, change *cloudfiles.RoomChange) v1.ResourceList {
	old, successor := f.machinesAround(group, member, successorType, pool, change)
	before := roomOf(old, change.Before)
	after := roomOf(successor, change.After)
	leavesUntoldType := change.Type && kube.InstanceType(member) == ""
	resized := map[v1.ResourceName]bool{
		v1.ResourceCPU:              leavesUntoldType,
		v1.ResourceMemory:           leavesUntoldType,
		v1.ResourcePods:             leavesUntoldType || change.PodLimit,
		instances.GPUResource:       leavesUntoldType || change.GPUs,
		v1.ResourceEphemeralStorage: change.Disk,
	}

	lost := v1.ResourceList{}
	for name, live := range member.Status.Allocatable {
		amount := before[name].DeepCopy()
		if resized[name] {
			amount = live.DeepCopy()
		}
		amount.Sub(after[name])
		if amount.Sign() > 0 {
			lost[name] = amount
		}
	}
	return lost
}

// leastDefaultPods has the platforms whose default may be below the estimate. That of AKS goes by the network plugin.
var leastDefaultPods = map[cloudfiles.Platform]int32{cloudfiles.AKS: 30}

// machinesAround are the member's and its successor's. On GKE and AKS, their pod limits decide what they reserve.
func (f *finder) machinesAround(group *Group, member *v1.Node, successorType string, pool cloudfiles.Pool, change *cloudfiles.RoomChange) (old, successor instances.Machine) {
	old, _ = f.machine(typeOf(member, pool), pool, member) // With a live node it cannot fail.
	switch successorType {
	case leastType:
		successor = leastMachine(pool)
	case typeOf(member, pool):
		successor = old
	default:
		successor, _ = f.machine(successorType, pool, cmp.Or(f.liveNode(group, successorType), member))
	}
	if change.PodLimit {
		old.MaxPods = member.Status.Capacity.Pods().Value()
		successor.MaxPods = int64(cmp.Or(change.After.MaxPods, pool.MaxPods, leastDefaultPods[pool.Platform]))
	}
	if change.GPUs { // A type that no catalogue has would keep the member's.
		successor.GPUs = cmp.Or(int64(pool.GPUs), f.catalogue.Lookup(successorType).GPUs)
	}
	return old, successor
}

func roomOf(machine instances.Machine, reserved cloudfiles.Reservations) v1.ResourceList {
	kubelet := cloudfiles.Pool{KubeReserved: reserved.Kube, SystemReserved: reserved.System, EvictionHard: reserved.EvictionHard}
	return realNode(machine, kubelet, &apis.NodeTemplate{}, nil).Allocatable
}
