package equivalence

import (
	"bytes"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// BuildPodGroups groups pods by what the in-tree scheduler plugins read from
// them, across owners. Groups, and the pods in each, keep the order of the input.
func BuildPodGroups(pods []*v1.Pod) []*PodGroup {
	return groupBy(pods, func(key []byte, pod *v1.Pod) []byte {
		key = fingerprint.Pod(key, pod)
		if !kube.MergesAcrossOwners(&pod.Spec) {
			return appendOwner(key, pod)
		}
		return key
	})
}

// BuildPodGroupsByOwner groups pods as cautiously as the Cluster Autoscaler
// does: one controller, equal labels and an equal spec. Use it with scheduler
// plugins that read more of a pod than the in-tree ones.
func BuildPodGroupsByOwner(pods []*v1.Pod) []*PodGroup {
	return groupBy(pods, func(key []byte, pod *v1.Pod) []byte {
		return appendOwner(fingerprint.Spec(fingerprint.Pod(key, pod), pod), pod)
	})
}

// appendOwner treats a pod with no controller as its own.
func appendOwner(key []byte, pod *v1.Pod) []byte {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return fingerprint.String(key, pod.Name)
	}
	return fingerprint.String(fingerprint.String(fingerprint.String(key, owner.Kind), owner.Name), string(owner.UID))
}

func groupBy(pods []*v1.Pod, appendKey func([]byte, *v1.Pod) []byte) []*PodGroup {
	var (
		groups        []*PodGroup
		group         *PodGroup
		key, previous []byte
	)
	byKey := map[string]*PodGroup{}
	for _, pod := range pods {
		key, previous = appendKey(previous[:0], pod), key
		if !bytes.Equal(key, previous) { // Replicas tend to come in a row.
			if group = byKey[string(key)]; group == nil {
				group = &PodGroup{SchedulingErrors: map[string]Reasons{}}
				byKey[string(key)] = group
				groups = append(groups, group)
			}
		}
		group.Pods = append(group.Pods, pod)
	}
	return groups
}
