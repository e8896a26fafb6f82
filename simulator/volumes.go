package simulator

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// newClaim is a volume claim that has no volume yet. The plugins read its content, and not its name.
type newClaim struct {
	object  *v1.PersistentVolumeClaim
	content []byte
}

// findNewClaims leaves out those that a volume names, and those that one pod can take from another.
func (b *base) findNewClaims() map[types.NamespacedName]newClaim {
	claims := map[types.NamespacedName]newClaim{}
	for _, claim := range b.cluster.PersistentVolumeClaims {
		if claim.Spec.VolumeName == "" && claim.DeletionTimestamp == nil && !slices.Contains(claim.Spec.AccessModes, v1.ReadWriteOncePod) {
			content := fingerprint.Labels(fingerprint.String(fingerprint.Message(nil, &claim.Spec), string(claim.Status.Phase)), claim.Annotations, "")
			claims[nameOf(claim)] = newClaim{claim, content}
		}
	}
	for _, volume := range b.cluster.PersistentVolumes {
		if ref := volume.Spec.ClaimRef; ref != nil {
			delete(claims, types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
		}
	}
	return claims
}

// appendNewClaims fingerprints a pod's volumes. It fails unless each is a new claim of its own.
func (b *base) appendNewClaims(key []byte, pod *v1.Pod) ([]byte, bool) {
	seen := make([]*v1.PersistentVolumeClaim, 0, 4)
	for i := range pod.Spec.Volumes {
		volume := &pod.Spec.Volumes[i]
		if !kube.AffectsScheduling(volume) {
			continue
		}
		claim := b.newClaims()[types.NamespacedName{Namespace: pod.Namespace, Name: claimNameOf(pod, volume)}]
		if claim.object == nil || slices.Contains(seen, claim.object) || volume.Ephemeral != nil && ephemeral.VolumeIsForPod(pod, claim.object) != nil {
			return key, false
		}
		key = append(key, claim.content...)
		seen = append(seen, claim.object)
	}
	return key, true
}

// claimNameOf is empty for a volume that is no claim.
func claimNameOf(pod *v1.Pod, volume *v1.Volume) string {
	switch {
	case volume.PersistentVolumeClaim != nil:
		return volume.PersistentVolumeClaim.ClaimName
	case volume.Ephemeral != nil:
		return ephemeral.VolumeClaimName(pod, volume)
	}
	return ""
}

// volumeFit is some new claims on any copy of a template that has no attach limit. Other pods there do not bear on it.
type volumeFit struct {
	template *Template
	claims   string
}

// volumeFit is zero where the plugins' verdict may not hold for another pod or node.
func (e *fastEngine) volumeFit(node int) volumeFit {
	template := e.session.nodes[node].template
	if !e.class.onlyVolumes || template == nil || template.CSINode != nil {
		return volumeFit{}
	}
	if e.newClaimsOf != e.pod {
		var isNew bool
		e.key, isNew = e.session.base.appendNewClaims(e.key[:0], e.pod)
		if !isNew {
			e.newClaims = ""
		} else if e.newClaims != string(e.key) {
			e.newClaims = string(e.key)
		}
		e.newClaimsOf = e.pod
	}
	if e.newClaims == "" {
		return volumeFit{}
	}
	return volumeFit{template, e.newClaims}
}

func (e *fastEngine) noteVolumes(fit volumeFit, passes bool) {
	if passes && fit.template != nil {
		e.volumesFit[fit] = true
	}
}

// withoutTakenClasses keeps VolumeBinding from reading every volume of a storage class for each new claim.
// No in-tree plugin reads the class of a volume whose claim is bound to it.
func withoutTakenClasses(cluster *Cluster) []*v1.PersistentVolume {
	own := newObjectStore(*cluster)
	volumes := slices.Clone(cluster.PersistentVolumes)
	for i, volume := range volumes {
		if own.isTaken(volume) {
			volumes[i] = withoutClass(volume)
		}
	}
	return volumes
}

func withoutClass(volume *v1.PersistentVolume) *v1.PersistentVolume {
	volume = new(*volume)
	volume.Spec.StorageClassName = ""
	return volume
}
