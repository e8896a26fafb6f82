package simulator

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/volume"
)

func volumeClaimsOf(pod *v1.Pod) []types.NamespacedName {
	var claims []types.NamespacedName
	for i := range pod.Spec.Volumes {
		if name := claimNameOf(pod, &pod.Spec.Volumes[i]); name != "" {
			claims = append(claims, types.NamespacedName{Namespace: pod.Namespace, Name: name})
		}
	}
	return claims
}

func (b *Binder) setVolumeClaim(claim *v1.PersistentVolumeClaim) {
	store := b.objects
	if old := find(store, &store.PersistentVolumeClaims, nameOf(claim)); old != nil && old.Spec.VolumeName != claim.Spec.VolumeName {
		if freed := find(store, &store.PersistentVolumes, types.NamespacedName{Name: old.Spec.VolumeName}); freed != nil {
			store.updates = append(store.updates, freed) // A framework may hold it without its class.
			if b.state != nil {
				b.state.openVolumes = nil
			}
		}
	}
	if publish(store, &store.PersistentVolumeClaims, claim) && b.state != nil {
		b.state.claimsChanged(nameOf(claim))
	}
}

// bindVolumes does what VolumeBinding, the volume controller and a provisioner do between them:
// each unbound claim, the smallest first, gets the smallest volume that suits the node, or else a new one.
func (s *bindState) bindVolumes(pod *v1.Pod, node *v1.Node) {
	store := s.binder.objects
	var unbound []*v1.PersistentVolumeClaim
	for _, name := range volumeClaimsOf(pod) {
		if claim := find(store, &store.PersistentVolumeClaims, name); claim != nil && claim.Spec.VolumeName == "" && !slices.Contains(unbound, claim) {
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
			bound = store.provision(claim, node)
		}
		s.openVolumes = slices.DeleteFunc(s.openVolumes, func(open *v1.PersistentVolume) bool { return open.Name == bound.Name })
		bound.Spec.ClaimRef = &v1.ObjectReference{Kind: "PersistentVolumeClaim", APIVersion: "v1", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
		bound.Status.Phase = v1.VolumeBound
		claim.Status.Phase = v1.ClaimBound
		claim.Spec.VolumeName = bound.Name
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBindCompleted, "yes")
		publish(store, &store.PersistentVolumes, bound)
		s.binder.setVolumeClaim(claim)
		s.err = cmp.Or(s.err, s.runner.load(store))
	}
}

func (s *bindState) findOpenVolumes() []*v1.PersistentVolume {
	if store := s.binder.objects; s.openVolumes == nil {
		s.openVolumes = slices.DeleteFunc(append([]*v1.PersistentVolume{}, store.PersistentVolumes...), store.isTaken)
	}
	return s.openVolumes
}

// isTaken reports whether the volume's claim is bound to it. It may build an index, so the store must not be shared.
func (s *objectStore) isTaken(volume *v1.PersistentVolume) bool {
	ref := volume.Spec.ClaimRef
	if ref == nil {
		return false
	}
	claim := find(s, &s.PersistentVolumeClaims, types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
	return claim != nil && claim.Spec.VolumeName == volume.Name
}

// provision makes a volume that only nodes in this node's topology can reach.
func (s *objectStore) provision(claim *v1.PersistentVolumeClaim, node *v1.Node) *v1.PersistentVolume {
	made := &v1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "pvc." + claim.Namespace + "." + claim.Name},
		Spec: v1.PersistentVolumeSpec{
			Capacity: claim.Spec.Resources.Requests, AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
			StorageClassName: volume.GetPersistentVolumeClaimClass(claim), VolumeAttributesClassName: claim.Spec.VolumeAttributesClassName,
		},
	}
	class := find(s, &s.StorageClasses, types.NamespacedName{Name: made.Spec.StorageClassName})
	if class == nil { // The profile does not filter by volumes.
		return made
	}
	made.Spec.CSI = &v1.CSIPersistentVolumeSource{Driver: class.Provisioner, VolumeHandle: made.Name}
	var term v1.NodeSelectorTerm
	for _, key := range s.topologyKeys(class, node) {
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
func (s *objectStore) topologyKeys(class *storagev1.StorageClass, node *v1.Node) []string {
	if csiNode := find(s, &s.CSINodes, nameOf(node)); csiNode != nil {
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
