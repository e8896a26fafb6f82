package verdict

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// overflow is what the members of one group hold, and their successors may not.
type overflow struct {
	cause                       string
	nodes, resources, workloads sets.Set[string]
}

// successorChecks name what the pods of a node would lack on its successor.
var successorChecks = map[*diag.Kind]func(node *v1.Node, pods []*v1.Pod, lost v1.ResourceList) []string{
	diag.SmallerSuccessor: lackingResources,
	diag.UnknownSuccessor: lackingNode,
}

// examineSuccessors tries the pods of each node on the node that a change replaces it with.
// It looks only at the first rest, since scale-down packs no node beyond what it then holds.
func (q *inquiry) examineSuccessors() {
	successors := q.source.Diagnostics.Where(func(kind *diag.Kind) bool { return successorChecks[kind] != nil })
	if len(successors) == 0 {
		return
	}

	state := q.history.Last.Cluster
	unbound := placedAndUnbound(q.history)
	overflows := map[string]*overflow{}
	for _, d := range successors {
		for _, name := range d.Names(diag.NodeKind) {
			node := state.Nodes.Named(name)
			if node == nil {
				continue
			}
			pods := slices.Concat(state.PodsOn(name), unbound[name])
			lacking := successorChecks[d.Kind](node, pods, d.Amounts)
			if len(lacking) == 0 {
				continue
			}
			for _, group := range d.Names(diag.NodeGroupKind) {
				if overflows[group] == nil {
					overflows[group] = &overflow{d.Message, sets.New[string](), sets.New[string](), sets.New[string]()}
				}
				overflows[group].nodes.Insert(name)
				overflows[group].resources.Insert(lacking...)
				overflows[group].workloads.Insert(kube.Workloads(slices.DeleteFunc(pods, kube.IsMirror))...)
			}
		}
	}

	for _, group := range slices.Sorted(maps.Keys(overflows)) {
		o := overflows[group]
		doubt := diag.RoomLost.New(diag.NodeGroup(group), "%s, and the pods on %s may lack %s once their node is gone",
			o.cause, words.Some(sets.List(o.nodes), mostNames), words.Some(sets.List(o.resources), mostNames))
		q.add(bearingOn(doubt, sets.List(o.workloads)), len(o.nodes))
	}
}

// placedAndUnbound has, by node, the pods for which a single loop finds room. It binds none of them.
func placedAndUnbound(h *timeline.History) map[string][]*v1.Pod {
	if h.End != timeline.AfterOneLoop {
		return nil
	}
	byNode := map[string][]*v1.Pod{}
	for pod, at := range h.Layout.Placed() {
		name := h.Layout.Nodes[at].Name
		byNode[name] = append(byNode[name], pod)
	}
	return byNode
}

// lackingResources are those of which the pods ask for more than the node has, less what is lost.
func lackingResources(node *v1.Node, pods []*v1.Pod, lost v1.ResourceList) (names []string) {
	for name, amount := range lost {
		needed := amount.DeepCopy()
		needed.Add(requested(pods, name))
		if needed.Cmp(amount) > 0 && needed.Cmp(node.Status.Allocatable[name]) > 0 {
			names = append(names, string(name))
		}
	}
	return names
}

func requested(pods []*v1.Pod, name v1.ResourceName) (sum resource.Quantity) {
	if name == v1.ResourcePods {
		return *resource.NewQuantity(int64(len(pods)), resource.DecimalSI)
	}
	for _, pod := range pods {
		sum.Add(kube.Requests(pod)[name])
	}
	return sum
}

// lackingNode holds for any pod that outlives its node.
func lackingNode(_ *v1.Node, pods []*v1.Pod, _ v1.ResourceList) []string {
	moves := func(pod *v1.Pod) bool { return !kube.StaysOnItsNode(pod) }
	if slices.ContainsFunc(pods, moves) {
		return []string{"a place"}
	}
	return nil
}
