package capture

import (
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// trimmedPod has digests in the place of a pod's images.
func trimmedPod(pod *v1.Pod) *v1.Pod {
	kept := *pod
	kept.Spec = objects.SlimSpec(&pod.Spec)
	kept.Spec.Volumes = shareable.Volumes(pod.Spec.Volumes)
	kept.Spec.TerminationGracePeriodSeconds = objects.GraceIfDeleted(pod)
	objects.CopyImages(&kept.Spec, &pod.Spec, objects.ImageDigest)
	kept.Spec.ServiceAccountName = pod.Spec.ServiceAccountName
	return &kept
}

// withAdmissionKept takes the entry of a Pod that is yet to be admitted.
func withAdmissionKept(entry *objects.Entry) *objects.Entry {
	pod := new(*entry.Object.(*v1.Pod))
	keepForAdmission(&pod.ObjectMeta, &pod.Spec, entry.Written)
	entry = new(*entry)
	entry.Object = pod
	return entry
}

// withDigest trims a workload's template, and keeps what a rollout, admission and scale-down need of the rest.
func withDigest(template v1.PodTemplateSpec) v1.PodTemplateSpec {
	kept := shareable.TemplateWithDigest(template)
	kept.Spec.Volumes = shareable.Volumes(template.Spec.Volumes)
	keepForAdmission(&kept.ObjectMeta, &kept.Spec, &template)
	return kept
}

// keepForAdmission adds what admission needs of a whole template, beyond what scheduling reads.
func keepForAdmission(metadata *metav1.ObjectMeta, spec *v1.PodSpec, whole *v1.PodTemplateSpec) {
	spec.ServiceAccountName = objects.ImageDigest(objects.ServiceAccountOf(&whole.Spec)) // The name may tell a cloud identity.
	if record := apiserver.SecurityRecord(whole); record != "" {
		metadata.Annotations = labels.Merge(metadata.Annotations, labels.Set{objects.SecurityAnnotation: record})
	}
}
