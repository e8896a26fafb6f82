package simulator

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"
	"k8s.io/kubernetes/pkg/scheduler/metrics"
)

// runner is one instance of the scheduler framework, with listers that can be pointed at any snapshot.
type runner struct {
	framework.Framework
	listers *listers
	// informers are never started: we fill their stores ourselves.
	informers informers.SharedInformerFactory
	// loaded is what the informers hold, with this many of its updates.
	loaded  *objectStore
	updates int
	// plugins holds the framework's instances, by name.
	plugins map[string]fwk.Plugin
	// inTreeOnly means that we know what they read.
	inTreeOnly bool
}

// The framework dereferences its metrics, so they must exist. They stay
// unregistered, and a host that has made its own keeps them.
var ensureMetrics = sync.OnceFunc(initMetricsUnlessHostHas)

func initMetricsUnlessHostHas() {
	if metrics.PluginEvaluationTotal == nil {
		metrics.InitMetrics()
	}
}

func (s *Scheduler) newRunner() (*runner, error) {
	ensureMetrics()
	r := &runner{listers: &listers{}, informers: informers.NewSharedInformerFactory(&kubernetes.Clientset{}, 0)}
	r.plugins = map[string]fwk.Plugin{}
	r.inTreeOnly = s.inTreeOnly
	recording := frameworkruntime.Registry{}
	for name, factory := range s.registry {
		recording[name] = func(ctx context.Context, args runtime.Object, handle fwk.Handle) (plugin fwk.Plugin, err error) {
			plugin, err = factory(ctx, args, handle)
			r.plugins[name] = withBoundedSearch(plugin, r.listers)
			return r.plugins[name], err
		}
	}
	// The framework's metrics goroutine lives as long as this context, so it ends at once.
	done, cancel := context.WithCancel(silenced(context.Background()))
	cancel()
	var err error
	r.Framework, err = frameworkruntime.NewFramework(done, recording, s.profile,
		frameworkruntime.WithInformerFactory(r.informers),
		frameworkruntime.WithSnapshotSharedLister(r.listers),
		frameworkruntime.WithPodNominator(noNominations{}),
		frameworkruntime.WithSharedDRAManager(r.listers),
		frameworkruntime.WithSharedCSIManager(newCSINodes(r.informers.Storage().V1().CSINodes().Lister(), r.listers)),
	)
	if err != nil {
		return nil, fmt.Errorf("starting the scheduler framework: %w", err)
	}
	return r, nil
}

func silenced(ctx context.Context) context.Context { return logr.NewContext(ctx, logr.Discard()) }

// load shows the plugins the objects that they read through informers.
func (r *runner) load(cluster *objectStore) error {
	if r.loaded == cluster {
		var err error
		for _, object := range cluster.updates[r.updates:] {
			if volume, is := object.(*v1.PersistentVolume); is && r.inTreeOnly && cluster.isTaken(volume) {
				object = withoutClass(volume)
			}
			err = errors.Join(err, r.informers.InformerFor(object, nil).GetIndexer().Update(object))
		}
		r.updates = len(cluster.updates)
		return err
	}
	r.loaded = cluster
	r.updates = len(cluster.updates)
	volumes := cluster.PersistentVolumes
	if r.inTreeOnly {
		volumes = withoutTakenClasses(&cluster.Cluster)
	}
	core := r.informers.Core().V1()
	storage := r.informers.Storage().V1()
	apps := r.informers.Apps().V1()
	return errors.Join(
		fill(core.Namespaces().Informer(), cluster.Namespaces),
		fill(core.PersistentVolumes().Informer(), volumes),
		fill(core.PersistentVolumeClaims().Informer(), cluster.PersistentVolumeClaims),
		fill(core.Services().Informer(), cluster.Services),
		fill(storage.StorageClasses().Informer(), cluster.StorageClasses),
		fill(storage.CSINodes().Informer(), cluster.CSINodes),
		fill(storage.CSIDrivers().Informer(), cluster.CSIDrivers),
		fill(storage.CSIStorageCapacities().Informer(), cluster.CSIStorageCapacities),
		fill(storage.VolumeAttachments().Informer(), cluster.VolumeAttachments),
		fill(apps.ReplicaSets().Informer(), cluster.ReplicaSets),
		fill(apps.StatefulSets().Informer(), cluster.StatefulSets),
	)
}

func fill[T any](informer cache.SharedIndexInformer, objects []T) error {
	items := make([]any, len(objects))
	for i, object := range objects {
		items[i] = object
	}
	return informer.GetIndexer().Replace(items, "")
}
