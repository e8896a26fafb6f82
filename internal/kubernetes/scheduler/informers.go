package scheduler

import (
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/helper"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/volumes"
)

// load shows the plugins the objects that they read through informers: all of them the first time, and then the changes.
// Owners are the Services, ReplicaSets and StatefulSets, which only default spread constraints read.
func (r *runner) load(state *cluster.State, withOwners bool) error {
	var err error
	if r.loaded == state {
		for _, change := range state.ChangesSince(r.version) {
			err = errors.Join(err, r.follow(change))
		}
	} else {
		r.loaded = state
		r.hasOwners = false
		err = errors.Join(r.fillStorage(), r.fillOwners(nil, nil, nil))
	}
	r.version = state.Version()

	if withOwners && !r.hasOwners {
		r.hasOwners = true
		err = errors.Join(err, r.fillOwners(state.Services.All(), state.ReplicaSets.All(), state.StatefulSets.All()))
	}
	return err
}

func (r *runner) fillStorage() error {
	state := r.loaded
	shown := make([]*v1.PersistentVolume, 0, state.PersistentVolumes.Len())
	for _, volume := range state.PersistentVolumes.Each() {
		shown = append(shown, r.asShown(volume))
	}
	core := r.informers.Core().V1()
	storage := r.informers.Storage().V1()
	return errors.Join(
		fill(core.Namespaces().Informer(), state.Namespaces.All()),
		fill(core.PersistentVolumes().Informer(), shown),
		fill(core.PersistentVolumeClaims().Informer(), state.PersistentVolumeClaims.All()),
		fill(storage.StorageClasses().Informer(), state.StorageClasses.All()),
		fill(storage.CSINodes().Informer(), state.CSINodes.All()),
		fill(storage.CSIDrivers().Informer(), state.CSIDrivers.All()),
		fill(storage.CSIStorageCapacities().Informer(), state.CSIStorageCapacities.All()),
		fill(storage.VolumeAttachments().Informer(), state.VolumeAttachments.All()),
	)
}

func (r *runner) fillOwners(services []*v1.Service, replicaSets []*appsv1.ReplicaSet, statefulSets []*appsv1.StatefulSet) error {
	apps := r.informers.Apps().V1()
	return errors.Join(
		fill(r.informers.Core().V1().Services().Informer(), services),
		fill(apps.ReplicaSets().Informer(), replicaSets),
		fill(apps.StatefulSets().Informer(), statefulSets),
	)
}

func defaultSelectorFrom(factory informers.SharedInformerFactory) func(*v1.Pod) labels.Selector {
	services := factory.Core().V1().Services().Lister()
	controllers := factory.Core().V1().ReplicationControllers().Lister()
	replicaSets := factory.Apps().V1().ReplicaSets().Lister()
	statefulSets := factory.Apps().V1().StatefulSets().Lister()
	return func(pod *v1.Pod) labels.Selector {
		return helper.DefaultSelector(pod, services, controllers, replicaSets, statefulSets)
	}
}

func fill[T any](informer cache.SharedIndexInformer, objects []T) error {
	items := make([]any, len(objects))
	for i, object := range objects {
		items[i] = object
	}
	return informer.GetIndexer().Replace(items, "")
}

// follow needs no case for a removal, since a cluster loses only nodes, pods and ResourceSlices.
func (r *runner) follow(change cluster.Change) error {
	switch object := change.After.(type) {
	case *v1.PersistentVolume:
		return r.update(r.asShown(object))
	case *v1.PersistentVolumeClaim:
		var err error
		if before, _ := cluster.Of[*v1.PersistentVolumeClaim](change); lostVolume(before, object) {
			if freed := r.loaded.PersistentVolumes.Named(before.Spec.VolumeName); freed != nil {
				err = r.update(r.asShown(freed))
			}
		}
		return errors.Join(err, r.update(object))
	case *v1.Namespace, *v1.Service, *appsv1.ReplicaSet, *appsv1.StatefulSet,
		*storagev1.StorageClass, *storagev1.CSINode, *storagev1.CSIDriver, *storagev1.CSIStorageCapacity, *storagev1.VolumeAttachment:
		return r.update(object)
	}
	return nil
}

func (r *runner) update(object runtime.Object) error {
	return r.informers.InformerFor(object, nil).GetIndexer().Update(object)
}

// asShown keeps VolumeBinding from reading every volume of a storage class for each new claim.
// No in-tree plugin reads the class of a volume whose claim is bound to it.
func (r *runner) asShown(volume *v1.PersistentVolume) *v1.PersistentVolume {
	if !r.inTreeOnly || !volumes.IsTaken(r.loaded, volume) {
		return volume
	}
	volume = new(*volume)
	volume.Spec.StorageClassName = ""
	return volume
}
