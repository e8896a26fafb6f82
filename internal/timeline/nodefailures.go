package timeline

import (
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// nodeFailureTimes are those at which a toleration ends, or the autoscaler stops waiting for an unreachable node.
func (s *Simulation) nodeFailureTimes() []time.Duration {
	s.followTaints()
	next := never
	for _, timer := range s.tolerations.byPod {
		next = min(next, timer.due)
	}

	for _, node := range s.takenForStarting() {
		next = min(next, s.endOfStartup(node))
	}
	if next == never {
		return nil
	}
	return []time.Duration{next}
}

// takenForStarting lists the unreachable nodes that are so young that the autoscaler may count on them for pending pods.
func (s *Simulation) takenForStarting() []*v1.Node {
	if len(s.history.Last.Pending.Queue) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.unreachable), func(node *v1.Node) bool {
		return node.CreationTimestamp.IsZero() || s.endOfStartup(node) <= s.now || s.cluster.Nodes.Named(node.Name) == nil
	})
}

func (s *Simulation) endOfStartup(node *v1.Node) time.Duration {
	return node.CreationTimestamp.Add(*s.options.MaxNodeStartupTime).Sub(s.start)
}

// describeNodeFailures says what is still to come of them.
func (s *Simulation) describeNodeFailures() []string {
	var changes []string
	for _, timer := range s.tolerations.byPod {
		changes = append(changes, kube.Workload(timer.pod)+" has pods that a NoExecute taint evicts when their toleration ends")
	}
	for _, node := range s.takenForStarting() {
		changes = append(changes, "the autoscaler takes the unreachable node "+node.Name+" to be starting")
	}
	slices.Sort(changes)
	return slices.Compact(changes)
}

// strandedPods leaves out those that are yet to be evicted.
func (s *Simulation) strandedPods() []*v1.Pod {
	s.followTaints()
	var stranded []*v1.Pod
	for _, node := range s.unreachable {
		for _, pod := range s.cluster.PodsOn(node.Name) {
			_, leaves := s.tolerations.byPod[kube.NameOf(pod)]
			if !leaves && s.plane.controllers.IsStranded(pod) {
				stranded = append(stranded, pod)
			}
		}
	}
	return stranded
}

func (s *Simulation) whyStranded(pods []*v1.Pod) string {
	var names []string
	for _, pod := range pods {
		names = append(names, pod.Spec.NodeName)
	}
	nodes := words.Some(slices.Compact(names), 3)

	pod := pods[0]
	switch {
	case pod.DeletionTimestamp != nil:
		return "they stay Terminating on " + nodes + ", and their controller waits for that; delete the Node, or taint it " + v1.TaintNodeOutOfService
	case len(s.tolerations.taints[pod.Spec.NodeName]) == 0:
		return "so many nodes are down that Kubernetes evicts nothing from " + nodes
	}
	return "they tolerate the taints of " + nodes + " for good"
}
