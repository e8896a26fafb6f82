package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/volumes"
)

// lostVolume reports whether a bound claim was replaced by one with another volume, or none.
func lostVolume(before, after *v1.PersistentVolumeClaim) bool {
	return before != nil && before.Spec.VolumeName != "" && before.Spec.VolumeName != after.Spec.VolumeName
}

// bindVolumes does what VolumeBinding, the volume controller and a provisioner do between them:
// each unbound claim, the smallest first, gets the smallest volume that suits the node, or else a new one.
func (s *bindState) bindVolumes(pod *v1.Pod, node *v1.Node) {
	state := s.binder.cluster
	var unbound []*v1.PersistentVolumeClaim
	for _, name := range kube.VolumeClaims(pod) {
		if claim := state.PersistentVolumeClaims.Get(name); claim != nil && claim.Spec.VolumeName == "" && !slices.Contains(unbound, claim) {
			unbound = append(unbound, claim)
		}
	}
	slices.SortStableFunc(unbound, func(a, b *v1.PersistentVolumeClaim) int {
		return a.Spec.Resources.Requests.Storage().Cmp(*b.Spec.Resources.Requests.Storage())
	})
	for _, claim := range unbound {
		var bound *v1.PersistentVolume
		if !metav1.HasAnnotation(claim.ObjectMeta, volume.AnnSelectedNode) {
			static, _ := volume.FindMatchingVolume(claim, s.findOpenVolumes(), node, nil, true, true) // Filter has met any error already.
			bound = static.DeepCopy()
		}
		if bound == nil {
			bound = volumes.Provision(state, claim, node)
		}
		volumes.Bind(state, claim, bound)
		s.followOwnChanges()
	}
}

func (s *bindState) findOpenVolumes() []*v1.PersistentVolume {
	if s.openVolumes == nil {
		s.openVolumes = volumes.Open(s.binder.cluster)
	}
	return s.openVolumes
}
