package controllers

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// kubelets has, by node name, what each holds.
type kubelets map[string]*framework.NodeInfo

// admit takes room for a pod on a node, unless its kubelet would refuse it. present is asked once for each node.
func (k kubelets) admit(pod *v1.Pod, node *v1.Node, present func() []*v1.Pod) bool {
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); !matches { // The terms were checked when they were read.
		return false
	}
	info := k[node.Name]
	if info == nil {
		info = framework.NewNodeInfo(present()...)
		info.SetNode(node)
		k[node.Name] = info
	}
	if !kube.HasRoom(info, pod) {
		return false
	}
	info.AddPod(pod)
	return true
}

// kubeletAdmits is for a pod that names its node. It is false if there is no such node.
func (m *Manager) kubeletAdmits(pod *v1.Pod) bool {
	node := m.cluster.Nodes.Named(pod.Spec.NodeName)
	if node == nil {
		return false
	}
	if m.kubelets == nil {
		m.kubelets = kubelets{}
	}
	return m.kubelets.admit(pod, node, func() []*v1.Pod {
		return slices.DeleteFunc(slices.Clone(m.cluster.PodsOn(node.Name)), m.wasDeleted)
	})
}

// wasDeleted finds the pods that this Step has deleted, which the cluster still has.
func (m *Manager) wasDeleted(pod *v1.Pod) bool {
	uid, removed := m.removed[kube.NameOf(pod)]
	return removed && uid == pod.UID
}

// forKubelet has the scheduler stand in for the kubelet of the node that a template names.
// That refuses a pod without room, but heeds no NoSchedule taint and preempts nothing.
func forKubelet(model *v1.Pod) *v1.Pod {
	pod := forNode(model, model.Spec.NodeName)
	if own := kube.RequiredNodeAffinity(&model.Spec); own != nil { // forNode has dropped these, and a kubelet checks them.
		named := kube.RequiredNodeAffinity(&pod.Spec)
		fields := named.NodeSelectorTerms[0].MatchFields
		named.NodeSelectorTerms = nil
		for _, term := range own.NodeSelectorTerms {
			term.MatchFields = slices.Concat(term.MatchFields, fields)
			named.NodeSelectorTerms = append(named.NodeSelectorTerms, term)
		}
	}
	pod.Spec.Tolerations = append(slices.Clip(pod.Spec.Tolerations), v1.Toleration{Operator: v1.TolerationOpExists, Effect: v1.TaintEffectNoSchedule})
	pod.Spec.PreemptionPolicy = new(v1.PreemptNever)
	return pod
}
