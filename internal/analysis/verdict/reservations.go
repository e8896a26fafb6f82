package verdict

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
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

// examineReservations tries the pods of each node on a successor whose kubelet reserves more.
// It looks only at the first rest, since scale-down packs no node beyond what it then holds.
func (q *inquiry) examineReservations() {
	shrinking := q.source.Diagnostics.Where(func(kind *diag.Kind) bool { return kind == diag.MoreReserved })
	if len(shrinking) == 0 {
		return
	}

	state := q.history.Last.Cluster
	unbound := placedAndUnbound(q.history)
	overflows := map[string]*overflow{}
	for _, d := range shrinking {
		for _, name := range d.Names(diag.NodeKind) {
			pods := slices.DeleteFunc(slices.Concat(state.PodsOn(name), unbound[name]), kube.Finished)
			lacking := lackingResources(state.Nodes.Named(name), pods, d.Amounts)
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
		doubt := diag.RoomLost.New(diag.NodeGroup(group), "%s, and the pods on %s may lack %s once their node is replaced",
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

// lackingResources are those of which the pods ask for more than the node has, less what is lost. A node that is gone lacks none.
func lackingResources(node *v1.Node, pods []*v1.Pod, lost v1.ResourceList) (names []string) {
	if node == nil {
		return nil
	}
	for name, amount := range lost {
		needed := amount.DeepCopy()
		for _, pod := range pods {
			needed.Add(kube.Requests(pod)[name])
		}
		if needed.Cmp(amount) > 0 && needed.Cmp(node.Status.Allocatable[name]) > 0 {
			names = append(names, string(name))
		}
	}
	return names
}
