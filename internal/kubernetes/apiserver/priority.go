package apiserver

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/kubernetes/pkg/apis/core"
	schedulinghelpers "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	"k8s.io/kubernetes/plugin/pkg/admission/priority"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

func (p *admissionPlugins) priority() admissionStep {
	classes := p.priorityClasses()
	fillCache(p.informers.Scheduling().V1().PriorityClasses().Informer(), slices.Collect(maps.Values(classes)))
	plugin := priority.NewPlugin()
	plugin.SetExternalKubeInformerFactory(p.informers)
	step := stepOf(priority.PluginName, plugin, p.needsPriority)

	p.priorities = map[string]*core.PodSpec{}
	for _, name := range append(slices.Collect(maps.Keys(classes)), "") {
		pod := &core.Pod{Spec: core.PodSpec{PriorityClassName: name}}
		utilruntime.Must(step.mutate(PodRequest{}, pod)) // The class is in the cache.
		p.priorities[name] = &pod.Spec
	}
	return step
}

// needsPriority lets a priority that is written by hand stand, unless a dump's classes can tell that it is wrong.
func (p *admissionPlugins) needsPriority(request PodRequest, spec *v1.PodSpec) bool {
	if spec.Priority != nil {
		return !request.exists && p.isDump && p.described.Has("PriorityClass")
	}
	return p.knowsPriorityClass(spec.PriorityClassName)
}

// knowsPriorityClass reports whether the input has the class, or shows that there is none.
func (p *admissionPlugins) knowsPriorityClass(name string) bool {
	return p.priorities[name] != nil || p.described.Has("PriorityClass")
}

func (p *admissionPlugins) priorityClasses() map[string]*schedulingv1.PriorityClass {
	classes := map[string]*schedulingv1.PriorityClass{}
	for _, class := range slices.Concat(schedulinghelpers.SystemPriorityClasses(), objects.All[*schedulingv1.PriorityClass](p.store)) {
		classes[class.Name] = class
	}
	if p.described.Has("PriorityClass") {
		return classes
	}

	// A dump without the classes has pods that show their values.
	for pod := range objects.Each[*v1.Pod](p.store) {
		if name := pod.Spec.PriorityClassName; name != "" && pod.Spec.Priority != nil && classes[name] == nil {
			classes[name] = &schedulingv1.PriorityClass{
				ObjectMeta: metav1.ObjectMeta{Name: name}, Value: *pod.Spec.Priority, PreemptionPolicy: pod.Spec.PreemptionPolicy,
			}
		}
	}
	return classes
}
