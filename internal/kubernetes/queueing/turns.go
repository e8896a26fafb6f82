package queueing

import (
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/quota"
)

// Turns is the queues during one run, in which Jobs finish and give their quota to the next. It is for one goroutine.
type Turns struct {
	stage  *stage
	byName map[string]*queuedJob
	// waiting Jobs have competed, and got no quota yet.
	waiting []*queuedJob
}

// Turns starts from the same admission, in queues of its own. It is nil if no Job competes for quota.
func (a *Admission) Turns(ctx context.Context) (*Turns, error) {
	if a == nil || len(a.Competing) == 0 {
		return nil, nil
	}
	s, err := admit(ctx, a.given, a.options, &diag.List{}) // The first time gave the warnings.
	if err != nil {
		return nil, err
	}

	t := &Turns{stage: s, byName: map[string]*queuedJob{}}
	for _, j := range s.jobs {
		t.byName[j.Name] = j
		if j.ticket != nil && j.ticket.Round == 0 {
			t.waiting = append(t.waiting, j)
		}
	}
	return t, nil
}

// Advance takes how many pods some Jobs still need, some time into the run. It returns the Jobs that the freed quota lets run.
func (t *Turns) Advance(ctx context.Context, needed map[string]int, elapsed time.Duration, diagnostics *diag.List) ([]*batchv1.Job, error) {
	s := t.stage
	s.diagnostics = diagnostics
	if !t.reclaim(needed) {
		return nil, nil
	}

	s.Now = s.options.Now.Add(elapsed)
	var tickets []*quota.Ticket
	for _, j := range t.waiting {
		tickets = append(tickets, j.ticket)
	}
	if err := quota.Admit(ctx, tickets, s.Now); err != nil {
		return nil, err
	}

	var started []*batchv1.Job
	for _, j := range t.waiting {
		if j.ticket.Round == 0 {
			t.doubtPreemption(j)
		} else if t.starts(j, elapsed) {
			started = append(started, j.running)
		}
	}
	t.waiting = slices.DeleteFunc(t.waiting, func(j *queuedJob) bool { return j.ticket.Round > 0 })
	return started, nil
}

// reclaim reports whether any quota is freed.
func (t *Turns) reclaim(needed map[string]int) (freed bool) {
	for name, pods := range needed {
		j := t.byName[name]
		if j == nil {
			continue
		}
		if queue := t.stage.queues[j.ClusterQueue]; queue != nil && queue.Reclaim(name, int32(pods)) {
			freed = true
		}
	}
	return freed
}

// starts takes a Job that has just got quota.
func (t *Turns) starts(j *queuedJob, elapsed time.Duration) bool {
	clear(j.MissingQuota)
	for _, flavor := range j.Flavors {
		delete(j.PassedOver, flavor)
	}
	if j.request != nil {
		j.conclude(Undecided, "LaterProvisioningRequest", "a ProvisioningRequest is answered only at the start of a run")
		j.request = nil
		j.running = nil
	}
	t.stage.diagnose(j)
	if j.running == nil {
		return false
	}
	j.AdmittedSeconds = elapsed.Seconds()
	return true
}

func (t *Turns) doubtPreemption(j *queuedJob) {
	if j.ticket.Assignment.Outcome.Evicts() && j.State != NeedsPreemption {
		t.stage.diagnostics.AddNew(diag.AdmissionOpen.New(diag.Workload(j.Name),
			"Kueue would evict others for the queued Job %s once some have finished, which is not simulated", j.Name))
	}
}

// Admission is what the queues have done so far.
func (t *Turns) Admission() *Admission { return t.stage.Admission }

// Waiting names the Jobs that only lack quota which others hold.
func (t *Turns) Waiting() []string {
	var names []string
	for _, j := range t.waiting {
		if j.State == WaitingForQuota && j.Reason != exceedsMaxQuota {
			names = append(names, j.Name)
		}
	}
	return names
}
