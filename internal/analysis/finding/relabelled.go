package finding

import (
	"slices"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/kubernetes/pkg/controller/daemon"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// relabelled is the node itself, if it has its file's labels already.
func relabelled(node *v1.Node, file timeline.GroupFile) *v1.Node {
	if isLabelledAs(node, file) {
		return node
	}
	changed := *node
	changed.Labels = labels.Merge(node.Labels, file.Labels)
	for _, key := range file.DroppedLabels {
		delete(changed.Labels, key)
	}
	return &changed
}

func isLabelledAs(node *v1.Node, file timeline.GroupFile) bool {
	for key, value := range file.Labels {
		own, has := node.Labels[key]
		if (!has || own != value) && !slices.Contains(file.DroppedLabels, key) {
			return false
		}
	}
	return !slices.ContainsFunc(file.DroppedLabels, labels.Set(node.Labels).Has)
}

func differingLabels(a, b *v1.Node) []string {
	return slices.DeleteFunc(kube.KeysOfBoth(a.Labels, b.Labels), func(key string) bool { return !differIn(key, a, b) })
}

// labelsThatTellApart are those in which two nodes differ, and that the run reads or that bring a DaemonSet to only one of them.
func labelsThatTellApart(h *timeline.History, read sets.Set[string], a, b *v1.Node) []string {
	keys := read.Clone()
	for _, daemonSet := range h.Input.DaemonSets {
		onA, _ := daemon.NodeShouldRunDaemonPod(logr.Discard(), a, daemonSet)
		onB, _ := daemon.NodeShouldRunDaemonPod(logr.Discard(), b, daemonSet)
		if onA != onB {
			addOwnKeys(keys, &daemonSet.Spec.Template.Spec)
		}
	}
	return sets.List(keys.Intersection(sets.New(differingLabels(a, b)...)))
}
