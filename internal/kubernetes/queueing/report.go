package queueing

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// Workloads are those that were made for the queued Jobs, in input order.
func (a *Admission) Workloads() []*kueue.Workload {
	made := []*kueue.Workload{}
	for _, j := range a.jobs {
		if j.workload != nil && j.workload != j.supplied {
			made = append(made, j.workload)
		}
	}
	return made
}

// Jobs completes the queues' verdicts with what the autoscaler made of the requests and of the pods.
func (a *Admission) Jobs(pods []*v1.Pod, outcomes *decision.Outcomes, answers []provisioning.Answer) []Job {
	jobs := make([]Job, len(a.jobs))
	if len(jobs) == 0 {
		return jobs
	}
	byRequest := byName(answers)
	neverFit := jobsThatNeverFit(pods, outcomes)
	for i, queued := range a.jobs {
		j := *queued
		j.NeverFits = j.State == Admitted && neverFit[j.Name]
		if j.request != nil {
			j.takeAnswer(byRequest[j.request.Name])
		}
		if j.NeverFits {
			j.Detail += "; no node group can ever hold its pods, so the quota is tied up for nothing"
		}
		jobs[i] = j.Job
	}
	return jobs
}

func (j *queuedJob) takeAnswer(answer provisioning.Answer) {
	switch {
	case answer.Failed:
		j.markInadmissible(rejection(answer))
	case !answer.Provisioned:
		j.conclude(WaitingForCapacity, answer.Reason, "it holds quota, but "+answer.Detail)
		j.NeverFits = len(podsThatNeverFit(answer.Outcomes)) == answer.Pods
	case j.State == Admitted:
		j.conclude(Admitted, answer.Reason, j.Detail+"; "+answer.Detail)
	}
}

// Unmet has a warning for each request of the input that found no capacity, since no Job or pod speaks for it.
func (a *Admission) Unmet(answers []provisioning.Answer) diag.List {
	var diagnostics diag.List
	byRequest := byName(answers)
	for _, r := range a.requests {
		if answer, asked := byRequest[r.Name]; asked && r.given != nil && !answer.Provisioned {
			diagnostics.Add(r.given.Diagnose(diag.Simulated, "", "%s: %s", answer.Reason, answer.Detail).On(r.Name))
		}
	}
	return diagnostics
}

func byName(answers []provisioning.Answer) map[string]provisioning.Answer {
	index := make(map[string]provisioning.Answer, len(answers))
	for _, answer := range answers {
		index[answer.Request] = answer
	}
	return index
}

// jobsThatNeverFit is true, by name, for the Jobs of which no pod ever fits.
func jobsThatNeverFit(pods []*v1.Pod, outcomes *decision.Outcomes) map[string]bool {
	neverFit := podsThatNeverFit(outcomes)
	jobs := map[string]bool{}
	if len(neverFit) == 0 {
		return nil
	}
	for _, pod := range pods {
		if owner := ownerOf(pod); owner.kind == "Job" {
			name := owner.namespace + "/" + owner.name
			soFar, seen := jobs[name]
			jobs[name] = (soFar || !seen) && neverFit[pod]
		}
	}
	return jobs
}

func podsThatNeverFit(outcomes *decision.Outcomes) map[*v1.Pod]bool {
	neverFit := map[*v1.Pod]bool{}
	for _, entry := range outcomes.Unschedulable {
		if entry.NeverFits() {
			for _, pod := range entry.Pods {
				neverFit[pod] = true
			}
		}
	}
	return neverFit
}
