package apiserver

import (
	"encoding/json"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/kubernetes/plugin/pkg/admission/podnodeselector"
	"k8s.io/kubernetes/plugin/pkg/admission/podtolerationrestriction"
	tolerationconfig "k8s.io/kubernetes/plugin/pkg/admission/podtolerationrestriction/apis/podtolerationrestriction"

	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// annotationPlugin acts on the annotations of a namespace. Kubernetes has it off by default.
type annotationPlugin struct {
	name string
	// adds is the annotation whose value the plugin adds to pods. restricts, if set, is one that only refuses them.
	adds, restricts string
	// services has those that are known to have it on, or off.
	services map[cloudfiles.Platform]bool
}

var (
	nodeSelectorPlugin = annotationPlugin{
		name:     podnodeselector.PluginName,
		adds:     podnodeselector.NamespaceNodeSelectors[0],
		services: map[cloudfiles.Platform]bool{cloudfiles.AKS: true, cloudfiles.EKS: false, cloudfiles.GKE: false},
	}
	tolerationPlugin = annotationPlugin{
		name:      podtolerationrestriction.PluginName,
		adds:      podtolerationrestriction.NSDefaultTolerations,
		restricts: podtolerationrestriction.NSWLTolerations,
		services:  map[cloudfiles.Platform]bool{cloudfiles.AKS: true, cloudfiles.EKS: false},
	}
)

func (p *admissionPlugins) podNodeSelector() admissionStep {
	plugin := podnodeselector.NewPodNodeSelector(nil)
	plugin.SetExternalKubeInformerFactory(p.informers)
	plugin.SetReadyFunc(nil)
	return p.ifOn(nodeSelectorPlugin, stepOf(podnodeselector.PluginName, plugin, nil))
}

func (p *admissionPlugins) podTolerationRestriction() admissionStep {
	plugin := podtolerationrestriction.NewPodTolerationsPlugin(&tolerationconfig.Configuration{})
	plugin.SetExternalKubeInformerFactory(p.informers)
	plugin.SetReadyFunc(nil)
	return p.ifOn(tolerationPlugin, stepOf(podtolerationrestriction.PluginName, plugin, nil))
}

// ifOn goes by the managed service, else by the dump's pods. Without a dump, an annotation is taken to be meant.
func (p *admissionPlugins) ifOn(plugin annotationPlugin, step admissionStep) admissionStep {
	on, known := plugin.services[p.store.ManagedService]
	if !known {
		on = !p.isDump || p.isSeenAtWork(plugin, step)
	}
	if !known && !on {
		p.unsure = append(p.unsure, plugin)
	}
	step.concerns = func(request PodRequest, _ *v1.PodSpec) bool {
		return on && plugin.annotationOn(p.namespace(request.Namespace)) != ""
	}
	return step
}

// annotationOn names one of the plugin's that the namespace has. The namespace may be nil.
func (a annotationPlugin) annotationOn(namespace *objects.Entry) string {
	if namespace == nil {
		return ""
	}
	for _, key := range []string{a.adds, a.restricts} {
		if namespace.Object.GetAnnotations()[key] != "" {
			return key
		}
	}
	return ""
}

// isSeenAtWork reports whether the dump has pods in annotated namespaces, and each has what the plugin would give it.
func (p *admissionPlugins) isSeenAtWork(plugin annotationPlugin, step admissionStep) bool {
	annotated := map[string]bool{}
	for namespace, entry := range objects.Each[*v1.Namespace](p.store) {
		if plugin.annotationOn(entry) != "" {
			annotated[namespace.Name] = true
		}
	}
	if len(annotated) == 0 {
		return false
	}

	seen := false
	for pod, entry := range objects.Each[*v1.Pod](p.store) {
		if !entry.FromCluster || !annotated[pod.Namespace] {
			continue
		}
		run := &admissionRun{request: PodRequest{Namespace: pod.Namespace}, steps: []admissionStep{step}}
		again := run.mutate(pod).Spec
		same := len(again.Tolerations) == len(pod.Spec.Tolerations) && equality.Semantic.DeepEqual(again.NodeSelector, pod.Spec.NodeSelector)
		if !same || run.denial.Refuses() {
			return false
		}
		seen = true
	}
	return seen
}

func (p *admissionPlugins) annotationDoubts(name string) []string {
	namespace := p.namespace(name)
	if namespace == nil {
		return nil
	}
	var doubts []string
	for _, plugin := range p.unsure {
		if key := plugin.annotationOn(namespace); key != "" {
			doubts = append(doubts, fmt.Sprintf("is in a namespace with %s, and the input does not show whether the plugin %s is on", key, plugin.name))
		}
	}
	return doubts
}

// WithoutNamespaceDefaults returns a pod of the dump without what its namespace's annotations gave it, which a change may alter.
func (a *Admitter) WithoutNamespaceDefaults(pod *v1.Pod) *v1.PodSpec {
	namespace := a.store.Find("", "Namespace", "", pod.Namespace)
	if namespace == nil || namespace.Replaced == nil {
		return &pod.Spec
	}
	annotations := namespace.Deployed().Object.GetAnnotations()
	spec := pod.Spec.DeepCopy()

	// The plugins have given nothing for an annotation that does not parse.
	selector, _ := labels.ConvertSelectorToLabelsMap(annotations[nodeSelectorPlugin.adds])
	for key := range selector {
		delete(spec.NodeSelector, key)
	}
	var tolerations []v1.Toleration
	_ = json.Unmarshal([]byte(annotations[tolerationPlugin.adds]), &tolerations)
	for _, toleration := range tolerations {
		spec.Tolerations = slices.DeleteFunc(spec.Tolerations, func(other v1.Toleration) bool { return other.MatchToleration(&toleration) })
	}
	return spec
}
