package objects

import (
	"bytes"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/apis/core/validation"
)

var specPath = field.NewPath("spec")

func (in *inspection) deployment(d *appsv1.Deployment) {
	for _, condition := range d.Status.Conditions {
		in.noteTime(condition.LastTransitionTime)
	}
	in.notNegative(d.Spec.Replicas, "replicas")
	in.deploymentStrategy(&d.Spec.Strategy)
	in.workload(d.Spec.Selector, &d.Spec.Template)
}

func (in *inspection) replicaSet(set *appsv1.ReplicaSet) {
	in.notNegative(set.Spec.Replicas, "replicas")
	in.workload(set.Spec.Selector, &set.Spec.Template)
}

func (in *inspection) statefulSet(set *appsv1.StatefulSet) {
	in.statefulSetStrategy(&set.Spec)
	in.notNegative(set.Spec.Replicas, "replicas")
	in.workload(set.Spec.Selector, &set.Spec.Template)
}

func (in *inspection) daemonSet(set *appsv1.DaemonSet) {
	in.daemonSetStrategy(&set.Spec.UpdateStrategy)
	in.workload(set.Spec.Selector, &set.Spec.Template)
}

func (in *inspection) job(job *batchv1.Job) {
	for _, condition := range job.Status.Conditions {
		in.noteTime(condition.LastTransitionTime)
	}
	in.notNegative(job.Spec.Parallelism, "parallelism")
	in.notNegative(job.Spec.Completions, "completions")
	in.workload(job.Spec.Selector, &job.Spec.Template)
}

func (in *inspection) cronJob(cronJob *batchv1.CronJob) {
	job := &cronJob.Spec.JobTemplate.Spec
	in.notNegative(job.Parallelism, "jobTemplate.spec.parallelism")
	in.notNegative(job.Completions, "jobTemplate.spec.completions")
	in.checkTemplate(&job.Template, specPath.Child("jobTemplate", "spec", "template"))
}

func (in *inspection) podTemplate(template *v1.PodTemplate) {
	in.checkTemplate(&template.Template, field.NewPath("template"))
}

// workload allows a missing selector, since pods are matched by their owner.
func (in *inspection) workload(selector *metav1.LabelSelector, template *v1.PodTemplateSpec) {
	in.refuseAll(metav1validation.ValidateLabelSelector(selector, metav1validation.LabelSelectorValidationOptions{}, specPath.Child("selector")))
	if parsed, err := metav1.LabelSelectorAsSelector(selector); selector != nil && err == nil && !parsed.Matches(labels.Set(template.Labels)) {
		in.refuse("spec.selector", "does not match the labels of spec.template")
	}
	in.checkTemplate(template, specPath.Child("template"))
}

func (in *inspection) notNegative(count *int32, name string) {
	if count != nil {
		in.refuseAll(validation.ValidateNonnegativeField(int64(*count), specPath.Child(name)))
	}
}

// mayBeAutoscalers avoids decoding other ConfigMaps: they can be large, and their faults do not matter here.
func mayBeAutoscalers(text []byte) bool {
	return bytes.Contains(text, []byte("autoscaler")) || bytes.Contains(text, []byte("priority-expander"))
}

// configMap keeps the autoscaler's own, and lets no other's data stay in memory.
func (in *inspection) configMap(configMap *v1.ConfigMap) {
	isStatus := strings.Contains(strings.ToLower(configMap.Data["status"]), "autoscaler")
	if !isStatus && !strings.Contains(configMap.Name, "priority-expander") && !strings.HasSuffix(configMap.Name, "autoscaler-status") {
		in.entry = nil
		in.passedOver = in.kind
	}
}

func (in *inspection) volume(volume *v1.PersistentVolume) {
	if volume.Status.Phase == "" { // As the volume controller would set it.
		volume.Status.Phase = v1.VolumeAvailable
	}
	coredefaults.SetObjectDefaults_PersistentVolume(volume)
	if affinity := volume.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		if _, err := nodeaffinity.NewNodeSelector(affinity.Required); err != nil {
			in.refuse("spec.nodeAffinity.required", err.Error())
		}
	}
}

func (in *inspection) claim(claim *resourceapi.ResourceClaim) {
	in.deviceRequests(&claim.Spec, specPath)
}

func (in *inspection) claimTemplate(template *resourceapi.ResourceClaimTemplate) {
	in.deviceRequests(&template.Spec.Spec, specPath.Child("spec"))
}

func (in *inspection) deviceRequests(spec *resourceapi.ResourceClaimSpec, path *field.Path) {
	for i, request := range spec.Devices.Requests {
		at := path.Child("devices", "requests").Index(i)
		if (request.Exactly != nil) == (len(request.FirstAvailable) > 0) {
			in.refuse(at.String(), "needs either exactly or firstAvailable")
		} else if request.Exactly != nil {
			in.refuseAll(validation.ValidateNonnegativeField(request.Exactly.Count, at.Child("exactly", "count")))
			in.deviceSelectors(request.Exactly.Selectors, at.Child("exactly"))
		}
		for j, alternative := range request.FirstAvailable {
			in.deviceSelectors(alternative.Selectors, at.Child("firstAvailable").Index(j))
		}
	}
}
