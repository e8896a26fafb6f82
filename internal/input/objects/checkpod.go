package objects

import (
	"regexp"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	podutil "k8s.io/kubernetes/pkg/api/pod"
	"k8s.io/kubernetes/pkg/apis/core"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/apis/core/validation"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Validation errors matter here only for these fields. A missing image, say, does not.
var schedulingField = regexp.MustCompile(
	`\.(resources|overhead|affinity|nodeSelector|tolerations|topologySpreadConstraints|resourceClaims|hostPort|protocol|persistentVolumeClaim)\b|spec\.containers$`)

func (in *inspection) pod(pod *v1.Pod) {
	for i := range pod.Status.Conditions {
		in.noteTime(pod.Status.Conditions[i].LastTransitionTime)
	}
	if !in.entry.FromCluster {
		in.entry.Written = &v1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Annotations: pod.Annotations}, Spec: pod.Spec}
	}
	SlimPod(pod)
	node := pod.Spec.NodeName
	pod.Spec.NodeName = ""
	defer func() { pod.Spec.NodeName = node }()

	// An API server has checked a pod that it bound, and a dump holds very many.
	trusted := in.entry.FromCluster && node != "" && !hasNegativeRequest(&pod.Spec)
	key := fingerprint.Message(fingerprint.Labels(fingerprint.Bool(make([]byte, 0, 1024), trusted), pod.Labels, ""), &pod.Spec)
	if same, seen := in.decoder.validPods.Load(string(key)); seen {
		pod.Labels = same.(*v1.PodTemplateSpec).Labels
		pod.Spec = same.(*v1.PodTemplateSpec).Spec
		return
	}
	coredefaults.SetObjectDefaults_Pod(pod)
	reported := len(in.problems) + len(in.warnings)
	in.large = largeRequests(&pod.Spec)
	if !trusted || in.large != nil {
		in.checkPod(pod, nil)
	}
	if len(in.problems)+len(in.warnings) == reported && in.large == nil {
		in.decoder.validPods.Store(string(key), &v1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec})
	}
}

func hasNegativeRequest(spec *v1.PodSpec) bool {
	for container := range kube.Containers(spec) {
		for _, amount := range container.Resources.Requests {
			if amount.Sign() < 0 {
				return true
			}
		}
	}
	return false
}

// checkTemplate checks the pod that a template would make.
func (in *inspection) checkTemplate(template *v1.PodTemplateSpec, path *field.Path) {
	pod := &v1.Pod{ObjectMeta: template.ObjectMeta, Spec: SlimSpec(template.Spec.DeepCopy())}
	coredefaults.SetObjectDefaults_Pod(pod)
	in.checkPod(pod, path)
}

func (in *inspection) checkPod(pod *v1.Pod, path *field.Path) {
	var spec core.PodSpec
	if err := coredefaults.Convert_v1_PodSpec_To_core_PodSpec(&pod.Spec, &spec, nil); err != nil {
		in.refuse(path.Child("spec").String(), err.Error())
		return
	}
	in.large = largeRequests(&pod.Spec)
	if err := CheckTotals(&pod.Spec); err != nil {
		in.refuse(path.Child("spec", "containers").String(), err.Error())
	}
	in.refuseAll(metav1validation.ValidateLabels(pod.Labels, path.Child("metadata", "labels")))
	options := podutil.GetValidationOptionsFromPodSpecAndMeta(&spec, nil, &pod.ObjectMeta, nil)
	options.ResourceIsPod = true
	options.AllowTaintTolerationComparisonOperators = true
	for _, err := range validation.ValidatePodSpec(&spec, &pod.ObjectMeta, path.Child("spec"), options) {
		switch {
		case !schedulingField.MatchString(err.Field):
		case err.Type == field.ErrorTypeRequired && strings.Contains(err.Field, "resources.limits") && !in.willBeValidated:
			in.warnOfInvalid(err.Field, "an API server would refuse this, but the request is clear: "+err.Detail)
		default:
			in.refuseAll(field.ErrorList{err})
		}
	}
	checkUnits := func(name string, containers []v1.Container) {
		for i := range containers {
			resources := &containers[i].Resources
			at := path.Child("spec", name).Index(i).Child("resources")
			in.warnOfUnits(resources.Requests, at.Child("requests"))
			in.warnOfUnits(resources.Limits, at.Child("limits"))
		}
	}
	checkUnits("initContainers", pod.Spec.InitContainers)
	checkUnits("containers", pod.Spec.Containers)
}

// warnOfUnits warns of amounts that are valid, but a billion times off what was surely meant.
func (in *inspection) warnOfUnits(list v1.ResourceList, path *field.Path) {
	if cpu := list.Cpu(); cpu.Value() >= 1_000_000 {
		in.warn(path.Child("cpu").String(), cpu.String()+" is millions of cores; thousandths of a core are written with a small m")
	}
	for _, name := range []v1.ResourceName{v1.ResourceMemory, v1.ResourceEphemeralStorage} {
		if amount := list[name]; amount.Sign() > 0 && strings.HasSuffix(amount.String(), "m") && amount.Value() < 1<<20 {
			in.warn(path.Child(string(name)).String(), amount.String()+" is in thousandths of a byte; mebibytes are written Mi")
		} else if amount.Sign() > 0 && amount.Value() <= 1<<16 && amount.Format != resource.BinarySI { // 2000m reads back as 2.
			in.warn(path.Child(string(name)).String(), "is only "+amount.String()+" bytes; mebibytes are written Mi")
		}
	}
}

func (in *inspection) refuseAll(errs field.ErrorList) {
	for _, err := range errs {
		message := err.ErrorBody()
		if value, isText := err.BadValue.(string); isText && strings.Contains(value, "{{") {
			message = value + " is an unrendered template; render it first, for example with helm template"
		}
		in.refuse(err.Field, message)
	}
}
