package apiserver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	quotautil "k8s.io/apiserver/pkg/quota/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Clone returns quotas that can be charged without these noticing.
func (qs Quotas) Clone() Quotas {
	clones := make(Quotas, len(qs))
	for i, quota := range qs {
		clones[i] = new(*quota)
	}
	return clones
}

// Reserve charges as many of the wanted copies of a pod as the quotas allow, and names the tightest quota if that is fewer.
// Like the controller of CapacityBuffers, it counts requests only, and takes every pod to have no deadline.
func (qs Quotas) Reserve(given *v1.Pod, wanted int) (allowed int, denial Denial) {
	pod := new(*given)
	requests := kube.Requests(given)
	pod.Spec.ActiveDeadlineSeconds = nil
	needs := map[*v1.ResourceQuota]v1.ResourceList{}
	allowed = wanted
	for _, quota := range qs {
		if _, matches := usageOf(pod, quota); !matches {
			continue
		}
		needs[quota] = v1.ResourceList{}
		for _, resource := range slices.Sorted(maps.Keys(quota.Status.Hard)) {
			need := requests[v1.ResourceName(strings.TrimPrefix(string(resource), v1.DefaultResourceRequestsPrefix))]
			if need.Sign() <= 0 {
				continue
			}
			hard := quota.Status.Hard[resource]
			used := quota.Status.Used[resource]
			left := hard.DeepCopy()
			left.Sub(used)
			needs[quota][resource] = need.DeepCopy()
			if kube.Times(left, need) < allowed {
				allowed = kube.Times(left, need)
				message := fmt.Sprintf("%s: a pod needs %s, and %s of %s is used", resource, &need, &used, &hard)
				denial = Denial{Plugin: QuotaPlugin, Quota: quota.Name, Message: message}
			}
		}
	}
	for quota, need := range needs {
		for resource, amount := range need {
			amount.Mul(int64(allowed))
			need[resource] = amount
		}
		quota.Status.Used = quotautil.Add(quota.Status.Used, need)
	}
	return allowed, denial
}
