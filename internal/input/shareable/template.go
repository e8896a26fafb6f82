package shareable

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Template returns what may leave of a pod template. It has no images.
func Template(full *v1.PodTemplateSpec) v1.PodTemplateSpec {
	// The list chooses fields. SlimSpec also chooses among the ports, mounts and volumes.
	slim := &v1.PodTemplateSpec{ObjectMeta: full.ObjectMeta, Spec: objects.SlimSpec(&full.Spec)}
	parts, err := runtime.DefaultUnstructuredConverter.ToUnstructured(slim)
	utilruntime.Must(err) // An API type always converts.

	var kept v1.PodTemplateSpec
	parts = Kinds()["PodTemplate"]["template"].Keep(parts)
	utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(parts, &kept))

	kept.Spec.Volumes = slices.DeleteFunc(kept.Spec.Volumes, func(volume v1.Volume) bool { return volume.VolumeSource == v1.VolumeSource{} })
	return kept
}
