package controllers

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// namespace holds quotas and budgets. They look at its pods only when they are first asked, since most never are.
type namespace struct {
	// pods also has those that are gone.
	pods    []*podState
	claims  []*v1.PersistentVolumeClaim
	quotas  apiserver.Quotas
	budgets budgetIndex
	// counted is set once the quotas have been charged for the pods and claims of the start.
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
		get(given.Namespace).budgets.add(given)
	}
	return namespaces
}
