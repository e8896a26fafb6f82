package apiserver

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/plugin/pkg/admission/defaulttolerationseconds"
	"k8s.io/kubernetes/plugin/pkg/admission/extendedresourcetoleration"
	"k8s.io/kubernetes/plugin/pkg/admission/runtimeclass"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// admissionPlugins are those of one cluster. They are read-only once they are set up.
type admissionPlugins struct {
	store     *objects.Store
	isDump    bool
	described sets.Set[string]
	// informers are never started. Their caches are filled from the store.
	informers informers.SharedInformerFactory
	steps     []admissionStep

	// limitRanges and quotas are by namespace.
	limitRanges map[string][]*v1.LimitRange
	quotas      map[string][]*v1.ResourceQuota
	// priorities has what the Priority plugin gives to a pod, by the name of each known class. The empty name is the default.
	priorities map[string]*core.PodSpec
	// unsure are the plugins of which the input does not show whether they are on.
	unsure []annotationPlugin
}

func newAdmissionPlugins(store *objects.Store) *admissionPlugins {
	p := &admissionPlugins{
		store:     store,
		isDump:    store.IsDump(),
		described: store.DescribedKinds(),
		informers: informers.NewSharedInformerFactory(nil, 0),
	}
	fillCache(p.informers.Core().V1().Namespaces().Informer(), objects.All[*v1.Namespace](store))

	// This is the API server's order. The use of quotas is checked for each pod: see Quotas.
	p.steps = []admissionStep{
		p.limitRanger(),
		p.serviceAccount(),
		p.podSecurity(),
		p.podNodeSelector(),
		p.priority(),
		p.defaultTolerationSeconds(),
		p.podTolerationRestriction(),
		p.extendedResourceToleration(),
		p.runtimeClass(),
		p.armToleration(),
		p.criticalQuota(),
	}
	return p
}

func fillCache[T any](informer cache.SharedIndexInformer, list []T) {
	for _, object := range list {
		utilruntime.Must(informer.GetIndexer().Add(object)) // It fails only for what has no metadata.
	}
}

// namespace is nil if the input lacks it.
func (p *admissionPlugins) namespace(name string) *objects.Entry {
	return p.store.Find("", "Namespace", "", name)
}

func (p *admissionPlugins) defaultTolerationSeconds() admissionStep {
	plugin := defaulttolerationseconds.NewDefaultTolerationSeconds()
	plugin.InspectFeatureGates(nil)
	return stepOf(defaulttolerationseconds.PluginName, plugin, func(request PodRequest, _ *v1.PodSpec) bool { return !request.exists })
}

func (p *admissionPlugins) extendedResourceToleration() admissionStep {
	registry := admission.NewPlugins() // The plugin has no exported constructor.
	extendedresourcetoleration.Register(registry)
	plugin, err := registry.InitPlugin(extendedresourcetoleration.PluginName, nil, admission.PluginInitializers{})
	utilruntime.Must(err)
	return stepOf(extendedresourcetoleration.PluginName, plugin, func(PodRequest, *v1.PodSpec) bool { return p.store.TolerateExtendedResources })
}

func (p *admissionPlugins) runtimeClass() admissionStep {
	fillCache(p.informers.Node().V1().RuntimeClasses().Informer(), objects.All[*nodev1.RuntimeClass](p.store))
	plugin := runtimeclass.NewRuntimeClass()
	plugin.SetExternalKubeInformerFactory(p.informers)

	// The plugin would ask a client for a class that its lister lacks.
	ifFound := func(phase admissionPhase) admissionPhase {
		return func(request PodRequest, pod *core.Pod) error {
			if name := *pod.Spec.RuntimeClassName; !p.hasRuntimeClass(name) {
				return fmt.Errorf("pod rejected: RuntimeClass %q not found", name)
			}
			return phase(request, pod)
		}
	}
	return admissionStep{
		plugin: runtimeclass.PluginName,
		concerns: func(_ PodRequest, spec *v1.PodSpec) bool {
			return spec.RuntimeClassName != nil && p.knowsRuntimeClass(*spec.RuntimeClassName)
		},
		mutate:   ifFound(phaseOf(plugin.Admit)),
		validate: ifFound(phaseOf(plugin.Validate)),
	}
}

func (p *admissionPlugins) hasRuntimeClass(name string) bool {
	return p.store.Find(nodev1.GroupName, "RuntimeClass", "", name) != nil
}

// knowsRuntimeClass reports whether the input has the class, or shows that there is none.
func (p *admissionPlugins) knowsRuntimeClass(name string) bool {
	return p.hasRuntimeClass(name) || p.described.Has("RuntimeClass")
}
