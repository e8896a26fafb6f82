package controllers

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// newChildren are the ReplicaSets and Jobs that controllers are about to create. A Job that replaces another adds none.
func (l *loader) newChildren() []apiserver.Child {
	if len(l.quotas) == 0 {
		return nil
	}
	var children []apiserver.Child
	for _, w := range l.list {
		switch origin := w.origin.Object.(type) {
		case *appsv1.Deployment:
			if w.needsReplicaSet(origin) {
				children = append(children, apiserver.Child{Parent: w.origin, Kind: apiserver.ReplicaSetKind})
			}
		case *batchv1.CronJob:
			if !l.replacedJobs.HasAny(l.activeJobs[keyOf(w.origin)]...) {
				children = append(children, apiserver.Child{Parent: w.origin, Kind: apiserver.JobKind})
			}
		}
	}
	return children
}

func (w *workload) needsReplicaSet(deployment *appsv1.Deployment) bool {
	if deployment.Spec.Paused || w.currentPod != nil {
		return false
	}
	for _, set := range w.replicaSets {
		if objects.SameTemplate(&set.Spec.Template, w.template) {
			return false
		}
	}
	deployed := w.origin.Deployed()
	return !deployed.FromCluster || !objects.SameTemplate(objects.TemplateOf(deployed.Object), w.template)
}
