package apiserver

import (
	"errors"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	quotaconfig "k8s.io/apiserver/pkg/admission/plugin/resourcequota/apis/resourcequota"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/scheduling"

	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

var criticalClasses = []string{scheduling.SystemNodeCritical, scheduling.SystemClusterCritical}

// gkeLimited is how GKE configures the ResourceQuota plugin: a pod of a critical class needs a quota for that class.
var gkeLimited = []quotaconfig.LimitedResource{{
	Resource: "pods",
	MatchScopes: []v1.ScopedResourceSelectorRequirement{
		{ScopeName: v1.ResourceQuotaScopePriorityClass, Operator: v1.ScopeSelectorOpIn, Values: criticalClasses},
	},
}}

// criticalQuotaDenial passes over kube-system, where GKE always keeps such a quota.
func (p *admissionPlugins) criticalQuotaDenial(namespace, class string) Denial {
	if p.store.ManagedService != cloudfiles.GKE || namespace == metav1.NamespaceSystem || !slices.Contains(criticalClasses, class) {
		return Denial{}
	}
	var quotas Quotas
	for _, quota := range p.quotas[namespace] {
		quota = new(*quota)
		quota.Spec.Hard = nil // Only its scopes matter here.
		quotas.Add(quota)
	}
	return quotas.check(&v1.Pod{Spec: v1.PodSpec{PriorityClassName: class}}, gkeLimited)
}

// criticalQuota is the part of the ResourceQuota plugin that is the same for all pods of a template.
func (p *admissionPlugins) criticalQuota() admissionStep {
	p.quotas = map[string][]*v1.ResourceQuota{}
	for quota := range objects.Each[*v1.ResourceQuota](p.store) {
		p.quotas[quota.Namespace] = append(p.quotas[quota.Namespace], quota)
	}
	return admissionStep{
		plugin: QuotaPlugin,
		concerns: func(_ PodRequest, spec *v1.PodSpec) bool {
			return p.described.Has("ResourceQuota") && slices.Contains(criticalClasses, spec.PriorityClassName)
		},
		validate: func(request PodRequest, pod *core.Pod) error {
			if denial := p.criticalQuotaDenial(request.Namespace, pod.Spec.PriorityClassName); denial.Refuses() {
				return errors.New(denial.Message)
			}
			return nil
		},
	}
}

// criticalQuotaDoubts is for an input without the quotas. A critical pod that runs in the namespace shows that it has one.
func (p *admissionPlugins) criticalQuotaDoubts(request PodRequest) []string {
	if p.described.Has("ResourceQuota") || request.Template == nil {
		return nil
	}
	class := request.Template.Spec.PriorityClassName
	if !p.criticalQuotaDenial(request.Namespace, class).Refuses() {
		return nil
	}
	for pod, entry := range objects.Each[*v1.Pod](p.store) {
		if entry.FromCluster && pod.Namespace == request.Namespace && pod.Spec.PriorityClassName == class {
			return nil
		}
	}
	return []string{"needs, on GKE, a ResourceQuota for the class " + class + " in its namespace; add resourcequotas to the input"}
}
