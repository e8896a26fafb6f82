package controllers

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// revisions says which of a workload's pods were made from an earlier template.
type revisions struct {
	// oldRevisions holds values of revisionOf. New pods never have one of them.
	oldRevisions []string
	// oldPod and currentPod are the newest of their sort in the input, or nil.
	oldPod, currentPod *v1.Pod
	// sample is nil if no running pod shows what webhooks do.
	sample *sample
}

// revisionOf is the same for the pods that one controller made from one template.
func revisionOf(pod *v1.Pod) string {
	if owner := metav1.GetControllerOfNoCopy(pod); owner.Kind == "ReplicaSet" {
		return owner.Name
	}
	return pod.Labels[appsv1.ControllerRevisionHashLabelKey]
}

// rolls reports whether the controller replaces old pods by itself.
func (w *workload) rolls() bool {
	if w.oldPod == nil || w.object().GetDeletionTimestamp() != nil {
		return false
	}
	switch object := w.object().(type) {
	case *appsv1.Deployment:
		return !object.Spec.Paused
	case *appsv1.StatefulSet:
		return object.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType
	case *appsv1.DaemonSet:
		return object.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType
	}
	return false
}

func (w *workload) deployed() *objects.Entry { return w.entry.Deployed() }

func (w *workload) replicaSetOf(pod *v1.Pod) *appsv1.ReplicaSet {
	if at := slices.IndexFunc(w.replicaSets, func(set *appsv1.ReplicaSet) bool { return set.Name == revisionOf(pod) }); at >= 0 {
		return w.replicaSets[at]
	}
	return nil
}

func (l *loader) findRevisions(w *workload) {
	pods := slices.Clone(l.running[w].newest)
	deployed := w.deployed()
	slices.SortStableFunc(pods, func(a, b *v1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	changed := deployed != w.entry && !objects.SameTemplate(objects.TemplateOf(deployed.Object), w.template)
	for _, pod := range pods {
		if w.kind == "Job" || w.kind == "ReplicaSet" || l.isCurrent(w, pod, pods, changed) {
			w.currentPod = cmp.Or(w.currentPod, pod)
		} else {
			w.oldPod = cmp.Or(w.oldPod, pod)
			w.oldRevisions = append(w.oldRevisions, revisionOf(pod))
		}
	}
	if w.oldPod != nil && deployed.FromCluster && objects.IsPartial(w.template) {
		l.warnOfLostStrategy(w)
	}
	if w.kind == "DaemonSet" {
		w.everyNode = changed || w.oldPod != nil || len(pods) == 0 && l.isNew(deployed)
	}
	if len(pods) > 0 {
		l.takeSample(w, cmp.Or(w.oldPod, pods[0]))
		l.warnOfRevisions(w)
	}
}

// isCurrent uses the best evidence that the input has. pods holds one of each revision, the newest first.
func (l *loader) isCurrent(w *workload, pod *v1.Pod, pods []*v1.Pod, changed bool) bool {
	deployed := w.deployed()
	stateful, _ := deployed.Object.(*appsv1.StatefulSet)
	switch set := w.replicaSetOf(pod); {
	case set != nil:
		return objects.SameTemplate(&set.Spec.Template, w.template)
	case changed:
		return false
	case stateful != nil && stateful.Status.UpdateRevision != "" && revisionOf(pod) != "":
		return revisionOf(pod) == stateful.Status.UpdateRevision
	}
	if at := slices.IndexFunc(pods, func(other *v1.Pod) bool { return !l.plainlyDiffers(other, w) }); at >= 0 {
		return pod == pods[at]
	}
	// If the cluster has this very template, it was a webhook that changed its pods.
	return deployed.FromCluster && pod == pods[0]
}

// isNew reports whether a DaemonSet is being added to a running cluster, and is not part of that cluster's description.
func (l *loader) isNew(set *objects.Entry) bool {
	if value, given := set.Object.GetAnnotations()[objects.NewAnnotation]; given || set.FromCluster {
		return value == "true"
	}
	return l.store.IsDump()
}
