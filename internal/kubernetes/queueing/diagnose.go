package queueing

import "github.com/scaleupsim/scaleupsim/internal/diag"

const exceedsMaxQuota = "ExceedsMaxQuota"

// diagnose says what a Job's state means for the verdict. One that waits for quota which others hold is where it is meant to be.
func (s *stage) diagnose(j *queuedJob) {
	subject := diag.Workload(j.Name)
	switch {
	case j.State == Inadmissible && (len(s.localQueues.list) == 0 || len(s.clusterQueues.list) == 0):
		s.diagnostics.Add(diag.KindNotDumped.New(subject,
			"the Job %s waits in a queue, and the input lacks the queues; add resourceflavors,clusterqueues,localqueues,workloads to the dump", j.Name))
	case j.State == Inadmissible || j.Reason == exceedsMaxQuota:
		s.diagnostics.Add(diag.NeverAdmitted.New(subject, "the queued Job %s can never run", j.Name))
	case j.State == NeedsPreemption || j.State == Undecided:
		s.diagnostics.Add(diag.AdmissionOpen.New(subject, "whether the queued Job %s starts is not simulated: %s", j.Name, j.Detail))
	}
}
