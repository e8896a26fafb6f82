package kube

import (
	"cmp"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
)

// Nominated reports whether the pod is pending, with a node promised to it.
func Nominated(pod *v1.Pod) bool {
	return pod.Spec.NodeName == "" && pod.Status.NominatedNodeName != "" && !Finished(pod)
}

// Unschedulable is the condition by which the scheduler says that it found no node, or nil.
func Unschedulable(status *v1.PodStatus) *v1.PodCondition {
	for i, c := range status.Conditions {
		if c.Type == v1.PodScheduled && c.Status == v1.ConditionFalse && c.Reason == v1.PodReasonUnschedulable {
			return &status.Conditions[i]
		}
	}
	return nil
}

// BoundAndPendingSince is when a pod that has not started got its node, or else when it was made. It is zero for any other pod.
func BoundAndPendingSince(pod *v1.Pod) time.Time {
	if pod.Spec.NodeName == "" || pod.Status.Phase != v1.PodPending || pod.DeletionTimestamp != nil {
		return time.Time{}
	}
	return cmp.Or(ScheduledAt(pod), pod.CreationTimestamp.Time)
}

// ScheduledAt is zero if the pod's status does not tell.
func ScheduledAt(pod *v1.Pod) time.Time {
	for _, c := range pod.Status.Conditions {
		if c.Type == v1.PodScheduled && c.Status == v1.ConditionTrue && !c.LastTransitionTime.IsZero() {
			return c.LastTransitionTime.Time
		}
	}
	return time.Time{}
}

// ReplicaFailure is what a Deployment or a ReplicaSet says of the pods that it could not create. The message may quote a secret.
func ReplicaFailure(object any) (reason, message string, failed bool) {
	switch o := object.(type) {
	case *appsv1.Deployment:
		for _, c := range o.Status.Conditions {
			if c.Type == appsv1.DeploymentReplicaFailure && c.Status == v1.ConditionTrue {
				return c.Reason, c.Message, true
			}
		}
	case *appsv1.ReplicaSet:
		for _, c := range o.Status.Conditions {
			if c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == v1.ConditionTrue && (o.Spec.Replicas == nil || *o.Spec.Replicas > 0) {
				return c.Reason, c.Message, true
			}
		}
	}
	return "", "", false
}
