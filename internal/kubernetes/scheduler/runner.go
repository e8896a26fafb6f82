package scheduler

import (
	"context"
	"fmt"
	"sync"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"
	"k8s.io/kubernetes/pkg/scheduler/metrics"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
)

// runner is one instance of the scheduler framework, with listers that can be pointed at any snapshot.
type runner struct {
	framework.Framework
	listers *listers
	// informers are never started: we fill their stores ourselves.
	informers informers.SharedInformerFactory
	// defaultSelector is that of default spread constraints. It is empty for a pod that no Service or controller selects.
	defaultSelector func(*v1.Pod) labels.Selector
	// loaded is what the informers hold, as of this version.
	loaded    *cluster.State
	version   int
	hasOwners bool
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
	r.defaultSelector = defaultSelectorFrom(r.informers)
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
