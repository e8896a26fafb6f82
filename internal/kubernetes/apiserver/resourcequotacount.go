package apiserver

import (
	"slices"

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

// CheckObjectCounts reports each workload that a manifest adds to a dump past a quota such as count/jobs.batch.
func (a *Admitter) CheckObjectCounts() {
	quotas := map[string]Quotas{}
	for quota, entry := range objects.Each[*v1.ResourceQuota](a.store) {
		if entry.Deployed().Created { // A new one may be applied after the workloads.
			list := quotas[quota.Namespace]
			list.Add(quota)
			quotas[quota.Namespace] = list
		}
	}
	if len(quotas) == 0 {
		return
	}

	var added []*objects.Entry
	for _, entry := range a.store.Entries {
		switch {
		case !slices.Contains(countedKinds, entry.Kind) || !slices.Contains(countedGroups, entry.Group):
		case entry.Deployed().Created:
			quotas[entry.Object.GetNamespace()].Charge(countedAs(entry))
		default:
			added = append(added, entry)
		}
	}
	for _, entry := range added {
		if denial := quotas[entry.Object.GetNamespace()].Take(countedAs(entry)); denial.Refuses() {
			a.diagnostics.Add(entry.Diagnose(diag.ChangeRefused, "", "is refused by the admission plugin %s: %s", denial.Plugin, denial.Message))
		}
	}
}

// A dump, and its capture, has every object of these kinds.
var (
	countedGroups = []string{"apps", "batch"}
	countedKinds  = []string{"Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"}
)

// countedAs is all that a quota reads of such an object.
func countedAs(entry *objects.Entry) runtime.Object {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: entry.APIVersion(), Kind: entry.Kind}}
}

func countEvaluator(kind schema.GroupVersionKind) quotautil.Evaluator {
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	return generic.NewObjectCountEvaluator(plural.GroupResource(), nil, "")
}
