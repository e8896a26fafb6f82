package verdict

import (
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// examineBoundPods looks at the input's pods that have a node, and do not start there.
func (q *inquiry) examineBoundPods() {
	cluster := q.history.Last.Cluster.Objects()
	if len(cluster.Nodes) == 0 {
		return
	}
	q.examineFailingNodes(cluster.Nodes)

	now := sync.OnceValue(q.inputTime)
	var unstarted []*v1.Pod
	for _, pod := range cluster.Pods {
		since := kube.BoundAndPendingSince(pod)
		if since.IsZero() || now().Sub(since) < objects.LongestStart {
			continue
		}
		if node := q.history.Last.Cluster.Nodes.Named(pod.Spec.NodeName); node == nil || !kube.Down(node) {
			unstarted = append(unstarted, pod)
		}
	}
	for workload, pods := range inOrder(q.withoutNewlyBound(unstarted)) {
		q.add(diag.NotStarted.New(diag.Workload(workload), "%s has %s with a node for over %v minutes, and still in the phase Pending",
			workload, words.Count(len(pods), "pod"), objects.LongestStart.Minutes()), len(pods))
	}
}

// withoutNewlyBound drops the pods that this run bound, which keep the phase that they had.
func (q *inquiry) withoutNewlyBound(pods []*v1.Pod) []*v1.Pod {
	if len(pods) == 0 {
		return nil
	}
	bound := sets.New(kube.Keys(slices.Concat(q.history.Pods.Fit, q.history.Pods.Triggered))...)
	return slices.DeleteFunc(pods, func(pod *v1.Pod) bool { return bound.Has(kube.Key(pod)) })
}

func (q *inquiry) inputTime() time.Time {
	input := &q.history.Input
	if input.Now.IsZero() {
		return kube.Newest(input.Cluster.Nodes, input.Cluster.Pods)
	}
	return input.Now
}

// inOrder yields the pods of each workload, by its name.
func inOrder(pods []*v1.Pod) iter.Seq2[string, []*v1.Pod] {
	return func(yield func(string, []*v1.Pod) bool) {
		byWorkload := kube.ByWorkload(pods)
		for _, workload := range slices.Sorted(maps.Keys(byWorkload)) {
			if !yield(workload, byWorkload[workload]) {
				return
			}
		}
	}
}
