package cluster

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// RemovePods goes by name, and ignores unknown ones. A device claim that no bound pod
// uses any more loses its devices. Volume claims stay bound.
func (s *State) RemovePods(pods ...*v1.Pod) {
	for _, named := range pods {
		position, exists := s.Pods.Position(kube.NameOf(named))
		if !exists {
			continue
		}
		pod := s.Pods.objects[position]
		s.Pods.remove(position)
		s.releaseDevices(pod)
	}
}

// RemoveNodes takes their pods and their ResourceSlices too. It goes by name, and ignores unknown ones.
func (s *State) RemoveNodes(nodes ...*v1.Node) {
	for _, node := range nodes {
		s.RemovePods(s.PodsOn(node.Name)...)
		for _, slice := range s.SlicesOn(node.Name) {
			if position, exists := s.ResourceSlices.Position(kube.NameOf(slice)); exists {
				s.ResourceSlices.remove(position)
			}
		}
		if position, exists := s.Nodes.Position(kube.NameOf(node)); exists {
			s.Nodes.remove(position)
		}
	}
}

// RemoveDeadPods takes out those that have finished, and those whose name a later pod of the input has.
func (s *State) RemoveDeadPods() {
	// Each map has one entry for a name, so with fewer entries than positions a name repeats.
	namesRepeat := len(s.Pods.given())+len(s.Pods.added) != len(s.Pods.objects)
	isShadowed := func(position int, pod *v1.Pod) bool {
		named, _ := s.Pods.Position(kube.NameOf(pod))
		return named != position
	}
	for position, pod := range s.Pods.Each() {
		if kube.Finished(pod) || namesRepeat && isShadowed(position, pod) {
			s.Pods.remove(position)
		}
	}
}

// releaseDevices does the work of the ResourceClaim controller for a pod that is gone.
func (s *State) releaseDevices(pod *v1.Pod) {
	isPod := func(user resourceapi.ResourceClaimConsumerReference) bool {
		return user.Resource == "pods" && user.Name == pod.Name
	}
	for _, name := range claimsOfBoundPod(pod) {
		claim := s.ResourceClaims.Get(name)
		if claim == nil {
			continue
		}
		released := *claim
		released.Status.ReservedFor = slices.DeleteFunc(slices.Clone(claim.Status.ReservedFor), isPod)
		if len(released.Status.ReservedFor) == 0 && len(s.podsWithClaim(name)) == 0 {
			released.Status = resourceapi.ResourceClaimStatus{}
		}
		s.ResourceClaims.Put(&released)
	}
}
