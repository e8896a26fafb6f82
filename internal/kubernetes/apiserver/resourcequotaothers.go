package apiserver

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// doubtOtherCounts names the Services, Secrets and the like that may not fit in a quota.
// It is no failure, since a dump often lacks those kinds, and a manifest may only restate an object that is counted already.
func doubtOtherCounts(store *objects.Store) (doubts diag.List) {
	quotas := quotasAsReported(store)
	if len(quotas) == 0 || !store.IsDump() {
		return nil
	}
	counted := sets.New[objectKey]()
	for _, entry := range store.NamesOnly {
		if entry.FromCluster {
			counted.Insert(keyOf(entry))
		}
	}
	described := store.DescribedKinds()
	for _, entry := range store.Previous {
		if !described.Has(entry.Kind) && entry.Kind != "Service" { // A Service may count anew, by its type.
			counted.Insert(keyOf(entry))
		}
	}
	for _, entry := range slices.Concat(store.Entries, store.NamesOnly) {
		own := quotas[entry.Object.GetNamespace()]
		isSimulated := isCountedWorkload(entry) || entry.Kind == "Pod" || entry.Kind == "PersistentVolumeClaim"
		if own == nil || entry.FromCluster || isSimulated || counted.Has(keyOf(entry)) {
			continue
		}
		counted.Insert(keyOf(entry))
		if deployed := entry.Deployed(); deployed.FromCluster {
			if !changesServiceType(entry) {
				continue
			}
			own.Release(countedAs(deployed))
		}
		if denial := own.Take(countedAs(entry)); denial.Refuses() {
			doubts.Add(entry.Diagnose(diag.NotSimulated, "", "may be refused, since ResourceQuota %s counts it and shows no room", denial.Quota))
		}
	}
	return doubts
}

func changesServiceType(entry *objects.Entry) bool {
	service, is := entry.Object.(*v1.Service)
	return is && service.Spec.Type != entry.Deployed().Object.(*v1.Service).Spec.Type
}

// quotasAsReported are by namespace. One of the dump counts as full where its status is silent.
func quotasAsReported(store *objects.Store) map[string]Quotas {
	quotas := map[string]Quotas{}
	for quota, entry := range objects.Each[*v1.ResourceQuota](store) {
		list := quotas[quota.Namespace]
		list.Add(quota)
		quotas[quota.Namespace] = list
		deployed := entry.Deployed()
		if !deployed.FromCluster {
			continue
		}
		for name, hard := range quota.Spec.Hard {
			used, known := deployed.Object.(*v1.ResourceQuota).Status.Used[name]
			if !known {
				used = hard
			}
			list[len(list)-1].Status.Used[name] = used
		}
	}
	return quotas
}
