package queueing

import (
	"crypto/sha1"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	coreconversion "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// newWorkload is the Workload that Kueue makes for a Job, whose admitted pod is given.
func (s *stage) newWorkload(j *queuedJob, pod *v1.Pod) (*kueue.Workload, *refusal) {
	job := j.job
	template := s.templates.Of(&job.Spec.Template) // The Workload goes into the result.
	w := &kueue.Workload{Spec: kueue.WorkloadSpec{
		QueueName: j.queueName,
		PodSets:   []kueue.PodSet{{Name: kueue.MainPodSet, Count: podCount(job), MinCount: s.minCount(j), Template: template}},
	}}
	// A waiting Workload keeps the priority that it was given, even if the input lacks the class.
	switch refused := s.setPriority(&w.Spec, job, pod); {
	case j.supplied != nil && j.entry.Replaced == nil:
		w.Spec.Priority = j.supplied.Spec.Priority
	case refused != nil:
		return nil, refused
	}
	w.APIVersion = kueue.V1beta2
	w.Kind = "Workload"
	w.Namespace = job.Namespace
	w.Name = workloadName(job)
	w.CreationTimestamp = job.CreationTimestamp
	w.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}
	if problems := validation.IsValidLabelValue(string(job.UID)); len(problems) == 0 {
		w.Labels = map[string]string{kueue.JobUIDLabel: string(job.UID)}
	} else {
		s.warn(diag.NoEffect, j.entry, "metadata.uid", "is not a valid label value, so its Workload has no %s label: %s", kueue.JobUIDLabel, problems[0])
	}
	return w, nil
}

func workloadName(job *batchv1.Job) string {
	const longestPrefix = 247
	prefix := "job-" + job.Name
	sum := sha1.Sum([]byte(strings.Join([]string{"Job", batchv1.GroupName, job.Name, string(job.UID)}, "\n")))
	return prefix[:min(len(prefix), longestPrefix)] + "-" + hex.EncodeToString(sum[:3])[:5]
}

func podCount(job *batchv1.Job) int32 {
	return min(*job.Spec.Parallelism, ptr.Deref(job.Spec.Completions, *job.Spec.Parallelism))
}

func (s *stage) minCount(j *queuedJob) int32 {
	text, given := j.job.Annotations[kueue.MinParallelismAnnotation]
	if !given || hasStarted(j.job) && !isSuspended(j.job) {
		return 0
	}
	least, err := strconv.ParseInt(text, 10, 32)
	if count := podCount(j.job); err != nil || least < 1 || int32(least) >= count {
		s.problems = append(s.problems, j.entry.Problemf("metadata.annotations["+kueue.MinParallelismAnnotation+"]",
			"%q must be a whole number, at least 1 and less than the Job's %d pods", text, count))
		return 0
	}
	return int32(least)
}

func (s *stage) setPriority(spec *kueue.WorkloadSpec, job *batchv1.Job, pod *v1.Pod) *refusal {
	const missing = "%s %s is not in the input, so Kueue makes no Workload"
	ref := &kueue.PriorityClassRef{Group: kueue.Group, Kind: "WorkloadPriorityClass", Name: job.Labels[kueue.PriorityClassLabel]}
	switch class := s.priorityClasses.byName[ref.Name]; {
	case class != nil:
		spec.Priority = class.Value
		spec.PriorityClassRef = ref
	case ref.Name != "":
		return refuse("PriorityClassNotFound", missing, ref.Kind, ref.Name)
	case pod.Spec.Priority == nil:
		return refuse("PriorityClassNotFound", missing, "PriorityClass", pod.Spec.PriorityClassName)
	case pod.Spec.PriorityClassName != "":
		spec.Priority = *pod.Spec.Priority
		spec.PriorityClassRef = &kueue.PriorityClassRef{Group: schedulingv1.GroupName, Kind: "PriorityClass", Name: pod.Spec.PriorityClassName}
	}
	return nil
}

// podAsCharged is the Job's pod as Kueue sees it. Unlike the API server, Kueue
// takes a missing request from a LimitRange before it takes it from the limit.
func (s *stage) podAsCharged(j *queuedJob) (*v1.Pod, error) {
	template := j.job.Spec.Template
	template.Spec.Priority = nil
	if ranges := s.limitRanges[j.job.Namespace]; len(ranges) > 0 {
		template = *template.DeepCopy()
		for container := range kube.Containers(&template.Spec) {
			requests := defaultRequests(ranges)
			maps.Copy(requests, container.Resources.Requests)
			container.Resources.Requests = requests
		}
	}
	admitted, err := s.admitter.FromTemplate(apiserver.PodRequest{Namespace: j.job.Namespace, Template: &template}, j.entry)
	return admitted.Pod, err // Kueue does not learn of a denial.
}

func defaultRequests(ranges []*v1.LimitRange) v1.ResourceList {
	defaults := v1.ResourceList{}
	for _, limitRange := range slices.Backward(ranges) {
		for _, item := range limitRange.Spec.Limits {
			if item.Type == v1.LimitTypeContainer {
				maps.Copy(defaults, item.DefaultRequest)
			}
		}
	}
	return defaults
}

// whyInvalid is for pods that the API server would not create.
func (s *stage) whyInvalid(pod *v1.Pod) *refusal {
	for container := range kube.Containers(&pod.Spec) {
		for _, name := range slices.Sorted(maps.Keys(container.Resources.Limits)) {
			request := container.Resources.Requests[name]
			limit := container.Resources.Limits[name]
			if request.Cmp(limit) > 0 {
				return refuse("RequestExceedsLimit", "container %s requests %s %s, above its limit of %s", container.Name, &request, name, &limit)
			}
		}
	}
	for _, limitRange := range s.limitRanges[pod.Namespace] {
		var internal core.Pod
		err := coreconversion.Convert_v1_PodSpec_To_core_PodSpec(&pod.Spec, &internal.Spec, nil)
		if err == nil {
			err = limitranger.PodValidateLimitFunc(limitRange, &internal)
		}
		if err != nil {
			return refuse("LimitRangeViolated", "LimitRange %s refuses its pods: %v", limitRange.Name, err)
		}
	}
	return nil
}
