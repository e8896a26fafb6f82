package apiserver

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	podutil "k8s.io/kubernetes/pkg/api/pod"
	"k8s.io/kubernetes/pkg/apis/core"
	corevalidation "k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// limitRanger calls the plugin's actions on the ranges in the input's order. Its lister would give them in any.
func (p *admissionPlugins) limitRanger() admissionStep {
	p.limitRanges = map[string][]*v1.LimitRange{}
	for limitRange := range objects.Each[*v1.LimitRange](p.store) {
		p.limitRanges[limitRange.Namespace] = append(p.limitRanges[limitRange.Namespace], limitRange)
	}
	return admissionStep{
		plugin:   limitranger.PluginName,
		concerns: func(request PodRequest, _ *v1.PodSpec) bool { return len(p.limitRanges[request.Namespace]) > 0 },
		mutate: func(request PodRequest, pod *core.Pod) error {
			return p.applyRanges(rangeActions.MutateLimit, request.Namespace, "pods", pod)
		},
		validate: func(request PodRequest, pod *core.Pod) error {
			if err := invalidResources(pod); err != nil {
				return err
			}
			return p.applyRanges(rangeActions.ValidateLimit, request.Namespace, "pods", pod)
		},
	}
}

var rangeActions = &limitranger.DefaultLimitRangerActions{}

func (p *admissionPlugins) applyRanges(action func(*v1.LimitRange, string, runtime.Object) error, namespace, resource string, object runtime.Object) error {
	for _, limitRange := range p.limitRanges[namespace] {
		if err := action(limitRange, resource, object); err != nil {
			return err
		}
	}
	return nil
}

// invalidResources finds what a range's defaults have made invalid, such as a limit below the request.
func invalidResources(pod *core.Pod) error {
	options := podutil.GetValidationOptionsFromPodSpecAndMeta(&pod.Spec, nil, &pod.ObjectMeta, nil)
	options.ResourceIsPod = true
	errs := corevalidation.ValidatePodSpec(&pod.Spec, &pod.ObjectMeta, field.NewPath("spec"), options)
	errs = slices.DeleteFunc(errs, func(err *field.Error) bool {
		return err.Type != field.ErrorTypeInvalid || !strings.Contains(err.Field, ".resources")
	})
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) }) // They come in a map's order.
	return errs.ToAggregate()
}
