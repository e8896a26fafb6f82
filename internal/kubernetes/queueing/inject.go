package queueing

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

const failedToStart = "FailedToStart"

// addition is something that admission writes into a Job's template, and who wants it there.
type addition struct {
	source string
	kueue.PodSetUpdate
}

// additionsFor lists what the queue and the assigned flavors add.
func (c *catalog) additionsFor(j *queuedJob, flavors []string) []addition {
	own := addition{"Kueue", kueue.PodSetUpdate{
		Labels:      map[string]string{kueue.PodSetLabel: kueue.MainPodSet, kueue.LocalQueueLabel: j.queueName},
		Annotations: map[string]string{kueue.WorkloadAnnotation: j.workload.Name},
	}}
	if len(validation.IsDNS1123Label(j.ClusterQueue)) == 0 {
		own.Labels[kueue.ClusterQueueLabel] = j.ClusterQueue
	}
	additions := []addition{own}
	for _, name := range flavors {
		if flavor := c.flavors.byName[name]; flavor != nil {
			additions = append(additions, addition{"flavor " + name, kueue.PodSetUpdate{NodeSelector: flavor.Spec.NodeLabels, Tolerations: flavor.Spec.Tolerations}})
		}
	}
	return additions
}

// inject returns a running clone of a suspended Job, with that many pods and the additions on its template.
func inject(suspended *batchv1.Job, count int32, additions []addition) (*batchv1.Job, *refusal) {
	job := suspended.DeepCopy()
	template := &job.Spec.Template
	for _, a := range additions {
		for _, part := range []struct {
			name string
			into *map[string]string
			from map[string]string
		}{
			{"node selector", &template.Spec.NodeSelector, a.NodeSelector},
			{"label", &template.Labels, a.Labels},
			{"annotation", &template.Annotations, a.Annotations},
		} {
			key, clash := merge(part.into, part.from)
			if clash && part.into == &template.Annotations { // Their values are free text, and may be private.
				return nil, refuse(failedToStart, "%s sets the annotation %s, which the Job has with another value", a.source, key)
			}
			if clash {
				return nil, refuse(failedToStart, "%s sets the %s %s=%s, which conflicts with %s=%s", a.source, part.name, key, part.from[key], key, (*part.into)[key])
			}
		}
		template.Spec.Tolerations = appendTolerations(template.Spec.Tolerations, a.Tolerations)
	}
	job.Spec.Suspend = new(false)
	// These are all changes that a Job which never started accepts, so only the others need the slow check.
	if hasStarted(suspended) {
		if refused := apiserver.ImmutableFields(job, suspended); len(refused) > 0 {
			return nil, refuse(failedToStart, "the API server would refuse to change %s, because the Job has started", strings.Join(refused, ", "))
		}
	}
	if count < podCount(job) {
		job.Spec.Parallelism = &count
		if equal, _ := strconv.ParseBool(job.Annotations[kueue.EqualCompletionsAnnotation]); equal {
			job.Spec.Completions = &count
		}
	}
	return job, nil
}

// merge stops at the first key that already has another value.
func merge(into *map[string]string, from map[string]string) (key string, clash bool) {
	if *into == nil && len(from) > 0 {
		*into = map[string]string{}
	}
	for _, key := range slices.Sorted(maps.Keys(from)) {
		if value, has := (*into)[key]; has && value != from[key] {
			return key, true
		}
		(*into)[key] = from[key]
	}
	return "", false
}

func appendTolerations(list, more []v1.Toleration) []v1.Toleration {
	for _, toleration := range more {
		if !slices.ContainsFunc(list, func(other v1.Toleration) bool { return equality.Semantic.DeepEqual(other, toleration) }) {
			list = append(list, toleration)
		}
	}
	return list
}
