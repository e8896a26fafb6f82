package timeline

import (
	"context"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// findDaemonsWithoutRoom leaves out the pods that would preempt, which a single loop does not let them do.
func (s *Simulation) findDaemonsWithoutRoom(ctx context.Context) error {
	pods := s.unplacedDaemons()
	cluster := s.history.Last.Input.Cluster
	if len(pods) == 0 {
		return nil
	}
	cluster.Pods = slices.DeleteFunc(slices.Clone(cluster.Pods), func(pod *v1.Pod) bool { return pod.Spec.NodeName == "" })
	binder, err := s.options.Scheduler.NewBinder(ctx, cluster, simulator.BinderOptions{Engine: s.options.Engine})
	if err != nil {
		return err
	}
	reasons := map[types.NamespacedName]string{}
	for _, pod := range pods {
		rejection, err := binder.Explain(ctx, pod, targetNode(pod))
		if err != nil {
			return err
		}
		reasons[nameOf(pod)] = "other pending pods take the room"
		if rejection != nil {
			reasons[nameOf(pod)] = strings.Join(rejection.Messages, ", ")
			binder.Add(simulator.Cluster{Pods: []*v1.Pod{pod}})
		}
	}
	bindings, err := binder.Bind(ctx)
	if err != nil {
		return err
	}
	for _, binding := range bindings {
		delete(reasons, nameOf(binding.Pod))
	}
	s.history.Preempting = len(bindings) > 0
	pods = slices.DeleteFunc(pods, func(pod *v1.Pod) bool { return reasons[nameOf(pod)] == "" })
	s.addProblems(ProblemDaemonSetWithoutRoom, pods, kube.Workload, func(pods []*v1.Pod) string {
		nodes := map[string][]string{}
		for _, pod := range pods {
			reason := reasons[nameOf(pod)]
			nodes[reason] = append(nodes[reason], targetNode(pod))
		}
		var parts []string
		for _, reason := range slices.Sorted(maps.Keys(nodes)) {
			parts = append(parts, reason+" on "+words.Some(nodes[reason], 3))
		}
		return strings.Join(parts, "; ")
	})
	return nil
}

// unplacedDaemons passes over the nodes that are not ready, where a pod may only be waiting for that.
func (s *Simulation) unplacedDaemons() []*v1.Pod {
	last := s.history.Last
	pods := last.Pending.Ignored[decision.IgnoredDaemonSet]
	if len(pods) == 0 {
		return nil
	}
	placed := map[*v1.Pod]bool{}
	ready := map[string]bool{}
	for pod := range s.history.Layout.Placed() {
		placed[pod] = true
	}
	for _, node := range last.Input.Cluster.Nodes {
		ready[node.Name], _ = kube.Ready(node)
	}
	return slices.DeleteFunc(slices.Clone(pods), func(pod *v1.Pod) bool { return placed[pod] || !ready[targetNode(pod)] })
}

// targetNode is empty for a pod that names none.
func targetNode(pod *v1.Pod) string {
	node, _ := daemonutil.GetTargetNodeName(pod)
	return node
}
