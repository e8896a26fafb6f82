package verdict

import (
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// longestStart is more than pulling a large image takes.
const longestStart = 10 * time.Minute

// examineBoundPods looks at the input's pods that have a node, and do not run there or will not stay.
func (q *inquiry) examineBoundPods() {
	cluster := q.history.Last.Cluster.Objects()
	if len(cluster.Nodes) == 0 {
		return
	}
	failing := failingNodes(cluster.Nodes)
	now := sync.OnceValue(q.inputTime)
	var unstarted, evicted []*v1.Pod
	for _, pod := range cluster.Pods {
		if pod.Spec.NodeName == "" {
			continue
		}
		if node := failing[pod.Spec.NodeName]; node != nil {
			if !kube.StaysOnItsNode(pod) && !kube.Finished(pod) && !outlasts(pod, node) {
				evicted = append(evicted, pod)
			}
		} else if since := kube.BoundAndPendingSince(pod); !since.IsZero() && now().Sub(since) >= longestStart {
			unstarted = append(unstarted, pod)
		}
	}
	for workload, pods := range inOrder(q.withoutNewlyBound(unstarted)) {
		q.add(diag.NotStarted.New(diag.Workload(workload), "%s has %s with a node for over %v minutes, and still in the phase Pending",
			workload, words.Count(len(pods), "pod"), longestStart.Minutes()), len(pods))
	}
	for workload, pods := range inOrder(evicted) {
		q.add(diag.NodeFails.New(diag.Workload(workload), "%s has %s on a node that is not ready or evicts its pods, such as %s; "+
			"what follows is not simulated, and --lose-nodes asks what if it goes", workload, words.Count(len(pods), "pod"), pods[0].Spec.NodeName), len(pods))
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

// failingNodes has, by name, those that are not ready or have a NoExecute taint.
func failingNodes(nodes []*v1.Node) map[string]*v1.Node {
	failing := map[string]*v1.Node{}
	for _, node := range nodes {
		if isDown(node) || slices.ContainsFunc(node.Spec.Taints, evicts) {
			failing[node.Name] = node
		}
	}
	return failing
}

func isDown(node *v1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c v1.NodeCondition) bool { return c.Type == v1.NodeReady && c.Status != v1.ConditionTrue })
}

func evicts(taint v1.Taint) bool { return taint.Effect == v1.TaintEffectNoExecute }

// outlasts reports whether the node is up, and the pod tolerates its NoExecute taints for good.
func outlasts(pod *v1.Pod, node *v1.Node) bool {
	lasting := slices.DeleteFunc(slices.Clone(pod.Spec.Tolerations), func(t v1.Toleration) bool { return t.TolerationSeconds != nil })
	untolerated := func(taint v1.Taint) bool {
		return evicts(taint) && !corev1helpers.TolerationsTolerateTaint(logr.Discard(), lasting, &taint, true)
	}
	return !isDown(node) && !slices.ContainsFunc(node.Spec.Taints, untolerated)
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
