package simulator

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// objectStore holds a cluster's objects other than nodes and pods. Only a Binder changes one.
type objectStore struct {
	Cluster
	// updates are what a framework that loaded the store earlier must add to its informers.
	updates []runtime.Object
	// positions indexes a list by name, once it has been looked into. The key is the list's address.
	positions map[any]map[types.NamespacedName]int
}

func newObjectStore(cluster Cluster) *objectStore {
	cluster.Nodes = nil
	cluster.Pods = nil
	return &objectStore{Cluster: cluster, positions: map[any]map[types.NamespacedName]int{}}
}

func nameOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

func positionsIn[T metav1.Object](s *objectStore, list *[]T) map[types.NamespacedName]int {
	positions := s.positions[list]
	if positions == nil {
		positions = make(map[types.NamespacedName]int, len(*list))
		for i, object := range *list {
			positions[nameOf(object)] = i
		}
		s.positions[list] = positions
	}
	return positions
}

// find returns the object of that name in one of the store's lists, or nil.
func find[T metav1.Object](s *objectStore, list *[]T, name types.NamespacedName) (found T) {
	if at, known := positionsIn(s, list)[name]; known {
		found = (*list)[at]
	}
	return found
}

// put adds an object to one of the store's lists, and reports whether it replaced another.
func put[T metav1.Object](s *objectStore, list *[]T, object T) (replaced bool) {
	positions := positionsIn(s, list)
	at, replaced := positions[nameOf(object)]
	if replaced {
		(*list)[at] = object
	} else {
		positions[nameOf(object)] = len(*list)
		*list = append(*list, object)
	}
	return replaced
}

// publish is put for the kinds that plugins read through informers. It reports whether anything changed.
func publish[T interface {
	comparable
	metav1.Object
	runtime.Object
}](s *objectStore, list *[]T, objects ...T) (changed bool) {
	for _, object := range objects {
		if find(s, list, nameOf(object)) != object {
			put(s, list, object)
			s.updates = append(s.updates, object)
			changed = true
		}
	}
	return changed
}

// withOwnLists shares the objects but not the lists, and leaves out nodes and pods.
func (c Cluster) withOwnLists() Cluster {
	return Cluster{
		Namespaces: slices.Clone(c.Namespaces), PersistentVolumes: slices.Clone(c.PersistentVolumes),
		PersistentVolumeClaims: slices.Clone(c.PersistentVolumeClaims), StorageClasses: slices.Clone(c.StorageClasses),
		CSINodes: slices.Clone(c.CSINodes), CSIDrivers: slices.Clone(c.CSIDrivers),
		CSIStorageCapacities: slices.Clone(c.CSIStorageCapacities), VolumeAttachments: slices.Clone(c.VolumeAttachments),
		DeviceClasses: slices.Clone(c.DeviceClasses), ResourceSlices: slices.Clone(c.ResourceSlices), ResourceClaims: slices.Clone(c.ResourceClaims),
		Services: slices.Clone(c.Services), ReplicaSets: slices.Clone(c.ReplicaSets), StatefulSets: slices.Clone(c.StatefulSets),
	}
}
