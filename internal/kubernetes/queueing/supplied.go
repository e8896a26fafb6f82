package queueing

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/quota"
)

type ownerKey struct{ kind, namespace, name string }

func (s *stage) indexWorkloads() {
	s.workloadsByOwner = map[ownerKey][]*kueue.Workload{}
	for _, w := range s.workloads.list {
		for _, owner := range w.OwnerReferences {
			key := ownerKey{owner.Kind, w.Namespace, owner.Name}
			s.workloadsByOwner[key] = append(s.workloadsByOwner[key], w)
		}
	}
}

// suppliedFor finds a Job's Workload in the input. It goes by owner, since the job-uid label may be missing.
func (s *stage) suppliedFor(j *queuedJob) *kueue.Workload {
	uidIsReal := j.entry.FromCluster || inCluster(j.entry) != nil
	ownedByJob := func(owner metav1.OwnerReference) bool { return !uidIsReal || owner.UID == "" || owner.UID == j.job.UID }
	var found *kueue.Workload
	for _, w := range s.workloadsByOwner[ownerKey{"Job", j.job.Namespace, j.job.Name}] {
		if slices.ContainsFunc(w.OwnerReferences, ownedByJob) && (found == nil || !found.HoldsQuota()) {
			found = w
		}
	}
	return found
}

// resized reports whether a change laid over the Job makes Kueue drop its Workload and queue it afresh.
func resized(j *queuedJob) bool {
	old := inCluster(j.entry)
	return old != nil && podCount(old) != podCount(j.job)
}

// requeue stops a Job and takes off what its last admission put on it, so that the next can choose anew.
func (s *stage) requeue(j *queuedJob) {
	job := j.job.DeepCopy()
	job.Spec.Suspend = new(true)
	job.Status.StartTime = nil
	job.Status.Active = 0
	template := &job.Spec.Template
	for _, key := range []string{kueue.LocalQueueLabel, kueue.ClusterQueueLabel, kueue.WorkloadAnnotation, kube.ConsumeAnnotation, provisioning.ClassAnnotation} {
		delete(template.Labels, key)
		delete(template.Annotations, key)
	}
	if w := j.supplied; w != nil && !isSuspended(inCluster(j.entry)) && len(w.Spec.PodSets) > 0 && w.Spec.PodSets[0].Template != nil {
		submitted := &w.Spec.PodSets[0].Template.Spec
		template.Spec.NodeSelector = submitted.NodeSelector
		template.Spec.Tolerations = submitted.Tolerations
	}
	s.dropped[j.supplied] = true
	j.job = job
	j.supplied = nil
	j.requeued = true
}

// keepsQuota is false for a reservation that a stopped queue takes back.
func (s *stage) keepsQuota(w *kueue.Workload) bool {
	if !w.HoldsQuota() || s.dropped[w] {
		return false
	}
	var policies []string
	if queue := s.clusterQueues.byName[w.Status.Admission.ClusterQueue]; queue != nil {
		policies = append(policies, queue.Spec.StopPolicy)
	}
	if queue := s.localQueues.byName[w.Namespace+"/"+w.Spec.QueueName]; queue != nil {
		policies = append(policies, queue.Spec.StopPolicy)
	}
	return !slices.Contains(policies, kueue.HoldAndDrain) && (w.Is(kueue.Admitted) || !slices.Contains(policies, kueue.Hold))
}

// chargeSupplied counts the input's Workloads as usage.
func (s *stage) chargeSupplied() {
	jobOf := map[*kueue.Workload]string{}
	for _, j := range s.jobs {
		jobOf[j.supplied] = j.Name
	}
	for _, w := range s.workloads.list {
		if !s.keepsQuota(w) {
			if jobOf[w] == "" && !s.dropped[w] && !w.HoldsQuota() && !w.Is(kueue.Finished) && !w.Deactivated() {
				s.warn(diag.QueueNotSimulated, s.entries[w], "", "waits for quota, but belongs to no queued Job in the input, so it does not compete")
			}
			continue
		}
		queue := s.queues[w.Status.Admission.ClusterQueue]
		if queue == nil {
			s.warn(diag.QueueNotSimulated, s.entries[w], "status.admission.clusterQueue", "%q is not in the input, so this usage is not counted", w.Status.Admission.ClusterQueue)
			continue
		}
		queue.Reserve(quota.Reservation{
			Name: jobOf[w], Pods: podsHolding(w),
			Priority: w.Spec.Priority, Created: w.CreationTimestamp.Time, Evicted: w.Is(kueue.Evicted), Usage: usageOf(w),
			Reserved: meta.FindStatusCondition(w.Status.Conditions, kueue.QuotaReserved).LastTransitionTime.Time,
		})
	}
}

func usageOf(w *kueue.Workload) map[quota.Pair]int64 {
	usage := map[quota.Pair]int64{}
	for _, assignment := range w.Status.Admission.PodSetAssignments {
		admitted, needed := podsOf(w, &assignment)
		for name, flavor := range assignment.Flavors {
			amount := quota.Amount(name, assignment.ResourceUsage[name])
			if needed < admitted {
				amount = amount / int64(admitted) * int64(needed)
			}
			usage[quota.Pair{Flavor: flavor, Resource: name}] += amount
		}
	}
	return usage
}

// podsHolding counts the pods that a Workload still has quota for.
func podsHolding(w *kueue.Workload) (pods int32) {
	for _, assignment := range w.Status.Admission.PodSetAssignments {
		_, needed := podsOf(w, &assignment)
		pods += needed
	}
	return pods
}

// podsOf is how many pods a pod set was admitted with, and how many of them it has not given back.
func podsOf(w *kueue.Workload, assignment *kueue.PodSetAssignment) (admitted, needed int32) {
	name := cmp.Or(assignment.Name, kueue.MainPodSet)
	asked := int32(0)
	for _, set := range w.Spec.PodSets {
		if cmp.Or(set.Name, kueue.MainPodSet) == name {
			asked = set.Count
		}
	}
	admitted = max(0, ptr.Deref(assignment.Count, asked))
	needed = max(asked, admitted)
	for _, reclaimable := range w.Status.ReclaimablePods {
		if reclaimable.Name == name {
			needed -= reclaimable.Count
		}
	}
	return admitted, max(0, min(admitted, needed))
}

// whyFinishedOrDeactivated is for a supplied Workload that no longer competes.
func whyFinishedOrDeactivated(w *kueue.Workload) *refusal {
	switch {
	case w == nil:
	case w.Is(kueue.Finished):
		finished := meta.FindStatusCondition(w.Status.Conditions, kueue.Finished)
		return refuse(cmp.Or(finished.Reason, kueue.Finished), "its Workload %s has finished", w.Name)
	case w.Deactivated():
		return refuse("Deactivated", "its Workload %s has spec.active: false", w.Name)
	}
	return nil
}

// whyCheckRefused is for a supplied Workload that one of its checks has refused.
func whyCheckRefused(w *kueue.Workload) *refusal {
	if w == nil {
		return nil
	}
	for _, check := range w.Status.AdmissionChecks {
		if check.State == kueue.CheckRetry || check.State == kueue.CheckRejected {
			return refuse("AdmissionCheck"+check.State, "admission check %s is in the state %s", check.Name, check.State)
		}
	}
	return nil
}

// suspend is the Job as Kueue holds it back: stopped, if it was running.
func suspend(job *batchv1.Job) *batchv1.Job {
	if isSuspended(job) {
		return job
	}
	job = new(*job)
	job.Spec.Suspend = new(true)
	job.Status.StartTime = nil
	job.Status.Active = 0
	return job
}
