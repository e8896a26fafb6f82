package queueing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

const (
	requestKind = "ProvisioningRequest"
	noRetry     = "noRetry"
	// bookingTime is how long the autoscaler keeps the room of a provisioned request.
	bookingTime = 10 * time.Minute
)

type provisioningRequest struct {
	kueue.Object `json:",inline"`
	Spec         struct {
		ProvisioningClassName string            `json:"provisioningClassName"`
		Parameters            map[string]string `json:"parameters"`
		PodSets               []struct {
			PodTemplateRef struct {
				Name string `json:"name"`
			} `json:"podTemplateRef"`
			Count int32 `json:"count"`
		} `json:"podSets"`
	} `json:"spec"`
	Status struct {
		Conditions               []metav1.Condition `json:"conditions"`
		ProvisioningClassDetails kueue.Unread       `json:"provisioningClassDetails"`
	} `json:"status"`
}

func (in *inspection) request(r *provisioningRequest) {
	const mostPods = 16384
	in.require("spec.provisioningClassName", r.Spec.ProvisioningClassName)
	if len(r.Spec.PodSets) == 0 {
		in.refuse("spec.podSets", "missing")
	}
	for i, set := range r.Spec.PodSets {
		in.require(fmt.Sprintf("spec.podSets[%d].podTemplateRef.name", i), set.PodTemplateRef.Name)
		if set.Count < 1 || set.Count > mostPods {
			in.refuse(fmt.Sprintf("spec.podSets[%d].count", i), "must be from 1 to %d", mostPods)
		}
	}
}

// request is a ProvisioningRequest that the autoscaler will see.
type request struct {
	provisioning.Request
	// sources own its pods, which are made along with all the others.
	sources []ownerKey
	// given is nil for one that an admission check sends.
	given *objects.Entry
}

func requestFor(j *queuedJob, check string, config *kueue.ProvisioningRequestConfig) *request {
	return &request{Request: provisioning.Request{
		Name:    fmt.Sprintf("%s-%s-1", nameOf(j.workload), check),
		Class:   config.Spec.ProvisioningClassName,
		NoRetry: cmp.Or(j.job.Annotations[kueue.ParameterAnnotationPrefix+noRetry], config.Spec.Parameters[noRetry]) == "true",
	}}
}

func (r *request) annotations(check string) addition {
	_, name, _ := strings.Cut(r.Name, "/")
	return addition{"admission check " + check, kueue.PodSetUpdate{
		Annotations: map[string]string{kube.ConsumeAnnotation: name, provisioning.ClassAnnotation: r.Class},
	}}
}

// send hands a Job's request to the autoscaler. The Job waits for the answer, which Admission.Jobs fills in.
func (s *stage) send(j *queuedJob, running *batchv1.Job) {
	r := j.request
	if ignored := s.whyIgnored(r.Class); ignored != nil {
		s.warn(diag.NotSimulated, j.entry, "", "holds quota, and waits for a ProvisioningRequest that gets no answer: %s", ignored.detail)
		j.conclude(WaitingForCapacity, ignored.reason, "it holds quota, and its ProvisioningRequest gets no answer: "+ignored.detail)
		j.request = nil
		return
	}
	r.sources = []ownerKey{{"Job", running.Namespace, running.Name}}
	r.Starts = j.State == Admitted
	j.running = running
	s.requests = append(s.requests, r)
}

func (s *stage) whyIgnored(class string) *refusal {
	switch {
	case !provisioning.Serves(class):
		return refuse("UnknownProvisioningClass", "the class %s is neither %s nor %s", class, provisioning.CheckCapacity, provisioning.AtomicScaleUp)
	case !s.ProvisioningRequests:
		return refuse("ProvisioningRequestsDisabled", "the autoscaler serves none without --enable-provisioning-requests")
	}
	return nil
}

// addGivenRequests puts the input's own requests first, oldest first: they were there before anything was admitted.
func (s *stage) addGivenRequests() {
	resent := map[ownerKey]bool{}
	placed := map[string]int32{}
	for _, j := range s.jobs {
		if j.request != nil {
			resent[ownerKey{"Workload", j.workload.Namespace, j.workload.Name}] = true
		}
	}
	for pod := range objects.Each[*v1.Pod](s.given) {
		if name := kube.ConsumedRequest(pod); name != "" && kube.NodeOf(pod) != "" {
			placed[name]++
		}
	}
	byAge := func(a, b *provisioningRequest) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }
	var given []*request
	for _, object := range slices.SortedStableFunc(slices.Values(s.givenRequests.list), byAge) {
		if resent[ownerOf(object)] || s.isOver(object) {
			continue
		}
		if r := s.givenRequest(object, placed[nameOf(object)]); r != nil {
			given = append(given, r)
		}
	}
	s.requests = append(given, s.requests...)
}

// isOver reports whether a request needs neither an answer nor a booking any more.
func (s *stage) isOver(r *provisioningRequest) bool {
	is := func(condition string) bool { return meta.IsStatusConditionTrue(r.Status.Conditions, condition) }
	if is("Failed") || is("BookingExpired") || is("CapacityRevoked") || r.DeletionTimestamp != nil {
		return true
	}
	if !is("Provisioned") {
		return false
	}
	since := meta.FindStatusCondition(r.Status.Conditions, "Provisioned").LastTransitionTime
	return !since.IsZero() && s.Now.Sub(since.Time) > bookingTime
}

// givenRequest has a stand-in Job make each pod set, so that the pods get their defaults and claims like any others.
// The pods that already run on the request's room need no booking.
func (s *stage) givenRequest(object *provisioningRequest, placed int32) *request {
	entry := s.entries[object]
	if ignored := s.whyIgnored(object.Spec.ProvisioningClassName); ignored != nil {
		s.warn(diag.NotSimulated, entry, "", "gets no answer: %s", ignored.detail)
		return nil
	}
	r := &request{given: entry, Request: provisioning.Request{
		Name: nameOf(object), Class: object.Spec.ProvisioningClassName, NoRetry: object.Spec.Parameters[noRetry] == "true",
		Provisioned: meta.IsStatusConditionTrue(object.Status.Conditions, "Provisioned"),
	}}
	var standIns []*batchv1.Job
	for i, set := range object.Spec.PodSets {
		template := s.given.Find("", "PodTemplate", object.Namespace, set.PodTemplateRef.Name)
		if template == nil {
			s.warn(diag.NotSimulated, entry, fmt.Sprintf("spec.podSets[%d].podTemplateRef.name", i), "PodTemplate %q is not in the input, so the request fails", set.PodTemplateRef.Name)
			return nil
		}
		count := max(0, set.Count-placed)
		placed -= set.Count - count
		standIns = append(standIns, &batchv1.Job{
			ObjectMeta: metav1.ObjectMeta{Namespace: object.Namespace, Name: fmt.Sprintf("%s-%d", object.Name, i)},
			Spec:       batchv1.JobSpec{Parallelism: &count, Template: template.Object.(*v1.PodTemplate).Template},
		})
	}
	for _, job := range standIns {
		s.put(entry, job)
		r.sources = append(r.sources, ownerKey{requestKind, job.Namespace, job.Name})
	}
	return r
}

// AwaitsCapacity reports whether any Job's admission depends on a ProvisioningRequest.
func (a *Admission) AwaitsCapacity() bool {
	return slices.ContainsFunc(a.requests, func(r *request) bool { return r.given == nil })
}

// TakeRequests moves the pods that wait for a ProvisioningRequest from the pods of a.Store into the requests, and returns both.
func (a *Admission) TakeRequests(pods []*v1.Pod) (others []*v1.Pod, requests []*provisioning.Request) {
	if len(a.requests) == 0 {
		return pods, nil
	}
	bySource := map[ownerKey]*request{}
	for _, r := range a.requests {
		requests = append(requests, &r.Request)
		for _, source := range r.sources {
			bySource[source] = r
		}
	}
	for _, pod := range pods {
		if r := bySource[ownerOf(pod)]; r != nil && kube.NodeOf(pod) == "" {
			r.Pods = append(r.Pods, pod)
		} else {
			others = append(others, pod)
		}
	}
	return others, requests
}
