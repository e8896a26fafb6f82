package controllers

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// isNewJob reports whether a Job starts in this run.
func (w *workload) isNewJob() bool { return w.entry.RunsAgain || !w.entry.Deployed().FromCluster }

// hasDeadline holds for a Job of the dump only if the time of its pods is given. Otherwise that may finish at any time.
func (m *Manager) hasDeadline(w *workload) bool {
	job, isJob := w.object().(*batchv1.Job)
	return isJob && job.Spec.ActiveDeadlineSeconds != nil && (w.isNewJob() || m.workloads.jobTime > 0)
}

// deadlineMissed names the field that does not let a pod run until now. It is empty if none is in the way.
func (m *Manager) deadlineMissed(p *podState, now time.Duration) string {
	if p.owner.isPastDeadline(now) {
		return "activeDeadlineSeconds"
	}
	// Every retry takes as long, so the Job never completes.
	if own := p.pod.Spec.ActiveDeadlineSeconds; own != nil && m.workloads.jobTime.Seconds() > float64(*own) {
		return "pods' activeDeadlineSeconds"
	}
	return ""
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
