package controllers

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// plainlyDiffers reports whether a pod lacks something that the template gives. It may have more, since admission adds to it.
func (l *loader) plainlyDiffers(pod *v1.Pod, w *workload) bool {
	return containersDiffer(pod, w.template) || l.isServed(pod) && placementDiffers(pod, w)
}

// isServed tells a pod from an API server from one written by hand, which may leave out most of its template.
func (l *loader) isServed(pod *v1.Pod) bool {
	entry := l.store.Find("", "Pod", pod.Namespace, pod.Name)
	return entry != nil && entry.FromCluster
}

func placementDiffers(pod *v1.Pod, w *workload) bool {
	wanted := &w.template.Spec
	has := &pod.Spec
	affinity := wanted.Affinity
	if affinity != nil && w.kind == "DaemonSet" { // Its controller replaces the node affinity.
		affinity = &v1.Affinity{PodAffinity: affinity.PodAffinity, PodAntiAffinity: affinity.PodAntiAffinity}
	}
	return !equality.Semantic.DeepDerivative(
		[]any{w.template.Labels, wanted.NodeSelector, affinity, wanted.Tolerations, wanted.TopologySpreadConstraints, wanted.PriorityClassName, wanted.RuntimeClassName},
		[]any{pod.Labels, has.NodeSelector, has.Affinity, has.Tolerations, has.TopologySpreadConstraints, has.PriorityClassName, has.RuntimeClassName},
	)
}

func containersDiffer(pod *v1.Pod, template *v1.PodTemplateSpec) bool {
	for wanted := range kube.Containers(&template.Spec) {
		has := findContainer(&pod.Spec, wanted.Name)
		if has == nil || has.Image != "" && wanted.Image != "" && objects.ImageDigest(has.Image) != objects.ImageDigest(wanted.Image) {
			return true
		}
		for name, amount := range wanted.Resources.Requests {
			if !amount.Equal(has.Resources.Requests[name]) {
				return true
			}
		}
		for name, limit := range wanted.Resources.Limits { // A limit is the request too, if there is none.
			if _, requested := wanted.Resources.Requests[name]; !requested && !limit.Equal(has.Resources.Requests[name]) {
				return true
			}
		}
	}
	return false
}
