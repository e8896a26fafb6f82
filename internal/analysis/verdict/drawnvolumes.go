package verdict

import (
	"context"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/storage/volume"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// examineDrawnVolumes doubts a pod whose new volume could have been made in a zone that has no place for it.
func (q *inquiry) examineDrawnVolumes(ctx context.Context) error {
	h := q.history
	if len(h.DrawnVolumes) == 0 {
		return nil
	}
	examined := sets.New[string]()
	for _, claim := range slices.SortedFunc(maps.Keys(h.DrawnVolumes), func(a, b types.NamespacedName) int { return strings.Compare(a.String(), b.String()) }) {
		for _, pod := range h.Last.Cluster.PodsMounting(claim) {
			workload := kube.Workload(pod)
			if examined.Has(workload) {
				continue
			}
			examined.Insert(workload)
			everywhere, err := q.hasPlaceBesideEach(ctx, pod, h.DrawnVolumes[claim])
			if err != nil {
				return err
			}
			if !everywhere {
				q.add(diag.PodsMayNotStart.New(diag.Workload(workload), "claim %s of %s is bound at once, in a zone that is chance, "+
					"and not every zone has room for its pod; give its StorageClass the mode WaitForFirstConsumer", claim.Name, workload), 1)
			}
		}
	}
	return nil
}

// hasPlaceBesideEach reports whether each volume is within reach of the pod's own node, of another that has room for it, or of a new one.
func (q *inquiry) hasPlaceBesideEach(ctx context.Context, bound *v1.Pod, candidates []*v1.PersistentVolume) (bool, error) {
	last := q.history.Last
	pod := new(*bound)
	pod.Spec.NodeName = ""
	pod.Spec.Volumes = slices.DeleteFunc(slices.Clone(pod.Spec.Volumes), func(own v1.Volume) bool {
		return q.history.DrawnVolumes[types.NamespacedName{Namespace: pod.Namespace, Name: kube.ClaimName(pod, &own)}] != nil
	})
	rejections, err := last.Snapshot.Rejections(ctx, pod)
	if err != nil {
		return false, err
	}
	places := []*v1.Node{last.Cluster.Nodes.Named(bound.Spec.NodeName)}
	nodes := last.Layout().Nodes
	for i, rejection := range rejections {
		if rejection == nil {
			places = append(places, last.Cluster.Nodes.Named(nodes[i].Name))
		}
	}
	for _, group := range last.Groups {
		if group.Template == nil || len(group.Skips) > 0 {
			continue
		}
		rejections, err := last.Snapshot.Check(ctx, group.Template, []*equivalence.PodGroup{{Pods: []*v1.Pod{pod}}})
		if err != nil {
			return false, err
		}
		if rejections[0] == nil {
			places = append(places, group.Template.Node)
		}
	}

	for _, candidate := range candidates {
		reaches := func(node *v1.Node) bool {
			return node != nil && volume.CheckNodeAffinity(candidate, node.Labels) == nil
		}
		if !slices.ContainsFunc(places, reaches) {
			return false, nil
		}
	}
	return true, nil
}
