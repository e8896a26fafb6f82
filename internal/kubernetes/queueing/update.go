package queueing

import (
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// inCluster is the Job from a cluster that an entry changes, or nil. A later dump is no change: it has happened.
func inCluster(entry *objects.Entry) *batchv1.Job {
	job := entry.Object.(*batchv1.Job)
	for earlier := entry.Replaced; earlier != nil; earlier = earlier.Replaced {
		old := earlier.Object.(*batchv1.Job)
		if !earlier.FromCluster && (earlier.Replaced != nil || !hasStarted(old) && old.CreationTimestamp.IsZero()) {
			continue
		}
		if job.UID != old.UID || job.ResourceVersion != "" && job.ResourceVersion != old.ResourceVersion {
			return nil
		}
		return old
	}
	return nil
}

func isSuspended(job *batchv1.Job) bool { return ptr.Deref(job.Spec.Suspend, false) }
func hasStarted(job *batchv1.Job) bool  { return job.Status.StartTime != nil || job.Status.Active > 0 }
