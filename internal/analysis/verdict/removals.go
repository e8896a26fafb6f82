package verdict

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// removedWorkloads are those of the dump that the earlier manifests have, and the later ones lack.
// They stay in the run, since a pipeline may not delete them.
func removedWorkloads(before, after *timeline.History) sets.Set[controllers.AskKey] {
	removed := sets.New[controllers.AskKey]()
	store := after.Source().Controllers.Store()
	for key, ask := range asksOf(before) {
		if isLeftToTheDump(ask.Origin, store) {
			removed.Insert(key)
		}
	}
	return removed
}

// removedNames leaves out a name that another workload keeps, since pods are told apart by that alone.
func removedNames(before, after *timeline.History) sets.Set[string] {
	removed := removedWorkloads(before, after)
	names := sets.New[string]()
	for key := range removed {
		names.Insert(key.Workload)
	}
	for key, ask := range asksOf(before) {
		if !removed.Has(key) && !ask.Dormant {
			names.Delete(key.Workload)
		}
	}
	return names
}

// mountedClaims names, as namespace/name, those of the workloads that are not removed.
func mountedClaims(h *timeline.History, removed sets.Set[controllers.AskKey]) sets.Set[string] {
	claims := sets.New[string]()
	for key, ask := range asksOf(h) {
		if removed.Has(key) {
			continue
		}
		for _, volume := range ask.Template.Spec.Volumes {
			if source := volume.PersistentVolumeClaim; source != nil {
				claims.Insert(ask.Origin.Object.GetNamespace() + "/" + source.ClaimName)
			}
		}
	}
	return claims
}

// examineRemovals gives hope to the pods that the removed workloads are in the way of.
func (q *inquiry) examineRemovals() {
	if len(q.change.removed) == 0 {
		return
	}
	q.diagnostics.Add(diag.RoomMayBeFreed.New(diag.Flag("after"), "what the manifests no longer have is simulated as if it stayed (%s); "+
		"give it 0 replicas to free its room", words.Some(sets.List(q.change.removed), mostNames)))
}

// fitsAfterRemovals reports whether some node would take the pod, were the removed workloads deleted.
func (q *inquiry) fitsAfterRemovals(ctx context.Context, pod *v1.Pod) (bool, error) {
	if q.pruned == nil {
		cluster := q.history.Last.Cluster.Objects()
		cluster.Pods = slices.DeleteFunc(slices.Clone(cluster.Pods), func(other *v1.Pod) bool {
			return other.Spec.NodeName == "" || q.change.removed.Has(kube.Workload(other))
		})
		options := q.history.Last.Flags
		snapshot, err := options.Scheduler.NewSnapshot(ctx, cluster, options.Engine)
		if err != nil {
			return false, err
		}
		q.pruned = snapshot
	}
	rejections, err := q.pruned.Rejections(ctx, pod)
	return slices.Contains(rejections, nil), err
}
