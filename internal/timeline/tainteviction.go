package timeline

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	v1helper "k8s.io/kubernetes/pkg/apis/core/v1/helper"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

const never = time.Duration(math.MaxInt64)

// longestToleration is a century. Anything longer could overflow a Duration.
const longestToleration = 100 * 365 * 24 * 60 * 60

// defaultTolerations are those that an API server gives every pod. One of the pod's own comes first, and so wins.
var defaultTolerations = []v1.Toleration{
	{Key: v1.TaintNodeNotReady, Operator: v1.TolerationOpExists, Effect: v1.TaintEffectNoExecute, TolerationSeconds: new(int64(300))},
	{Key: v1.TaintNodeUnreachable, Operator: v1.TolerationOpExists, Effect: v1.TaintEffectNoExecute, TolerationSeconds: new(int64(300))},
}

// tolerationTimers is the state of the taint eviction controller.
type tolerationTimers struct {
	// started is set once the pods of the input have their timers.
	started bool
	// seen is the cluster's version that has been followed.
	seen int
	// taints has the NoExecute ones of each node that has any.
	taints map[string][]v1.Taint
	byPod  map[types.NamespacedName]tolerationTimer
}

// tolerationTimer runs until a pod has to leave its node.
type tolerationTimer struct {
	pod *v1.Pod
	due time.Duration
}

// startTolerationTimers takes the input's pods to have had their nodes since they were made.
func (s *Simulation) startTolerationTimers() {
	s.tolerations = tolerationTimers{seen: s.cluster.Version(), taints: map[string][]v1.Taint{}, byPod: map[types.NamespacedName]tolerationTimer{}}
	for _, node := range s.cluster.Nodes.All() {
		s.nodeTainted(node)
	}
	s.tolerations.started = true
}

// followTaints takes in the pods and the nodes that have changed. It is called in the tick that changed them.
func (s *Simulation) followTaints() {
	timers := &s.tolerations
	for _, change := range s.cluster.ChangesSince(timers.seen) {
		if _, node := cluster.Of[*v1.Node](change); node != nil {
			s.nodeTainted(node)
		}
		if len(timers.taints) == 0 {
			continue
		}

		before, after := cluster.Of[*v1.Pod](change)
		if after != nil {
			s.setTimer(after)
		} else if before != nil {
			delete(timers.byPod, kube.NameOf(before))
		}
	}
	timers.seen = s.cluster.Version()
}

// nodeTainted takes a node whose taints may have changed.
func (s *Simulation) nodeTainted(node *v1.Node) {
	taints := kube.NoExecuteTaints(node)
	if slices.Equal(taints, s.tolerations.taints[node.Name]) {
		return
	}

	s.tolerations.taints[node.Name] = taints
	for _, pod := range s.cluster.PodsOn(node.Name) {
		s.setTimer(pod)
	}
}

// setTimer starts, keeps or cancels the pod's timer.
func (s *Simulation) setTimer(pod *v1.Pod) {
	name := kube.NameOf(pod)
	due := s.endOfToleration(pod)
	if due == never {
		delete(s.tolerations.byPod, name)
		return
	}
	if running, exists := s.tolerations.byPod[name]; exists && running.pod.UID == pod.UID {
		due = min(due, running.due)
	}
	s.tolerations.byPod[name] = tolerationTimer{pod, due}
}

// endOfToleration is never for a pod that may stay.
func (s *Simulation) endOfToleration(pod *v1.Pod) time.Duration {
	taints := s.tolerations.taints[pod.Spec.NodeName]
	if len(taints) == 0 || pod.DeletionTimestamp != nil || kube.IsMirror(pod) {
		return never
	}
	tolerated, used := v1helper.GetMatchingTolerations(logr.Discard(), taints, admittedTolerations(pod))
	if !tolerated {
		return s.now
	}

	end := never
	for i, toleration := range used {
		if toleration.TolerationSeconds != nil {
			seconds := min(max(0, *toleration.TolerationSeconds), longestToleration)
			end = min(end, s.toleratedSince(pod, &taints[i])+time.Duration(seconds)*time.Second)
		}
	}
	return end
}

// toleratedSince is now, but for a pod that the input shows under the taint already.
func (s *Simulation) toleratedSince(pod *v1.Pod, taint *v1.Taint) time.Duration {
	if s.tolerations.started || taint.TimeAdded.IsZero() {
		return s.now
	}
	since := max(taint.TimeAdded.Sub(s.start), pod.CreationTimestamp.Sub(s.start))
	return min(since, 0)
}

// admittedTolerations adds those that a pod which was written by hand would have on a cluster.
func admittedTolerations(pod *v1.Pod) []v1.Toleration {
	spec := v1.PodSpec{Tolerations: slices.Clone(pod.Spec.Tolerations)}
	if kube.IsDaemon(pod) {
		daemonutil.AddOrUpdateDaemonPodTolerations(&spec)
	}
	return append(spec.Tolerations, defaultTolerations...)
}

// evictForNoExecuteTaints deletes the pods whose toleration has ended, whatever their budgets.
func (s *Simulation) evictForNoExecuteTaints(context.Context) error {
	s.evictUntil(s.now)
	return nil
}

func (s *Simulation) evictUntil(end time.Duration) {
	s.followTaints()
	var pods []*v1.Pod
	for _, timer := range s.tolerations.byPod {
		if timer.due <= end {
			pods = append(pods, timer.pod)
		}
	}
	s.sortByPosition(pods)

	for _, pod := range pods {
		s.deleteOnItsNode(pod)
	}
}

// deleteOnItsNode leaves the pod Terminating if no kubelet can stop it.
func (s *Simulation) deleteOnItsNode(pod *v1.Pod) {
	if !kube.KeepsDeletedPods(s.cluster.Nodes.Named(pod.Spec.NodeName)) {
		s.removePods(pod)
		return
	}
	s.plane.noteLoss(pod)
	s.leaveTerminating(kube.Terminating(pod))
	s.tick.PodsDeleted++
}

func (s *Simulation) sortByPosition(pods []*v1.Pod) {
	positions := make(map[*v1.Pod]int, len(pods))
	for _, pod := range pods {
		positions[pod], _ = s.cluster.Pods.Position(kube.NameOf(pod))
	}
	slices.SortFunc(pods, func(a, b *v1.Pod) int { return positions[a] - positions[b] })
}
