package shareable

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Template returns what scheduling reads of a pod template, as far as that may leave. It has no images.
func Template(full *v1.PodTemplateSpec) v1.PodTemplateSpec {
	kept := keep(Kinds()["PodTemplate"]["template"], slimTemplate(full))

	kept.Spec.Volumes = slices.DeleteFunc(kept.Spec.Volumes, hasNoSource)
	return kept
}

// slimTemplate is needed beside the list, which chooses fields, since SlimSpec also chooses among the ports, mounts and volumes.
func slimTemplate(full *v1.PodTemplateSpec) *v1.PodTemplateSpec {
	return &v1.PodTemplateSpec{ObjectMeta: full.ObjectMeta, Spec: objects.SlimSpec(&full.Spec)}
}

// Templates remembers what Template has returned, since the many Jobs of a queue are of few shapes.
type Templates map[string]*v1.PodTemplateSpec

// Of returns a copy of its own.
func (t Templates) Of(full *v1.PodTemplateSpec) *v1.PodTemplateSpec {
	key := fingerprint.Message(nil, slimTemplate(full))
	kept := t[string(key)]
	if kept == nil {
		kept = new(Template(full))
		t[string(key)] = kept
	}
	return kept.DeepCopy()
}

// Volumes returns what may leave of those that scheduling or scale-down reads.
func Volumes(full []v1.Volume) []v1.Volume {
	slim := objects.SlimVolumes(full)
	if len(slim) == 0 { // The rest is slow, and most pods have none.
		return nil
	}
	kept := keep(Kinds()["Pod"]["spec"], &v1.PodSpec{Volumes: slim})
	return slices.DeleteFunc(kept.Volumes, hasNoSource)
}

func hasNoSource(volume v1.Volume) bool { return volume.VolumeSource == v1.VolumeSource{} }

// keep copies the listed fields of an API type.
func keep[T any](fields Fields, full *T) T {
	parts, err := runtime.DefaultUnstructuredConverter.ToUnstructured(full)
	utilruntime.Must(err) // An API type always converts.

	var kept T
	utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(fields.Keep(parts), &kept))
	return kept
}

// TemplateWithDigest is a workload's template in a capture. It keeps enough to tell whether another template equals it.
func TemplateWithDigest(template v1.PodTemplateSpec) v1.PodTemplateSpec {
	kept := Template(&template)
	if !objects.IsPartial(&template) {
		objects.CopyImages(&kept.Spec, &template.Spec, objects.ImageDigest)
		metav1.SetMetaDataAnnotation(&kept.ObjectMeta, objects.DigestAnnotation, objects.TemplateDigest(&template))
	}
	return kept
}
