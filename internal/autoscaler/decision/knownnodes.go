package decision

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// knownNodes has what was read of each of the cluster's nodes.
type knownNodes struct {
	// list is by position in the cluster, and has nil where a node was removed.
	list   []*knownNode
	byName map[string]*knownNode
	// removing counts those that the autoscaler is taking away.
	removing int
}

// knownNode has the facts that depend on neither time nor the node's group.
// It is made anew when the node, its devices or its DaemonSet pods change, which is how a template knows that it is stale.
type knownNode struct {
	object                     *v1.Node
	name                       string
	position                   int
	usable, cordoned, removing bool
	charges                    []limitCharge
	// group is the last that had it as a member, if any.
	group *givenGroup
}

// joins notes the node's group. A node has room for only one, so any other group that lists it is read again in each View.
func (n *knownNode) joins(group *givenGroup) {
	if n.group != nil && n.group.ID != group.ID {
		n.group.memberChanged = true
	}
	n.group = group
}

// find looks at a likely position first, since a group mostly lists its members in the cluster's order.
func (k *knownNodes) find(name string, likely int) *knownNode {
	if likely < len(k.list) && k.list[likely] != nil && k.list[likely].name == name {
		return k.list[likely]
	}
	return k.byName[name]
}

// node is nil for an unknown name.
func (k *knownNodes) node(name string) *v1.Node {
	if n := k.byName[name]; n != nil {
		return n.object
	}
	return nil
}

func (k *knownNodes) isRemoving(name string) bool {
	return k.removing > 0 && k.byName[name] != nil && k.byName[name].removing
}

func (k *knownNodes) forget(name string) {
	n := k.byName[name]
	if n == nil {
		return
	}
	if n.group != nil {
		n.group.memberChanged = true
	}
	delete(k.byName, name)
	k.list[n.position] = nil
	if n.removing {
		k.removing--
	}
}

func (a *Autoscaler) readNode(node *v1.Node, position int) {
	k := &a.known
	k.forget(node.Name)
	n := &knownNode{
		object: node, name: node.Name, position: position, usable: a.isUsable(node), cordoned: node.Spec.Unschedulable, removing: kube.BeingRemoved(node),
		charges: a.limitCharges(a.chargesOf(node)),
	}
	for len(k.list) <= position {
		k.list = append(k.list, nil)
	}
	k.list[position] = n
	k.byName[node.Name] = n
	if n.removing {
		k.removing++
	}
}

// rereadNode is for a change to what goes with a node: its devices, CSI drivers or DaemonSet pods.
func (a *Autoscaler) rereadNode(name string) {
	if n := a.known.byName[name]; n != nil {
		a.readNode(n.object, n.position)
	}
}

func (a *Autoscaler) nodeChanged(change cluster.Change) {
	before, after := cluster.Of[*v1.Node](change)
	if after == nil {
		a.known.forget(before.Name)
		return
	}

	wasRemoving := a.known.isRemoving(after.Name)
	a.readNode(after, change.Position)
	if a.known.isRemoving(after.Name) == wasRemoving {
		return
	}
	for _, pod := range a.cluster.PodsOn(after.Name) { // They now need other room, or no longer do.
		position, _ := a.cluster.Pods.Position(kube.NameOf(pod))
		a.setPod(pod, position)
	}
}

// isUsable is stricter than the Ready condition: the node's start-up taints must be gone, and its GPUs there.
func (a *Autoscaler) isUsable(node *v1.Node) bool {
	isReady, _ := kube.Ready(node)
	hasDevices := len(a.cluster.SlicesOn(node.Name)) > 0
	return isReady && !a.gpus.awaited(node, hasDevices) && !slices.ContainsFunc(node.Spec.Taints, a.options.isStartupTaint)
}
