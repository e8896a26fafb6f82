package volumes

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// AttachesToOneNode is false for a volume on a node's own disk, to which the scheduler sends all its pods, and for one that needs no attaching.
func AttachesToOneNode(state *cluster.State, claim *v1.PersistentVolumeClaim) bool {
	if !slices.Equal(claim.Spec.AccessModes, []v1.PersistentVolumeAccessMode{v1.ReadWriteOnce}) {
		return false
	}
	bound := state.PersistentVolumes.Named(claim.Spec.VolumeName)
	if bound == nil {
		return true
	}
	if slices.Contains(bound.Spec.AccessModes, v1.ReadWriteMany) || slices.Contains(bound.Spec.AccessModes, v1.ReadOnlyMany) {
		return false // The attach controller goes by the volume's modes.
	}
	source := &bound.Spec.PersistentVolumeSource
	if source.CSI != nil {
		driver := state.CSIDrivers.Named(source.CSI.Driver)
		return driver == nil || ptr.Deref(driver.Spec.AttachRequired, true)
	}
	return source.Local == nil && source.HostPath == nil && source.NFS == nil
}

// HeldElsewhere finds a claim of a bound pod that is attached to another node, and the pod that came first and holds it there.
func HeldElsewhere(state *cluster.State, pod *v1.Pod) (claim string, holder *v1.Pod) {
	for _, name := range kube.VolumeClaims(pod) {
		object := state.PersistentVolumeClaims.Get(name)
		if object == nil || !AttachesToOneNode(state, object) {
			continue
		}
		users := state.PodsMounting(name)
		// The input's pods are in no order, and there the one that runs has it.
		at := max(0, slices.IndexFunc(users, func(user *v1.Pod) bool { return user.Status.Phase == v1.PodRunning }))
		if len(users) > 0 && users[at].Spec.NodeName != pod.Spec.NodeName {
			return name.Name, users[at]
		}
	}
	return "", nil
}
