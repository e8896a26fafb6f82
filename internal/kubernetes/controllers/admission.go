package controllers

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// admit reports whether the API server takes one more such pod. It charges the quotas if so, and else counts the pod as not created.
func (m *Manager) admit(c *controller, pod *v1.Pod) bool {
	denial := cmp.Or(m.templateDenial(c, pod), ownClaimsDenial(m.admitter, pod))
	if quotas := m.chargedQuotas(c.namespace); !denial.Refuses() && len(quotas) > 0 {
		denial = quotas.Take(m.withOwnClaims(pod)...)
	}
	return m.heed(c, denial)
}

// templateDenial admits a copy of an earlier pod anew, since the rules may have changed under it.
func (m *Manager) templateDenial(c *controller, pod *v1.Pod) apiserver.Denial {
	if c.admitted != nil && !slices.Contains(c.oldRevisions, revisionOf(pod)) {
		return c.admitted.denial
	}
	var template *v1.PodTemplateSpec
	if set := c.replicaSetOf(pod); set != nil {
		template = &set.Spec.Template
	}
	return m.admitter.Readmit(pod, template)
}

// admitClaim makes a StatefulSet's claim if it is missing. It is false if that is refused, which keeps the pod from being created.
func (m *Manager) admitClaim(c *controller, meta metav1.ObjectMeta, spec *v1.PersistentVolumeClaimSpec) bool {
	if m.taken[objectKey{"PersistentVolumeClaim", meta.Namespace, meta.Name}] {
		return true
	}
	claim := m.admitter.VolumeClaim(&v1.PersistentVolumeClaim{ObjectMeta: meta, Spec: *spec})
	if !m.heed(c, m.admitter.TakeClaim(claim, m.chargedQuotas(c.namespace))) {
		return false
	}
	m.addVolumeClaim(meta, spec)
	return true
}

// heed is true if nothing is denied.
func (m *Manager) heed(c *controller, denial apiserver.Denial) bool {
	if !denial.Refuses() {
		return true
	}
	if denial.Quota != "" {
		m.namespaces[c.namespace].refused[c] = true
	}
	c.notCreated = notCreatedBy(denial, c.namespace, c.name, c.notCreated.Pods+1)
	return false
}

// withOwnClaims lists what quotas count for a pod: itself, and the claims of its ephemeral volumes, which go with it.
func (k *maker) withOwnClaims(pod *v1.Pod) []runtime.Object {
	list := []runtime.Object{pod}
	for _, claim := range ownClaims(pod) {
		list = append(list, k.admitter.VolumeClaim(claim))
	}
	return list
}

// ownClaimsDenial is that of a LimitRange which refuses the claim of an ephemeral volume.
func ownClaimsDenial(admitter *apiserver.Admitter, pod *v1.Pod) (denial apiserver.Denial) {
	for _, claim := range ownClaims(pod) {
		denial = cmp.Or(denial, admitter.ClaimDenial(claim))
	}
	return denial
}

func ownClaims(pod *v1.Pod) (claims []*v1.PersistentVolumeClaim) {
	for i := range pod.Spec.Volumes {
		if source := pod.Spec.Volumes[i].Ephemeral; source != nil && source.VolumeClaimTemplate != nil {
			claims = append(claims, &v1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace}, Spec: source.VolumeClaimTemplate.Spec})
		}
	}
	return claims
}

// chargedQuotas are a namespace's quotas, with its pods and claims counted.
func (m *Manager) chargedQuotas(namespace string) apiserver.Quotas {
	ns := m.namespaces[namespace]
	if ns == nil || len(ns.quotas) == 0 {
		return nil
	}
	if ns.counted {
		return ns.quotas
	}
	ns.counted = true
	for _, p := range ns.pods {
		p.charged = !p.gone && p.pod.DeletionTimestamp == nil
		if p.charged {
			ns.quotas.Charge(m.withOwnClaims(p.pod)...)
		}
	}
	ns.quotas.Charge(m.workloads.finishedPods[namespace]...)
	for _, claim := range ns.claims {
		ns.quotas.Charge(claim)
	}
	return ns.quotas
}

// noteClaims gives each namespace the claims that outlast its pods.
func noteClaims(namespaces map[string]*namespace, claims []*v1.PersistentVolumeClaim) {
	for _, claim := range claims {
		ns := namespaces[claim.Namespace]
		if owner := metav1.GetControllerOfNoCopy(claim); ns != nil && (owner == nil || owner.Kind != "Pod") {
			ns.claims = append(ns.claims, claim)
		}
	}
}

func (m *Manager) releaseQuota(p *podState) {
	if ns := m.namespaces[p.pod.Namespace]; ns != nil && p.charged {
		ns.quotas.Release(m.withOwnClaims(p.pod)...)
		for c := range ns.refused { // Step puts the queue in order.
			m.enqueue(c)
		}
		clear(ns.refused)
	}
}
