package orchestrator

import (
	"cmp"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// pendingPods are the pods without a node.
type pendingPods struct {
	count int
	// queue is in priority order, and groups holds the same pods. No loop writes to either.
	queue  []*v1.Pod
	groups []*equivalence.PodGroup

	ignored map[IgnoreReason][]*v1.Pod
	// bystanders are ignored, but in the queue all the same: upstream lets them take room that is already there.
	bystanders map[*v1.Pod]bool
}

// sortPods separates the pods that occupy a node from the pending ones.
func (s *simulation) sortPods(scheduler *simulator.Scheduler) (running []*v1.Pod, pending pendingPods) {
	pending.ignored, pending.bystanders = map[IgnoreReason][]*v1.Pod{}, map[*v1.Pod]bool{}
	all := s.input.Cluster.Pods
	running, pending.queue = make([]*v1.Pod, 0, len(all)), make([]*v1.Pod, 0, len(all))
	inOrder, lastPriority := true, int32(0)
	for _, pod := range all {
		if kube.Finished(pod) {
			continue
		}
		if kube.NodeOf(pod) != "" {
			if !s.isExpendable(pod) {
				running = append(running, pod)
			}
			continue
		}
		pending.count++
		if reason := s.whyIgnored(pod); reason != "" {
			pending.ignored[reason] = append(pending.ignored[reason], pod)
			if reason != IgnoredDaemonSet && reason != IgnoredTooYoung {
				continue
			}
			pending.bystanders[pod] = true
		}
		priority := corev1helpers.PodPriority(pod)
		inOrder, lastPriority = inOrder && (len(pending.queue) == 0 || priority <= lastPriority), priority
		pending.queue = append(pending.queue, pod)
	}
	if !inOrder {
		slices.SortStableFunc(pending.queue, func(a, b *v1.Pod) int {
			return cmp.Compare(corev1helpers.PodPriority(b), corev1helpers.PodPriority(a))
		})
	}
	pending.groups = scheduler.BuildPodGroups(pending.queue)
	return running, pending
}

func (s *simulation) isExpendable(pod *v1.Pod) bool {
	return pod.Spec.Priority != nil && int(*pod.Spec.Priority) < s.options.expendableCutoff()
}

func (s *simulation) whyIgnored(pod *v1.Pod) IgnoreReason {
	allowed := s.options.AllowedSchedulerNames
	switch {
	case pod.DeletionTimestamp != nil:
		return IgnoredBeingDeleted
	case len(pod.Spec.SchedulingGates) > 0:
		return IgnoredSchedulingGated
	case len(allowed) > 0 && !slices.Contains(allowed, cmp.Or(pod.Spec.SchedulerName, v1.DefaultSchedulerName)):
		return IgnoredOtherScheduler
	case s.isExpendable(pod):
		return IgnoredExpendable
	case kube.IsDaemon(pod):
		return IgnoredDaemonSet
	case s.isYounger(pod.CreationTimestamp.Time, s.scaleUpDelay(pod)):
		return IgnoredTooYoung
	}
	return ""
}

// scaleUpDelay lets an annotation lengthen the delay, but not shorten it.
func (s *simulation) scaleUpDelay(pod *v1.Pod) time.Duration {
	text, annotated := pod.Annotations[kube.ScaleUpDelayAnnotation]
	if !annotated {
		return s.options.NewPodScaleUpDelay
	}
	delay, err := time.ParseDuration(text)
	if err != nil {
		s.warnf("%s: annotation %s is ignored: %v", kube.Workload(pod), kube.ScaleUpDelayAnnotation, err)
	}
	return max(delay, s.options.NewPodScaleUpDelay)
}

// isYounger takes something with no time to be old.
func (s *simulation) isYounger(since time.Time, age time.Duration) bool {
	return age > 0 && !since.IsZero() && s.now().Sub(since) < age
}

// withoutBystanders returns the list itself when it has none.
func (p *pendingPods) withoutBystanders(pods []*v1.Pod) []*v1.Pod {
	isBystander := func(pod *v1.Pod) bool { return p.bystanders[pod] }
	if len(p.bystanders) == 0 || !slices.ContainsFunc(pods, isBystander) {
		return pods
	}
	return slices.DeleteFunc(slices.Clone(pods), isBystander)
}
