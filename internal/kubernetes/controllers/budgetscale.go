package controllers

import (
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

const wholeNumberAdvice = "; only a minAvailable that is a whole number works without that"

// hasScale says whether Kubernetes' own owners of pods have a scale subresource.
var hasScale = map[schema.GroupKind]bool{
	{Group: "apps", Kind: "Deployment"}:  true,
	{Group: "apps", Kind: "ReplicaSet"}:  true,
	{Group: "apps", Kind: "StatefulSet"}: true,
	{Kind: "ReplicationController"}:      true,
	{Group: "apps", Kind: "DaemonSet"}:   false,
	{Group: "batch", Kind: "Job"}:        false,
	{Kind: "Node"}:                       false,
	{Kind: "Pod"}:                        false,
}

// needsScale reports whether a budget goes by the replicas of its pods' controllers.
func needsScale(spec *policyv1.PodDisruptionBudgetSpec) bool {
	return spec.MinAvailable == nil || spec.MinAvailable.Type != intstr.Int
}

// checkScale says in a status whether the controller of each of the budget's pods has a scale subresource. Finished pods count too.
func (m *Manager) checkScale(b *Budget) budgetStatus {
	pods := make([]*v1.Pod, 0, len(b.pods))
	for _, p := range b.pods {
		if !p.gone {
			pods = append(pods, p.pod)
		}
	}
	for _, pod := range m.finishedPods(b.Namespace) {
		if b.selects(pod) {
			pods = append(pods, pod)
		}
	}

	var status budgetStatus
	var scalable *metav1.OwnerReference
	for _, pod := range pods {
		owner := metav1.GetControllerOfNoCopy(pod)
		if owner == nil {
			continue
		}
		if scalable != nil && owner.Kind == scalable.Kind && owner.APIVersion == scalable.APIVersion {
			continue
		}
		has, known := hasScale[schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()]
		if known && !has {
			return budgetStatus{failure: "a " + owner.Kind + " has no scale subresource" + wholeNumberAdvice}
		}
		if has {
			scalable = owner
		}
		// The owner of a pod that was made here may stand for a ReplicaSet or a StatefulSet.
		if !known && m.store.Find("", "Pod", pod.Namespace, pod.Name) != nil {
			status.assumed = owner.Kind
		}
	}

	switch seen := m.statusInDump(b); {
	case syncFailed(seen):
		return budgetStatus{failure: "its status says SyncFailed, as when the controller of a pod has no scale subresource" + wholeNumberAdvice}
	case seen.ExpectedPods > 0:
		return budgetStatus{}
	}
	return status
}

func syncFailed(status policyv1.PodDisruptionBudgetStatus) bool {
	allowed := meta.FindStatusCondition(status.Conditions, policyv1.DisruptionAllowedCondition)
	return allowed != nil && allowed.Reason == policyv1.SyncFailedReason
}

// statusInDump is empty unless the budget that the cluster has selects the same pods, and needs their scale too.
func (m *Manager) statusInDump(b *Budget) policyv1.PodDisruptionBudgetStatus {
	entry := m.store.Find(policyv1.GroupName, "PodDisruptionBudget", b.Namespace, b.Name)
	if entry == nil {
		return policyv1.PodDisruptionBudgetStatus{}
	}
	deployed := entry.Deployed().Object.(*policyv1.PodDisruptionBudget)
	if !needsScale(&deployed.Spec) || !apiequality.Semantic.DeepEqual(deployed.Spec.Selector, b.Spec.Selector) {
		return policyv1.PodDisruptionBudgetStatus{}
	}
	return deployed.Status
}

// finishedPods are those of the input in a namespace. They are listed on first use.
func (m *Manager) finishedPods(namespace string) []*v1.Pod {
	if m.finished == nil {
		m.finished = map[string][]*v1.Pod{}
		for pod := range objects.Each[*v1.Pod](m.store) {
			if kube.Finished(pod) {
				m.finished[pod.Namespace] = append(m.finished[pod.Namespace], pod)
			}
		}
	}
	return m.finished[namespace]
}
