package controllers

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// sample is a running pod and the template that it was made from. What differs between them is taken for a webhook's work.
type sample struct {
	pod, template *v1.PodSpec
	// certain means that the input shows this to be the pod's template. Otherwise only whole containers are told apart.
	certain bool
}

func (l *loader) takeSample(w *workload, pod *v1.Pod) {
	deployed := w.deployed()
	template := objects.TemplateOf(deployed.Object)
	certain := deployed.FromCluster && deployed != w.entry && len(l.running[w].newest) == 1
	if set := w.replicaSetOf(pod); set != nil {
		template = &set.Spec.Template
		certain = true
	} else if stateful, is := deployed.Object.(*appsv1.StatefulSet); is && stateful.Status.UpdateRevision != "" {
		certain = certain && stateful.Status.UpdateRevision == revisionOf(pod)
	}
	for container := range kube.Containers(&template.Spec) {
		if findContainer(&pod.Spec, container.Name) == nil { // This is not the pod's template, so a container may just have been renamed.
			return
		}
	}
	w.sample = &sample{l.admitter.WithoutNamespaceDefaults(pod), &template.Spec, certain && l.isServed(pod)}
}

// applyTo returns the admitted model as the webhooks would leave it, and names what they change.
func (s *sample) applyTo(model *v1.Pod) (pod *v1.Pod, kept []string) {
	pod = model.DeepCopy()
	spec := &pod.Spec
	if s.certain {
		kept = s.keepResources(spec)
		if ptr.Equal(s.template.RuntimeClassName, spec.RuntimeClassName) { // A RuntimeClass adds these too.
			kept = slices.Concat(kept, s.keepNodeSelector(spec), s.keepTolerations(spec))
		}
	}
	declared := func(c v1.Container) bool {
		return findContainer(s.template, c.Name) != nil || findContainer(&model.Spec, c.Name) != nil
	}
	inits := slices.DeleteFunc(slices.Clone(s.pod.InitContainers), declared)
	sidecars := slices.DeleteFunc(slices.Clone(s.pod.Containers), declared)
	spec.InitContainers = slices.Concat(inits, spec.InitContainers)
	spec.Containers = slices.Concat(spec.Containers, sidecars)
	for _, container := range slices.Concat(inits, sidecars) {
		kept = append(kept, container.Name)
	}
	return pod, kept
}

// keepResources leaves a container whose resources the change, or a LimitRange, has set.
func (s *sample) keepResources(spec *v1.PodSpec) (kept []string) {
	for container := range kube.Containers(spec) {
		given := findContainer(s.template, container.Name)
		running := findContainer(s.pod, container.Name)
		if given != nil && equality.Semantic.DeepEqual(container.Resources, given.Resources) &&
			len(running.Resources.Requests) > 0 && !equality.Semantic.DeepEqual(running.Resources.Requests, given.Resources.Requests) {
			container.Resources = running.Resources
			kept = append(kept, "the requests of "+container.Name)
		}
	}
	return kept
}

func (s *sample) keepNodeSelector(spec *v1.PodSpec) (kept []string) {
	for _, key := range slices.Sorted(maps.Keys(s.pod.NodeSelector)) {
		if !labels.Set(s.template.NodeSelector).Has(key) && !labels.Set(spec.NodeSelector).Has(key) {
			spec.NodeSelector = labels.Merge(spec.NodeSelector, labels.Set{key: s.pod.NodeSelector[key]})
			kept = append(kept, "the node selector "+key)
		}
	}
	return kept
}

// keepTolerations passes over those that Kubernetes gives to every pod, or to every DaemonSet's.
func (s *sample) keepTolerations(spec *v1.PodSpec) (kept []string) {
	for _, toleration := range s.pod.Tolerations {
		same := func(other v1.Toleration) bool { return other.MatchToleration(&toleration) }
		if !strings.HasPrefix(toleration.Key, "node.kubernetes.io/") && !slices.ContainsFunc(slices.Concat(s.template.Tolerations, spec.Tolerations), same) {
			spec.Tolerations = append(spec.Tolerations, toleration)
			kept = append(kept, strings.TrimSpace("the toleration "+toleration.Key))
		}
	}
	return kept
}

func findContainer(spec *v1.PodSpec, name string) *v1.Container {
	for container := range kube.Containers(spec) {
		if container.Name == name {
			return container
		}
	}
	return nil
}
