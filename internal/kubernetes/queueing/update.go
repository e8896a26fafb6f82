package queueing

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/batch"
	batchconversion "k8s.io/kubernetes/pkg/apis/batch/v1"
	batchvalidation "k8s.io/kubernetes/pkg/apis/batch/validation"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// applyChange settles a Job that was laid over one from a cluster. It returns
// the Job as kubectl apply would leave it: the old one, if the change is refused.
func applyChange(entry *objects.Entry, diagnostics *diag.List) *batchv1.Job {
	job := entry.Object.(*batchv1.Job)
	old := inCluster(entry)
	if old == nil {
		return job
	}
	job = keepClusterAdditions(job, old)
	refused := refusedFields(old, job)
	if isCaptured(old) {
		refused = refusedOverCapture(old, job)
	}
	if len(refused) == 0 {
		return job
	}
	hint := ""
	if !mayChangeTemplate(old) && strings.HasPrefix(refused[0], "spec.template") {
		hint = " (scheduling directives may change only on a suspended Job that has not started)"
	}
	refusal := entry.Diagnose(diag.ChangeRefused, strings.Join(refused, ", "),
		"the API server would refuse this change: field is immutable%s; the Job is simulated as it was", hint)
	diagnostics.Add(refusal.On(refusal.Topic + objects.TemplateHash(&job.Spec.Template)))
	return old
}

// inCluster is the Job from a cluster that an entry changes, or nil. A later dump is no change: it has happened.
func inCluster(entry *objects.Entry) *batchv1.Job {
	job := entry.Object.(*batchv1.Job)
	for earlier := entry.Replaced; earlier != nil; earlier = earlier.Replaced {
		old := earlier.Object.(*batchv1.Job)
		if !earlier.Created && (earlier.Replaced != nil || !hasStarted(old) && old.CreationTimestamp.IsZero()) {
			continue
		}
		if job.UID != old.UID || job.ResourceVersion != "" && job.ResourceVersion != old.ResourceVersion {
			return nil
		}
		return old
	}
	return nil
}

// keepClusterAdditions puts back what the API server and Kueue wrote into the old Job, since a manifest does not mention it.
func keepClusterAdditions(given, old *batchv1.Job) *batchv1.Job {
	job := given.DeepCopy()
	spec := &job.Spec
	template := &job.Spec.Template
	was := &old.Spec.Template
	spec.Selector = cmp.Or(spec.Selector, old.Spec.Selector)
	spec.ManagedBy = cmp.Or(spec.ManagedBy, old.Spec.ManagedBy)
	spec.Completions = cmp.Or(spec.Completions, old.Spec.Completions)
	template.Labels = labels.Merge(addedByCluster(was.Labels), template.Labels)
	template.Annotations = labels.Merge(addedByCluster(was.Annotations), template.Annotations)
	if name := old.Labels[kueue.QueueNameLabel]; name != "" && !isSuspended(old) {
		spec.Suspend = old.Spec.Suspend
		job.Labels = labels.Merge(labels.Set{kueue.QueueNameLabel: name}, job.Labels)
		template.Spec.NodeSelector = labels.Merge(was.Spec.NodeSelector, template.Spec.NodeSelector)
		template.Spec.Tolerations = appendTolerations(slices.Clone(was.Spec.Tolerations), template.Spec.Tolerations)
	}
	return job
}

func addedByCluster(all map[string]string) labels.Set {
	added := labels.Set{}
	for key, value := range all {
		switch prefix, _, _ := strings.Cut(key, "/"); prefix {
		case "job-name", "controller-uid", "batch.kubernetes.io", "autoscaling.x-k8s.io", kueue.Group:
			added[key] = value
		}
	}
	return added
}

func isSuspended(job *batchv1.Job) bool { return ptr.Deref(job.Spec.Suspend, false) }
func hasStarted(job *batchv1.Job) bool  { return job.Status.StartTime != nil || job.Status.Active > 0 }

func mayChangeTemplate(old *batchv1.Job) bool {
	stopped := slices.ContainsFunc(old.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == batchv1.JobSuspended && c.Status == v1.ConditionTrue
	})
	return isSuspended(old) && old.Status.Active == 0 && (old.Status.StartTime == nil || stopped)
}

// refusedFields lists what the API server would not let an update change.
func refusedFields(old, job *batchv1.Job) []string {
	var fields []string
	for _, name := range validateUpdate(old, job) {
		if strings.HasPrefix(name, "spec.template") {
			fields = append(fields, refusedInTemplate(old, job, name)...)
		} else {
			fields = append(fields, name)
		}
	}
	return fields
}

// refusedInTemplate tries each changed field alone, because Kubernetes blames the template as a whole.
func refusedInTemplate(old, job *batchv1.Job, whole string) []string {
	var fields []string
	for podField, wanted := range reflect.ValueOf(job.Spec.Template.Spec).Fields() {
		single := new(*old)
		value := reflect.ValueOf(&single.Spec.Template.Spec).Elem().FieldByIndex(podField.Index)
		if equality.Semantic.DeepEqual(value.Interface(), wanted.Interface()) {
			continue
		}
		value.Set(wanted)
		if len(validateUpdate(old, single)) > 0 {
			name, _, _ := strings.Cut(podField.Tag.Get("json"), ",")
			fields = append(fields, "spec.template.spec."+name)
		}
	}
	if len(fields) == 0 {
		return []string{whole}
	}
	return fields
}

// validateUpdate runs Kubernetes' own check. It leaves out what would be wrong
// with the Job in any case, such as the image that a hand-written one does without.
func validateUpdate(old, job *batchv1.Job) []string {
	var before, after batch.JobSpec
	// The conversion of a Job's spec has no failing case.
	_ = batchconversion.Convert_v1_JobSpec_To_batch_JobSpec(&old.Spec, &before, nil)
	_ = batchconversion.Convert_v1_JobSpec_To_batch_JobSpec(&job.Spec, &after, nil)
	mutable := mayChangeTemplate(old)
	path := field.NewPath("spec")
	options := batchvalidation.JobValidationOptions{AllowMutableSchedulingDirectives: mutable, AllowMutablePodResources: mutable}
	regardless := batchvalidation.ValidateJobSpecUpdate(after, after, path, options)
	var fields []string
	for _, err := range batchvalidation.ValidateJobSpecUpdate(after, before, path, options) {
		if !slices.ContainsFunc(regardless, func(other *field.Error) bool { return other.Field == err.Field && other.Detail == err.Detail }) {
			fields = append(fields, err.Field)
		}
	}
	return slices.Compact(fields)
}
