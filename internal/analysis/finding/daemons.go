package finding

import (
	"maps"
	"slices"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/kubernetes/pkg/controller/daemon"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// daemons are the DaemonSet and static pods of a node, which are copied with it. They are keyed by daemonName.
// A DaemonSet that surges has two.
type daemons map[string][]*v1.Pod

// daemonsOn goes by the end of the run, when a DaemonSet that is changed has rolled on every member.
func daemonsOn(h *timeline.History, node string) (own daemons) {
	record := h.Last
	if h.First.Cluster != record.Cluster && record.Cluster.Nodes.Named(node) == nil {
		record = h.First
	}
	for _, pod := range record.PodsCopiedWith(node) {
		if kube.Nominated(pod) {
			continue
		}
		if own == nil {
			own = daemons{}
		}
		name := daemonName(pod)
		own[name] = append(own[name], pod)
	}
	return own
}

// daemonName is the same on every node, which the name and the owner of a static pod are not.
func daemonName(pod *v1.Pod) string {
	if kube.IsMirror(pod) && len(pod.Spec.Containers) > 0 {
		return pod.Namespace + "/" + pod.Spec.Containers[0].Name
	}
	return kube.Workload(pod)
}

func (d daemons) equal(other daemons) bool { return maps.EqualFunc(d, other, allAskAlike) }

// allAskAlike takes a node's one or two pods of a DaemonSet in any order.
func allAskAlike(a, b []*v1.Pod) bool {
	if len(a) == 1 && len(b) == 1 { // Nearly all are.
		return askAlike(a[0], b[0])
	}
	return len(a) == len(b) && eachHasItsLike(a, b) && eachHasItsLike(b, a)
}

func eachHasItsLike(pods, others []*v1.Pod) bool {
	for _, pod := range pods {
		if !slices.ContainsFunc(others, func(other *v1.Pod) bool { return askAlike(pod, other) }) {
			return false
		}
	}
	return true
}

func askAlike(a, b *v1.Pod) bool {
	return maps.EqualFunc(kube.Requests(a), kube.Requests(b), resource.Quantity.Equal)
}

// onCopyOf adds those of the template's pods that the member lacks, and that their DaemonSets would bring to its copy.
func (d daemons) onCopyOf(h *timeline.History, member *v1.Node, ofTemplate []*v1.Pod) (pods []*v1.Pod) {
	for _, name := range slices.Sorted(maps.Keys(d)) {
		pods = append(pods, d[name]...)
	}
	for _, pod := range ofTemplate {
		brings := func(set *appsv1.DaemonSet) bool {
			runs, _ := daemon.NodeShouldRunDaemonPod(logr.Discard(), member, set)
			return runs && decision.OwnedBy(set)(pod)
		}
		if d[daemonName(pod)] == nil && slices.ContainsFunc(h.Input.DaemonSets, brings) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// daemonDifferences says in words what equal finds.
func daemonDifferences(copied, other variant) (texts []string) {
	for _, name := range kube.KeysOfBoth(copied.daemons, other.daemons) {
		switch {
		case other.daemons[name] == nil:
			texts = append(texts, copied.node.Name+" has a pod of "+name)
		case copied.daemons[name] == nil:
			texts = append(texts, other.node.Name+" has a pod of "+name)
		case len(copied.daemons[name]) != len(other.daemons[name]):
			texts = append(texts, "one of them has a further pod of "+name)
		case !allAskAlike(copied.daemons[name], other.daemons[name]):
			texts = append(texts, "their pods of "+name+" ask for other amounts")
		}
	}
	return texts
}
