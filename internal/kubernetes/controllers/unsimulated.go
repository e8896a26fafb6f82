package controllers

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	deploymentutil "k8s.io/kubernetes/pkg/controller/deployment/util"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// warnOfUnsimulated names what can keep a workload's new pods from running, and is left out of a run.
func (l *loader) warnOfUnsimulated() {
	claimQuotas := map[string]string{}
	for _, quota := range l.quotas {
		if limitsClaims(quota) {
			claimQuotas[quota.Namespace] = quota.Name
		}
	}
	for _, w := range l.list {
		if quota := claimQuotas[w.namespace]; quota != "" && l.missingPods(w) > 0 && w.makesClaims() {
			l.diagnostics.Add(w.origin.Diagnose(diag.NotSimulated, "",
				"needs new volume claims, and the limits of ResourceQuota %s on those are not simulated", quota))
		}
		if claim := l.contestedClaim(w); claim != "" {
			l.diagnostics.Add(w.origin.Diagnose(diag.PodsMayNotStart, "spec.strategy", "starts a new pod while an old one holds the ReadWriteOnce claim %s, "+
				"so it hangs unless both are on one node; set the strategy to Recreate", claim))
		}
		if claim := l.sharedClaim(w); claim != "" {
			l.diagnostics.Add(w.origin.Diagnose(diag.PodsMayNotStart, "spec.replicas",
				"has several pods that need the ReadWriteOnce claim %s, and only those on one node can start", claim))
		}
		if l.waitsBehindUnreadyPod(w) {
			l.diagnostics.Add(w.origin.Diagnose(diag.PodsMayNotStart, "spec.replicas",
				"makes its next pod only once the others are ready; one that is not is taken to be starting, but if it keeps failing no more come"))
		}
		if mark := l.changedNamespaceMark(w.namespace); mark != "" {
			l.diagnostics.Add(w.origin.Diagnose(diag.NotSimulatedForNewPods, "",
				"is in a namespace whose %s is changed, and what that does to new pods is not simulated", mark))
		}
	}
}

// admissionMarks are the labels and annotations of a namespace under which its pods are altered or refused.
var admissionMarks = []string{
	"istio-injection", "istio.io/rev", "linkerd.io/inject", "pod-security.kubernetes.io/enforce", nodeSelectorMark,
}

const nodeSelectorMark = "scheduler.alpha.kubernetes.io/node-selector"

// offValues turn such a mark off.
var offValues = []string{"", "disabled", "privileged"}

// changedNamespaceMark names one that a manifest sets, and that the dump has otherwise.
func (ws *Workloads) changedNamespaceMark(namespace string) string {
	entry := ws.store.Find("", "Namespace", "", namespace)
	if entry == nil || !entry.IsManifest() {
		return ""
	}
	marksOf := func(e *objects.Entry) labels.Set {
		return labels.Merge(e.Object.GetLabels(), e.Object.GetAnnotations())
	}
	wanted := marksOf(entry)
	if !entry.Deployed().Created { // What a webhook does to a new namespace's pods is beyond any verdict, and a selector is not.
		if wanted[nodeSelectorMark] != "" {
			return nodeSelectorMark
		}
		return ""
	}
	deployed := marksOf(entry.Deployed())
	for _, mark := range admissionMarks {
		loosened := slices.Contains(offValues, wanted[mark]) || deployed[mark] == "restricted" && wanted[mark] == "baseline"
		if !loosened && wanted[mark] != deployed[mark] {
			return mark
		}
	}
	return ""
}

func (l *loader) waitsBehindUnreadyPod(w *workload) bool {
	set, is := w.object().(*appsv1.StatefulSet)
	if !is || set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement || w.rolls() {
		return false
	}
	return l.missingPods(w) > 0 && l.running[w].unready
}

// sharedClaim names a claim that attaches to one node, and that a Deployment's new pods need beside its others.
func (l *loader) sharedClaim(w *workload) string {
	keptTogether := len(kube.RequiredAffinity(&w.template.Spec)) > 0 || w.template.Spec.NodeSelector[v1.LabelHostname] != ""
	if w.kind != "Deployment" || w.replicas < 2 || l.missingPods(w) == 0 || keptTogether {
		return ""
	}
	return cmp.Or(l.claimsOfOneNode(w)...)
}

// claimsOfOneNode names those of a template's claims that attach to one node at a time.
func (l *loader) claimsOfOneNode(w *workload) []string {
	var names []string
	for _, volume := range w.template.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		entry := l.store.Find("", "PersistentVolumeClaim", w.namespace, volume.PersistentVolumeClaim.ClaimName)
		if entry != nil && l.attachesToOneOfMany(entry.Object.(*v1.PersistentVolumeClaim)) {
			names = append(names, entry.Object.GetName())
		}
	}
	return names
}

func limitsClaims(quota *v1.ResourceQuota) bool {
	for name := range quota.Spec.Hard {
		if strings.HasSuffix(string(name), string(v1.ResourcePersistentVolumeClaims)) || strings.HasSuffix(string(name), string(v1.ResourceRequestsStorage)) {
			return true
		}
	}
	return false
}

func (w *workload) makesClaims() bool {
	set, is := w.object().(*appsv1.StatefulSet)
	return is && len(set.Spec.VolumeClaimTemplates) > 0 || kube.HasEphemeralVolume(&w.template.Spec)
}

// contestedClaim names a claim that attaches to one node, and that a rollout's old and new pods need at once.
func (l *loader) contestedClaim(w *workload) string {
	given, is := w.object().(*appsv1.Deployment)
	if !is || !w.rolls() || !deploymentutil.IsRollingUpdate(given) {
		return ""
	}
	deployment := *given
	deployment.Spec.Replicas = new(int32(w.replicas))
	if deploymentutil.MinAvailable(&deployment) == 0 {
		return ""
	}
	for _, claim := range l.claimsOfOneNode(w) {
		if kube.MountsClaim(&w.oldPod.Spec, claim) {
			return claim
		}
	}
	return ""
}

// attachesToOneOfMany is false for a volume on a node's own disk, to which the scheduler sends all its pods.
func (l *loader) attachesToOneOfMany(claim *v1.PersistentVolumeClaim) bool {
	if !slices.Equal(claim.Spec.AccessModes, []v1.PersistentVolumeAccessMode{v1.ReadWriteOnce}) {
		return false
	}
	entry := l.store.Find("", "PersistentVolume", "", claim.Spec.VolumeName)
	if entry == nil {
		return true
	}
	source := entry.Object.(*v1.PersistentVolume).Spec.PersistentVolumeSource
	return source.Local == nil && source.HostPath == nil && source.NFS == nil
}
