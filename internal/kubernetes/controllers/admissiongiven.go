package controllers

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// takesGivenPod reports whether a Pod of the input comes to exist. Without a dump, one that has a node exists already, and quotas count all.
func (l *loader) takesGivenPod(admitted apiserver.Admitted, entry *objects.Entry) bool {
	if entry.Deployed().FromCluster {
		return true
	}
	pod := admitted.Pod
	isNew := l.isDump && isNewBarePod(entry)
	if !isNew && pod.Spec.NodeName != "" {
		return true
	}

	denial := admitted.Denial
	if isNew && !denial.Refuses() {
		denial = l.takeNewPod(pod, entry)
	}
	if denial.Refuses() {
		l.noteRefusedPod(pod, denial)
		return false
	}
	if isNew {
		l.doubtAdmission(entry, apiserver.PodRequest{Namespace: pod.Namespace, Template: entry.Written})
	}
	return true
}

func (l *loader) takeNewPod(pod *v1.Pod, entry *objects.Entry) apiserver.Denial {
	if denial := ownClaimsDenial(l.admitter, pod); denial.Refuses() {
		return denial
	}
	quotas := l.givenQuotas(pod.Namespace)
	if entry.IsHook() { // It has finished when the next pod asks.
		return quotas.Denial(pod)
	}
	return quotas.Take(pod)
}

func (l *loader) noteRefusedPod(pod *v1.Pod, denial apiserver.Denial) {
	_, name, _ := strings.Cut(kube.Workload(pod), "/")
	refused := notCreatedBy(denial, pod.Namespace, name, 1)
	if last := len(l.refusedPods) - 1; last >= 0 && l.refusedPods[last].Workload == refused.Workload {
		l.refusedPods[last].Pods++
		return
	}
	l.refusedPods = append(l.refusedPods, refused)
}

// admitGivenClaim returns the claim as the cluster comes to have it: nil if a new one is refused, and the old one if its growth is.
func (l *loader) admitGivenClaim(entry *objects.Entry) *v1.PersistentVolumeClaim {
	claim := entry.Object.(*v1.PersistentVolumeClaim)
	if !entry.FromCluster {
		claim = l.admitter.VolumeClaim(claim)
	}
	old := dumpedClaim(entry)
	if !l.isDump || old != nil && claim.Spec.Resources.Requests.Storage().Cmp(*old.Spec.Resources.Requests.Storage()) <= 0 {
		return claim
	}

	quotas := l.givenQuotas(claim.Namespace)
	if old != nil {
		quotas.Release(old)
	}
	denial := l.admitter.TakeClaim(claim, quotas)
	if !denial.Refuses() {
		return claim
	}
	l.diagnostics.Add(entry.Diagnose(diag.ChangeRefused, "", "is refused by the admission plugin %s: %s", denial.Plugin, denial.Message))
	if old != nil {
		quotas.Charge(old)
	}
	return old
}

// dumpedClaim is nil for a claim that the cluster does not have.
func dumpedClaim(entry *objects.Entry) *v1.PersistentVolumeClaim {
	if deployed := entry.Deployed(); deployed.FromCluster {
		return deployed.Object.(*v1.PersistentVolumeClaim)
	}
	return nil
}

// givenQuotas are a namespace's quotas, charged with what the cluster has before any manifest is applied.
func (l *loader) givenQuotas(name string) apiserver.Quotas {
	if !slices.ContainsFunc(l.quotas, func(quota *v1.ResourceQuota) bool { return quota.Namespace == name }) {
		return nil
	}
	if l.given != nil {
		return l.given[name].quotas
	}
	l.given = l.newNamespaces()
	for pod, entry := range objects.Each[*v1.Pod](l.store) {
		if ns := l.given[pod.Namespace]; ns != nil && pod.DeletionTimestamp == nil && !isNewBarePod(entry) {
			ns.quotas.Charge(pod)
		}
	}
	for claim, entry := range objects.Each[*v1.PersistentVolumeClaim](l.store) {
		if ns := l.given[claim.Namespace]; ns != nil && dumpedClaim(entry) != nil {
			ns.quotas.Charge(dumpedClaim(entry))
		}
	}
	return l.given[name].quotas
}

// doubtAdmissions names what the input does not tell of how the workloads' new pods are admitted.
func (l *loader) doubtAdmissions() {
	uncounted := map[string]string{}
	for _, quota := range l.quotas {
		if l.isDump && !l.described.Has("PersistentVolumeClaim") && apiserver.MayCountClaims(quota) {
			uncounted[quota.Namespace] = quota.Name
		}
	}
	for _, w := range l.list {
		l.doubtAdmission(w.origin, w.podRequest())
		if quota := uncounted[w.namespace]; quota != "" && w.makesClaims() {
			l.diagnostics.Add(w.origin.Diagnose(diag.AdmissionUnknown, "",
				"needs volume claims, which ResourceQuota %s limits, and the dump holds none; add persistentvolumeclaims to it", quota))
		}
	}
}

func (l *loader) doubtAdmission(origin *objects.Entry, request apiserver.PodRequest) {
	for _, doubt := range l.admitter.Doubts(request) {
		l.diagnostics.Add(origin.Diagnose(diag.AdmissionUnknown, "", "%s", doubt).On(doubt))
	}
}
