package apiserver

import (
	"bytes"
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Most manifests of a release change a workload's images, or nothing. Seeing that is much cheaper than a merge or a validation.

// specBesidePods fingerprints a workload's spec without its template and its replicas. It is nil unless an update may change both freely.
func specBesidePods(entry *objects.Entry) []byte {
	switch object := entry.Object.(type) {
	case *appsv1.Deployment:
		spec := object.Spec
		spec.Template = v1.PodTemplateSpec{}
		spec.Replicas = nil
		return fingerprint.Message(nil, &spec)
	case *appsv1.StatefulSet:
		spec := object.Spec
		spec.Template = v1.PodTemplateSpec{}
		spec.Replicas = nil
		return fingerprint.Message(nil, &spec)
	case *appsv1.DaemonSet:
		spec := object.Spec
		spec.Template = v1.PodTemplateSpec{}
		return fingerprint.Message(nil, &spec)
	}
	return nil
}

// changesOnlyPods reports whether an update leaves all of a workload's immutable fields as they are.
func changesOnlyPods(entry, live *objects.Entry) bool {
	spec := specBesidePods(entry)
	return spec != nil && bytes.Equal(spec, specBesidePods(live))
}

// changesOnlyImages reports whether an update keeps every field that a live workload has. Its replicas may change too.
func changesOnlyImages(entry, live *objects.Entry) bool {
	if !changesOnlyPods(entry, live) {
		return false
	}
	wanted := objects.TemplateOf(entry.Object)
	running := *objects.TemplateOf(live.Object)
	running.Spec.Containers = withImagesOf(running.Spec.Containers, wanted.Spec.Containers)
	running.Spec.InitContainers = withImagesOf(running.Spec.InitContainers, wanted.Spec.InitContainers)
	return bytes.Equal(fingerprint.Message(nil, &running), fingerprint.Message(nil, wanted))
}

func withImagesOf(containers, others []v1.Container) []v1.Container {
	containers = slices.Clone(containers)
	for i := range min(len(containers), len(others)) {
		containers[i].Image = cmp.Or(others[i].Image, containers[i].Image)
	}
	return containers
}
