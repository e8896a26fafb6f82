package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// newClaim is nil unless a claim of this name has no volume yet. It leaves out
// those that a volume names, and those that one pod can take from another.
func (c *Cache) newClaim(name types.NamespacedName) *v1.PersistentVolumeClaim {
	claim := c.cluster.PersistentVolumeClaims.Get(name)
	if claim == nil || claim.Spec.VolumeName != "" || claim.DeletionTimestamp != nil {
		return nil
	}
	if slices.Contains(claim.Spec.AccessModes, v1.ReadWriteOncePod) || len(c.cluster.VolumesFor(name)) > 0 {
		return nil
	}
	return claim
}

// contentOf is what the plugins read of a new claim, which does not include its name.
func (c *Cache) contentOf(claim *v1.PersistentVolumeClaim) []byte {
	if known, found := c.claimContents.Load(claim); found {
		return known.([]byte)
	}
	content := fingerprint.Message(nil, &claim.Spec)
	content = fingerprint.String(content, string(claim.Status.Phase))
	content = fingerprint.Labels(content, claim.Annotations, "")
	c.claimContents.Store(claim, content)
	return content
}

// appendNewClaims fingerprints a pod's volumes. It fails unless each is a new claim of its own.
func (c *Cache) appendNewClaims(key []byte, pod *v1.Pod) ([]byte, bool) {
	seen := make([]*v1.PersistentVolumeClaim, 0, 4)
	for i := range pod.Spec.Volumes {
		volume := &pod.Spec.Volumes[i]
		if !kube.AffectsScheduling(volume) {
			continue
		}
		claim := c.newClaim(types.NamespacedName{Namespace: pod.Namespace, Name: kube.ClaimName(pod, volume)})
		if claim == nil || slices.Contains(seen, claim) || volume.Ephemeral != nil && ephemeral.VolumeIsForPod(pod, claim) != nil {
			return key, false
		}
		key = append(key, c.contentOf(claim)...)
		seen = append(seen, claim)
	}
	return key, true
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
		e.key, isNew = e.session.cache.appendNewClaims(e.key[:0], e.pod)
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
