// Package grouping sorts pods into groups that schedule alike.
package grouping

import (
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Key appends bytes that are equal for the pods of one group. Several goroutines call it at once.
// It must not tell apart pods that kube.AreReplicas, since a row of those is keyed once.
type Key func(buf []byte, pod *v1.Pod) []byte

// AcrossOwners goes by what the in-tree scheduler plugins read from a pod.
func AcrossOwners(buf []byte, pod *v1.Pod) []byte {
	if needsOwnGroup(&pod.Spec) {
		return withinOwner(buf, pod)
	}
	return fingerprint.Pod(append(buf, 'a'), pod)
}

// Among is AcrossOwners where the labels that no pod selects keep no pods apart. It asks for those only if a pod has a label.
func Among(selected func() *fingerprint.Selected) Key {
	return func(buf []byte, pod *v1.Pod) []byte {
		if needsOwnGroup(&pod.Spec) {
			return withinOwner(buf, pod)
		}
		buf = append(buf, 'a')
		if len(pod.Labels) == 0 {
			buf = append(buf, 0)
		} else {
			buf = selected().Labels(buf, pod.Labels)
		}
		return fingerprint.Unlabelled(buf, pod)
	}
}

// ByOwner is as cautious as the Cluster Autoscaler: one controller, equal labels and an equal spec.
// It is for scheduler plugins that read more of a pod than the in-tree ones.
func ByOwner(buf []byte, pod *v1.Pod) []byte {
	return appendOwner(fingerprint.Spec(fingerprint.Pod(buf, pod), pod), pod)
}

// needsOwnGroup reports whether merging such pods across owners could change the answer.
// Packing gives up on a group at its first misfit. That loses nothing when nodes only fill up,
// but spread and affinity can reopen a node, and claims made from templates differ by pod.
func needsOwnGroup(spec *v1.PodSpec) bool {
	return kube.HasHardSpread(spec) || len(kube.RequiredAffinity(spec)) > 0 ||
		len(spec.ResourceClaims) > 0 || kube.HasEphemeralVolume(spec)
}

func withinOwner(buf []byte, pod *v1.Pod) []byte {
	return appendOwner(fingerprint.Pod(append(buf, 'o'), pod), pod)
}

// appendOwner treats a pod with no controller as its own.
func appendOwner(buf []byte, pod *v1.Pod) []byte {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return fingerprint.String(buf, pod.Name)
	}
	return fingerprint.String(fingerprint.String(fingerprint.String(buf, owner.Kind), owner.Name), string(owner.UID))
}
