package nodegroups

import (
	"cmp"
	"fmt"
	"maps"

	v1 "k8s.io/api/core/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// successors says, for each member, what the node that replaces it lacks. The pool is as the change leaves it.
func (f *finder) successors(group *Group, pool cloudfiles.Pool, change *cloudfiles.RoomChange) diag.List {
	if change == nil {
		return nil
	}
	if len(group.Members) == 0 && pool.IsUnlisted() {
		return f.successorsOfUnlisted(group, pool, change)
	}
	return f.successorsOf(group.Members, group, pool, change)
}

func (f *finder) successorsOf(members []*v1.Node, group *Group, pool cloudfiles.Pool, change *cloudfiles.RoomChange) (lacks diag.List) {
	for _, member := range members {
		subjects := []diag.Subject{diag.Node(member.Name), diag.NodeGroup(group.ID)}
		if parts := changedParts(change, change.Type && len(group.InstanceTypes) > 1 || !group.Launches(member)); len(parts) > 0 {
			smaller := diag.SmallerSuccessor.About(subjects, "node group %s changes %s", group.ID, some(parts))
			smaller.Amounts = v1.ResourceList{}
			for _, name := range successorTypes(group, member, pool, change) {
				smaller.Amounts = quota.Max(smaller.Amounts, f.lostRoom(member, name, pool, change))
			}
			if untold := untoldRoom(member, change); len(untold) > 0 {
				smaller.Message += " by an amount that its file does not tell"
				maps.Copy(smaller.Amounts, untold)
			}
			lacks.Add(smaller)
		}
		if why := whyNoSuccessor(group, member, pool, change); why != "" {
			lacks.Add(diag.UnknownSuccessor.About(subjects, "node group %s %s", group.ID, why))
		}
	}
	return lacks
}

// whyNoSuccessor is empty unless a pod that asks for nothing may lose its place too.
func whyNoSuccessor(group *Group, member *v1.Node, pool cloudfiles.Pool, change *cloudfiles.RoomChange) string {
	switch {
	case change.OS && member.Labels[v1.LabelOSStable] != osOf(pool):
		return "changes its operating system"
	case len(change.Unsimulated) > 0:
		return "may change " + some(change.Unsimulated) + " in a way that is not simulated"
	case change.MostNodes != nil && len(group.Members) > int(*change.MostNodes):
		return fmt.Sprintf("keeps only %d of its %d nodes, which the cloud chooses", *change.MostNodes, len(group.Members))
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

// successorTypes are those of which the node that replaces a member may be.
func successorTypes(group *Group, member *v1.Node, pool cloudfiles.Pool, change *cloudfiles.RoomChange) []string {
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
func (f *finder) lostRoom(member *v1.Node, successorType string, pool cloudfiles.Pool, change *cloudfiles.RoomChange) v1.ResourceList {
	old, successor := f.machinesAround(member, successorType, pool, change)
	before := roomOf(old, change.Before)
	after := roomOf(successor, change.After)
	resized := map[v1.ResourceName]bool{v1.ResourcePods: change.PodLimit, instances.GPUResource: change.GPUs, v1.ResourceEphemeralStorage: change.Disk}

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
func (f *finder) machinesAround(member *v1.Node, successorType string, pool cloudfiles.Pool, change *cloudfiles.RoomChange) (old, successor instances.Machine) {
	old, _ = f.machine(typeOf(member, pool), pool, member) // With a live node it cannot fail.
	successor, _ = f.machine(successorType, pool, member)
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
