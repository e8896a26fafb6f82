package controllers

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// BudgetsOf lists the PodDisruptionBudgets that select a pod.
func (m *Manager) BudgetsOf(pod *v1.Pod) []*Budget {
	if ns := m.namespaces[pod.Namespace]; ns != nil {
		return ns.budgets.selecting(pod)
	}
	return nil
}

// DisruptionsAllowed is what a budget's status says now. The input's own status holds until something that it rests on changes.
func (m *Manager) DisruptionsAllowed(b *Budget) int {
	m.follow()
	status := m.countBudget(b, m.namespaces[b.Namespace])
	counted := max(0, status.healthy-status.desired)
	if status.failure != "" {
		counted = 0
	}

	stated := int(b.Status.DisruptionsAllowed)
	if stated != counted && m.hasOwnStatus(b) && !slices.ContainsFunc(b.pods, m.differsFromInput) {
		return stated
	}
	return counted
}

// Revision grows whenever a budget may allow something else.
func (m *Manager) Revision() int {
	m.follow()
	return m.revision
}

func (m *Manager) hasOwnStatus(b *Budget) bool {
	if entry := m.store.Find(policyv1.GroupName, "PodDisruptionBudget", b.Namespace, b.Name); entry != nil && entry.Replaced != nil {
		return false
	}
	return b.Status.DisruptionsAllowed > 0 || b.Status.ExpectedPods > 0 || b.Status.DesiredHealthy > 0
}

// differsFromInput reports whether a pod, or the size of its workload, is other than the input's budgets counted on.
func (m *Manager) differsFromInput(p *podState) bool {
	if p.gone || p.timed && p.ready || m.isUnreachable(p.pod) {
		return true
	}
	c := p.owner
	if c == nil || c.entry == nil {
		return false
	}
	written := objects.ReplicasOf(c.object())
	return c.entry.Replaced != nil || written != nil && int(*written) != c.replicas
}
