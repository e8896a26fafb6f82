package controllers

import (
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// budget is a PodDisruptionBudget, and the pods that it selects among the first few of its namespace.
type budget struct {
	*policyv1.PodDisruptionBudget
	selector labels.Selector
	pods     []*podState
	seen     int
	// These hold for as long as the Manager's revision is countedAt. A drain asks about every waiting pod after each eviction.
	countedAt, healthy, desired int
	known                       bool
}

// BlockingBudget names the PodDisruptionBudget that forbids evicting the pod now, as namespace/name. It is empty if none does.
func (m *Manager) BlockingBudget(pod *v1.Pod) string {
	m.follow()
	p := m.pods[kube.NameOf(pod)]
	ns := m.namespaces[pod.Namespace]
	if p == nil || ns == nil || p.pod.Spec.NodeName == "" || p.pod.DeletionTimestamp != nil {
		return ""
	}
	var matching []*budget
	for _, b := range ns.budgets {
		if b.selects(p) {
			matching = append(matching, b)
		}
	}
	// An API server refuses to evict a pod that has two budgets.
	if len(matching) == 0 || len(matching) == 1 && matching[0].allows(p, ns, m.revision) {
		return ""
	}
	return pod.Namespace + "/" + matching[0].Name
}

func (b *budget) selects(p *podState) bool {
	if b.selector == nil {
		selector, err := metav1.LabelSelectorAsSelector(b.Spec.Selector)
		if err != nil { // Only a caller of the library can give one. Kubernetes ignores it too.
			return false
		}
		b.selector = selector
	}
	return b.selector.Matches(labels.Set(p.pod.Labels))
}

func (b *budget) allows(evicted *podState, ns *namespace, revision int) bool {
	if b.countedAt != revision {
		b.countedAt = revision
		b.count(ns)
	}
	if !evicted.ready && (ptr.Deref(b.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow || b.desired > 0 && b.healthy >= b.desired) {
		return true
	}
	return b.known && b.healthy > b.desired
}

func (b *budget) count(ns *namespace) {
	for ; b.seen < len(ns.pods); b.seen++ {
		if p := ns.pods[b.seen]; b.selects(p) {
			b.pods = append(b.pods, p)
		}
	}
	b.healthy = 0
	for _, p := range b.pods {
		if p.ready && !p.gone {
			b.healthy++
		}
	}
	b.desired, b.known = b.desiredHealthy()
}

// desiredHealthy is not known if it depends on a count of replicas that no controller gives. Kubernetes then allows no eviction.
func (b *budget) desiredHealthy() (desired int, known bool) {
	if least := b.Spec.MinAvailable; least != nil && least.Type == intstr.Int {
		return least.IntValue(), true
	}
	expected := 0
	seen := map[*controller]bool{nil: true}
	for _, p := range b.pods {
		if c := p.owner; !seen[c] {
			seen[c] = true
			if c.kind == "Job" || c.kind == "DaemonSet" {
				return 0, false
			}
			expected += c.desired()
		}
	}
	// The values were checked when they were read, so an error means that there is none.
	if most, err := intstr.GetScaledValueFromIntOrPercent(b.Spec.MaxUnavailable, expected, true); err == nil {
		return max(0, expected-most), expected > 0
	}
	desired, err := intstr.GetScaledValueFromIntOrPercent(b.Spec.MinAvailable, expected, true)
	return desired, err == nil && expected > 0
}
