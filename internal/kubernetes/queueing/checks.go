package queueing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/quota"
)

const alreadyAdmitted = "AlreadyAdmitted"

// reserved takes a Job on from the moment that it wins quota. It reports whether the Job keeps it.
func (s *stage) reserved(j *queuedJob) bool {
	assignment := &j.ticket.Assignment
	given := kueue.PodSetAssignment{Name: kueue.MainPodSet, Count: &assignment.Count, Flavors: map[v1.ResourceName]string{}, ResourceUsage: v1.ResourceList{}}
	for d := range assignment.Demands() {
		given.Flavors[d.Resource] = d.Flavor
		given.ResourceUsage[d.Resource] = *quota.Quantity(d.Resource, d.Amount)
	}
	j.explainReservation()
	if !s.start(j, &given) {
		return false
	}
	j.workload.Status = kueue.WorkloadStatus{
		Admission: &kueue.Admission{ClusterQueue: j.ClusterQueue, PodSetAssignments: []kueue.PodSetAssignment{given}},
		Conditions: []metav1.Condition{{
			Type: kueue.QuotaReserved, Status: metav1.ConditionTrue, Reason: kueue.QuotaReserved, LastTransitionTime: metav1.NewTime(s.Now),
		}},
	}
	return true
}

// resume takes a Job on from where its supplied Workload, which holds quota, has got to.
func (s *stage) resume(j *queuedJob) {
	j.workload = j.supplied
	j.ClusterQueue = j.supplied.Status.Admission.ClusterQueue
	var given kueue.PodSetAssignment
	if assignments := j.supplied.Status.Admission.PodSetAssignments; len(assignments) > 0 {
		given = assignments[0]
	}
	j.conclude(Admitted, alreadyAdmitted, "its Workload holds quota already")
	if refused := whyCheckRefused(j.supplied); refused != nil {
		j.markInadmissible(refused)
	} else {
		s.start(j, &given)
	}
}

// start runs the admission checks, and lets the Job go if they allow. It reports whether the Job keeps its quota.
func (s *stage) start(j *queuedJob, given *kueue.PodSetAssignment) bool {
	for name, flavor := range given.Flavors {
		j.Flavors[string(name)] = flavor
	}
	count := ptr.Deref(given.Count, podCount(j.job))
	flavors := slices.Compact(slices.Sorted(maps.Values(given.Flavors)))
	j.Pods = int(count)
	checks := s.checksOn(j, flavors)
	managedBy := ptr.Deref(j.job.Spec.ManagedBy, batchv1.JobControllerName)
	remote := len(runBy(checks, kueue.MultiKueueController)) > 0 || managedBy == kueue.MultiKueueController
	if j.workload == j.supplied && !isSuspended(j.job) && !remote && (j.supplied.Is(kueue.Admitted) || hasStarted(j.job)) {
		j.running = j.job
		return true
	}

	additions := s.additionsFor(j, flavors)
	var undecided *refusal
	for _, check := range checks {
		passed, updates := j.passed(check.Name)
		switch config := s.configOf(check.AdmissionCheck); {
		case passed:
			additions = append(additions, updates...)
		case check.Spec.ControllerName == kueue.MultiKueueController:
		case check.Spec.ControllerName != kueue.ProvisioningController:
			undecided = refuse("UnknownAdmissionCheck", "it holds quota, and admission check %s is up to %s, which is not simulated", check.Name, check.Spec.ControllerName)
		case config == nil:
			undecided = refuse("UnknownAdmissionCheck", "it holds quota, and the ProvisioningRequestConfig of admission check %s is not in the input", check.Name)
		case needsProvisioning(&j.job.Spec.Template.Spec, config):
			j.request = requestFor(j, check.Name, config)
			additions = append(additions, j.request.annotations(check.Name))
		}
	}
	running, refused := inject(suspend(j.job), count, additions)
	refused = cmp.Or(refused, s.whyRejected(j.request))
	if refused != nil {
		j.markInadmissible(refused)
		j.request = nil
		return false
	}
	switch {
	case undecided != nil:
		j.conclude(Undecided, undecided.reason, undecided.detail)
	case remote:
		j.conclude(Remote, "MultiKueue", "it uses this cluster's quota, and runs on a worker cluster")
	case managedBy != batchv1.JobControllerName:
		j.Detail += fmt.Sprintf("; its pods are up to %s, and are not simulated", managedBy)
	case j.request == nil:
		j.running = running
	}
	if j.request != nil {
		s.send(j, running)
	}
	return true
}

func (s *stage) checksOn(j *queuedJob, flavors []string) []appliedCheck {
	queue := s.clusterQueues.byName[j.ClusterQueue]
	if queue == nil {
		return nil
	}
	return slices.DeleteFunc(s.checksOf(queue), func(check appliedCheck) bool {
		return len(check.onFlavors) > 0 && !slices.ContainsFunc(flavors, func(name string) bool { return slices.Contains(check.onFlavors, name) })
	})
}

// passed reports whether the supplied Workload has a check behind it, and what that check adds to the pods.
func (j *queuedJob) passed(check string) (bool, []addition) {
	if j.workload != j.supplied {
		return false, nil
	}
	for _, state := range j.supplied.Status.AdmissionChecks {
		if state.Name == check && state.State == kueue.CheckReady {
			additions := make([]addition, len(state.PodSetUpdates))
			for i, update := range state.PodSetUpdates {
				additions[i] = addition{"admission check " + check, update}
			}
			return true, additions
		}
	}
	return j.supplied.Is(kueue.Admitted), nil
}

func needsProvisioning(pod *v1.PodSpec, config *kueue.ProvisioningRequestConfig) bool {
	for container := range kube.Containers(pod) {
		for _, name := range config.Spec.ManagedResources {
			_, requested := container.Resources.Requests[name]
			if _, limited := container.Resources.Limits[name]; requested || limited {
				return true
			}
		}
	}
	return len(config.Spec.ManagedResources) == 0
}

func (s *stage) whyRejected(r *request) *refusal {
	if r == nil {
		return nil
	}
	if answer, failed := s.Failed[r.Name]; failed {
		return rejection(answer)
	}
	return nil
}

func rejection(answer provisioning.Answer) *refusal {
	return refuse(answer.Reason, "its ProvisioningRequest fails on every retry, so its check is rejected and its quota released: %s", answer.Detail)
}
