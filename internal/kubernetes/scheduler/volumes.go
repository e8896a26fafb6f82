package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// appendNewClaims fingerprints a pod's volumes. It fails unless each is a new claim of its own.
func (c *Cache) appendNewClaims(key []byte, pod *v1.Pod) ([]byte, bool) {
	seen := make([]*v1.PersistentVolumeClaim, 0, 4)
	for i := range pod.Spec.Volumes {
		volume := &pod.Spec.Volumes[i]
		if !kube.AffectsScheduling(volume) {
			continue
		}
		claim := c.newClaims.get(c.cluster, types.NamespacedName{Namespace: pod.Namespace, Name: kube.ClaimName(pod, volume)})
		if claim.object == nil || slices.Contains(seen, claim.object) || volume.Ephemeral != nil && ephemeral.VolumeIsForPod(pod, claim.object) != nil {
			return key, false
		}
		key = append(key, claim.content...)
		seen = append(seen, claim.object)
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
