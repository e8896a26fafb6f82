package apiserver

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission/plugin/resourcequota"
	quotaconfig "k8s.io/apiserver/pkg/admission/plugin/resourcequota/apis/resourcequota"
	quotautil "k8s.io/apiserver/pkg/quota/v1"
	evaluators "k8s.io/kubernetes/pkg/quota/v1/evaluator/core"
	"k8s.io/utils/clock"
)

// QuotaPlugin names the plugin in a Denial.
const QuotaPlugin = resourcequota.PluginName

var (
	// The evaluator reads the clock only for a pod that is being deleted, and is shown none.
	podEvaluator     = evaluators.NewPodEvaluator(nil, clock.RealClock{})
	claimEvaluator   = evaluators.NewPersistentVolumeClaimEvaluator(nil)
	serviceEvaluator = evaluators.NewServiceEvaluator(nil)
)

func evaluatorOf(object runtime.Object) quotautil.Evaluator {
	switch object.(type) {
	case *v1.Pod:
		return podEvaluator
	case *v1.PersistentVolumeClaim:
		return claimEvaluator
	case *v1.Service:
		return serviceEvaluator
	}
	return countEvaluator(object.GetObjectKind().GroupVersionKind())
}

// Quotas is one namespace's ResourceQuotas. Their statuses hold what has been charged.
type Quotas []*v1.ResourceQuota

// Add takes a copy of the quota, with nothing used.
func (qs *Quotas) Add(quota *v1.ResourceQuota) {
	quota = new(*quota)
	quota.Status = v1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: v1.ResourceList{}}
	for name := range quota.Spec.Hard {
		quota.Status.Used[name] = resource.Quantity{}
	}
	*qs = append(*qs, quota)
}

// Denial is that of the first quota that would keep the object from being created.
func (qs Quotas) Denial(object runtime.Object) Denial {
	for i, quota := range qs {
		if denial := qs[i:i+1].check(object, nil); denial.Refuses() {
			denial.Quota = quota.Name
			return denial
		}
	}
	return Denial{}
}

// check is the plugin's own. What is limited needs a quota that covers it.
func (qs Quotas) check(object runtime.Object, limited []quotaconfig.LimitedResource) Denial {
	quotas := make([]v1.ResourceQuota, len(qs))
	for i, quota := range qs {
		quotas[i] = *quota
	}
	evaluator := evaluatorOf(object)
	_, err := resourcequota.CheckRequest(quotas, creationOf(object, "", evaluator.GroupResource().Resource), evaluator, limited)
	return denialOf(QuotaPlugin, err)
}

// Take charges all the objects, or none if one is refused.
func (qs Quotas) Take(list ...runtime.Object) Denial {
	for i, object := range list {
		if denial := qs.Denial(object); denial.Refuses() {
			qs.Release(list[:i]...)
			return denial
		}
		qs.Charge(object)
	}
	return Denial{}
}

// Charge counts objects against the quotas whose scopes match them.
func (qs Quotas) Charge(list ...runtime.Object) { qs.update(list, quotautil.Add) }

// Release undoes Charge.
func (qs Quotas) Release(list ...runtime.Object) { qs.update(list, quotautil.Subtract) }

func (qs Quotas) update(list []runtime.Object, combine func(a, b v1.ResourceList) v1.ResourceList) {
	for _, quota := range qs {
		for _, object := range list {
			if usage, matches := usageOf(object, quota); matches {
				quota.Status.Used = combine(quota.Status.Used, usage)
			}
		}
	}
}

// usageOf ignores the evaluator's errors, which are for scopes that were refused when read.
func usageOf(object runtime.Object, quota *v1.ResourceQuota) (usage v1.ResourceList, matches bool) {
	evaluator := evaluatorOf(object)
	matches, _ = evaluator.Matches(quota, object)
	if matches {
		usage, _ = evaluator.Usage(object)
	}
	return quotautil.RemoveZeros(quotautil.Mask(usage, quotautil.ResourceNames(quota.Status.Hard))), matches
}

// MayCountClaims reports whether a quota of the input limits volume claims, and its status does not say that it counts none.
func MayCountClaims(quota *v1.ResourceQuota) bool {
	return slices.ContainsFunc(claimEvaluator.MatchingResources(quotautil.ResourceNames(quota.Spec.Hard)), func(name v1.ResourceName) bool {
		used, counted := quota.Status.Used[name]
		return !counted || !used.IsZero()
	})
}

// deviceQuotaDoubts is for the ResourceClaims that are made for each pod, which no quota counts here.
func (p *admissionPlugins) deviceQuotaDoubts(request PodRequest) []string {
	fromTemplate := func(claim v1.PodResourceClaim) bool { return claim.ResourceClaimTemplateName != nil }
	if request.Template == nil || !slices.ContainsFunc(request.Template.Spec.ResourceClaims, fromTemplate) {
		return nil
	}
	for _, quota := range p.quotas[request.Namespace] {
		for name := range quota.Spec.Hard {
			if strings.Contains(string(name), ".resource.k8s.io") {
				return []string{"claims devices, and the limits of ResourceQuota " + quota.Name + " on those are not simulated"}
			}
		}
	}
	return nil
}
