package queueing

import (
	"cmp"
	"errors"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/quota"
)

// enqueue gives a Job a ticket if it has to compete for quota, and otherwise its verdict.
func (s *stage) enqueue(j *queuedJob) {
	s.warnOfUncoveredJob(j)
	if j.supplied != nil && s.keepsQuota(j.supplied) {
		s.resume(j)
		return
	}
	local := s.localQueues.byName[j.job.Namespace+"/"+j.queueName]
	if local != nil {
		j.ClusterQueue = local.Spec.ClusterQueue
	}
	pod, err := s.podAsCharged(j)
	if problem, failed := errors.AsType[manifest.Problem](err); failed {
		s.problems = append(s.problems, problem)
		return
	}
	var noWorkload *refusal
	j.workload, noWorkload = s.newWorkload(j, pod)
	if j.supplied == nil && hasStarted(j.job) && !isSuspended(j.job) && !s.drains(local) {
		s.assumeAdmitted(j, pod)
		return
	}
	if refused := cmp.Or(noWorkload, whyFinishedOrDeactivated(j.supplied), s.whyNoQueue(j, local), s.whyNamespaceMismatch(j)); refused != nil {
		j.markInadmissible(refused)
		return
	}
	j.ticket = &quota.Ticket{Name: j.Name, Queue: s.queues[j.ClusterQueue], Workload: j.demand(pod), Start: func() bool { return s.reserved(j) }}
	if refused := cmp.Or(s.whyInvalid(pod), whyCheckRefused(j.supplied)); refused != nil {
		j.markInadmissible(refused)
		j.ticket.Barred = true
	}
}

func (j *queuedJob) demand(pod *v1.Pod) quota.Workload {
	w := quota.Workload{Created: j.job.CreationTimestamp.Time, Count: podCount(j.job), Requests: kube.Requests(pod), Pod: &j.job.Spec.Template.Spec}
	if j.workload != nil {
		w.Priority = j.workload.Spec.Priority
		w.MinCount = j.workload.Spec.PodSets[0].MinCount
	}
	return w
}

func (j *queuedJob) markInadmissible(r *refusal) { j.conclude(Inadmissible, r.reason, r.detail) }

func (j *queuedJob) conclude(state State, reason, detail string) {
	j.State = state
	j.Reason = reason
	j.Detail = detail
}

func (s *stage) whyNoQueue(j *queuedJob, local *kueue.LocalQueue) *refusal {
	switch {
	case local == nil:
		return refuse("LocalQueueNotFound", "LocalQueue %s/%s is not in the input", j.job.Namespace, j.queueName)
	case kueue.Stops(local.Spec.StopPolicy):
		return refuse("Stopped", "LocalQueue %s has the stopPolicy %s", nameOf(local), local.Spec.StopPolicy)
	case s.queues[j.ClusterQueue] == nil:
		return refuse("ClusterQueueNotFound", "ClusterQueue %s is not in the input", j.ClusterQueue)
	}
	return s.inactive[j.ClusterQueue]
}

// whyNamespaceMismatch takes the Job out before the rounds, since a namespace mismatch blocks no queue.
func (s *stage) whyNamespaceMismatch(j *queuedJob) *refusal {
	queue := s.queues[j.ClusterQueue]
	namespace := j.job.Namespace
	if queue == nil {
		return nil
	}
	has := labels.Set{v1.LabelMetadataName: namespace}
	note := ", whose Namespace object is not in the input"
	if entry := s.given.Find("", "Namespace", "", namespace); entry != nil {
		has = entry.Object.GetLabels()
		note = ""
	}
	switch selector, err := metav1.LabelSelectorAsSelector(queue.Spec.NamespaceSelector); {
	case queue.Spec.NamespaceSelector == nil:
		return refuse("NamespaceMismatch", "ClusterQueue %s has no namespaceSelector, so it accepts no namespace; {} accepts all", queue.Name)
	case err != nil || !selector.Matches(has):
		return refuse("NamespaceMismatch", "the namespaceSelector of ClusterQueue %s does not match %s%s", queue.Name, namespace, note)
	}
	return nil
}

func (s *stage) drains(local *kueue.LocalQueue) bool {
	if local == nil {
		return false
	}
	queue := s.queues[local.Spec.ClusterQueue]
	return local.Spec.StopPolicy == kueue.HoldAndDrain || queue != nil && queue.Spec.StopPolicy == kueue.HoldAndDrain
}

// assumeAdmitted is for a running Job whose Workload the input lacks. Its template still points to its flavor.
func (s *stage) assumeAdmitted(j *queuedJob, pod *v1.Pod) {
	s.warn(diag.QueueNotSimulated, j.entry, "", "is running, but its Workload is not in the input, so the quota that it holds is an estimate")
	j.running = j.job
	j.workload = nil
	j.conclude(Admitted, alreadyAdmitted, "it is running already")
	queue := s.queues[j.ClusterQueue]
	if queue == nil {
		return
	}
	w := j.demand(pod)
	reservation := quota.Reservation{Name: j.Name, Pods: w.Count, Priority: ptr.Deref(pod.Spec.Priority, 0), Created: w.Created, Usage: queue.LikelyUsage(&w)}
	if class := s.priorityClasses.byName[j.job.Labels[kueue.PriorityClassLabel]]; class != nil {
		reservation.Priority = class.Value
	}
	for pair := range reservation.Usage {
		j.Flavors[string(pair.Resource)] = pair.Flavor
	}
	queue.Reserve(reservation)
}
