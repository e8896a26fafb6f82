package controllers

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/admission"
)

// namespace holds quotas and budgets. They look at its pods only when they are first asked, since most never are.
type namespace struct {
	// pods also has those that are gone.
	pods    []*podState
	quotas  admission.Quotas
	budgets []*budget
	// counted is set once the quotas have been charged for the pods of the start.
	counted bool
	// refused are the controllers that wait for quota.
	refused map[*controller]bool
}

func (ws *Workloads) newNamespaces() map[string]*namespace {
	namespaces := map[string]*namespace{}
	get := func(name string) *namespace {
		if namespaces[name] == nil {
			namespaces[name] = &namespace{refused: map[*controller]bool{}}
		}
		return namespaces[name]
	}
	for _, quota := range ws.quotas {
		get(quota.Namespace).quotas.Add(quota)
	}
	for _, given := range ws.budgets {
		ns := get(given.Namespace)
		ns.budgets = append(ns.budgets, &budget{PodDisruptionBudget: given})
	}
	return namespaces
}

// chargedQuotas are a namespace's quotas, with its pods counted.
func (m *Manager) chargedQuotas(namespace string) admission.Quotas {
	ns := m.namespaces[namespace]
	if ns == nil || len(ns.quotas) == 0 {
		return nil
	}
	if !ns.counted {
		for _, p := range ns.pods {
			p.charged = !p.gone && p.pod.DeletionTimestamp == nil
			if p.charged {
				ns.quotas.Charge(p.pod)
			}
		}
		ns.counted = true
	}
	return ns.quotas
}

// chargeQuota reports whether the namespace's quotas take one more such pod.
func (m *Manager) chargeQuota(c *controller, pod *v1.Pod) bool {
	quotas := m.chargedQuotas(c.namespace)
	quota, detail := quotas.Refusal(pod)
	if quota == "" {
		quotas.Charge(pod)
		return true
	}
	m.namespaces[c.namespace].refused[c] = true
	c.notCreated = NotCreated{Workload: c.String(), Pods: c.notCreated.Pods + 1, Quota: c.namespace + "/" + quota, Detail: detail}
	return false
}

func (m *Manager) releaseQuota(p *podState) {
	if ns := m.namespaces[p.pod.Namespace]; ns != nil && p.charged {
		ns.quotas.Release(p.pod)
		for c := range ns.refused { // Step puts the queue in order.
			m.enqueue(c)
		}
		clear(ns.refused)
	}
}
