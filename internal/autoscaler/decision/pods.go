package decision

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// PendingPods are the pods without a node.
type PendingPods struct {
	// Count is how many of them get an outcome.
	Count int
	// Queue is the order in which they are tried on the present nodes. Groups holds the same pods.
	Queue  []*v1.Pod
	Groups []*equivalence.PodGroup

	Ignored map[IgnoreReason][]*v1.Pod
	// Nominated pods get no outcome, since the autoscaler takes them to have their node.
	Nominated []*v1.Pod
	// NonTriggering pods are in the Queue, and take room that is there, but never cause a scale-up.
	NonTriggering map[*v1.Pod]bool

	// injectedGroups is how many of the Groups are injected.
	injectedGroups int
}

// readPods separates the pods that occupy a node from the pending ones.
func (a *Autoscaler) readPods() (running []*v1.Pod, pending *PendingPods) {
	pending = &PendingPods{Ignored: map[IgnoreReason][]*v1.Pod{}, NonTriggering: map[*v1.Pod]bool{}}
	all := a.input.Cluster.Pods
	running = make([]*v1.Pod, 0, len(all))
	pending.Queue = make([]*v1.Pod, 0, len(all))
	for _, injected := range a.input.Injected {
		if injected.ByPriority {
			all = append(slices.Clip(all), injected.Pods...)
		} else {
			pending.inject(injected, a.options.Scheduler.BuildPodGroups(injected.Pods))
		}
	}
	pending.injectedGroups = len(pending.Groups)
	first := len(pending.Queue)
	inOrder := true
	lastPriority := int32(0)
	for _, pod := range all {
		if kube.Finished(pod) {
			continue
		}
		if node := kube.NodeOf(pod); node != "" && (pod.Spec.NodeName != "" || a.nodes.byName[node] != nil || a.release.Has(releases.NominationsAreBindings)) {
			if pod.Spec.NodeName == "" {
				pending.Nominated = append(pending.Nominated, pod)
			}
			if a.isExpendable(pod) {
				continue
			}
			running = append(running, pod)
			if !a.nodes.removing[pod.Spec.NodeName] || pod.DeletionTimestamp != nil || kube.StaysOnItsNode(pod) {
				continue
			}
			pod = new(*pod) // It is about to be evicted, so it needs other room as well.
			pod.Spec.NodeName = ""
			pod.Status.NominatedNodeName = ""
		}
		if !*a.options.DynamicResourceAllocation && len(pod.Spec.ResourceClaims) > 0 {
			pod = a.withoutClaims(pod)
		}
		pending.Count++
		if reason := a.whyIgnored(pod); reason != "" {
			pending.Ignored[reason] = append(pending.Ignored[reason], pod)
			if reason != IgnoredDaemonSet && reason != IgnoredTooYoung { // Upstream drops these two only after it has placed them.
				continue
			}
			pending.NonTriggering[pod] = true
		}
		priority := corev1helpers.PodPriority(pod)
		inOrder = inOrder && (len(pending.Queue) == first || priority <= lastPriority)
		lastPriority = priority
		pending.Queue = append(pending.Queue, pod)
	}
	if !inOrder {
		slices.SortStableFunc(pending.Queue[first:], func(a, b *v1.Pod) int {
			return cmp.Compare(corev1helpers.PodPriority(b), corev1helpers.PodPriority(a))
		})
	}
	return running, pending
}

// groupPending goes on after the injected pods, which have their groups.
func (a *Autoscaler) groupPending() {
	own := a.pending.Queue
	for _, group := range a.pending.Groups {
		own = own[len(group.Pods):]
	}
	a.pending.Groups = append(a.pending.Groups, a.options.Scheduler.BuildPodGroupsAmong(own, a.input.podSpecs)...)
}

// podSpecs yields those of all pods that a loop can meet.
func (in *Input) podSpecs(yield func(*v1.PodSpec) bool) {
	lists := [][]*v1.Pod{in.Cluster.Pods}
	for _, injected := range in.Injected {
		lists = append(lists, injected.Pods)
	}
	for _, info := range in.NodeGroupInfos {
		if info.Template != nil {
			lists = append(lists, info.Template.Pods)
		}
		if info.RealNode != nil { // The groups are tried on it too, for a warning.
			lists = append(lists, info.RealNode.Pods)
		}
	}
	for _, set := range in.DaemonSets {
		lists = append(lists, []*v1.Pod{{Spec: set.Spec.Template.Spec}})
	}
	for _, pods := range lists {
		if slices.ContainsFunc(pods, func(pod *v1.Pod) bool { return !yield(&pod.Spec) }) {
			return
		}
	}
}

func (p *PendingPods) inject(injected InjectedPods, groups []*equivalence.PodGroup) {
	p.Queue = append(p.Queue, injected.Pods...)
	p.Groups = append(p.Groups, groups...)
	if !injected.NonTriggering {
		p.Count += len(injected.Pods)
		return
	}
	for _, pod := range injected.Pods {
		p.NonTriggering[pod] = true
	}
}

// shuffled is the Queue with the groups of each priority taking turns at random. A group's own pods keep their order.
func (p *PendingPods) shuffled(random *rand.Rand) []*v1.Pod {
	turns := make([]int, 0, len(p.Queue))
	priorities := make([]int32, len(p.Groups))
	for i := p.injectedGroups; i < len(p.Groups); i++ {
		priorities[i] = corev1helpers.PodPriority(p.Groups[i].Pods[0])
		for range p.Groups[i].Pods {
			turns = append(turns, i)
		}
	}
	random.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
	if len(turns) > 0 && priorities[p.injectedGroups] != priorities[len(p.Groups)-1] { // The groups are in the order of their priority.
		slices.SortStableFunc(turns, func(a, b int) int { return cmp.Compare(priorities[b], priorities[a]) })
	}
	queue := slices.Clone(p.Queue)
	taken := make([]int, len(p.Groups))
	for i, group := range turns {
		queue[len(queue)-len(turns)+i] = p.Groups[group].Pods[taken[group]]
		taken[group]++
	}
	return queue
}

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
	delay, err := ScaleUpDelay(a.options, pod)
	if err != nil {
		workload := kube.Workload(pod)
		a.diagnostics.AddNew(diag.NoEffect.New(diag.Workload(workload), "%s: annotation %s is ignored: %v", workload, kube.ScaleUpDelayAnnotation, err))
	}
	if a.isYounger(pod.CreationTimestamp.Time, delay) {
		return IgnoredTooYoung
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

// isYounger is false for something that has no time.
func (a *Autoscaler) isYounger(since time.Time, age time.Duration) bool {
	return age > 0 && !since.IsZero() && a.now().Sub(since) < age
}

// Triggering drops the non-triggering pods. It returns the list itself when it has none.
func (p *PendingPods) Triggering(pods []*v1.Pod) []*v1.Pod {
	nonTriggering := func(pod *v1.Pod) bool { return p.NonTriggering[pod] }
	if len(p.NonTriggering) == 0 || !slices.ContainsFunc(pods, nonTriggering) {
		return pods
	}
	return slices.DeleteFunc(slices.Clone(pods), nonTriggering)
}

func (a *Autoscaler) isExpendable(pod *v1.Pod) bool {
	return IsExpendable(pod, *a.options.ExpendablePriorityCutoff)
}

// IsExpendable reports whether the pod's priority is too low to cause a scale-up.
func IsExpendable(pod *v1.Pod, cutoff int) bool {
	return pod.Spec.Priority != nil && int(*pod.Spec.Priority) < cutoff
}
