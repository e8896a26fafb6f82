package controllers

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	deploymentutil "k8s.io/kubernetes/pkg/controller/deployment/util"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/volumes"
)

// warnOfUnsimulated names what can keep a workload's new pods from running, and is left out of a run.
func (l *loader) warnOfUnsimulated() {
	for _, w := range l.list {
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
				"makes its next pod only once the others are ready; one is not, and if it stays so no more come"))
		}
		if pod := l.failsBesideReadyPods(w); pod != nil {
			l.diagnostics.Add(w.origin.Diagnose(diag.PodsMayNotStart, "spec.replicas",
				"makes more pods of a template of which some run, and %s is in %s", pod.Name, objects.Failure(pod)))
		}
		if mark := l.changedNamespaceMark(w.namespace); mark != "" {
			l.diagnostics.Add(w.origin.Diagnose(diag.NotSimulatedForNewPods, "",
				"is in a namespace whose %s is changed, and what that does to new pods is not simulated", mark))
		}
	}
}

// injectionMarks are the labels and annotations of a namespace under which a webhook adds a sidecar to its pods.
var injectionMarks = []string{"istio-injection", "istio.io/rev", "linkerd.io/inject"}

// changedNamespaceMark names one that a manifest sets, and that the dump has otherwise.
func (ws *Workloads) changedNamespaceMark(namespace string) string {
	entry := ws.store.Find("", "Namespace", "", namespace)
	if entry == nil || !entry.IsManifest() || !entry.Deployed().Created { // What a webhook does to a new namespace's pods is beyond any verdict.
		return ""
	}
	marksOf := func(e *objects.Entry) labels.Set {
		return labels.Merge(e.Object.GetLabels(), e.Object.GetAnnotations())
	}
	wanted := marksOf(entry)
	deployed := marksOf(entry.Deployed())
	for _, mark := range injectionMarks {
		if wanted[mark] != "" && wanted[mark] != "disabled" && wanted[mark] != deployed[mark] {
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
	return l.missingPods(w) > 0 && slices.ContainsFunc(l.running[w].unready, func(pod *v1.Pod) bool {
		_, starting := l.startingFor(pod, w)
		return !starting
	})
}

// isUnreadyWithoutCause is for a pod that is neither still starting nor plainly failing.
func (l *loader) isUnreadyWithoutCause(pod *v1.Pod, w *workload) bool {
	_, starting := l.startingFor(pod, w)
	return slices.ContainsFunc(pod.Status.Conditions, objects.SaysUnready) && !starting && objects.Failure(pod) == ""
}

// failsBesideReadyPods finds a failing pod of the template from which more are made, if other pods of that one run.
func (l *loader) failsBesideReadyPods(w *workload) *v1.Pod {
	if w.currentPod == nil || l.missingPods(w) == 0 && !w.rolls() || !w.starts.runs[revisionOf(w.currentPod)] {
		return nil
	}
	return w.starts.failures[revisionOf(w.currentPod)]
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
		claim := l.state().PersistentVolumeClaims.Get(types.NamespacedName{Namespace: w.namespace, Name: volume.PersistentVolumeClaim.ClaimName})
		if claim != nil && volumes.AttachesToOneNode(l.state(), claim) {
			names = append(names, claim.Name)
		}
	}
	return names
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
