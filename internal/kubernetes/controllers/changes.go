package controllers

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Changes is what one Step did. Deletions come first: a StatefulSet's new pod has the name of the one that it replaces.
type Changes struct {
	// Created holds pods, claims, ReplicaSets and namespaces.
	Created kube.Cluster
	// Deleted pods take with them the claims that they own.
	Deleted []*v1.Pod
	// Terminating pods were deleted on an unreachable node. Each takes the place of the pod of its name.
	Terminating []*v1.Pod

	// positions says, for each created pod, how many of the input's pods come before its workload.
	positions []int
}

// Empty reports whether the step did nothing.
func (c Changes) Empty() bool {
	return len(c.Deleted)+len(c.Terminating)+len(c.Created.Pods)+len(c.Created.PersistentVolumeClaims)+len(c.Created.ReplicaSets) == 0
}

// Apply returns the changed cluster, and leaves the given one as it is.
// New pods go where their workload is in the input, since the order of pending pods can change a result.
func (c Changes) Apply(cluster kube.Cluster) kube.Cluster {
	if c.Empty() {
		return cluster
	}
	deleted := make(map[types.NamespacedName]bool, len(c.Deleted))
	for _, pod := range c.Deleted {
		deleted[kube.NameOf(pod)] = true
	}
	terminating := make(map[types.NamespacedName]*v1.Pod, len(c.Terminating))
	for _, pod := range c.Terminating {
		terminating[kube.NameOf(pod)] = pod
	}
	pods := make([]*v1.Pod, 0, len(cluster.Pods)+len(c.Created.Pods))
	next := 0
	for i, pod := range cluster.Pods {
		for ; next < len(c.positions) && c.positions[next] <= i; next++ {
			pods = append(pods, c.Created.Pods[next])
		}
		if !deleted[kube.NameOf(pod)] {
			pods = append(pods, cmp.Or(terminating[kube.NameOf(pod)], pod))
		}
	}
	pods = append(pods, c.Created.Pods[next:]...)
	cluster.Pods = pods
	cluster.PersistentVolumeClaims = applyClaims(cluster.PersistentVolumeClaims, c.Created.PersistentVolumeClaims, deleted)
	cluster.ResourceClaims = applyClaims(cluster.ResourceClaims, c.Created.ResourceClaims, deleted)
	cluster.ReplicaSets = slices.Concat(cluster.ReplicaSets, c.Created.ReplicaSets)
	cluster.Namespaces = slices.Concat(cluster.Namespaces, c.Created.Namespaces)
	return cluster
}

// applyClaims leaves out the claims of deleted pods, and those that a new one of the same name replaces.
func applyClaims[T metav1.Object](claims, created []T, deletedPods map[types.NamespacedName]bool) []T {
	replaced := make(map[types.NamespacedName]bool, len(created))
	for _, claim := range created {
		replaced[kube.NameOf(claim)] = true
	}
	return append(slices.DeleteFunc(slices.Clone(claims), func(claim T) bool {
		owner := metav1.GetControllerOfNoCopy(claim)
		return replaced[kube.NameOf(claim)] ||
			owner != nil && owner.Kind == "Pod" && deletedPods[types.NamespacedName{Namespace: claim.GetNamespace(), Name: owner.Name}]
	}), created...)
}
