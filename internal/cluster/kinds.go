package cluster

import "github.com/scaleupsim/scaleupsim/internal/kube"

// kinds pairs each List with its part of some objects. What a node or a pod needs comes before it.
func (s *State) kinds(objects *kube.Cluster) []kind {
	return []kind{
		pair(&s.Namespaces, &objects.Namespaces),
		pair(&s.Services, &objects.Services),
		pair(&s.ReplicaSets, &objects.ReplicaSets),
		pair(&s.StatefulSets, &objects.StatefulSets),
		pair(&s.StorageClasses, &objects.StorageClasses),
		pair(&s.CSIDrivers, &objects.CSIDrivers),
		pair(&s.CSIStorageCapacities, &objects.CSIStorageCapacities),
		pair(&s.CSINodes, &objects.CSINodes),
		pair(&s.PersistentVolumes, &objects.PersistentVolumes),
		pair(&s.PersistentVolumeClaims, &objects.PersistentVolumeClaims),
		pair(&s.VolumeAttachments, &objects.VolumeAttachments),
		pair(&s.DeviceClasses, &objects.DeviceClasses),
		pair(&s.ResourceSlices, &objects.ResourceSlices),
		pair(&s.ResourceClaims, &objects.ResourceClaims),
		pair(&s.Nodes, &objects.Nodes),
		pair(&s.Pods, &objects.Pods),
	}
}

// kind is a pairing of any type of object.
type kind interface {
	start(state *State)
	startFrom(state *State, original kind)
	add()
	list()
}

type pairing[T Object] struct {
	own     *List[T]
	objects *[]T
}

func pair[T Object](own *List[T], objects *[]T) kind { return pairing[T]{own, objects} }

func (p pairing[T]) start(state *State) { p.own.start(state, *p.objects) }

func (p pairing[T]) startFrom(state *State, original kind) {
	p.own.startFrom(state, original.(pairing[T]).own)
}

func (p pairing[T]) add() {
	for _, object := range *p.objects {
		p.own.Put(object)
	}
}

func (p pairing[T]) list() { *p.objects = p.own.All() }
