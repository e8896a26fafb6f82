package controllers

import (
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	batchdefaults "k8s.io/kubernetes/pkg/apis/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// addCronJob starts its next Job, or else notes that it will make pods later.
func (l *loader) addCronJob(cronJob *batchv1.CronJob, entry *objects.Entry, position int, start bool) {
	job := l.nextJobOf(cronJob)
	w := newWorkload("Job", &objects.Entry{Object: job, Group: entry.Group, Kind: entry.Kind, At: entry.At}, position)
	w.origin = entry
	suspended := ptr.Deref(cronJob.Spec.Suspend, false)
	if !start || suspended || !l.makeWayForNextJob(cronJob, entry) {
		w.dormancy = "at its next run"
		if !suspended {
			w.replicas = 1
		}
		l.dormant = append(l.dormant, w)
		return
	}
	if *job.Spec.Suspend {
		l.diagnostics.Add(entry.Diagnose(diag.NotSimulated, "spec.jobTemplate.spec.suspend", "its Job starts suspended, so --cronjobs makes no pods for it"))
	}
	l.add(w)
}

// makeWayForNextJob follows the concurrencyPolicy. It is false if no Job may start now.
func (l *loader) makeWayForNextJob(cronJob *batchv1.CronJob, entry *objects.Entry) bool {
	if l.activeJobs == nil {
		l.findActiveJobs()
	}
	active := l.activeJobs[keyOf(entry)]
	switch policy := cronJob.Spec.ConcurrencyPolicy; {
	case policy == batchv1.ReplaceConcurrent:
		l.replacedJobs.Insert(active...)
	case policy == batchv1.ForbidConcurrent && len(active) > 0:
		l.diagnostics.Add(entry.Diagnose(diag.Simulated, "spec.concurrencyPolicy", "is Forbid and Job %s is active, so --cronjobs starts no other", active[0].name))
		return false
	}
	return true
}

func (l *loader) findActiveJobs() {
	l.activeJobs = map[objectKey][]objectKey{}
	l.replacedJobs = sets.New[objectKey]()
	for job, entry := range objects.Each[*batchv1.Job](l.store) {
		if owner := metav1.GetControllerOfNoCopy(job); owner != nil && !JobFinished(job) {
			key := objectKey{owner.Kind, job.Namespace, owner.Name}
			l.activeJobs[key] = append(l.activeJobs[key], keyOf(entry))
		}
	}
}

// nextJobOf names the Job after the CronJob, which is also where its problems are reported.
func (l *loader) nextJobOf(cronJob *batchv1.CronJob) *batchv1.Job {
	name := cronJob.Name
	for l.store.Find(batchv1.GroupName, "Job", cronJob.Namespace, name) != nil || l.byOwner[objectKey{"Job", cronJob.Namespace, name}] != nil {
		name += "-next"
	}
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: cronJob.Namespace, Name: name, UID: objects.UID("Job", cronJob.Namespace, name)},
		Spec:       *cronJob.Spec.JobTemplate.Spec.DeepCopy(),
	}
	batchdefaults.SetObjectDefaults_Job(job)
	return job
}
