package admission

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	v1helper "k8s.io/kubernetes/pkg/apis/core/v1/helper"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// tolerateExtendedResources lets a pod onto the nodes that are tainted with the name of a resource that it requests.
func tolerateExtendedResources(spec *v1.PodSpec) {
	var names []v1.ResourceName
	for container := range kube.Containers(spec) {
		for name := range container.Resources.Requests {
			if v1helper.IsExtendedResourceName(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	for _, name := range names {
		toleration := v1.Toleration{Key: string(name), Operator: v1.TolerationOpExists, Effect: v1.TaintEffectNoSchedule}
		if !slices.Contains(spec.Tolerations, toleration) {
			spec.Tolerations = append(slices.Clip(spec.Tolerations), toleration)
		}
	}
}
