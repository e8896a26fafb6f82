package controllers

import (
	"slices"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/controller/daemon"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

const editedInDump = "differs from the running pods, which is taken for a webhook's work; to roll out an edited workload, " +
	"leave the dump as it was and put it in a later file"

// warnOfLostStrategy is for a running workload that is given without images, and so may lack its strategy too.
// Several revisions of a StatefulSet or DaemonSet are then as likely to be an OnDelete or a partition as a rollout.
func (l *loader) warnOfLostStrategy(w *workload) {
	consequence := "it rolls by the default strategy unless one is given"
	if w.kind != "Deployment" && w.entry.Replaced == nil {
		w.oldPod = nil
		w.oldRevisions = nil
		consequence = "its pods of other revisions are left as they are"
	}
	lost := w.entry.Diagnose(diag.RolloutUnseen, "spec.template",
		"has no images, as in a capture by an earlier release, which drops update strategies too; %s", consequence)
	l.diagnostics.Add(lost.On(consequence))
}

// warnOfRevisions says where a rollout, or the lack of one, may not be what it seems. The workload has pods.
func (l *loader) warnOfRevisions(w *workload) {
	if w.kind == "Job" || w.kind == "ReplicaSet" {
		return
	}
	warn := func(kind *diag.Kind, format string, args ...any) {
		l.diagnostics.Add(w.entry.Diagnose(kind, "spec.template", format, args...))
	}
	alone := w.entry.Replaced == nil
	current := w.currentPod
	isInDoubt := func(pod *v1.Pod) bool {
		return !slices.Contains(w.oldRevisions, revisionOf(pod)) && l.isUnreadyWithoutCause(pod, w)
	}
	switch {
	case w.rolls() && slices.ContainsFunc(l.running[w].unready, isInDoubt):
		warn(diag.PodsMayNotStart, "has pods that run and are not ready; they are taken to be starting, but if they keep failing the rollout is stuck")
	case alone && w.entry.FromCluster:
		if current != nil && w.replicaSetOf(current) == nil && l.plainlyDiffers(current, w) {
			warn(diag.RolloutUnseen, editedInDump)
		}
	case w.oldPod != nil && !w.rolls():
		warn(diag.Examined, "differs from that of running pods, which stay: the workload is paused, or updates OnDelete")
	case w.oldPod != nil:
		if l.matchesNoNode(w) {
			warn(diag.Examined, "matches no node, so the DaemonSet's pods are deleted and not replaced")
		}
	case !alone && w.deployed().FromCluster && objects.IsPartial(objects.TemplateOf(w.deployed().Object)),
		alone && !objects.IsPartial(w.template) && objects.IsPartial(&v1.PodTemplateSpec{Spec: l.running[w].newest[0].Spec}):
		warn(diag.RolloutUnseen, "is taken as unchanged, but what runs is given without images, as in a capture by an earlier release; "+
			"a new image or environment would roll it")
	case alone && w.replicaSetOf(current) == nil && l.isServed(current):
		warn(diag.RolloutUnseen, "is taken as unchanged, but pods do not show every change, such as a new environment; add the running %s to the dump", w.kind)
	}
}

func (l *loader) matchesNoNode(w *workload) bool {
	set, is := w.object().(*appsv1.DaemonSet)
	return is && !slices.ContainsFunc(l.cluster.Nodes, func(node *v1.Node) bool {
		shouldRun, _ := daemon.NodeShouldRunDaemonPod(logr.Discard(), node, set)
		return shouldRun
	})
}
