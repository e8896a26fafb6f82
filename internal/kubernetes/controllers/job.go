package controllers

import (
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// JobFinished reports whether a Job will never start another pod. Unlike IsJobFinished, it holds while the last pods terminate.
func JobFinished(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Status == v1.ConditionTrue && c.Type != batchv1.JobSuspended
	})
}

// sizeJob decides how many pods a Job wants at the start.
func (l *loader) sizeJob(w *workload, job *batchv1.Job) {
	pods := l.running[w]
	succeeded := int(job.Status.Succeeded)
	if !w.entry.RunsAgain { // Otherwise the pods that have succeeded are an earlier run's.
		succeeded = max(succeeded, pods.succeeded)
	}
	if isIndexed(job) && job.Status.CompletedIndexes != "" { // Fewer completions may leave some of those out.
		succeeded = parseIndexes(job.Status.CompletedIndexes).countBelow(completionsOf(job))
	}
	failedIndexes := failedIndexesOf(job)
	w.completionsLeft = max(0, completionsOf(job)-succeeded-failedIndexes)

	switch limit := limitPassed(job, int(job.Status.Failed), failedIndexes); {
	case JobFinished(job):
		w.keepsSurplus = true
	case ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName:
		w.keepsSurplus = true
		if w.isNewJob() && pods.active == 0 && !ptr.Deref(job.Spec.Suspend, false) { // Kueue leaves suspended those that it has judged.
			l.diagnostics.Add(w.origin.Diagnose(diag.NotSimulated, "", "is managed by %s, whose pods are not simulated", *job.Spec.ManagedBy))
		}
	case ptr.Deref(job.Spec.Suspend, false) || l.replacedJobs.Has(w.objectKey):
	case limit != "":
		l.diagnostics.Add(diag.PodsLost.New(w.entry.Subject(), "Job %s fails: it is past its %s", w, limit))
	case job.Spec.Completions == nil && succeeded > 0: // A work queue starts no more pods once one has succeeded.
		w.keepsSurplus = true
	default:
		w.replicas = min(int(*job.Spec.Parallelism), w.completionsLeft)
	}
}

func (m *Manager) syncJob(c *controller, job *batchv1.Job) {
	m.finishHookPods(c)
	wanted := c.podsWanted(job)
	if c.job.failed || !c.keepsSurplus {
		m.shrinkJob(c, job, wanted)
	}

	switch {
	case len(c.pods) >= wanted:
	// Pods with labels of their own cost more to simulate, so they get an index only where that can matter.
	case isIndexed(job) && (m.workloads.selectByIndex || job.Spec.BackoffLimitPerIndex != nil):
		m.growIndexedJob(c, job, wanted)
	default:
		m.resize(c, currentPods, wanted)
	}
}

// podsWanted is how many a Job should have now.
func (c *controller) podsWanted(job *batchv1.Job) int {
	run := &c.job
	wanted := min(c.replicas-run.finished, c.completionsLeft-run.failedIndexes-run.succeeded)
	switch {
	case run.failed:
		return 0
	case job.Spec.Completions == nil && run.succeeded > 0: // A work queue starts no more pods.
		return min(wanted, len(c.pods))
	}
	return wanted
}

// shrinkJob deletes the pods whose index is past the completions, and then those that have come least far.
func (m *Manager) shrinkJob(c *controller, job *batchv1.Job, wanted int) {
	if isIndexed(job) {
		m.deletePods(slices.DeleteFunc(slices.Clone(c.pods), func(p *podState) bool { return indexOf(p.pod) < completionsOf(job) })...)
	}
	if len(c.pods) <= wanted {
		return
	}

	active := slices.DeleteFunc(slices.Clone(c.pods), func(p *podState) bool { return p.pod.DeletionTimestamp != nil })
	slices.SortFunc(active, leastFarFirst)
	m.deletePods(active[:max(0, len(active)-wanted)]...)
}

// growIndexedJob gives the new pods the lowest indexes that are left.
func (m *Manager) growIndexedJob(c *controller, job *batchv1.Job, wanted int) {
	running := map[int]bool{}
	for _, p := range c.pods {
		running[indexOf(p.pod)] = true
	}
	ended := parseIndexes(job.Status.CompletedIndexes + "," + ptr.Deref(job.Status.FailedIndexes, ""))
	model := m.modelOf(c, false)
	for index := ended.firstOutside(0); model != nil && len(c.pods) < wanted; index = ended.firstOutside(index + 1) {
		if running[index] || c.job.indexes[index].failed || c.job.indexes[index].succeeded {
			continue
		}
		if !m.create(c, apiserver.WithLabels(model, labels.Set{indexLabel: strconv.Itoa(index)}), "") {
			c.notCreated.Pods += wanted - len(c.pods) - 1
			return
		}
	}
}
