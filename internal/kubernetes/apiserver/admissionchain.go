package apiserver

import (
	"context"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/kubernetes/pkg/apis/core"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// admissionStep is one plugin. Either of its phases may be nil.
type admissionStep struct {
	plugin string
	// concerns is false if the plugin is off, has nothing to do for the pod, or needs what the input does not tell.
	concerns         func(PodRequest, *v1.PodSpec) bool
	mutate, validate admissionPhase
}

type admissionPhase func(PodRequest, *core.Pod) error

// stepOf has the phases that one of Kubernetes' plugins has.
func stepOf(name string, plugin admission.Interface, concerns func(PodRequest, *v1.PodSpec) bool) admissionStep {
	step := admissionStep{plugin: name, concerns: concerns}
	if mutator, is := plugin.(admission.MutationInterface); is {
		step.mutate = phaseOf(mutator.Admit)
	}
	if validator, is := plugin.(admission.ValidationInterface); is {
		step.validate = phaseOf(validator.Validate)
	}
	return step
}

func phaseOf(call func(context.Context, admission.Attributes, admission.ObjectInterfaces) error) admissionPhase {
	return func(request PodRequest, pod *core.Pod) error {
		return call(context.Background(), creationOf(pod, request.Namespace, "pods"), nil)
	}
}

// creationOf is the request to create an object of the core group. No plugin here reads its kind or its user.
func creationOf(object runtime.Object, namespace, resource string) admission.Attributes {
	return admission.NewAttributesRecord(object, nil, schema.GroupVersionKind{}, namespace, "new",
		v1.SchemeGroupVersion.WithResource(resource), "", admission.Create, nil, false, nil)
}

// denialOf leaves out the object's name, which a pod does not have yet.
func denialOf(plugin string, err error) Denial {
	if err == nil {
		return Denial{}
	}
	message := err.Error()
	if _, cause, found := strings.Cut(message, " is forbidden: "); found {
		message = cause
	}
	return Denial{Plugin: plugin, Message: message}
}

func (p *admissionPlugins) concern(request PodRequest, spec *v1.PodSpec) bool {
	return slices.ContainsFunc(p.steps, func(step admissionStep) bool { return step.concerns(request, spec) })
}

// admit returns an admitted copy of a slim pod. As in an API server, all plugins mutate before any validates.
func (p *admissionPlugins) admit(request PodRequest, pod *v1.Pod) (Admitted, error) {
	run := &admissionRun{request: request}
	for _, step := range p.steps {
		if step.concerns(request, &pod.Spec) {
			run.steps = append(run.steps, step)
		}
	}

	internal := run.mutate(pod)
	if request.Webhooks != nil { // The plugins run again after them.
		pod = request.Webhooks(withSpecOf(internal, pod))
		internal = run.mutate(pod)
	}
	kube.DefaultPodLevelResources(internal)
	for _, step := range run.steps {
		run.call(step.plugin, step.validate, internal)
	}

	pod = withSpecOf(internal, pod)
	return Admitted{pod, run.denial}, objects.CheckTotals(&pod.Spec)
}

// admissionRun keeps the first denial.
type admissionRun struct {
	request PodRequest
	steps   []admissionStep
	denial  Denial
}

// mutate works on a copy in Kubernetes' internal type. The conversions only copy fields, and do not fail.
func (r *admissionRun) mutate(pod *v1.Pod) *core.Pod {
	internal := &core.Pod{}
	_ = coredefaults.Convert_v1_PodSpec_To_core_PodSpec(pod.Spec.DeepCopy(), &internal.Spec, nil)
	for _, step := range r.steps {
		r.call(step.plugin, step.mutate, internal)
	}
	return internal
}

func (r *admissionRun) call(plugin string, phase admissionPhase, pod *core.Pod) {
	if phase == nil {
		return
	}
	err := phase(r.request, pod)
	if !r.denial.Refuses() {
		r.denial = denialOf(plugin, err)
	}
}

func withSpecOf(internal *core.Pod, pod *v1.Pod) *v1.Pod {
	pod = new(*pod)
	pod.Spec = v1.PodSpec{}
	_ = coredefaults.Convert_core_PodSpec_To_v1_PodSpec(&internal.Spec, &pod.Spec, nil)
	pod.Spec.SecurityContext = nil // A slim pod has none, and the conversion makes one.
	return pod
}
