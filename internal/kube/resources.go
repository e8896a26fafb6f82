package kube

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

// The resources under which vendors' device plugins offer GPUs.
var gpuResources = []v1.ResourceName{"nvidia.com/gpu", "habana.ai/gaudi", "gpu.intel.com/xe", "amd.com/gpu", "microsoft.com/directx"}

// Requests is what the scheduler must find for the pod. The list may be the pod's own: do not write to it.
func Requests(pod *v1.Pod) v1.ResourceList {
	if HasPlainRequests(pod) {
		return pod.Spec.Containers[0].Resources.Requests
	}
	return resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
}

// ContainerRequests leaves out init containers, sidecars, overhead and the pod's own requests.
func ContainerRequests(pod *v1.Pod) v1.ResourceList {
	return Requests(&v1.Pod{Spec: v1.PodSpec{Containers: pod.Spec.Containers}})
}

// HasPlainRequests reports whether the pod asks for, and holds, just what its one container requests.
func HasPlainRequests(pod *v1.Pod) bool {
	spec := &pod.Spec
	return len(spec.Containers) == 1 && len(spec.InitContainers) == 0 && len(spec.Overhead) == 0 &&
		spec.Resources == nil && !ReportsResources(pod)
}

// ReportsResources reports whether the pod's status says what it holds, which a resize can set apart from its spec.
func ReportsResources(pod *v1.Pod) bool {
	status := &pod.Status
	reports := func(c v1.ContainerStatus) bool { return c.Resources != nil || len(c.AllocatedResources) > 0 }
	return status.Resources != nil || len(status.AllocatedResources) > 0 ||
		slices.ContainsFunc(status.ContainerStatuses, reports) || slices.ContainsFunc(status.InitContainerStatuses, reports)
}

// GPUs counts the GPUs in a list, whoever makes them, but for the excepted resources.
func GPUs(list v1.ResourceList, except ...v1.ResourceName) int64 {
	amount := list[GPUResource(list, except...)]
	return amount.Value()
}

// GPUResource is the name under which a list has GPUs. It is empty if it has none.
func GPUResource(list v1.ResourceList, except ...v1.ResourceName) v1.ResourceName {
	for _, name := range gpuResources {
		if amount := list[name]; amount.Sign() > 0 && !slices.Contains(except, name) {
			return name
		}
	}
	return ""
}

// Held is what the pod takes of its node. It differs from Requests only during a resize.
func Held(pod *v1.Pod) v1.ResourceList {
	if HasPlainRequests(pod) {
		return Requests(pod)
	}
	return resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{UseStatusResources: true})
}
