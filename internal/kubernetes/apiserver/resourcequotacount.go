package apiserver

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	quotautil "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/apiserver/pkg/quota/v1/generic"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Child is a workload that the controller of another creates.
type Child struct {
	Parent *objects.Entry
	Kind   schema.GroupVersionKind
}

// CheckObjectCounts reports each workload that a manifest or a controller adds to a dump past a quota such as count/jobs.batch.
// It returns the manifests that are refused.
func (a *Admitter) CheckObjectCounts(children []Child) (refused []*objects.Entry) {
	// Tools prune only after they have created. Controllers try again once that is done.
	quotas := a.workloadQuotas(slices.Concat(a.store.Entries, a.store.Deleted))
	if len(quotas) == 0 {
		return nil
	}
	remaining := a.workloadQuotas(a.store.Entries)
	for _, entry := range a.store.Entries {
		if !isCountedWorkload(entry) || entry.Deployed().FromCluster {
			continue
		}
		namespace := entry.Object.GetNamespace()
		if denial := quotas[namespace].Take(countedAs(entry)); denial.Refuses() {
			a.diagnostics.Add(entry.Diagnose(diag.ChangeRefused, "", "is refused by the admission plugin %s: %s", denial.Plugin, denial.Message).On(topicOf(entry)))
			refused = append(refused, entry)
			continue
		}
		remaining[namespace].Charge(countedAs(entry))
	}

	for _, child := range children {
		if denial := remaining[child.Parent.Object.GetNamespace()].Take(anyOf(child.Kind)); denial.Refuses() {
			a.diagnostics.Add(child.Parent.Diagnose(diag.OverQuota, "", "cannot create its %s: %s", child.Kind.Kind, denial.Message))
		}
	}
	return refused
}

// workloadQuotas are by namespace, and charged with the deployed workloads among the entries.
// For a kind that the dump does not hold, the use is what their statuses say.
func (a *Admitter) workloadQuotas(entries []*objects.Entry) map[string]Quotas {
	quotas := map[string]Quotas{}
	for _, entry := range entries {
		quota, isQuota := entry.Object.(*v1.ResourceQuota)
		if !isQuota {
			continue
		}
		deployed := entry.Deployed()
		if !deployed.FromCluster { // A new one may be applied after the workloads.
			continue
		}
		list := quotas[quota.Namespace]
		list.Add(quota)
		quotas[quota.Namespace] = list
		for _, kind := range countedWorkloads {
			name := countName(kind)
			used, known := deployed.Object.(*v1.ResourceQuota).Status.Used[name]
			if known && !a.plugins().described.Has(kind.Kind) {
				list[len(list)-1].Status.Used[name] = used
			}
		}
	}
	if len(quotas) == 0 {
		return nil
	}

	for _, entry := range entries {
		if isCountedWorkload(entry) && entry.Deployed().FromCluster {
			quotas[entry.Object.GetNamespace()].Charge(countedAs(entry))
		}
	}
	return quotas
}

// The kinds of a Child.
var (
	ReplicaSetKind = appsv1.SchemeGroupVersion.WithKind("ReplicaSet")
	JobKind        = batchv1.SchemeGroupVersion.WithKind("Job")
)

// A dump, and its capture, has every object of these kinds that a quota counts, if it has any.
var countedWorkloads = []schema.GroupVersionKind{
	appsv1.SchemeGroupVersion.WithKind("Deployment"),
	appsv1.SchemeGroupVersion.WithKind("StatefulSet"),
	appsv1.SchemeGroupVersion.WithKind("DaemonSet"),
	batchv1.SchemeGroupVersion.WithKind("CronJob"),
	ReplicaSetKind,
	JobKind,
}

func isCountedWorkload(entry *objects.Entry) bool {
	return slices.Contains(countedWorkloads, countedKindOf(entry))
}

// CountingReplicaSets has the namespaces in which a quota does.
func CountingReplicaSets(store *objects.Store) map[string]bool {
	namespaces := map[string]bool{}
	for quota := range objects.Each[*v1.ResourceQuota](store) {
		if _, counts := quota.Spec.Hard[countName(ReplicaSetKind)]; counts {
			namespaces[quota.Namespace] = true
		}
	}
	return namespaces
}

// countedAs is all that a quota reads of an object that is neither a pod nor a claim.
func countedAs(entry *objects.Entry) runtime.Object {
	if service, is := entry.Object.(*v1.Service); is {
		return service
	}
	return anyOf(countedKindOf(entry))
}

// countedKindOf has a version only for form's sake: no quota reads it.
func countedKindOf(entry *objects.Entry) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: entry.Group, Version: "v1", Kind: entry.Kind}
}

func anyOf(kind schema.GroupVersionKind) runtime.Object {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(kind)
	return object
}

func countName(kind schema.GroupVersionKind) v1.ResourceName {
	return generic.ObjectCountQuotaResourceNameFor(countEvaluator(kind).GroupResource())
}

func countEvaluator(kind schema.GroupVersionKind) quotautil.Evaluator {
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	var alias v1.ResourceName
	if kind.Group == "" { // As in secrets, beside count/secrets.
		alias = v1.ResourceName(plural.Resource)
	}
	return generic.NewObjectCountEvaluator(plural.GroupResource(), nil, alias)
}
