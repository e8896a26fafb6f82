package controllers

import (
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// FailedJob can no longer complete, because of the pods that it has lost in this run.
type FailedJob struct {
	// Workload is namespace/name.
	Workload string
	Lost     []*v1.Pod
	// Field is the one that does not allow the loss.
	Field string
	// PolicyUnknown means that the Job may have a podFailurePolicy which the input does not show.
	PolicyUnknown bool
}

// jobRun is what has happened to a Job's pods since the start.
type jobRun struct {
	// startedAt is set only for a Job with a deadline.
	startedAt *time.Duration
	// finished counts the pods of a hook that have run.
	finished int
	// succeeded counts the pods of any other Job that have.
	succeeded int
	// lost are the pods that count as failures.
	lost          []*v1.Pod
	indexes       map[int]indexRun
	failedIndexes int
	// failed means that the Job has stopped. With only a failed index it has a failedBy, and goes on with the others.
	failed   bool
	failedBy string
}

type indexRun struct {
	failures          int
	failed, succeeded bool
}

// FailedJobs lists them in the input's order.
func (m *Manager) FailedJobs() []FailedJob {
	m.follow()
	var list []FailedJob
	for _, c := range m.controllers {
		if c.job.failedBy != "" {
			job := c.object().(*batchv1.Job)
			unknown := objects.MayHideFailurePolicy(&job.Spec)
			list = append(list, FailedJob{c.String(), c.job.lost, c.job.failedBy, unknown})
		}
	}
	return list
}

// countFailure takes a pod that was evicted, preempted or lost with its node.
func (c *controller) countFailure(pod *v1.Pod) {
	job, isJob := c.object().(*batchv1.Job)
	run := &c.job
	if !isJob || run.failed || JobFinished(job) {
		return
	}
	action := actionOnDisruption(job.Spec.PodFailurePolicy)
	if action == batchv1.PodFailurePolicyActionIgnore {
		return
	}

	run.lost = append(run.lost, pod)
	if limit := job.Spec.BackoffLimitPerIndex; limit != nil {
		run.countForIndex(pod, int(*limit), action)
	}

	failedIndexes := failedIndexesOf(job) + run.failedIndexes
	field := limitPassed(job, int(job.Status.Failed)+len(run.lost), failedIndexes)
	if action == batchv1.PodFailurePolicyActionFailJob {
		field = "podFailurePolicy"
	}
	if field != "" {
		run.failed = true
		run.failedBy = field
	}
}

func (run *jobRun) countForIndex(pod *v1.Pod, limit int, action batchv1.PodFailurePolicyAction) {
	earlier, _ := strconv.Atoi(pod.Annotations[batchv1.JobIndexFailureCountAnnotation]) // A bad value counts as 0.
	index := indexOf(pod)
	state := run.indexes[index]
	state.failures = max(state.failures, earlier) + 1
	switch {
	case action == batchv1.PodFailurePolicyActionFailIndex:
		state.failed = true
		run.failedBy = "podFailurePolicy"
	case state.failures > limit:
		state.failed = true
		run.failedBy = "backoffLimitPerIndex"
	}
	if state.failed {
		run.failedIndexes++
	}
	run.setIndex(index, state)
}

func (run *jobRun) setIndex(index int, state indexRun) {
	if run.indexes == nil {
		run.indexes = map[int]indexRun{}
	}
	if index != noIndex {
		run.indexes[index] = state
	}
}

// limitPassed names the field by which a Job with these counts has failed. It is empty if there is none.
func limitPassed(job *batchv1.Job, failedPods, failedIndexes int) string {
	switch spec := &job.Spec; {
	case spec.BackoffLimit != nil && failedPods > int(*spec.BackoffLimit):
		return "backoffLimit"
	case spec.MaxFailedIndexes != nil && failedIndexes > int(*spec.MaxFailedIndexes):
		return "maxFailedIndexes"
	}
	return ""
}

// The exit codes of a container that SIGTERM or SIGKILL ends.
const (
	terminatedCode = 143
	killedCode     = 137
)

var actionsMildestFirst = []batchv1.PodFailurePolicyAction{
	batchv1.PodFailurePolicyActionIgnore, batchv1.PodFailurePolicyActionCount, batchv1.PodFailurePolicyActionFailIndex, batchv1.PodFailurePolicyActionFailJob,
}

// actionOnDisruption takes the worse of the two exit codes, since no file tells which signal ends the containers.
func actionOnDisruption(policy *batchv1.PodFailurePolicy) batchv1.PodFailurePolicyAction {
	terminated := actionOn(policy, terminatedCode)
	killed := actionOn(policy, killedCode)
	if slices.Index(actionsMildestFirst, killed) > slices.Index(actionsMildestFirst, terminated) {
		return killed
	}
	return terminated
}

// actionOn is that of the first rule which matches a disrupted pod.
func actionOn(policy *batchv1.PodFailurePolicy, exitCode int32) batchv1.PodFailurePolicyAction {
	if policy == nil {
		return batchv1.PodFailurePolicyActionCount
	}
	isDisruption := func(pattern batchv1.PodFailurePolicyOnPodConditionsPattern) bool {
		return pattern.Type == v1.DisruptionTarget && pattern.Status == v1.ConditionTrue
	}
	for _, rule := range policy.Rules {
		codes := rule.OnExitCodes
		byCode := codes != nil && slices.Contains(codes.Values, exitCode) == (codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn)
		if byCode || slices.ContainsFunc(rule.OnPodConditions, isDisruption) {
			return rule.Action
		}
	}
	return batchv1.PodFailurePolicyActionCount
}
