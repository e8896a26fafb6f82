package controllers

import (
	"fmt"
	"math"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/volumes"
)

// A pod that is not ready counts as starting for this long, or for twice its workload's time if that is longer.
const usualStart = time.Minute

// startEvidence is what a workload's pods in the dump show of how they start.
type startEvidence struct {
	times []time.Duration
	// failures has a failing pod of each revision, and runs the revisions that have a ready one.
	failures map[string]*v1.Pod
	runs     map[string]bool
	failing  int
}

func (e *startEvidence) add(pod *v1.Pod) {
	if pod.Spec.NodeName == "" {
		return
	}
	if e.runs == nil {
		e.failures = map[string]*v1.Pod{}
		e.runs = map[string]bool{}
	}
	if !slices.ContainsFunc(pod.Status.Conditions, objects.SaysUnready) {
		e.runs[revisionOf(pod)] = true
		e.times = append(e.times, objects.StartTime(pod))
	} else if objects.Failure(pod) != "" {
		e.failures[revisionOf(pod)] = pod
		e.failing++
	}
}

// startTime is the median. The times must be sorted.
func (e *startEvidence) startTime() time.Duration {
	if len(e.times) == 0 {
		return 0
	}
	return e.times[(len(e.times)-1)/2]
}

// failureOf is the reason for which all pods of this one's template fail in the dump, or empty.
func (e *startEvidence) failureOf(pod *v1.Pod) string {
	if len(e.failures) == 0 {
		return ""
	}
	revision := revisionOf(pod)
	if e.failures[revision] == nil || e.runs[revision] {
		return ""
	}
	return objects.Failure(e.failures[revision])
}

// startingFor reports whether an unready pod of the input got its node so lately that it is still starting, and how long ago.
func (ws *Workloads) startingFor(pod *v1.Pod, w *workload) (time.Duration, bool) {
	since := kube.ScheduledAt(pod)
	if since.IsZero() || objects.Failure(pod) != "" {
		return 0, false
	}
	limit := usualStart
	if w != nil {
		limit = max(limit, 2*w.starts.startTime())
	}
	elapsed := max(0, ws.now.Sub(since))
	return elapsed, 0 < elapsed && elapsed < limit // With no later time in the input, any time may have passed.
}

// SetStartTime takes the place of each workload's own time in the dump.
func (m *Manager) SetStartTime(duration time.Duration) { m.startTime = &duration }

// resumeStart takes a pod of the input that has a node, and is not ready.
func (m *Manager) resumeStart(p *podState) {
	var w *workload
	if p.owner != nil {
		w = p.owner.workload
	}
	elapsed, starting := m.workloads.startingFor(p.pod, w)
	rollsOn := w != nil && !p.old && w.rolls() && objects.Failure(p.pod) == "" // Load has raised a doubt about these.
	_, holder := volumes.HeldElsewhere(m.cluster, p.pod)
	waitsForVolume := holder != nil && p.pod.Status.Phase == v1.PodPending
	if starting || rollsOn || waitsForVolume {
		p.startedEarlier = elapsed
		m.starting = append(m.starting, p)
	}
}

// startPods makes ready the pods whose time is over, and starts the clock of those that now have all they need.
func (m *Manager) startPods(now time.Duration) (changed bool) {
	for _, c := range m.withDeadline {
		m.checkDeadline(c, now)
	}
	var left []*podState
	for _, p := range m.starting {
		if p.gone || p.ready || m.isUnreachable(p.pod) {
			continue
		}
		if !p.timed && m.whyNotStarting(p) == "" {
			p.timed = true
			p.readyAt = now + max(0, m.timeToReady(p)-p.startedEarlier)
		}
		if !p.timed || p.readyAt > now {
			left = append(left, p)
			continue
		}
		m.setReady(p)
		m.lastReady = now
		m.startWork(p, now)
		changed = true
	}
	m.starting = left
	return changed
}

// LastReady is when a pod last became ready. It is zero if none has.
func (m *Manager) LastReady() time.Duration { return m.lastReady }

func (m *Manager) setReady(p *podState) {
	m.revision++
	p.count(-1)
	p.ready = true
	p.count(1)
	if p.owner != nil {
		p.owner.availability.readied++
		m.enqueue(p.owner)
	}
}

// longestWait keeps a sum of times from overflowing.
const longestWait = math.MaxInt64 / 4

func (m *Manager) timeToReady(p *podState) time.Duration {
	if m.isHookPod(p) { // It finishes at once.
		return 0
	}

	var own, minReady time.Duration
	if p.owner != nil {
		own = p.owner.starts.startTime()
		minReady = time.Duration(minReadySeconds(p.owner.object())) * time.Second
	}
	return min(ptr.Deref(m.startTime, own), longestWait) + max(0, minReady)
}

func minReadySeconds(object metav1.Object) int32 {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return o.Spec.MinReadySeconds
	case *appsv1.StatefulSet:
		return o.Spec.MinReadySeconds
	case *appsv1.DaemonSet:
		return o.Spec.MinReadySeconds
	}
	return 0
}

// whyNotStarting is empty for a bound pod that can start.
func (m *Manager) whyNotStarting(p *podState) string {
	if claim, holder := volumes.HeldElsewhere(m.cluster, p.pod); holder != nil {
		return fmt.Sprintf("the ReadWriteOnce claim %s is attached to %s, for %s", claim, holder.Spec.NodeName, holder.Name)
	}
	if p.owner == nil {
		return ""
	}
	if failure := p.owner.starts.failureOf(p.pod); failure != "" {
		return "the dump's pods of the same template are in " + failure
	}
	return ""
}

// NextReady is when the next starting pod becomes ready, if any will.
func (m *Manager) NextReady() (due time.Duration, found bool) {
	for _, p := range m.starting {
		if p.timed && !p.gone && (!found || p.readyAt < due) {
			due = p.readyAt
			found = true
		}
	}
	return due, found
}

// Unstarted is a pod that has a node, and cannot start there.
type Unstarted struct {
	Pod *v1.Pod
	Why string
}

// Unstarted leaves out a failing pod that only takes the place of one which failed in the dump, or that a DaemonSet gives a new node.
func (m *Manager) Unstarted() []Unstarted {
	m.follow()
	var list []Unstarted
	excused := map[*controller]int{}
	for _, p := range m.starting {
		if p.gone || p.timed {
			continue
		}
		if c := p.owner; c != nil && c.starts.failureOf(p.pod) != "" && (c.onNode != nil || excused[c] < c.replacedFailures()) {
			excused[c]++
			continue
		}
		list = append(list, Unstarted{p.pod, m.whyNotStarting(p)})
	}
	return list
}

// replacedFailures counts the dump's failing pods that are gone.
func (c *controller) replacedFailures() int {
	count := c.starts.failing
	for _, p := range c.pods {
		if objects.Failure(p.pod) != "" {
			count--
		}
	}
	return count
}
