package controllers

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// isNewJob reports whether a Job starts in this run.
func (w *workload) isNewJob() bool { return w.entry.RunsAgain || !w.entry.Deployed().Created }

// hasDeadline holds only for a new Job: one of the dump may finish at any time.
func (w *workload) hasDeadline() bool {
	job, isJob := w.object().(*batchv1.Job)
	return isJob && job.Spec.ActiveDeadlineSeconds != nil && w.isNewJob()
}

func (c *controller) isPastDeadline(now time.Duration) bool {
	run := &c.job
	if run.startedAt == nil || run.failed {
		return false
	}
	return int64((now-*run.startedAt)/time.Second) > *c.object().(*batchv1.Job).Spec.ActiveDeadlineSeconds
}

// checkDeadline fails a Job of which a pod has got its node only now, too late. The clock starts with its first pod.
func (m *Manager) checkDeadline(c *controller, now time.Duration) {
	run := &c.job
	exists := func(p *podState) bool { return m.cluster.Pods.Get(kube.NameOf(p.pod)) != nil }
	if run.startedAt == nil && slices.ContainsFunc(c.pods, exists) {
		run.startedAt = &now
	}
	if !c.isPastDeadline(now) {
		return
	}
	for _, p := range c.pods {
		if p.pod.Spec.NodeName != "" && !p.ready && !p.timed && !slices.Contains(run.lost, p.pod) {
			run.lost = append(run.lost, p.pod)
			run.failedBy = "activeDeadlineSeconds"
		}
	}
}
