package queueing

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/queueing/kueue"
	"github.com/scaleupsim/scaleupsim/internal/queueing/provisioning"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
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
func (a *Admission) Jobs(pods []*v1.Pod, result *orchestrator.Result, answers []provisioning.Answer) []Job {
	jobs := make([]Job, len(a.jobs))
	if len(jobs) == 0 {
		return jobs
	}
	byRequest, stranded := byName(answers), strandedJobs(pods, result)
	for i, queued := range a.jobs {
		j := *queued
		j.NeverFits = j.State == Admitted && stranded[j.Name]
		if j.request != nil {
			j.hear(byRequest[j.request.Name])
		}
		if j.NeverFits {
			j.Detail += "; no node group can ever hold its pods, so the quota is tied up for nothing"
		}
		jobs[i] = j.Job
	}
	return jobs
}

func (j *queuedJob) hear(answer provisioning.Answer) {
	switch {
	case answer.Failed:
		j.turnAway(rejection(answer))
	case !answer.Provisioned:
		j.conclude(WaitingForCapacity, answer.Reason, "it holds quota, but "+answer.Detail)
		j.NeverFits = len(hopelessPods(answer.Trial)) == answer.Pods
	case j.State == Admitted:
		j.conclude(Admitted, answer.Reason, j.Detail+"; "+answer.Detail)
	}
}

// Unmet has a warning for each request of the input that found no capacity, since no Job or pod speaks for it.
func (a *Admission) Unmet(answers []provisioning.Answer) []string {
	var warnings []string
	byRequest := byName(answers)
	for _, r := range a.requests {
		if answer, asked := byRequest[r.Name]; asked && r.given != nil && !answer.Provisioned {
			warnings = append(warnings, r.given.Problemf("", "%s: %s", answer.Reason, answer.Detail).Error())
		}
	}
	return warnings
}

func byName(answers []provisioning.Answer) map[string]provisioning.Answer {
	index := make(map[string]provisioning.Answer, len(answers))
	for _, answer := range answers {
		index[answer.Request] = answer
	}
	return index
}

// strandedJobs is true, by name, for the Jobs of which every pod is hopeless.
func strandedJobs(pods []*v1.Pod, result *orchestrator.Result) map[string]bool {
	hopeless, stranded := hopelessPods(result), map[string]bool{}
	if len(hopeless) == 0 {
		return nil
	}
	for _, pod := range pods {
		if owner := ownerOf(pod); owner.kind == "Job" {
			name := owner.namespace + "/" + owner.name
			soFar, seen := stranded[name]
			stranded[name] = (soFar || !seen) && hopeless[kube.Key(pod)]
		}
	}
	return stranded
}

// hopelessPods were turned away by the scheduler on a new node of every group, so that no higher limit would help.
func hopelessPods(result *orchestrator.Result) map[string]bool {
	hopeless := map[string]bool{}
	byAutoscaler := func(r *simulator.Rejection) bool { return r.Plugin == "" }
	for _, entry := range result.PodsRemainUnschedulable {
		rejections := slices.Collect(maps.Values(entry.RejectedNodeGroups))
		if len(rejections) > 0 && len(entry.SkippedNodeGroups) == 0 && !slices.ContainsFunc(rejections, byAutoscaler) {
			for _, pod := range entry.Pods {
				hopeless[pod] = true
			}
		}
	}
	return hopeless
}
