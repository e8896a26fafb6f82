package capture

import (
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
)

// trimmedPod has digests in the place of a pod's images.
func trimmedPod(pod *v1.Pod) *v1.Pod {
	kept := *pod
	kept.Spec = objects.SlimSpec(&pod.Spec)
	if len(pod.Spec.Volumes) > 0 { // This leaves out those with no listed source. It is slow, and most pods have none.
		kept.Spec = shareable.Template(&v1.PodTemplateSpec{Spec: pod.Spec}).Spec
	}
	objects.CopyImages(&kept.Spec, &pod.Spec, objects.ImageDigest)
	return &kept
}

// withDigest trims a workload's template, and keeps enough to tell whether another template equals it.
func withDigest(template v1.PodTemplateSpec) v1.PodTemplateSpec {
	kept := shareable.Template(&template)
	if !objects.IsPartial(&template) {
		objects.CopyImages(&kept.Spec, &template.Spec, objects.ImageDigest)
		metav1.SetMetaDataAnnotation(&kept.ObjectMeta, objects.DigestAnnotation, objects.TemplateDigest(&template))
	}
	return kept
}
