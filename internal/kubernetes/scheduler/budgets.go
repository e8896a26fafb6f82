package scheduler

import (
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// budgets are PodDisruptionBudgets whose allowance follows the pods that come and go. It can be negative.
type budgets struct {
	list []*policyv1.PodDisruptionBudget
	// version grows when an allowance changes.
	version int
	// changes wait until a preemption needs them, which most runs never have.
	changes []podChange
}

type podChange struct {
	pod *v1.Pod
	by  int32
}

func newBudgets(given []*policyv1.PodDisruptionBudget) budgets {
	var made budgets
	for _, budget := range given {
		made.list = append(made.list, new(*budget))
	}
	return made
}

func (b *budgets) record(pod *v1.Pod, by int32) {
	if len(b.list) > 0 && pod.DeletionTimestamp == nil {
		b.changes = append(b.changes, podChange{pod, by})
	}
}

func (b *budgets) current() ([]*policyv1.PodDisruptionBudget, int) {
	if len(b.changes) == 0 {
		return b.list, b.version
	}
	for _, budget := range b.list {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if err != nil {
			continue // Preemption ignores it too.
		}
		for _, change := range b.changes {
			if change.pod.Namespace == budget.Namespace && selector.Matches(labels.Set(change.pod.Labels)) {
				budget.Status.DisruptionsAllowed += change.by
				b.version++
			}
		}
	}
	b.changes = nil
	return b.list, b.version
}
