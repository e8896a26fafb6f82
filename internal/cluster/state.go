// Package cluster holds the one changing state of a run.
//
// A step that adds or removes something says so to the [State], which numbers each [Change]. The scheduler, the
// controllers and the autoscaler each list the State once, and from then on read only [State.ChangesSince].
// Objects are never written: a change puts another object in the place of the old one.
package cluster

import (
	"sync/atomic"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// State is a cluster that changes. Many goroutines may read it at once, while none changes it.
type State struct {
	Nodes      List[*v1.Node]
	Pods       List[*v1.Pod]
	Namespaces List[*v1.Namespace]

	PersistentVolumes      List[*v1.PersistentVolume]
	PersistentVolumeClaims List[*v1.PersistentVolumeClaim]
	StorageClasses         List[*storagev1.StorageClass]
	CSINodes               List[*storagev1.CSINode]
	CSIDrivers             List[*storagev1.CSIDriver]
	CSIStorageCapacities   List[*storagev1.CSIStorageCapacity]
	VolumeAttachments      List[*storagev1.VolumeAttachment]

	DeviceClasses  List[*resourceapi.DeviceClass]
	ResourceSlices List[*resourceapi.ResourceSlice]
	ResourceClaims List[*resourceapi.ResourceClaim]

	Services     List[*v1.Service]
	ReplicaSets  List[*appsv1.ReplicaSet]
	StatefulSets List[*appsv1.StatefulSet]

	podsByNode     index[string, *v1.Pod]
	podsByClaim    index[types.NamespacedName, *v1.Pod]
	podsByVolume   index[types.NamespacedName, *v1.Pod]
	slicesByNode   index[string, *resourceapi.ResourceSlice]
	volumesByClaim index[types.NamespacedName, *v1.PersistentVolume]

	changes []Change
	// listed is shared with the forks.
	listed *atomic.Int64
}

// Change is one object that came, went, or took the place of another.
type Change struct {
	// Before is nil for an object that came, and After for one that went.
	Before, After runtime.Object
	// Position is the object's in its List.
	Position int
}

// Object is the one that the change left, or else the one that went.
func (c Change) Object() runtime.Object {
	if c.After != nil {
		return c.After
	}
	return c.Before
}

// Of returns a change's two objects if they are of this kind. Otherwise both are nil.
func Of[T Object](change Change) (before, after T) {
	before, _ = change.Before.(T)
	after, _ = change.After.(T)
	return before, after
}

// New takes the same time for a cluster of any size. It never writes to the lists.
func New(objects kube.Cluster) *State {
	s := &State{listed: &atomic.Int64{}}
	for _, kind := range s.kinds(&objects) {
		kind.start(s)
	}
	return s
}

// Fork returns a State that changes apart from this one. It copies pointers, and shares what was indexed of the input.
func (s *State) Fork() *State {
	fork := &State{listed: s.listed}
	own := s.kinds(&kube.Cluster{})
	for i, kind := range fork.kinds(&kube.Cluster{}) {
		kind.startFrom(fork, own[i])
	}
	fork.podsByNode.startFrom(&s.podsByNode)
	fork.podsByClaim.startFrom(&s.podsByClaim)
	fork.podsByVolume.startFrom(&s.podsByVolume)
	fork.slicesByNode.startFrom(&s.slicesByNode)
	fork.volumesByClaim.startFrom(&s.volumesByClaim)
	return fork
}

// Version counts the changes so far.
func (s *State) Version() int { return len(s.changes) }

// ChangesSince lists, oldest first, those after a Version.
func (s *State) ChangesSince(version int) []Change { return s.changes[version:] }

// Add puts objects in, each in the place of any of its name.
func (s *State) Add(objects kube.Cluster) {
	for _, kind := range s.kinds(&objects) {
		kind.add()
	}
}

// Objects lists the whole cluster. Later changes leave the lists as they are, and they are read-only.
func (s *State) Objects() kube.Cluster {
	var objects kube.Cluster
	for _, kind := range s.kinds(&objects) {
		kind.list()
	}
	return objects
}

// Listed counts the objects that have been handed out as parts of a whole list, by this State and its forks.
// Off the slow path, it does not grow with the length of a run.
func (s *State) Listed() int { return int(s.listed.Load()) }
