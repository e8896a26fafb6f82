package objects

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	deploymentutil "k8s.io/kubernetes/pkg/controller/deployment/util"
	labelsutil "k8s.io/kubernetes/pkg/util/labels"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

const (
	// DigestAnnotation stands, on a captured template, for the fields that the capture left out.
	DigestAnnotation = apis.Group + "/template-digest"
	// SecurityAnnotation stands, on a captured template or Pod, for what Pod Security reads.
	SecurityAnnotation = apis.Group + "/pod-security"
	// FailurePolicyAnnotation says, on a Job's captured template, that the Job has no podFailurePolicy. Earlier builds left that field out.
	FailurePolicyAnnotation = apis.Group + "/failure-policy"
	imageDigestPrefix       = "digest-"
)

// TemplateOf is nil for an object that is not a workload.
func TemplateOf(object metav1.Object) *v1.PodTemplateSpec {
	switch workload := object.(type) {
	case *appsv1.Deployment:
		return &workload.Spec.Template
	case *appsv1.ReplicaSet:
		return &workload.Spec.Template
	case *appsv1.StatefulSet:
		return &workload.Spec.Template
	case *appsv1.DaemonSet:
		return &workload.Spec.Template
	case *batchv1.Job:
		return &workload.Spec.Template
	}
	return nil
}

// AnyTemplateOf also has that of a CronJob.
func AnyTemplateOf(object metav1.Object) *v1.PodTemplateSpec {
	if cronJob, is := object.(*batchv1.CronJob); is {
		return &cronJob.Spec.JobTemplate.Spec.Template
	}
	return TemplateOf(object)
}

// ReplicasOf is nil for an object that has no such field, or that omits it and is not defaulted yet.
func ReplicasOf(object metav1.Object) *int32 {
	switch workload := object.(type) {
	case *appsv1.Deployment:
		return workload.Spec.Replicas
	case *appsv1.ReplicaSet:
		return workload.Spec.Replicas
	case *appsv1.StatefulSet:
		return workload.Spec.Replicas
	}
	return nil
}

// IsPartial reports whether a template has only what scheduling reads, and no digest of the rest.
func IsPartial(template *v1.PodTemplateSpec) bool {
	for c := range kube.Containers(&template.Spec) {
		if c.Image != "" || len(c.Command)+len(c.Args)+len(c.Env) > 0 {
			return false
		}
	}
	return template.Annotations[DigestAnnotation] == ""
}

// MayHideFailurePolicy reports whether a Job is captured, could have a podFailurePolicy, and does not show whether it has.
func MayHideFailurePolicy(job *batchv1.JobSpec) bool {
	annotations := job.Template.Annotations
	isShown := job.PodFailurePolicy != nil || annotations[DigestAnnotation] == "" || annotations[FailurePolicyAnnotation] != ""
	return !isShown && job.Template.Spec.RestartPolicy == v1.RestartPolicyNever
}

// ServiceAccountOf is empty for a pod that names none.
func ServiceAccountOf(spec *v1.PodSpec) string {
	return cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount)
}

// SameTemplate reports whether pods made from the running template need no rollout to have the wanted one.
// A partial running template is compared as far as it goes.
func SameTemplate(running, wanted *v1.PodTemplateSpec) bool {
	switch {
	case IsPartial(running):
		return ScheduleAlike(running, wanted)
	case running.Annotations[DigestAnnotation] != "" || wanted.Annotations[DigestAnnotation] != "":
		return TemplateHash(running) == TemplateHash(wanted)
	}
	return deploymentutil.EqualIgnoreHash(running, wanted)
}

// ScheduleAlike reports whether two templates agree in their labels and in what scheduling reads, volumes aside.
func ScheduleAlike(a, b *v1.PodTemplateSpec) bool {
	noImage := func(string) string { return "" }
	return deploymentutil.EqualIgnoreHash(capturedPart(a, noImage), capturedPart(b, noImage))
}

// TemplateHash is the same for a template and for its capture, unless that has been edited.
func TemplateHash(template *v1.PodTemplateSpec) string {
	return digest([]byte(TemplateDigest(template) + TemplateDigest(capturedPart(template, ImageDigest))))
}

// capturedPart is what any capture keeps of a template unchanged.
func capturedPart(template *v1.PodTemplateSpec, image func(string) string) *v1.PodTemplateSpec {
	part := &v1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: template.Labels}, Spec: SlimSpec(&template.Spec)}
	CopyImages(&part.Spec, &template.Spec, image)
	part.Spec.Volumes = nil
	part.Spec.ActiveDeadlineSeconds = nil
	if part.Spec.Resources.Size() == 0 {
		part.Spec.Resources = nil
	}
	return part
}

// TemplateDigest covers every field but the pod-template-hash label. Captures store it, so it must not change.
func TemplateDigest(template *v1.PodTemplateSpec) string {
	if stored := template.Annotations[DigestAnnotation]; stored != "" {
		return stored
	}
	plain := *template
	plain.Labels = labelsutil.CloneAndRemoveLabel(plain.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	plain.Spec.Containers = slices.Clone(plain.Spec.Containers)
	plain.Spec.InitContainers = slices.Clone(plain.Spec.InitContainers)
	for c := range kube.Containers(&plain.Spec) {
		c.Resources.Requests = inDecimal(c.Resources.Requests)
		c.Resources.Limits = inDecimal(c.Resources.Limits)
	}
	text, _ := json.Marshal(&plain) // An API type always encodes.
	return digest(text)
}

// inDecimal returns a copy in which 1Gi is written as 1073741824 is.
func inDecimal(list v1.ResourceList) v1.ResourceList {
	list = maps.Clone(list)
	for name, amount := range list {
		list[name] = *resource.NewMilliQuantity(amount.MilliValue(), resource.DecimalSI)
	}
	return list
}

// ImageDigest is what a capture writes in the place of an image's name.
func ImageDigest(image string) string {
	if image == "" || strings.HasPrefix(image, imageDigestPrefix) {
		return image
	}
	return imageDigestPrefix + digest([]byte(image))
}

func digest(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:5])
}
