package controllers

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// refuseImmutableChanges finds the manifests that an API server would not lay over the dump's workload.
func (l *loader) refuseImmutableChanges() {
	for _, w := range l.list {
		if w.isPodSet || w.entry.Replaced == nil || !w.deployed().Created {
			continue
		}
		field := changedImmutableField(w.deployed().Object, w.object())
		switch {
		case field == "" || w.object().GetUID() != w.deployed().Object.GetUID(): // A later dump has one that was made anew.
		case w.entry.IsForced():
			l.diagnostics.Add(w.entry.Diagnose(diag.NotSimulated, field, "is immutable, so the workload is deleted and made anew; it is simulated as an update"))
		default:
			l.diagnostics.Add(w.entry.Diagnose(diag.ChangeRefused, field, "the API server would refuse this change: field is immutable"))
		}
	}
}

// changedImmutableField passes over what either side leaves out, as a capture or a sketch of a manifest may.
func changedImmutableField(deployed, wanted metav1.Object) string {
	selector := selectorOf(deployed)
	if selector != nil && selectorOf(wanted) != nil && !equality.Semantic.DeepEqual(selector, selectorOf(wanted)) {
		return "spec.selector"
	}
	set, isStateful := wanted.(*appsv1.StatefulSet)
	if !isStateful {
		return ""
	}
	was := &deployed.(*appsv1.StatefulSet).Spec
	is := &set.Spec
	switch {
	case was.ServiceName != "" && is.ServiceName != "" && was.ServiceName != is.ServiceName:
		return "spec.serviceName"
	case was.PodManagementPolicy != is.PodManagementPolicy:
		return "spec.podManagementPolicy"
	case !slices.EqualFunc(was.VolumeClaimTemplates, is.VolumeClaimTemplates, claimAlike):
		return "spec.volumeClaimTemplates"
	}
	return ""
}

func selectorOf(object metav1.Object) *metav1.LabelSelector {
	switch workload := object.(type) {
	case *appsv1.Deployment:
		return workload.Spec.Selector
	case *appsv1.StatefulSet:
		return workload.Spec.Selector
	case *appsv1.DaemonSet:
		return workload.Spec.Selector
	}
	return nil
}

func claimAlike(a, b v1.PersistentVolumeClaim) bool {
	return a.Name == b.Name &&
		slices.Equal(a.Spec.AccessModes, b.Spec.AccessModes) &&
		equality.Semantic.DeepEqual(a.Spec.StorageClassName, b.Spec.StorageClassName) &&
		equality.Semantic.DeepEqual(a.Spec.Resources.Requests, b.Spec.Resources.Requests)
}
