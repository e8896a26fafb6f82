package verdict

import (
	"reflect"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// surroundingKinds decide whether a workload's pods are admitted, or can ever get a node.
var surroundingKinds = sets.New(
	"NodeGroup", "Node", "Namespace", "LimitRange", "ResourceQuota", "ServiceAccount",
	"PriorityClass", "RuntimeClass", "StorageClass", "PersistentVolumeClaim",
)

func surroundingsDiffer(before, after *timeline.History) bool {
	was := before.Source().Workloads.Store()
	is := after.Source().Workloads.Store()
	return hasOtherSurroundings(was, is) || hasOtherSurroundings(is, was)
}

func requotedNamespaces(before, after *timeline.History) sets.Set[string] {
	namespaces := sets.New[string]()
	for quota := range objects.Each[*v1.ResourceQuota](after.Source().Workloads.Store()) {
		was := before.Source().Workloads.Store().Find("", "ResourceQuota", quota.Namespace, quota.Name)
		if was == nil || !equality.Semantic.DeepEqual(was.Object.(*v1.ResourceQuota).Spec, quota.Spec) {
			namespaces.Insert(quota.Namespace)
		}
	}
	return namespaces
}

func hasOtherSurroundings(store, other *objects.Store) bool {
	return slices.ContainsFunc(store.Entries, func(entry *objects.Entry) bool {
		if !surroundingKinds.Has(entry.Kind) {
			return false
		}
		like := other.Find(entry.Group, entry.Kind, entry.Object.GetNamespace(), entry.Object.GetName())
		return like == nil || !reflect.DeepEqual(entry.Object, like.Object)
	})
}
