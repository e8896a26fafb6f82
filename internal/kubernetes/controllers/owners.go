package controllers

import (
	"cmp"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Owner is a pod's controller, as the autoscaler looks it up. It is zero for a pod that has none.
type Owner struct {
	Kind, Name string
	// LookedUp is set for Kubernetes' own kinds, and Missing if such a controller is not there.
	LookedUp, Missing bool
	// Unseen means that the input has nothing of that kind, so that it may well exist.
	Unseen bool
	// Replicas is nil unless it is a ReplicaSet or a ReplicationController.
	Replicas *int
}

// ownerGroups has the API group of each kind that the autoscaler looks up.
var ownerGroups = map[string]string{
	"ReplicaSet":            "apps",
	"StatefulSet":           "apps",
	"DaemonSet":             "apps",
	"Job":                   "batch",
	"ReplicationController": "",
}

// OwnerOf goes by names.
func (m *Manager) OwnerOf(pod *v1.Pod) Owner {
	reference := m.controllerReference(pod)
	if reference == nil {
		return Owner{}
	}
	owner := Owner{Kind: reference.Kind, Name: reference.Name}
	group, isLookedUp := ownerGroups[owner.Kind]
	isNamesake := reference.APIVersion != "" && schema.FromAPIVersionAndKind(reference.APIVersion, owner.Kind).Group != group
	if !isLookedUp || isNamesake && (owner.Kind == "StatefulSet" || owner.Kind == "DaemonSet") {
		return owner
	}

	replicas, found := m.findOwner(pod.Namespace, reference)
	owner.LookedUp = true
	owner.Missing = !found
	owner.Unseen = !found && !m.hasAny(owner.Kind)
	if found && (owner.Kind == "ReplicaSet" || owner.Kind == "ReplicationController") {
		owner.Replicas = &replicas
	}
	return owner
}

// controllerReference looks at a running pod for one that was made here for an operator, which may put a ReplicaSet or a StatefulSet in between.
func (m *Manager) controllerReference(pod *v1.Pod) *metav1.OwnerReference {
	reference := metav1.GetControllerOfNoCopy(pod)
	if reference == nil {
		return nil
	}
	if _, isLookedUp := ownerGroups[reference.Kind]; isLookedUp || m.store.Find("", "Pod", pod.Namespace, pod.Name) != nil {
		return reference
	}
	if p := m.pods[kube.NameOf(pod)]; p != nil && p.owner != nil && p.owner.isPodSet {
		return metav1.GetControllerOfNoCopy(cmp.Or(p.owner.currentPod, p.owner.oldPod, pod))
	}
	return reference
}

func (m *Manager) findOwner(namespace string, reference *metav1.OwnerReference) (replicas int, found bool) {
	name := types.NamespacedName{Namespace: namespace, Name: reference.Name}
	w := m.workloads.workloadOf(namespace, reference)
	switch reference.Kind {
	case "ReplicaSet":
		set := m.cluster.ReplicaSets.Get(name)
		if w != nil && (set != nil || !m.workloads.Describes("ReplicaSet")) {
			return w.replicas, true
		}
		if set != nil {
			return int(ptr.Deref(set.Spec.Replicas, 1)), true
		}
		return 0, false
	case "StatefulSet":
		found = m.cluster.StatefulSets.Get(name) != nil
	}

	entry := m.store.Find(ownerGroups[reference.Kind], reference.Kind, namespace, reference.Name)
	if entry != nil {
		if controller, is := entry.Object.(*v1.ReplicationController); is {
			replicas = int(ptr.Deref(controller.Spec.Replicas, 1))
		}
	}
	return replicas, found || w != nil || entry != nil
}

// hasAny also goes by the cluster, for a caller of the library that has no store.
func (m *Manager) hasAny(kind string) bool {
	if m.workloads.described != nil {
		return m.workloads.Describes(kind)
	}
	counts := map[string]int{"ReplicaSet": m.cluster.ReplicaSets.Len(), "StatefulSet": m.cluster.StatefulSets.Len(), "DaemonSet": len(m.workloads.list)}
	return counts[kind] > 0
}
