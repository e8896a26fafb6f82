package decision

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// copiedPods has, by node name, those that a template made from the node has too: its DaemonSet and static pods.
type copiedPods map[string][]*v1.Pod

// copiedWith names the node with which a pod is copied, if there is one. The pod may be nil.
func (a *Autoscaler) copiedWith(pod *v1.Pod) string {
	if pod == nil || !kube.StaysOnItsNode(pod) || pod.DeletionTimestamp != nil || kube.Finished(pod) {
		return ""
	}
	return a.nodeOccupiedBy(pod)
}

func (a *Autoscaler) followCopiedPod(before, after *v1.Pod) {
	if node := a.copiedWith(before); node != "" {
		a.copied[node] = slices.DeleteFunc(a.copied[node], func(pod *v1.Pod) bool { return pod == before })
		a.rereadNode(node)
	}
	if node := a.copiedWith(after); node != "" {
		a.copied[node] = append(a.copied[node], after)
		a.rereadNode(node)
	}
}

// PodsCopiedWith lists the DaemonSet and static pods of a node. The list is read-only, and holds until the next View.
func (r *Record) PodsCopiedWith(node string) []*v1.Pod { return r.view.copied[node] }
