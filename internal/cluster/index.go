package cluster

import (
	"maps"
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// PodsOn lists the pods that are bound to a node and have not finished, in the order in which they got there.
// The list is read-only, and later changes leave it as it is.
func (s *State) PodsOn(node string) []*v1.Pod { return s.podsByNode.get(&s.Pods, nodeOfPod, node) }

// SlicesOn lists a node's own ResourceSlices, as PodsOn does its pods.
func (s *State) SlicesOn(node string) []*resourceapi.ResourceSlice {
	return s.slicesByNode.get(&s.ResourceSlices, nodeOfSlice, node)
}

// VolumesFor lists the PersistentVolumes that name a claim, as PodsOn does a node's pods.
func (s *State) VolumesFor(claim types.NamespacedName) []*v1.PersistentVolume {
	return s.volumesByClaim.get(&s.PersistentVolumes, claimOfVolume, claim)
}

// PodsMounting lists the bound pods that use a volume claim, as PodsOn does a node's.
func (s *State) PodsMounting(claim types.NamespacedName) []*v1.Pod {
	return s.podsByVolume.get(&s.Pods, volumesOfBoundPod, claim)
}

func (s *State) podsWithClaim(name types.NamespacedName) []*v1.Pod {
	return s.podsByClaim.get(&s.Pods, claimsOfBoundPod, name)
}

func (s *State) record(change Change) {
	if len(s.changes) == cap(s.changes) { // A long list would otherwise grow by only a quarter, and be copied four times as often.
		s.changes = slices.Grow(s.changes, len(s.changes))
	}
	s.changes = append(s.changes, change)
	s.podsByNode.follow(change, nodeOfPod)
	s.podsByClaim.follow(change, claimsOfBoundPod)
	s.podsByVolume.follow(change, volumesOfBoundPod)
	s.slicesByNode.follow(change, nodeOfSlice)
	s.volumesByClaim.follow(change, claimOfVolume)
}

func nodeOfPod(pod *v1.Pod) []string {
	if pod.Spec.NodeName == "" || kube.Finished(pod) {
		return nil
	}
	return []string{pod.Spec.NodeName}
}

func claimsOfBoundPod(pod *v1.Pod) []types.NamespacedName {
	if pod.Spec.NodeName == "" || kube.Finished(pod) {
		return nil
	}
	return kube.DeviceClaims(pod)
}

func volumesOfBoundPod(pod *v1.Pod) []types.NamespacedName {
	if pod.Spec.NodeName == "" || kube.Finished(pod) {
		return nil
	}
	return kube.VolumeClaims(pod)
}

func nodeOfSlice(slice *resourceapi.ResourceSlice) []string {
	if slice.Spec.NodeName == nil {
		return nil
	}
	return []string{*slice.Spec.NodeName}
}

func claimOfVolume(volume *v1.PersistentVolume) []types.NamespacedName {
	if volume.Spec.ClaimRef == nil {
		return nil
	}
	return []types.NamespacedName{{Namespace: volume.Spec.ClaimRef.Namespace, Name: volume.Spec.ClaimRef.Name}}
}

// index files a List's objects under keys. It is built when it is first asked, and then follows each change.
type index[K comparable, T Object] struct {
	mu sync.Mutex
	// byKey has lists that readers and forks may hold, so a change only appends to one, or makes a new one.
	byKey map[K][]T
}

func (x *index[K, T]) startFrom(original *index[K, T]) {
	original.mu.Lock()
	defer original.mu.Unlock()
	x.byKey = maps.Clone(original.byKey)
	for key, list := range x.byKey {
		x.byKey[key] = slices.Clip(list)
	}
}

func (x *index[K, T]) get(list *List[T], keysOf func(T) []K, key K) []T {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.byKey == nil {
		x.byKey = map[K][]T{}
		for object := range list.byLastPut { // The order must not depend on when the first question comes.
			for _, own := range keysOf(object) {
				x.byKey[own] = append(x.byKey[own], object)
			}
		}
	}
	return slices.Clip(x.byKey[key])
}

func (x *index[K, T]) follow(change Change, keysOf func(T) []K) {
	if x.byKey == nil {
		return
	}
	if before, went := change.Before.(T); went {
		for _, key := range keysOf(before) {
			x.byKey[key] = slices.DeleteFunc(slices.Clone(x.byKey[key]), func(other T) bool { return other == before })
		}
	}
	if after, came := change.After.(T); came {
		for _, key := range keysOf(after) {
			x.byKey[key] = append(x.byKey[key], after)
		}
	}
}
