package admission

import (
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	quotautil "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/kubernetes/pkg/quota/v1/evaluator/core"
	"k8s.io/utils/clock"
)

// The evaluator reads the clock only for a pod that is being deleted, and is shown none.
var podEvaluator = core.NewPodEvaluator(nil, clock.RealClock{})

// Quotas is one namespace's ResourceQuotas. Their statuses hold what has been charged.
type Quotas []*v1.ResourceQuota

// Add takes a copy of the quota, with nothing used.
func (qs *Quotas) Add(quota *v1.ResourceQuota) {
	quota = new(*quota)
	quota.Status = v1.ResourceQuotaStatus{Hard: quota.Spec.Hard}
	*qs = append(*qs, quota)
}

// Refusal names the first quota that would keep the pod from being created, and says why. Both are empty if none would.
func (qs Quotas) Refusal(pod *v1.Pod) (name, detail string) {
	for _, quota := range qs {
		usage, matches := usageOf(pod, quota)
		if !matches {
			continue
		}
		if err := podEvaluator.Constraints(podEvaluator.MatchingResources(quotautil.ResourceNames(quota.Status.Hard)), pod); err != nil {
			return quota.Name, err.Error()
		}
		total := quotautil.Mask(quotautil.Add(quota.Status.Used, usage), quotautil.ResourceNames(usage))
		if fits, exceeded := quotautil.LessThanOrEqual(total, quota.Status.Hard); !fits {
			var parts []string
			for _, resource := range slices.Sorted(slices.Values(exceeded)) {
				needed := usage[resource]
				used := quota.Status.Used[resource]
				hard := quota.Status.Hard[resource]
				parts = append(parts, fmt.Sprintf("%s: a pod needs %s, and %s of %s is used", resource, &needed, &used, &hard))
			}
			return quota.Name, strings.Join(parts, "; ")
		}
	}
	return "", ""
}

// Charge counts a pod against the quotas whose scopes match it.
func (qs Quotas) Charge(pod *v1.Pod) { qs.update(pod, quotautil.Add) }

// Release undoes Charge.
func (qs Quotas) Release(pod *v1.Pod) { qs.update(pod, quotautil.Subtract) }

func (qs Quotas) update(pod *v1.Pod, combine func(a, b v1.ResourceList) v1.ResourceList) {
	for _, quota := range qs {
		if usage, matches := usageOf(pod, quota); matches {
			quota.Status.Used = combine(quota.Status.Used, usage)
		}
	}
}

// usageOf ignores the evaluator's errors, which are for objects other than pods and for scopes that were refused when read.
func usageOf(pod *v1.Pod, quota *v1.ResourceQuota) (usage v1.ResourceList, matches bool) {
	matches, _ = podEvaluator.Matches(quota, pod)
	if matches {
		usage, _ = podEvaluator.Usage(pod)
	}
	return quotautil.RemoveZeros(quotautil.Mask(usage, quotautil.ResourceNames(quota.Status.Hard))), matches
}
