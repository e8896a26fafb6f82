package queueing

import (
	batchv1 "k8s.io/api/batch/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

func hasDigest(job *batchv1.Job) bool {
	return job.Spec.Template.Annotations[objects.DigestAnnotation] != ""
}

func isCaptured(job *batchv1.Job) bool {
	return hasDigest(job) || objects.IsPartial(&job.Spec.Template)
}

// refusedOverCapture compares what a capture keeps of both Jobs. The digest stands for the rest.
func refusedOverCapture(old, job *batchv1.Job) []string {
	withImages := hasDigest(old)
	refused := refusedFields(asCaptured(old, withImages), asCaptured(job, withImages))
	// The digest covers what the cluster has added, and a capture drops some of Kueue's additions.
	digestTells := withImages && !hasDigest(job) && !mayChangeTemplate(old) && old.Labels[kueue.QueueNameLabel] == ""
	if len(refused) == 0 && digestTells && !objects.SameTemplate(&old.Spec.Template, &job.Spec.Template) {
		return []string{"spec.template"}
	}
	return refused
}

func asCaptured(job *batchv1.Job, withImages bool) *batchv1.Job {
	captured := &batchv1.Job{ObjectMeta: job.ObjectMeta, Spec: shareable.JobSpec(&job.Spec), Status: job.Status}
	template := &captured.Spec.Template
	delete(template.Annotations, objects.DigestAnnotation)
	if withImages {
		objects.CopyImages(&template.Spec, &job.Spec.Template.Spec, objects.ImageDigest)
	}
	return captured
}
