package controllers

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	deploymentutil "k8s.io/kubernetes/pkg/controller/deployment/util"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/volumes"
)

const heldElsewhere = "needs the ReadWriteOnce claim %s, which another workload's pod holds, and starts only on that pod's node"

// startDoubts are where it is chance, or not shown, whether a workload's new pods start. Each finds what its message names, or nothing.
var startDoubts = []struct {
	find           func(*loader, *workload) string
	field, message string
}{
	{(*loader).contestedClaim, "spec.strategy",
		"starts a new pod while an old one holds the ReadWriteOnce claim %s, so it hangs unless both are on one node; set the strategy to Recreate"},
	{(*loader).sharedClaim, "spec.replicas", "has several pods that need the ReadWriteOnce claim %s, and only those on one node can start"},
	{(*loader).claimOfAnother, "", heldElsewhere},
	{(*loader).unreadyPodInFront, "spec.replicas", "makes its next pod only once the others are ready; %s is not, and if it stays so no more come"},
	{(*loader).failingBesideReadyPods, "spec.replicas", "makes more pods of a template of which some run, and %s keeps failing"},
	{(*loader).failingToPullTheSame, "spec.template", "keeps the images that %s fails to pull"},
}

func (l *loader) doubtStarts() {
	for _, w := range l.list {
		for _, doubt := range startDoubts {
			if name := doubt.find(l, w); name != "" {
				l.diagnostics.Add(w.origin.Diagnose(diag.PodsMayNotStart, doubt.field, doubt.message, name))
			}
		}
	}
	for _, w := range l.dormant {
		if l.running[w] != nil || !w.origin.IsManifest() {
			continue
		}
		if claim := l.heldByAnother(w); claim != "" {
			l.diagnostics.Add(w.origin.Diagnose(diag.PodsMayNotStart, "", heldElsewhere, claim))
		}
	}
}

func (l *loader) claimOfAnother(w *workload) string {
	if l.missingPods(w) == 0 && !w.rolls() {
		return ""
	}
	return l.heldByAnother(w)
}

func (l *loader) heldByAnother(w *workload) string {
	if keepsToOneNode(&w.template.Spec) || len(l.cluster.Nodes) < 2 {
		return ""
	}
	isOfAnother := func(pod *v1.Pod) bool { return kube.Workload(pod) != w.String() }
	for _, claim := range l.claimsOfOneNode(w) {
		if slices.ContainsFunc(l.state().PodsMounting(types.NamespacedName{Namespace: w.namespace, Name: claim}), isOfAnother) {
			return claim
		}
	}
	return ""
}

// keepsToOneNode is for a pod whose author has said where it goes.
func keepsToOneNode(spec *v1.PodSpec) bool {
	return len(kube.RequiredAffinity(spec)) > 0 || spec.NodeSelector[v1.LabelHostname] != "" || spec.NodeName != ""
}

// failingToPullTheSame is for a rollout away from a revision that has no ready pod.
func (l *loader) failingToPullTheSame(w *workload) string {
	sameImage := func(a, b v1.Container) bool { return objects.ImageDigest(a.Image) == objects.ImageDigest(b.Image) }
	for _, revision := range w.oldRevisions {
		pod := w.starts.failures[revision]
		if pod == nil || w.starts.runs[revision] || !w.rolls() || !strings.Contains(objects.Failure(pod), "Image") {
			continue
		}
		spec := &w.template.Spec
		if slices.EqualFunc(pod.Spec.Containers, spec.Containers, sameImage) && slices.EqualFunc(pod.Spec.InitContainers, spec.InitContainers, sameImage) {
			return pod.Name
		}
	}
	return ""
}

func (l *loader) unreadyPodInFront(w *workload) string {
	set, is := w.object().(*appsv1.StatefulSet)
	if !is || set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement || w.rolls() || l.missingPods(w) == 0 {
		return ""
	}
	for _, pod := range l.running[w].unready {
		if _, starting := l.startingFor(pod, w); !starting {
			return pod.Name
		}
	}
	return ""
}

// isUnreadyWithoutCause is for a pod that is neither still starting nor plainly failing.
func (l *loader) isUnreadyWithoutCause(pod *v1.Pod, w *workload) bool {
	_, starting := l.startingFor(pod, w)
	return slices.ContainsFunc(pod.Status.Conditions, objects.SaysUnready) && !starting && objects.Failure(pod) == ""
}

// failingBesideReadyPods names a failing pod of the template from which more are made, if other pods of that one run.
func (l *loader) failingBesideReadyPods(w *workload) string {
	if w.currentPod == nil || l.missingPods(w) == 0 && !w.rolls() {
		return ""
	}
	revision := revisionOf(w.currentPod)
	if pod := w.starts.failures[revision]; pod != nil && w.starts.runs[revision] {
		return pod.Name
	}
	return ""
}

// sharedClaim names a claim that attaches to one node, and that a Deployment's new pods need beside its others.
func (l *loader) sharedClaim(w *workload) string {
	if w.kind != "Deployment" || w.replicas < 2 || l.missingPods(w) == 0 || keepsToOneNode(&w.template.Spec) {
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
