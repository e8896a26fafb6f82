package controllers

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Budget is a PodDisruptionBudget, and the pods that it selects.
type Budget struct {
	*policyv1.PodDisruptionBudget
	// key is its namespace/name.
	key      string
	selector labels.Selector
	pods     []*podState
	// order is its place among those of its namespace.
	order int
	// status holds for as long as the Manager's revision is countedAt. A drain asks about every waiting pod after each eviction.
	status    budgetStatus
	countedAt int
}

// budgetStatus is what the disruption controller works out.
type budgetStatus struct {
	healthy, desired int
	// expected is zero for a minAvailable that is a whole number.
	expected int
	// failure says why the controller cannot tell how many pods there should be. The budget then allows no disruption.
	failure string
	// assumed is the kind of a controller that is taken to have a scale subresource, without evidence.
	assumed string
}

// Eviction is the API server's answer to a request to evict a pod.
type Eviction struct {
	// Budget is the pod's PodDisruptionBudget, as namespace/name, if one was consulted.
	Budget  string
	Refused bool
	// AssumedScale is the kind of a controller without whose scale subresource the budget would refuse, if the input does not show that it has one.
	AssumedScale string

	// A drain is refused many times for each time that a cause is shown, so that is worded only on demand.
	spec   *policyv1.PodDisruptionBudgetSpec
	status budgetStatus
	ready  bool
}

// TryEviction follows the eviction API. It changes nothing.
func (m *Manager) TryEviction(pod *v1.Pod) Eviction {
	m.follow()
	p := m.pods[kube.NameOf(pod)]
	ns := m.namespaces[pod.Namespace]
	if p == nil || ns == nil || ignoresBudgets(p.pod) {
		return Eviction{}
	}

	matching := ns.budgets.of(p)
	if len(matching) == 0 {
		return Eviction{}
	}

	b := matching[0]
	answer := Eviction{Budget: b.key, spec: &b.Spec, ready: p.ready}
	switch {
	case len(matching) > 1:
		answer.Refused = true
		answer.status.failure = matching[1].Name + " selects the same pods, and a pod with two budgets cannot be evicted"
	case p.ready || ptr.Deref(b.Spec.UnhealthyPodEvictionPolicy, "") != policyv1.AlwaysAllow:
		answer.status = m.countBudget(b, ns)
		answer.Refused = !answer.status.allows(p.ready)
		answer.AssumedScale = answer.status.assumed
	}
	return answer
}

// BlockingBudget names the PodDisruptionBudget that forbids evicting the pod now, as namespace/name. It is empty if none does.
func (m *Manager) BlockingBudget(pod *v1.Pod) string {
	if answer := m.TryEviction(pod); answer.Refused {
		return answer.Budget
	}
	return ""
}

func ignoresBudgets(pod *v1.Pod) bool {
	return pod.Spec.NodeName == "" || pod.Status.Phase == v1.PodPending || pod.DeletionTimestamp != nil
}

func (s budgetStatus) allows(ready bool) bool {
	switch {
	case s.failure != "":
		return false
	case s.healthy > s.desired:
		return true
	}
	return !ready && s.desired > 0 && s.healthy == s.desired
}

// Cause says why the eviction is refused. It is empty if it is not.
func (e Eviction) Cause() string {
	s := e.status
	if !e.Refused || s.failure != "" {
		return s.failure
	}

	rule := "minAvailable of " + e.spec.MinAvailable.String()
	if e.spec.MaxUnavailable != nil {
		rule = "maxUnavailable of " + e.spec.MaxUnavailable.String()
	}
	counts := fmt.Sprintf("its %s asks for %s, and it has %d", rule, words.Count(s.desired, "ready pod"), s.healthy)
	switch {
	case !e.ready:
		return counts + "; with unhealthyPodEvictionPolicy: AlwaysAllow, pods that are not ready could go"
	case s.desired != s.expected:
		return counts
	case e.spec.MaxUnavailable != nil:
		return counts + "; that is all of them, so waiting cannot help"
	}
	return counts + "; a percentage is rounded up, here to all of them, so only a lower one or more replicas can help"
}

func (m *Manager) countBudget(b *Budget, ns *namespace) budgetStatus {
	if b.countedAt == m.revision {
		return b.status
	}
	ns.budgets.file(ns.pods)

	b.countedAt = m.revision
	b.status = m.desiredHealthy(b)
	for _, p := range b.pods {
		if p.ready && !p.gone {
			b.status.healthy++
		}
	}
	return b.status
}

// desiredHealthy fills in all of the status but the healthy pods.
func (m *Manager) desiredHealthy(b *Budget) budgetStatus {
	if !needsScale(&b.Spec) {
		return budgetStatus{desired: b.Spec.MinAvailable.IntValue()}
	}

	status := m.checkScale(b)
	expected := 0
	seen := map[*controller]bool{nil: true}
	var previous *controller
	for _, p := range b.pods {
		if p.owner != previous && !seen[p.owner] {
			seen[p.owner] = true
			expected += p.owner.desired()
		}
		previous = p.owner
	}

	status.expected = expected

	// The values were checked when they were read, so there is no error.
	switch {
	case status.failure != "":
	case expected == 0:
		status.failure = "no controller says how many of its pods there should be" + wholeNumberAdvice
	case b.Spec.MaxUnavailable != nil:
		most, _ := intstr.GetScaledValueFromIntOrPercent(b.Spec.MaxUnavailable, expected, true)
		status.desired = max(0, expected-most)
	case b.Spec.MinAvailable != nil:
		status.desired, _ = intstr.GetScaledValueFromIntOrPercent(b.Spec.MinAvailable, expected, true)
	default:
		status.failure = "it has neither minAvailable nor maxUnavailable"
	}
	return status
}
