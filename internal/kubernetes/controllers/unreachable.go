package controllers

import (
	"slices"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	v1helper "k8s.io/kubernetes/pkg/apis/core/v1/helper"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// isUnreachable reports whether the pod is on such a node, where it never becomes ready.
func (m *Manager) isUnreachable(pod *v1.Pod) bool {
	return kube.Unreachable(m.unreachable[pod.Spec.NodeName])
}

// staysTerminating reports whether the pod outlasts its deletion.
func (m *Manager) staysTerminating(pod *v1.Pod) bool {
	return kube.KeepsDeletedPods(m.unreachable[pod.Spec.NodeName])
}

// readUnreachableNodes marks their pods as not ready, as the node controller does. No node becomes unreachable after Start.
func (m *Manager) readUnreachableNodes(nodes []*v1.Node) {
	m.unreachable = map[string]*v1.Node{}
	for _, node := range nodes {
		if !kube.Unreachable(node) {
			continue
		}
		m.unreachable[node.Name] = node

		for _, pod := range m.cluster.PodsOn(node.Name) {
			p := m.pods[kube.NameOf(pod)]
			if p == nil {
				continue
			}
			p.count(-1)
			p.ready = false
			p.count(1)
			if p.owner == nil && pod.DeletionTimestamp != nil && m.staysTerminating(pod) {
				m.noteLeftBehind(pod)
			}
		}
	}
}

// deleteUnreachable is deletePods for a pod that stays Terminating.
func (m *Manager) deleteUnreachable(p *podState) {
	if p.pod.DeletionTimestamp == nil {
		p.pod = kube.Terminating(p.pod)
		m.terminated = append(m.terminated, p.pod)
	}
	if !m.holdsItsPlace(p) {
		m.untrack(p)
		m.noteLeftBehind(p.pod)
	}
}

// podTerminating takes a pod that was evicted and stays Terminating. The next Step replaces it, if its controller does.
func (m *Manager) podTerminating(pod *v1.Pod) {
	p := m.find(pod)
	if p == nil || p.pod.DeletionTimestamp != nil {
		return
	}

	p.pod = pod
	if m.holdsItsPlace(p) {
		m.releaseQuota(p)
		p.charged = false
		return
	}
	m.podRemoved(pod)
	m.noteLeftBehind(pod)
}

// holdsItsPlace reports whether a terminating pod's controller waits for it to be gone.
func (m *Manager) holdsItsPlace(p *podState) bool {
	if p.owner != nil && p.owner.onNode != nil {
		shouldRun, _ := m.shouldRun(p.owner, p.node)
		return shouldRun
	}
	return isReplica(p.pod) || m.workloads.isAwaited(p.pod)
}

// noteLeftBehind counts, for its rollout, a terminating pod that is no longer among its controller's.
func (m *Manager) noteLeftBehind(pod *v1.Pod) {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return
	}
	w := m.workloads.workloadOf(pod.Namespace, owner)
	if w != nil && (w.currentPod == nil || revisionOf(w.currentPod) != revisionOf(pod)) {
		m.byKey[w.objectKey].leftBehind++
	}
}

// IsStranded reports whether the pod should run, is on an unreachable node, and is not replaced while it exists.
func (m *Manager) IsStranded(pod *v1.Pod) bool {
	m.follow()
	p := m.find(pod)
	switch {
	case p == nil || !m.isUnreachable(pod) || kube.StaysOnItsNode(pod):
		return false
	case p.owner == nil:
		return pod.DeletionTimestamp == nil
	}

	set, is := p.owner.object().(*appsv1.StatefulSet)
	if !is {
		return true
	}
	_, surplus := m.replicasOf(p.owner, set)
	return !slices.Contains(surplus, p)
}

// toleratesNoExecute reports whether a DaemonSet would make this pod again for the node.
func toleratesNoExecute(pod *v1.Pod, node *v1.Node) bool {
	tolerated, _ := v1helper.GetMatchingTolerations(logr.Discard(), kube.NoExecuteTaints(node), pod.Spec.Tolerations)
	return tolerated
}
