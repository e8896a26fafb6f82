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

// listPending sorts the waiting pods into their lists. It returns those of the Queue that follow the injected ones.
func (v *View) listPending() []*waitingPod {
	pending := &PendingPods{Ignored: map[IgnoreReason][]*v1.Pod{}, NonTriggering: map[*v1.Pod]bool{}}
	v.pending = pending
	v.waiting.lasting = nil
	if len(v.moment.Injected) == 0 {
		v.waiting.lasting = pending
	}
	var byPriority []waitingPod
	for _, injected := range v.moment.Injected {
		if !injected.ByPriority {
			pending.inject(injected, v.options.Scheduler.BuildPodGroups(injected.Pods))
			continue
		}
		for _, pod := range injected.Pods {
			if read, waits := v.readPod(pod, 0); waits {
				byPriority = append(byPriority, read)
			}
		}
	}
	pending.injectedGroups = len(pending.Groups)

	v.waiting.list = slices.DeleteFunc(v.waiting.list, func(p waitingPod) bool { return p.pod == nil })
	queued := make([]*waitingPod, 0, len(v.waiting.list)+len(byPriority))
	for _, list := range [][]waitingPod{v.waiting.list, byPriority} {
		for i := range list {
			if p := &list[i]; v.countPending(p) {
				queued = append(queued, p)
			}
		}
	}

	higherFirst := func(a, b *waitingPod) int { return cmp.Compare(b.priority, a.priority) }
	if !slices.IsSortedFunc(queued, higherFirst) {
		slices.SortStableFunc(queued, higherFirst)
	}
	pending.Queue = slices.Grow(pending.Queue, len(queued))
	for _, p := range queued {
		pending.Queue = append(pending.Queue, p.pod)
	}
	return queued
}

// countPending notes a pod as nominated, ignored or plainly pending, and reports whether it belongs in the Queue.
func (v *View) countPending(p *waitingPod) bool {
	pending := v.pending
	if p.special != nil && *p.special != (specialPod{ignored: p.special.ignored}) { // It depends on the moment, or has a warning.
		v.waiting.lasting = nil
	}
	if p.special != nil && v.isNominated(p.special.nominated) {
		pending.Nominated = append(pending.Nominated, p.special.nominated)
		return false
	}
	pending.Count++
	if p.special == nil {
		return true
	}

	v.warnOfPod(p)
	reason := p.special.ignored
	if v.isYounger(p.pod.CreationTimestamp.Time, p.special.delay) {
		reason = IgnoredTooYoung
	}
	if lacks := v.moment.LacksScheduler; p.special.otherScheduler && lacks != nil && lacks(p.pod) {
		reason = IgnoredOtherScheduler
	}
	if reason == "" {
		return true
	}
	pending.Ignored[reason] = append(pending.Ignored[reason], p.pod)
	if reason != IgnoredDaemonSet && reason != IgnoredTooYoung { // Upstream drops these two only after it has placed them.
		return false
	}
	pending.NonTriggering[p.pod] = true
	return true
}

// isNominated is false for nil.
func (v *View) isNominated(pod *v1.Pod) bool {
	return pod != nil && (v.known.node(pod.Status.NominatedNodeName) != nil || v.release.Has(releases.NominationsAreBindings))
}

func (v *View) warnOfPod(p *waitingPod) {
	if p.special.claimsIgnored {
		v.diagnostics.AddNew(claimsIgnored)
	}
	if err := p.special.delayErr; err != nil {
		workload := kube.Workload(p.pod)
		v.diagnostics.AddNew(diag.NoEffect.New(diag.Workload(workload), "%s: annotation %s is ignored: %v", workload, kube.ScaleUpDelayAnnotation, err))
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

// drawTurns has a turn for each pod that is not injected, as the index of its group, in a random order.
func (p *PendingPods) drawTurns(random *rand.Rand) []int32 {
	turns := make([]int32, 0, len(p.Queue))
	for i := p.injectedGroups; i < len(p.Groups); i++ {
		for range p.Groups[i].Pods {
			turns = append(turns, int32(i))
		}
	}
	random.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
	return turns
}

// inTurns is the Queue with the groups of each priority taking those turns. A group's own pods keep their order.
func (p *PendingPods) inTurns(turns []int32) []*v1.Pod {
	priority := func(group int32) int32 { return corev1helpers.PodPriority(p.Groups[group].Pods[0]) }
	if len(turns) > 0 && priority(int32(p.injectedGroups)) != priority(int32(len(p.Groups)-1)) { // The groups are in the order of their priority.
		priorities := make([]int32, len(p.Groups))
		for group := range priorities {
			priorities[group] = priority(int32(group))
		}
		slices.SortStableFunc(turns, func(a, b int32) int { return cmp.Compare(priorities[b], priorities[a]) })
	}

	queue := slices.Clone(p.Queue)
	taken := make([]int, len(p.Groups))
	for i, group := range turns {
		queue[len(queue)-len(turns)+i] = p.Groups[group].Pods[taken[group]]
		taken[group]++
	}
	return queue
}

// isYounger is false for something that has no time.
func (v *View) isYounger(since time.Time, age time.Duration) bool {
	return age > 0 && !since.IsZero() && v.now().Sub(since) < age
}

// Triggering drops the non-triggering pods. It returns the list itself when it has none.
func (p *PendingPods) Triggering(pods []*v1.Pod) []*v1.Pod {
	nonTriggering := func(pod *v1.Pod) bool { return p.NonTriggering[pod] }
	if len(p.NonTriggering) == 0 || !slices.ContainsFunc(pods, nonTriggering) {
		return pods
	}
	return slices.DeleteFunc(slices.Clone(pods), nonTriggering)
}
