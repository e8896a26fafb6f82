package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// allocateDevices allocates the pod's claims on its node, and reserves them for it. It may write to the pod's status.
func (s *bindState) allocateDevices(pod *v1.Pod, class *class, node int) {
	plugin, enabled := s.runner.plugins[names.DynamicResources].(*boundedDevices)
	if !enabled || !class.claims && !class.opaque {
		return
	}
	if !class.opaque {
		s.focus = node
	}
	c := &cycle{pod: pod, state: framework.NewCycleState()}
	_, status := plugin.PreFilter(s.ctx, c.state, pod, nil)
	s.focus = wholeCluster
	if !status.IsSuccess() || !plugin.Filter(s.ctx, c.state, pod, s.nodeInfo(node)).IsSuccess() {
		return // The pod needs no devices, or the profile does not filter by them.
	}
	s.reserve(c, node)

	claims := &s.binder.cluster.ResourceClaims
	for name, claim := range s.devices.claims {
		if claims.Get(name) == nil { // The plugin made it for extended resources, with a random UID and no proper name.
			claim.ObjectMeta = metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name + "-extended-resources"}
			pod.Status.ExtendedResourceClaimStatus = &v1.PodExtendedResourceClaimStatus{ResourceClaimName: claim.Name}
		}
		claims.Put(claim)
	}
	s.devices = deviceAllocations{}
	for _, name := range kube.DeviceClaims(pod) {
		if claim := claims.Get(name); claim != nil && !slices.Contains(claim.Status.ReservedFor, consumer(pod)) {
			reserved := *claim
			reserved.Status.ReservedFor = append(slices.Clip(claim.Status.ReservedFor), consumer(pod))
			claims.Put(&reserved)
		}
	}
}

func consumer(pod *v1.Pod) resourceapi.ResourceClaimConsumerReference {
	return resourceapi.ResourceClaimConsumerReference{Resource: "pods", Name: pod.Name, UID: pod.UID}
}
