package shareable

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Template returns what may leave of a pod template. It has no images.
func Template(full *v1.PodTemplateSpec) v1.PodTemplateSpec {
	// The list chooses fields. SlimSpec also chooses among the ports, mounts and volumes.
	slim := &v1.PodTemplateSpec{ObjectMeta: full.ObjectMeta, Spec: objects.SlimSpec(&full.Spec)}
	kept := keep(Kinds()["PodTemplate"]["template"], slim)

	kept.Spec.Volumes = slices.DeleteFunc(kept.Spec.Volumes, func(volume v1.Volume) bool { return volume.VolumeSource == v1.VolumeSource{} })
	return kept
}

// JobSpec returns what may leave of a Job's spec.
func JobSpec(full *batchv1.JobSpec) batchv1.JobSpec {
	kept := keep(Kinds()["Job.batch"]["spec"], full)
	kept.Template = Template(&full.Template)
	return kept
}

// keep copies the listed fields of an API type.
func keep[T any](fields Fields, full *T) T {
	parts, err := runtime.DefaultUnstructuredConverter.ToUnstructured(full)
	utilruntime.Must(err) // An API type always converts.

	var kept T
	utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(fields.Keep(parts), &kept))
	return kept
}
