package controllers

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

type label struct{ key, value string }

// budgetIndex finds the budgets of a pod among those of its namespace, without trying each.
type budgetIndex struct {
	count int
	// byLabel has each budget under one label that it requires, or else under the zero label.
	byLabel map[label][]*Budget
	// filed is how many of the namespace's pods have been given to their budgets.
	filed int
}

func (x *budgetIndex) add(given *policyv1.PodDisruptionBudget) {
	if x.byLabel == nil {
		x.byLabel = map[label][]*Budget{}
	}
	var rarest label
	if selector := given.Spec.Selector; selector != nil {
		for key, value := range selector.MatchLabels {
			if required := (label{key, value}); rarest == (label{}) || len(x.byLabel[required]) < len(x.byLabel[rarest]) {
				rarest = required
			}
		}
	}
	x.byLabel[rarest] = append(x.byLabel[rarest], &Budget{PodDisruptionBudget: given, key: given.Namespace + "/" + given.Name, order: x.count})
	x.count++
}

// selecting lists them in the input's order.
func (x *budgetIndex) selecting(pod *v1.Pod) []*Budget {
	if x.count == 0 {
		return nil
	}
	var found []*Budget
	try := func(under label) {
		for _, b := range x.byLabel[under] {
			if b.selects(pod) {
				found = append(found, b)
			}
		}
	}
	try(label{})
	for key, value := range pod.Labels {
		try(label{key, value})
	}
	slices.SortFunc(found, func(a, b *Budget) int { return a.order - b.order })
	return found
}

// knownBudgets are those that select one version of a pod.
type knownBudgets struct {
	pod  *v1.Pod
	list []*Budget
}

// of is selecting, remembered, since a drain asks about every waiting pod after each eviction.
func (x *budgetIndex) of(p *podState) []*Budget {
	if p.budgets.pod != p.pod {
		p.budgets = knownBudgets{pod: p.pod, list: x.selecting(p.pod)}
	}
	return p.budgets.list
}

// file gives the namespace's new pods to their budgets.
func (x *budgetIndex) file(pods []*podState) {
	for _, p := range pods[x.filed:] {
		for _, b := range x.of(p) {
			b.pods = append(b.pods, p)
		}
	}
	x.filed = len(pods)
}

func (b *Budget) selects(pod *v1.Pod) bool {
	if b.selector == nil {
		selector, err := metav1.LabelSelectorAsSelector(b.Spec.Selector)
		if err != nil { // Only a caller of the library can give one. Kubernetes ignores it too.
			return false
		}
		b.selector = selector
	}
	return b.selector.Matches(labels.Set(pod.Labels))
}
