package controllers

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// kubelet is what one node holds. info is made for the few nodes that a template names.
type kubelet struct {
	pods []*v1.Pod
	info *framework.NodeInfo
}

// kubeletAdmits takes room for a pod on the node that it names. It is false if there is no such node, or that would refuse it.
func (m *Manager) kubeletAdmits(pod *v1.Pod) bool {
	node := m.nodes[pod.Spec.NodeName]
	if node == nil {
		return false
	}
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); !matches { // The terms were checked when they were read.
		return false
	}
	if m.kubelets == nil {
		m.kubelets = make(map[string]kubelet, len(m.nodes))
		for _, p := range m.pods {
			name := p.pod.Spec.NodeName
			m.kubelets[name] = kubelet{pods: append(m.kubelets[name].pods, p.pod)}
		}
	}
	k := m.kubelets[node.Name]
	if k.info == nil {
		k.info = framework.NewNodeInfo(k.pods...)
		k.info.SetNode(node)
		m.kubelets[node.Name] = k
	}
	if !kube.HasRoom(k.info, pod) {
		return false
	}
	k.info.AddPod(pod)
	return true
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
