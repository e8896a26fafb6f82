package objects

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// hiddenHostPath stands for every path of a host. It is not empty, so that a manifest still merges with the volume.
const hiddenHostPath = "/hidden"

// SlimVolumes returns those that scheduling or scale-down reads. Of a local one, it keeps only the name, the kind and the medium.
func SlimVolumes(volumes []v1.Volume) []v1.Volume {
	var kept []v1.Volume
	for i := range volumes {
		switch volume := &volumes[i]; {
		case kube.AffectsScheduling(volume):
			kept = append(kept, *volume)
		case kube.IsLocalVolume(volume):
			kept = append(kept, v1.Volume{Name: volume.Name, VolumeSource: localSource(volume)})
		}
	}
	return kept
}

func localSource(volume *v1.Volume) v1.VolumeSource {
	if volume.HostPath != nil {
		return v1.VolumeSource{HostPath: &v1.HostPathVolumeSource{Path: hiddenHostPath}}
	}
	return v1.VolumeSource{EmptyDir: &v1.EmptyDirVolumeSource{Medium: volume.EmptyDir.Medium}}
}
