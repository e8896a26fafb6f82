package scheduler

import (
	"math"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// follow takes in the cluster's changes, the Binder's own too.
func (b *Binder) follow() {
	generation := b.cache.generation
	b.cache.Follow()
	if b.cache.generation != generation {
		b.state = nil
	}
	if b.state != nil {
		b.cache.start = b.state.start // Its snapshot follows too.
	}

	for _, change := range b.cluster.ChangesSince(b.seen) {
		if b.state != nil && !b.state.follow(change) {
			b.state = nil
		}
		before, after := cluster.Of[*v1.Pod](change)
		if before != nil {
			b.podWent(before, change.Position)
		}
		if after != nil {
			b.podCame(after, change.Position)
		}
	}
	b.seen = b.cluster.Version()
}

func isBound(pod *v1.Pod) bool   { return pod != nil && pod.Spec.NodeName != "" && !kube.Finished(pod) }
func isPending(pod *v1.Pod) bool { return pod != nil && pod.Spec.NodeName == "" && !kube.Finished(pod) }

func (b *Binder) podCame(pod *v1.Pod, position int) {
	if isPending(pod) {
		b.addPending(pod, position)
	}
	if isBound(pod) {
		b.bindings = withIndex(b.bindings, position)
		b.bindingCount++
		b.bindings[position] = b.bindingCount
		b.lowestPriority = min(b.lowestPriority, corev1helpers.PodPriority(pod))
		b.budgets.record(pod, 1)
	}
}

func (b *Binder) podWent(pod *v1.Pod, position int) {
	b.pending = withIndex(b.pending, position)
	if p := b.pending[position]; p != nil {
		p.dequeue()
		p.pod = nil
		b.pending[position] = nil
	}
	if isBound(pod) {
		b.budgets.record(pod, -1)
		delete(b.victims, pod)
	}
}

func (b *Binder) addPending(pod *v1.Pod, position int) {
	if b.leaves != nil && b.leaves(pod) {
		return
	}
	p := &pendingPod{pod: pod, order: order{corev1helpers.PodPriority(pod), math.MaxInt64, position}}
	if !pod.CreationTimestamp.IsZero() {
		p.created = pod.CreationTimestamp.Unix()
	}
	b.pending = withIndex(b.pending, position)
	b.pending[position] = p
	b.unqueued = append(b.unqueued, p)
}

// follow is false for a change after which the snapshot and the queues must start from the Cache again.
func (s *bindState) follow(change cluster.Change) bool {
	s.queues.hint(anyChange{})
	switch object := change.Object().(type) {
	case *v1.Pod:
		before, after := cluster.Of[*v1.Pod](change)
		if isBound(before) {
			s.followPod(before, -1)
		}
		if isBound(after) {
			s.followPod(after, 1)
		}
	case *v1.Node:
		s.followNode(object.Name)
		if mayTakeMore(cluster.Of[*v1.Node](change)) {
			s.reopen(object.Name)
		}
	case *storagev1.CSINode:
		s.followDevices(object.Name)
	case *resourceapi.ResourceSlice:
		s.followDevices(ptr.Deref(object.Spec.NodeName, ""))
		return change.Before == nil
	case *resourceapi.ResourceClaim:
		return s.deviceClaimChanged(cluster.Of[*resourceapi.ResourceClaim](change))
	case *v1.PersistentVolumeClaim:
		before, after := cluster.Of[*v1.PersistentVolumeClaim](change)
		if lostVolume(before, after) {
			s.openVolumes = nil
		}
		s.claimsChanged(kube.NameOf(object))
	case *v1.PersistentVolume:
		return s.volumeWasBound(object)
	case *v1.Service, *appsv1.ReplicaSet, *appsv1.StatefulSet: // These select the pods of default spread constraints.
		clear(s.scorers)
	default:
		return false
	}
	return true
}

// deviceClaimChanged is false if a claim that waits for devices now asks for others, since queues are keyed by that.
func (s *bindState) deviceClaimChanged(before, after *resourceapi.ResourceClaim) bool {
	if before != nil && after.Status.Allocation == nil && !reflect.DeepEqual(&before.Spec, &after.Spec) {
		return false
	}
	s.claimsChanged(kube.NameOf(after))
	if before != nil && after.Status.Allocation != before.Status.Allocation {
		for _, result := range allocationOf(before) {
			s.followDevices(s.cache.devices.nodeOfPool[poolID{result.Driver, result.Pool}])
		}
	}
	return true
}

// volumeWasBound is false for a volume that is still open, which any waiting claim might take.
func (s *bindState) volumeWasBound(volume *v1.PersistentVolume) bool {
	claim := volume.Spec.ClaimRef
	if claim == nil || volume.Status.Phase != v1.VolumeBound {
		return false
	}
	s.openVolumes = slices.DeleteFunc(s.openVolumes, func(open *v1.PersistentVolume) bool { return open.Name == volume.Name })
	s.claimsChanged(types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name})
	return true
}
