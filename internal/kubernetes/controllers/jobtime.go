package controllers

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// batch is the Jobs' work, in a run in which their pods finish.
type batch struct {
	// working is in the order in which the pods end, since all take the same time.
	working []workingPod
	lastEnd time.Duration
	// shrunk are the Jobs that have lost pods for good, and that no queue has been told of.
	shrunk []*controller
}

type workingPod struct {
	*podState
	endsAt time.Duration
}

// JobTime is how long each pod of a Job runs. It is zero if they never finish.
func (ws *Workloads) JobTime() time.Duration { return ws.jobTime }

func (c *controller) isBatchJob() bool { return c.kind == "Job" && !c.isPodSet && !c.isHook() }

// startWork takes a pod that is ready. One of the dump gets the whole time too, which is the latest that it can end.
func (m *Manager) startWork(p *podState, now time.Duration) {
	if duration := m.workloads.jobTime; duration > 0 && p.owner != nil && p.owner.isBatchJob() {
		m.batch.working = append(m.batch.working, workingPod{p, now + min(duration, longestWait)})
	}
}

// NextJobEnd is when the next pod of a Job finishes, if any will.
func (m *Manager) NextJobEnd() (due time.Duration, found bool) {
	b := &m.batch
	for len(b.working) > 0 {
		next := b.working[0]
		if !next.gone && next.ready && !m.isUnreachable(next.pod) {
			return next.endsAt, true
		}
		b.working = b.working[1:]
	}
	return 0, false
}

func (m *Manager) finishJobPods(now time.Duration) (changed bool) {
	for {
		due, found := m.NextJobEnd()
		if !found || due > now {
			return changed
		}
		m.succeed(m.batch.working[0].podState, due)
		changed = true
	}
}

func (m *Manager) succeed(p *podState, now time.Duration) {
	c := p.owner
	run := &c.job
	if field := m.deadlineMissed(p, now); field != "" {
		run.lost = append(run.lost, p.pod)
		run.failed = true
		run.failedBy = field
	}
	run.succeeded++
	run.setIndex(indexOf(p.pod), indexRun{succeeded: true})

	m.finish(p)
	m.enqueue(c)
	m.batch.lastEnd = now
	if last := len(m.batch.shrunk) - 1; last < 0 || m.batch.shrunk[last] != c {
		m.batch.shrunk = append(m.batch.shrunk, c)
	}
}

// podsNeeded is the most that a Job will have from now on.
func (c *controller) podsNeeded() int {
	job, known := c.object().(*batchv1.Job)
	if !known {
		return len(c.pods)
	}
	return max(len(c.pods), c.podsWanted(job))
}

// ShrunkJobs says how many pods each Job still needs, of those that have finished some since the last call. They are named namespace/name.
func (m *Manager) ShrunkJobs() map[string]int {
	if len(m.batch.shrunk) == 0 {
		return nil
	}
	needed := map[string]int{}
	for _, c := range m.batch.shrunk {
		needed[c.String()] = c.podsNeeded()
	}
	m.batch.shrunk = nil
	return needed
}

// Resume lets a suspended Job run, as its queue has written it.
func (m *Manager) Resume(job *batchv1.Job) {
	c := m.byKey[objectKey{"Job", job.Namespace, job.Name}]
	if c == nil || c.entry == nil { // The API server refused it.
		return
	}
	entry := *c.entry
	entry.Object = job

	resumed := *c.workload
	resumed.entry = &entry
	resumed.template = objects.TemplateOf(job)
	resumed.completionsLeft -= completionsOf(c.object().(*batchv1.Job)) - completionsOf(job) // A partial admission may lower them.
	resumed.replicas = max(0, min(int(*job.Spec.Parallelism), resumed.completionsLeft))

	c.workload = &resumed
	c.admitted = nil
	m.enqueue(c)
}

// JobEnds is how the Jobs stand.
type JobEnds struct {
	Finished int
	// Unfinished Jobs have pods left to run, or have failed. They are named namespace/name.
	Unfinished []string
	// Last is when the latest pod finished.
	Last time.Duration
}

// JobEnds leaves out the Jobs that had nothing to run, such as suspended ones.
func (m *Manager) JobEnds() JobEnds {
	m.follow()
	ends := JobEnds{Last: m.batch.lastEnd}
	for _, c := range m.controllers {
		switch {
		case !c.isBatchJob():
		case c.podsNeeded() > 0 || c.job.failedBy != "":
			ends.Unfinished = append(ends.Unfinished, c.String())
		case c.job.succeeded > 0:
			ends.Finished++
		}
	}
	slices.Sort(ends.Unfinished)
	return ends
}
