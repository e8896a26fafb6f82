package kube

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubernetes/pkg/util/taints"
)

// ReadyCondition is nil for a node that was written without one.
func ReadyCondition(node *v1.Node) *v1.NodeCondition {
	at := slices.IndexFunc(node.Status.Conditions, func(c v1.NodeCondition) bool { return c.Type == v1.NodeReady })
	if at < 0 {
		return nil
	}
	return &node.Status.Conditions[at]
}

// Unreachable reports whether the node's kubelet has stopped answering. It is false for nil.
func Unreachable(node *v1.Node) bool {
	if node == nil {
		return false
	}
	if ready := ReadyCondition(node); ready != nil {
		return ready.Status == v1.ConditionUnknown
	}
	return taints.TaintKeyExists(node.Spec.Taints, v1.TaintNodeUnreachable)
}

// Down reports whether the node is unreachable, or its kubelet says that it is not ready.
func Down(node *v1.Node) bool {
	ready := ReadyCondition(node)
	return ready != nil && ready.Status != v1.ConditionTrue || Unreachable(node)
}

// KeepsDeletedPods reports whether they stay Terminating, since no kubelet confirms their end.
// The out-of-service taint has the pod garbage collector remove them.
func KeepsDeletedPods(node *v1.Node) bool {
	return Unreachable(node) && !taints.TaintKeyExists(node.Spec.Taints, v1.TaintNodeOutOfService)
}

// Terminating is the pod once it has been deleted. Its deletionTimestamp is only a mark, and no time.
func Terminating(pod *v1.Pod) *v1.Pod {
	if pod.DeletionTimestamp != nil {
		return pod
	}
	deleted := *pod
	deleted.DeletionTimestamp = new(metav1.Unix(0, 0))
	return &deleted
}

// NoExecuteTaints are those that evict the node's pods.
func NoExecuteTaints(node *v1.Node) []v1.Taint {
	return taints.TaintSetFilter(node.Spec.Taints, func(taint *v1.Taint) bool { return taint.Effect == v1.TaintEffectNoExecute })
}
