package obstacle

import (
	"sync"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// Scene is the cluster as the scheduler saw it when it objected. It is safe for concurrent use.
type Scene struct {
	namespaces     index[*v1.Namespace]
	volumes        index[*v1.PersistentVolume]
	volumeClaims   index[*v1.PersistentVolumeClaim]
	storageClasses index[*storagev1.StorageClass]
	deviceClaims   index[*resourceapi.ResourceClaim]
	deviceClasses  index[*resourceapi.DeviceClass]

	// population is counted only if an obstacle involves other pods.
	population func() *population
}

// NewScene takes the nodes and their pods from the snapshot, and all else from the cluster.
func NewScene(cluster *simulator.Cluster, snapshot *simulator.Snapshot) *Scene {
	return &Scene{
		namespaces:     indexOf(cluster.Namespaces),
		volumes:        indexOf(cluster.PersistentVolumes),
		volumeClaims:   indexOf(cluster.PersistentVolumeClaims),
		storageClasses: indexOf(cluster.StorageClasses),
		deviceClaims:   indexOf(cluster.ResourceClaims),
		deviceClasses:  indexOf(cluster.DeviceClasses),
		population:     sync.OnceValue(func() *population { return newPopulation(snapshot) }),
	}
}

type index[T metav1.Object] map[types.NamespacedName]T

func indexOf[T metav1.Object](objects []T) index[T] {
	byName := make(index[T], len(objects))
	for _, object := range objects {
		byName[types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}] = object
	}
	return byName
}

func (i index[T]) get(namespace, name string) T {
	return i[types.NamespacedName{Namespace: namespace, Name: name}]
}

// Pod is a pending pod, with what is worked out once for all node groups.
type Pod struct {
	*v1.Pod
	scene    *Scene
	requests v1.ResourceList

	selector  func() []requirement
	affinity  func() terms
	spreads   func() []spread
	relations func() []relation
}

// Pod puts a pending pod in the scene.
func (s *Scene) Pod(pod *v1.Pod) *Pod {
	p := &Pod{Pod: pod, scene: s, requests: kube.Requests(pod)}
	p.selector = sync.OnceValue(func() []requirement { return selectorRequirements(pod.Spec.NodeSelector) })
	p.affinity = sync.OnceValue(func() terms { return termsOf(kube.RequiredNodeAffinity(&pod.Spec)) })
	p.spreads, p.relations = sync.OnceValue(p.countPeers), sync.OnceValue(p.findRelations)
	return p
}
