package objects

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// noteLists knows kubectl cluster-info dump by its list of Events, to which kubectl get would give the kind List.
func (s *Store) noteLists(path string, kinds []string) {
	if slices.Contains(kinds, "EventList") {
		s.clusterInfo = path
	}
	if slices.Contains(kinds, "PodDisruptionBudgetList") {
		s.budgetsListed = true
	}
}

// PartialSources names those that lack pods, or what scale-down needs, unless another source makes up for it.
func (s *Store) PartialSources() diag.List {
	var partial diag.List
	if s.clusterInfo != "" && !s.budgetsListed && !s.hasDumped("PodDisruptionBudget") {
		partial.Add(diag.ScaleDownUnknown.New(diag.File(s.clusterInfo),
			"a cluster-info dump lacks budgets, StatefulSets and Jobs; dump the cluster with the kubectl get of docs/cluster.md"))
	}
	if s.bundle != "" && !s.budgetsListed && !s.hasDumped("PodDisruptionBudget") {
		partial.Add(diag.ScaleDownUnknown.New(diag.File(s.bundle), "the support bundle lacks budgets; collect it with a current troubleshoot.sh"))
	}
	if lacking := sets.List(s.uncollected); len(lacking) > 0 {
		partial.Add(diag.PodsNotDumped.New(diag.File(s.bundle), "the support bundle lacks the pods of the namespaces %s, so nodes may look emptier than they are; "+
			"collect it with the right to list them", words.Some(lacking, 3)))
	}
	snapshot := s.Find("", snapshotKind, "", snapshotName)
	if snapshot != nil && !s.hasDumped("ReplicaSet", "StatefulSet", "DaemonSet") {
		partial.Add(diag.ScaleDownUnknown.New(diag.File(snapshot.At.File),
			"the autoscaler's snapshot lacks budgets and the pods' controllers; add the kubectl get of docs/cluster.md"))
	}
	return partial
}

func (s *Store) hasDumped(kinds ...string) bool {
	return slices.ContainsFunc(s.Entries, func(entry *Entry) bool {
		return slices.Contains(kinds, entry.Kind) && entry.Deployed().FromCluster
	})
}
