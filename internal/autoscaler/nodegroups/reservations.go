package nodegroups

import (
	"cmp"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// shrinkingMembers says how much less than each member the node that replaces it leaves for pods.
func (f *finder) shrinkingMembers(group *Group, pool cloudfiles.Pool, change *cloudfiles.ReservationChange) (shrinking diag.List) {
	if change == nil {
		return nil
	}
	for _, member := range filter(group.Members, group.Launches) {
		subjects := []diag.Subject{diag.Node(member.Name), diag.NodeGroup(group.ID)}
		d := diag.MoreReserved.About(subjects, "node group %s changes what its kubelets reserve", group.ID)
		if change.Before.Unread || change.After.Unread {
			d.Message += " by an amount that its file does not tell"
			d.Amounts = v1.ResourceList{v1.ResourceCPU: *member.Status.Allocatable.Cpu(), v1.ResourceMemory: *member.Status.Allocatable.Memory()}
		} else {
			d.Amounts = f.lostRoom(member, pool, change)
		}
		shrinking.Add(d)
	}
	return shrinking
}

// lostRoom is the difference of two estimates, in which what they get wrong about the machine cancels out.
func (f *finder) lostRoom(member *v1.Node, pool cloudfiles.Pool, change *cloudfiles.ReservationChange) v1.ResourceList {
	machine, _ := f.machine(cmp.Or(kube.InstanceType(member), first(pool.InstanceTypes)), pool, member) // With a live node it cannot fail.
	roomWith := func(reserved cloudfiles.Reservations) v1.ResourceList {
		kubelet := cloudfiles.Pool{KubeReserved: reserved.Kube, SystemReserved: reserved.System, EvictionHard: reserved.EvictionHard}
		return realNode(machine, kubelet, &apis.NodeTemplate{}, nil).Allocatable
	}

	after := roomWith(change.After)
	lost := v1.ResourceList{}
	for name, amount := range roomWith(change.Before) {
		amount.Sub(after[name])
		if amount.Sign() > 0 {
			lost[name] = amount
		}
	}
	return lost
}
