// Package volumes is what the volume controller, the provisioners and the attach controller do with claims.
package volumes

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/volume"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
)

// Bind gives a claim a volume. It may write to that, which must be a copy or a new one.
func Bind(state *cluster.State, original *v1.PersistentVolumeClaim, bound *v1.PersistentVolume) {
	claim := original.DeepCopy()
	bound.Spec.ClaimRef = &v1.ObjectReference{Kind: "PersistentVolumeClaim", APIVersion: "v1", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
	bound.Status.Phase = v1.VolumeBound
	claim.Status.Phase = v1.ClaimBound
	claim.Spec.VolumeName = bound.Name
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBindCompleted, "yes")
	state.PersistentVolumes.Put(bound)
	state.PersistentVolumeClaims.Put(claim)
}

// Open lists the volumes that a claim may still get. It is never nil.
func Open(state *cluster.State) []*v1.PersistentVolume {
	open := []*v1.PersistentVolume{}
	for _, candidate := range state.PersistentVolumes.Each() {
		if !IsTaken(state, candidate) {
			open = append(open, candidate)
		}
	}
	return open
}

// IsTaken reports whether the volume's claim is bound to it.
func IsTaken(state *cluster.State, volume *v1.PersistentVolume) bool {
	ref := volume.Spec.ClaimRef
	if ref == nil {
		return false
	}
	claim := state.PersistentVolumeClaims.Get(types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
	return claim != nil && claim.Spec.VolumeName == volume.Name
}

// Provision makes a volume that only nodes in this node's topology can reach.
func Provision(state *cluster.State, claim *v1.PersistentVolumeClaim, node *v1.Node) *v1.PersistentVolume {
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
