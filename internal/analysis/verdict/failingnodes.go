package verdict

import (
	"slices"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	v1helper "k8s.io/kubernetes/pkg/apis/core/v1/helper"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// What a run leaves open of a pod on a node that fails.
const (
	afterOneLoop  = "on a node that is down or evicts its pods, such as %s; add --until-stable to see what follows"
	neverEvicted  = "that nothing evicts from a node which is not ready, such as %s, so it may not run"
	maybeReplaced = "that stays Terminating on an unreachable node, such as %s, and its operator may wait for that"
)

// simulatedOwners are the kinds of which it is known whether they replace a pod that is still terminating.
var simulatedOwners = []string{"ReplicaSet", "ReplicationController", "StatefulSet", "Job"}

// examineFailingNodes looks at the pods that the run leaves on a node that is down or has a NoExecute taint.
func (q *inquiry) examineFailingNodes(nodes []*v1.Node) {
	open := map[string][]*v1.Pod{}
	for _, node := range nodes {
		if !kube.Down(node) && len(kube.NoExecuteTaints(node)) == 0 {
			continue
		}
		for _, pod := range q.history.Last.Cluster.PodsOn(node.Name) {
			doubt := q.doubtOf(pod, node)
			open[doubt] = append(open[doubt], pod)
		}
	}

	for _, doubt := range []string{afterOneLoop, neverEvicted, maybeReplaced} {
		for workload, pods := range inOrder(open[doubt]) {
			q.add(diag.NodeFails.New(diag.Workload(workload), "%s has %s "+doubt, workload, words.Count(len(pods), "pod"), pods[0].Spec.NodeName), len(pods))
		}
	}
}

// doubtOf is empty if the run tells what becomes of the pod.
func (q *inquiry) doubtOf(pod *v1.Pod, node *v1.Node) string {
	owner := metav1.GetControllerOfNoCopy(pod)
	terminating := pod.DeletionTimestamp != nil
	switch {
	case kube.StaysOnItsNode(pod) || outlasts(pod, node):
		return ""
	case terminating && (owner == nil || owner.Kind == "ReplicaSet" || !kube.KeepsDeletedPods(node)):
		return ""
	case terminating && !slices.Contains(simulatedOwners, owner.Kind):
		return maybeReplaced
	case q.history.End == timeline.AfterOneLoop:
		return afterOneLoop
	case q.history.End == timeline.AtRest && !kube.Unreachable(node):
		return neverEvicted
	}
	return ""
}

// outlasts reports whether the node is up, and the pod tolerates its NoExecute taints for good.
func outlasts(pod *v1.Pod, node *v1.Node) bool {
	tolerated, used := v1helper.GetMatchingTolerations(logr.Discard(), kube.NoExecuteTaints(node), pod.Spec.Tolerations)
	timed := slices.ContainsFunc(used, func(t v1.Toleration) bool { return t.TolerationSeconds != nil })
	return !kube.Down(node) && tolerated && !timed
}
