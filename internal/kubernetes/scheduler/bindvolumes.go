package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/volume"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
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
	for _, original := range unbound {
		claim := original.DeepCopy()
		var bound *v1.PersistentVolume
		if !metav1.HasAnnotation(claim.ObjectMeta, volume.AnnSelectedNode) {
			static, _ := volume.FindMatchingVolume(claim, s.findOpenVolumes(), node, nil, true, true) // Filter has met any error already.
			bound = static.DeepCopy()
		}
		if bound == nil {
			bound = provision(state, claim, node)
		}
		bound.Spec.ClaimRef = &v1.ObjectReference{Kind: "PersistentVolumeClaim", APIVersion: "v1", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
		bound.Status.Phase = v1.VolumeBound
		claim.Status.Phase = v1.ClaimBound
		claim.Spec.VolumeName = bound.Name
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBindCompleted, "yes")
		state.PersistentVolumes.Put(bound)
		state.PersistentVolumeClaims.Put(claim)
		s.followOwnChanges()
	}
}

func (s *bindState) findOpenVolumes() []*v1.PersistentVolume {
	if state := s.binder.cluster; s.openVolumes == nil {
		s.openVolumes = []*v1.PersistentVolume{}
		for _, volume := range state.PersistentVolumes.Each() {
			if !isTaken(state, volume) {
				s.openVolumes = append(s.openVolumes, volume)
			}
		}
	}
	return s.openVolumes
}

// isTaken reports whether the volume's claim is bound to it.
func isTaken(state *cluster.State, volume *v1.PersistentVolume) bool {
	ref := volume.Spec.ClaimRef
	if ref == nil {
		return false
	}
	claim := state.PersistentVolumeClaims.Get(types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
	return claim != nil && claim.Spec.VolumeName == volume.Name
}

// provision makes a volume that only nodes in this node's topology can reach.
func provision(state *cluster.State, claim *v1.PersistentVolumeClaim, node *v1.Node) *v1.PersistentVolume {
	made := &v1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "pvc." + claim.Namespace + "." + claim.Name},
		Spec: v1.PersistentVolumeSpec{
			Capacity: claim.Spec.Resources.Requests, AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
			StorageClassName: volume.GetPersistentVolumeClaimClass(claim), VolumeAttributesClassName: claim.Spec.VolumeAttributesClassName,
		},
	}
	class := state.StorageClasses.Named(made.Spec.StorageClassName)
	if class == nil { // The profile does not filter by volumes.
		return made
	}
	made.Spec.CSI = &v1.CSIPersistentVolumeSource{Driver: class.Provisioner, VolumeHandle: made.Name}
	var term v1.NodeSelectorTerm
	for _, key := range topologyKeys(state, class, node) {
		if value, has := node.Labels[key]; has {
			term.MatchExpressions = append(term.MatchExpressions, v1.NodeSelectorRequirement{Key: key, Operator: v1.NodeSelectorOpIn, Values: []string{value}})
		}
	}
	if len(term.MatchExpressions) > 0 {
		made.Spec.NodeAffinity = &v1.VolumeNodeAffinity{Required: &v1.NodeSelector{NodeSelectorTerms: []v1.NodeSelectorTerm{term}}}
	}
	return made
}

// topologyKeys are the driver's own if the node's CSINode lists them, and else the zone and those that the class restricts.
func topologyKeys(state *cluster.State, class *storagev1.StorageClass, node *v1.Node) []string {
	if csiNode := state.CSINodes.Named(node.Name); csiNode != nil {
		for _, driver := range csiNode.Spec.Drivers {
			if driver.Name == class.Provisioner && len(driver.TopologyKeys) > 0 {
				return driver.TopologyKeys
			}
		}
	}
	keys := []string{v1.LabelTopologyZone}
	for _, term := range class.AllowedTopologies {
		for _, requirement := range term.MatchLabelExpressions {
			if !slices.Contains(keys, requirement.Key) {
				keys = append(keys, requirement.Key)
			}
		}
	}
	return keys
}
