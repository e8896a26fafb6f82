package finding

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

func relabelled(node *v1.Node, given map[string]string, dropped []string) *v1.Node {
	changed := *node
	changed.Labels = labels.Merge(node.Labels, given)
	for _, key := range dropped {
		delete(changed.Labels, key)
	}
	return &changed
}

func differingLabels(a, b *v1.Node) []string {
	return slices.DeleteFunc(kube.KeysOfBoth(a.Labels, b.Labels), func(key string) bool { return !differIn(key, a, b) })
}

// labelsReadIn a run are those that can keep one of its pods from a new node.
func labelsReadIn(h *timeline.History) sets.Set[string] {
	keys := sets.New[string]()
	for _, pod := range slices.Concat(h.Pods.Fit, h.Pods.Triggered, h.Pods.Awaiting) {
		addLabelsRead(keys, &pod.Spec)
	}
	for _, pod := range h.Input.Cluster.Pods {
		for _, term := range kube.RequiredAntiAffinity(&pod.Spec) {
			keys.Insert(term.TopologyKey)
		}
	}
	for _, volume := range h.Input.Cluster.PersistentVolumes {
		if affinity := volume.Spec.NodeAffinity; affinity != nil {
			addSelectorKeys(keys, affinity.Required)
		}
	}
	for _, class := range h.Input.Cluster.StorageClasses {
		for _, term := range class.AllowedTopologies {
			for _, expression := range term.MatchLabelExpressions {
				keys.Insert(expression.Key)
			}
		}
	}
	return keys
}

// labelsThatTellApart are those in which two nodes differ, and that the run reads or that bring a DaemonSet to only one of them.
func labelsThatTellApart(h *timeline.History, read sets.Set[string], a, b *v1.Node) []string {
	keys := read.Clone()
	for _, daemonSet := range h.Input.DaemonSets {
		spec := &daemonSet.Spec.Template.Spec
		required := nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, spec.Affinity)
		onA, _ := required.Match(a) // A broken selector matches neither.
		onB, _ := required.Match(b)
		if onA != onB {
			addLabelsRead(keys, spec)
		}
	}
	return sets.List(keys.Intersection(sets.New(differingLabels(a, b)...)))
}
