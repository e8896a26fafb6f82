package decision

import (
	"cmp"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// waitingPods has what was read of each pod that lacks a node, or is about to lose its own.
type waitingPods struct {
	// list is in the cluster's order.
	list   []waitingPod
	groups podGrouper
	// lasting is the last View's reading of the list. It is nil after a change, and if the next View might read it otherwise.
	lasting *PendingPods
}

// waitingPod is what neither time nor the nodes change. It is kept small, since every View goes through them all.
type waitingPod struct {
	// pod is as the autoscaler plans with it. It is nil for one that no longer waits.
	pod *v1.Pod
	// special is nil for a pod that simply takes its turn.
	special            *specialPod
	position, priority int32
	// group is its number in the podGrouper, or 0.
	group int32
}

type specialPod struct {
	// nominated is the cluster's pod, if that has a nominated node.
	nominated                     *v1.Pod
	claimsIgnored, otherScheduler bool
	ignored                       IgnoreReason
	delay                         time.Duration
	delayErr                      error
}

// readPod is false for a pod that does not wait.
func (a *Autoscaler) readPod(pod *v1.Pod, position int) (waitingPod, bool) {
	if kube.Finished(pod) || pod.Spec.NodeName != "" && !a.isAboutToBeEvicted(pod) {
		return waitingPod{}, false
	}

	var special specialPod
	if pod.Spec.NodeName != "" {
		pod = new(*pod)
		pod.Spec.NodeName = ""
		pod.Status.NominatedNodeName = ""
	}
	if pod.Status.NominatedNodeName != "" {
		special.nominated = pod
	}
	if !*a.options.DynamicResourceAllocation && len(pod.Spec.ResourceClaims) > 0 {
		pod = withoutClaims(pod)
		special.claimsIgnored = true
	}
	special.ignored = a.whyIgnored(pod)
	if special.ignored == "" && !kube.IsBuffer(pod) {
		special.otherScheduler = pod.Spec.SchedulerName != "" && pod.Spec.SchedulerName != v1.DefaultSchedulerName
		special.delay, special.delayErr = ScaleUpDelay(a.options, pod)
	}

	read := waitingPod{pod: pod, position: int32(position), priority: corev1helpers.PodPriority(pod)}
	if special != (specialPod{}) {
		read.special = new(special)
	}
	return read, true
}

// isAboutToBeEvicted pods keep their room, and need other room as well.
func (a *Autoscaler) isAboutToBeEvicted(pod *v1.Pod) bool {
	return a.known.isRemoving(pod.Spec.NodeName) && pod.DeletionTimestamp == nil && !kube.StaysOnItsNode(pod) && !a.isExpendable(pod)
}

// whyIgnored leaves out the pod's age.
func (a *Autoscaler) whyIgnored(pod *v1.Pod) IgnoreReason {
	allowed := a.options.AllowedSchedulerNames
	switch {
	case a.options.ProvisioningRequests && kube.ConsumedRequest(pod) != "":
		return IgnoredConsumer
	case pod.DeletionTimestamp != nil:
		return IgnoredBeingDeleted
	case kube.IsBuffer(pod) && !a.isExpendable(pod): // It is injected after upstream has looked at gates and schedulers.
		return ""
	case len(pod.Spec.SchedulingGates) > 0:
		return IgnoredSchedulingGated
	case len(allowed) > 0 && !slices.Contains(allowed, cmp.Or(pod.Spec.SchedulerName, v1.DefaultSchedulerName)):
		return IgnoredOtherScheduler
	case a.isExpendable(pod):
		return IgnoredExpendable
	case kube.IsDaemon(pod):
		return IgnoredDaemonSet
	}
	return ""
}

// ScaleUpDelay lets an annotation lengthen the delay, but not shorten it. The delay holds even with an error.
func ScaleUpDelay(options *Options, pod *v1.Pod) (delay time.Duration, err error) {
	if text, annotated := pod.Annotations[kube.ScaleUpDelayAnnotation]; annotated {
		delay, err = time.ParseDuration(text)
	}
	return max(delay, options.NewPodScaleUpDelay), err
}

func (a *Autoscaler) isExpendable(pod *v1.Pod) bool {
	return IsExpendable(pod, *a.options.ExpendablePriorityCutoff)
}

// IsExpendable reports whether the pod's priority is too low to cause a scale-up.
func IsExpendable(pod *v1.Pod, cutoff int) bool {
	return pod.Spec.Priority != nil && int(*pod.Spec.Priority) < cutoff
}

func (a *Autoscaler) podChanged(change cluster.Change) {
	before, after := cluster.Of[*v1.Pod](change)
	a.waiting.groups.podChanged(before, after)
	if after == a.cluster.Pods.At(change.Position) { // Otherwise a later change replaces it.
		a.setPod(after, change.Position)
	}
	a.followCopiedPod(before, after)
}

// setPod takes the pod that is at a position of the cluster, or nil.
func (a *Autoscaler) setPod(pod *v1.Pod, position int) {
	var read waitingPod
	waits := false
	if pod != nil {
		read, waits = a.readPod(pod, position)
	}

	list := a.waiting.list
	at, listed := slices.BinarySearchFunc(list, position, func(p waitingPod, position int) int { return int(p.position) - position })
	if listed || waits {
		a.waiting.lasting = nil
	}
	switch {
	case listed && waits:
		list[at] = read
	case listed:
		list[at].pod = nil
	case waits:
		a.waiting.list = slices.Insert(list, at, read)
	}
}
