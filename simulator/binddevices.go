package simulator

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/dynamic-resource-allocation/resourceclaim"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
)

func deviceClaimsOf(pod *v1.Pod) []types.NamespacedName {
	var claims []types.NamespacedName
	for i := range pod.Spec.ResourceClaims {
		if name, _, err := resourceclaim.Name(pod, &pod.Spec.ResourceClaims[i]); err == nil && name != nil {
			claims = append(claims, types.NamespacedName{Namespace: pod.Namespace, Name: *name})
		}
	}
	if extended := pod.Status.ExtendedResourceClaimStatus; extended != nil && extended.ResourceClaimName != "" {
		claims = append(claims, types.NamespacedName{Namespace: pod.Namespace, Name: extended.ResourceClaimName})
	}
	return claims
}

func (b *Binder) setDeviceClaim(claim *resourceapi.ResourceClaim) (replaced bool) {
	if b.state != nil {
		b.state.base.devices.setClaim(claim)
		b.state.claimsChanged(nameOf(claim))
	}
	return put(b.objects, &b.objects.ResourceClaims, claim)
}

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
	for name, claim := range s.devices.claims {
		if s.base.devices.claims[name] == nil { // The plugin made it for extended resources, with a random UID and no proper name.
			claim.ObjectMeta = metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name + "-extended-resources"}
			pod.Status.ExtendedResourceClaimStatus = &v1.PodExtendedResourceClaimStatus{ResourceClaimName: claim.Name}
		}
		s.binder.setDeviceClaim(claim)
	}
	s.devices = deviceAllocations{}
	for _, name := range deviceClaimsOf(pod) {
		if claim := s.base.devices.claims[name]; claim != nil && !slices.Contains(claim.Status.ReservedFor, consumer(pod)) {
			reserved := *claim
			reserved.Status.ReservedFor = append(slices.Clip(claim.Status.ReservedFor), consumer(pod))
			s.binder.setDeviceClaim(&reserved)
		}
	}
}

func consumer(pod *v1.Pod) resourceapi.ResourceClaimConsumerReference {
	return resourceapi.ResourceClaimConsumerReference{Resource: "pods", Name: pod.Name, UID: pod.UID}
}

// releaseDevices deallocates the claims that only this pod used.
func (b *Binder) releaseDevices(pod *v1.Pod) {
	for _, name := range deviceClaimsOf(pod) {
		b.claimUsers[name]--
		claim := find(b.objects, &b.objects.ResourceClaims, name)
		if claim == nil {
			continue
		}
		released := *claim
		released.Status.ReservedFor = slices.DeleteFunc(slices.Clone(claim.Status.ReservedFor), func(user resourceapi.ResourceClaimConsumerReference) bool {
			return user.Resource == "pods" && user.Name == pod.Name
		})
		if b.claimUsers[name] == 0 && len(released.Status.ReservedFor) == 0 {
			released.Status = resourceapi.ResourceClaimStatus{}
			if b.state != nil {
				for _, result := range allocationOf(claim) {
					b.reopen(b.state.base.devices.nodeOfPool[poolID{result.Driver, result.Pool}])
				}
			}
		}
		b.setDeviceClaim(&released)
	}
}
