package finding

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/storage/volume"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// labelsReadBy some pods are those that can keep one of them from a node.
func labelsReadBy(h *timeline.History, pods []*v1.Pod) sets.Set[string] {
	keys := sets.New[string]()
	for _, pod := range pods {
		addOwnKeys(keys, &pod.Spec)
	}
	addVolumeKeys(keys, h.Last.Cluster, pods)
	addRepellingKeys(keys, h.Input.Cluster.Pods, pods)
	return keys
}

func addOwnKeys(keys sets.Set[string], spec *v1.PodSpec) {
	for key := range spec.NodeSelector {
		keys.Insert(key)
	}
	for _, spread := range spec.TopologySpreadConstraints {
		if spread.WhenUnsatisfiable != v1.ScheduleAnyway {
			keys.Insert(spread.TopologyKey)
		}
	}
	for _, term := range slices.Concat(kube.RequiredAffinity(spec), kube.RequiredAntiAffinity(spec)) {
		keys.Insert(term.TopologyKey)
	}
	keys.Insert(kube.SelectorKeys(kube.RequiredNodeAffinity(spec))...)
}

func addVolumeKeys(keys sets.Set[string], state *cluster.State, pods []*v1.Pod) {
	unboundClasses := sets.New[string]()
	for _, pod := range pods {
		for _, name := range kube.VolumeClaims(pod) {
			claim := state.PersistentVolumeClaims.Get(name)
			if claim == nil {
				continue
			}
			className := volume.GetPersistentVolumeClaimClass(claim)
			if class := state.StorageClasses.Named(className); class != nil {
				addTopologyKeys(keys, class.AllowedTopologies)
			}
			if claim.Spec.VolumeName == "" {
				unboundClasses.Insert(className)
			} else if bound := state.PersistentVolumes.Named(claim.Spec.VolumeName); bound != nil {
				addAffinityKeys(keys, bound)
			}
		}
	}
	if len(unboundClasses) == 0 {
		return
	}
	for _, free := range state.PersistentVolumes.Each() {
		if free.Status.Phase != v1.VolumeBound && unboundClasses.Has(volume.GetPersistentVolumeClass(free)) {
			addAffinityKeys(keys, free)
		}
	}
}

func addAffinityKeys(keys sets.Set[string], pv *v1.PersistentVolume) {
	if affinity := pv.Spec.NodeAffinity; affinity != nil {
		keys.Insert(kube.SelectorKeys(affinity.Required)...)
	}
}

func addTopologyKeys(keys sets.Set[string], terms []v1.TopologySelectorTerm) {
	for _, term := range terms {
		for _, expression := range term.MatchLabelExpressions {
			keys.Insert(expression.Key)
		}
	}
}

// addRepellingKeys passes over the host name, since each new node has its own.
func addRepellingKeys(keys sets.Set[string], others, pods []*v1.Pod) {
	var previous *v1.Affinity
	for _, other := range others {
		if other.Spec.Affinity == previous { // Replicas share theirs.
			continue
		}
		previous = other.Spec.Affinity
		for _, term := range kube.RequiredAntiAffinity(&other.Spec) {
			if term.TopologyKey != v1.LabelHostname && !keys.Has(term.TopologyKey) && selectsAny(term.LabelSelector, pods) {
				keys.Insert(term.TopologyKey)
			}
		}
	}
}

func selectsAny(given *metav1.LabelSelector, pods []*v1.Pod) bool {
	selector, err := metav1.LabelSelectorAsSelector(given)
	return err == nil && slices.ContainsFunc(pods, func(pod *v1.Pod) bool { return selector.Matches(labels.Set(pod.Labels)) })
}
