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
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// findDaemonsWithoutRoom leaves out the pods that would preempt, which a single loop does not let them do.
func (s *Simulation) findDaemonsWithoutRoom(ctx context.Context) error {
	pods := s.unplacedDaemons()
	if len(pods) == 0 {
		return nil
	}
	trial := s.cluster.Fork()
	trial.RemoveDeadPods()
	trial.RemovePods(slices.DeleteFunc(slices.Clone(trial.Pods.All()), func(pod *v1.Pod) bool { return pod.Spec.NodeName != "" })...)
	binder, err := s.options.Scheduler.NewBinder(ctx, trial, scheduler.BinderOptions{Engine: s.options.Engine})
	if err != nil {
		return err
	}
	reasons := map[types.NamespacedName]string{}
	for _, pod := range pods {
		rejection, err := binder.Explain(ctx, pod, targetNode(pod))
		if err != nil {
			return err
		}
		reasons[kube.NameOf(pod)] = "other pending pods take the room"
		if rejection != nil {
			reasons[kube.NameOf(pod)] = strings.Join(rejection.Messages, ", ")
			trial.Pods.Put(pod)
		}
	}
	bindings, err := binder.Bind(ctx)
	if err != nil {
		return err
	}
	for _, binding := range bindings {
		delete(reasons, kube.NameOf(binding.Pod))
	}
	s.history.Preempting = len(bindings) > 0
	pods = slices.DeleteFunc(pods, func(pod *v1.Pod) bool { return reasons[kube.NameOf(pod)] == "" })
	s.addProblems(ProblemDaemonSetWithoutRoom, pods, kube.Workload, func(pods []*v1.Pod) string {
		nodes := map[string][]string{}
		for _, pod := range pods {
			reason := reasons[kube.NameOf(pod)]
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
	for _, node := range s.cluster.Nodes.All() {
		ready[node.Name], _ = kube.Ready(node)
	}
	return slices.DeleteFunc(slices.Clone(pods), func(pod *v1.Pod) bool { return placed[pod] || !ready[targetNode(pod)] })
}

// targetNode is empty for a pod that names none.
func targetNode(pod *v1.Pod) string {
	node, _ := daemonutil.GetTargetNodeName(pod)
	return node
}
