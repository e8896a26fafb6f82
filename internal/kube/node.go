package kube

import (
	"cmp"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
)

// ToBeDeletedTaint is on a node that the autoscaler is draining and will remove.
const ToBeDeletedTaint = "ToBeDeletedByClusterAutoscaler"

// DeletionCandidateTaint is on a node that the autoscaler finds unneeded. The scheduler prefers other nodes.
const DeletionCandidateTaint = "DeletionCandidateOfClusterAutoscaler"

// BeingRemoved reports whether the node has the ToBeDeletedTaint.
func BeingRemoved(node *v1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint v1.Taint) bool { return taint.Key == ToBeDeletedTaint })
}

// Suspended reports whether the node's machine has been stopped on purpose.
func Suspended(node *v1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c v1.NodeCondition) bool { return c.Type == "Suspended" && c.Status == v1.ConditionTrue })
}

// IsVirtual reports whether the node is a virtual kubelet, whose capacity is made up.
func IsVirtual(node *v1.Node) bool { return node.Labels["type"] == "virtual-kubelet" }

// Ready reports whether the node can run pods, and when that last changed.
// A node with no conditions has long been ready.
func Ready(node *v1.Node) (ready bool, since time.Time) {
	ready = true
	for _, condition := range node.Status.Conditions {
		switch condition.Type {
		case v1.NodeReady:
			ready = ready && condition.Status == v1.ConditionTrue
		case v1.NodeDiskPressure, v1.NodeNetworkUnavailable:
			ready = ready && condition.Status != v1.ConditionTrue
		default:
			continue
		}
		if condition.LastTransitionTime.After(since) {
			since = condition.LastTransitionTime.Time
		}
	}
	for _, taint := range node.Spec.Taints {
		switch taint.Key {
		case v1.TaintNodeNotReady, v1.TaintNodeDiskPressure, v1.TaintNodeNetworkUnavailable:
			ready = false
		}
	}
	return ready, since
}

// Newest is the latest creation or condition time among the objects: the "now" at which a dump was taken.
func Newest(nodes []*v1.Node, pods []*v1.Pod) time.Time {
	var newest time.Time
	see := func(t time.Time) {
		if t.After(newest) {
			newest = t
		}
	}
	for _, node := range nodes {
		see(node.CreationTimestamp.Time)
		for i := range node.Status.Conditions {
			see(node.Status.Conditions[i].LastTransitionTime.Time)
			see(node.Status.Conditions[i].LastHeartbeatTime.Time)
		}
	}
	for _, pod := range pods {
		see(pod.CreationTimestamp.Time)
		for i := range pod.Status.Conditions {
			see(pod.Status.Conditions[i].LastTransitionTime.Time)
		}
	}
	return newest
}

// InstanceType is empty for a node without that label.
func InstanceType(node *v1.Node) string {
	return cmp.Or(node.Labels[v1.LabelInstanceTypeStable], node.Labels[v1.LabelInstanceType])
}
