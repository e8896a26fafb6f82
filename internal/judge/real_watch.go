//go:build live

package judge

import (
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// watch has every object of the kinds that cases use.
type watch struct {
	// kinds are in the order of a dump.
	kinds []cache.SharedIndexInformer
	pods  cache.SharedIndexInformer
	// changes counts all but the judge's own nudges and probes.
	changes atomic.Int64
}

type object interface {
	metav1.Object
	runtime.Object
}

// objects are those of one case. They are shared with the watch, and must not be written.
type objects []object

const (
	byCase = "case"
	// everyCase is the index value of what the cases share.
	everyCase = "*"
)

func startWatch(t *testing.T, client kubernetes.Interface) *watch {
	factory := informers.NewSharedInformerFactory(client, 0)
	core := factory.Core().V1()
	apps := factory.Apps().V1()
	w := &watch{pods: core.Pods().Informer()}
	w.kinds = []cache.SharedIndexInformer{
		core.Nodes().Informer(), w.pods, core.Namespaces().Informer(), core.LimitRanges().Informer(), core.ResourceQuotas().Informer(),
		apps.DaemonSets().Informer(), apps.Deployments().Informer(), apps.ReplicaSets().Informer(), apps.StatefulSets().Informer(),
		factory.Batch().V1().Jobs().Informer(), factory.Policy().V1().PodDisruptionBudgets().Informer(),
		factory.Scheduling().V1().PriorityClasses().Informer(), factory.Node().V1().RuntimeClasses().Informer(),
	}

	for _, kind := range w.kinds {
		require.NoError(t, kind.AddIndexers(cache.Indexers{byCase: caseOf}))
		_, err := kind.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: w.note, UpdateFunc: w.noteUpdate, DeleteFunc: w.note})
		require.NoError(t, err)
	}
	factory.Start(t.Context().Done())
	t.Cleanup(factory.Shutdown)
	factory.WaitForCacheSync(t.Context().Done())
	return w
}

func caseOf(item any) ([]string, error) {
	o := item.(object)
	switch kindOf(o) {
	case "Node":
		return []string{o.GetLabels()[caseLabel]}, nil
	case "Namespace":
		return []string{o.GetName()}, nil
	case "PriorityClass", "RuntimeClass":
		return []string{everyCase}, nil
	}
	return []string{o.GetNamespace()}, nil
}

func (w *watch) note(item any) {
	if o, is := item.(object); !is || o.GetNamespace() != probeNamespace {
		w.changes.Add(1)
	}
}

func (w *watch) noteUpdate(old, item any) {
	if old.(object).GetAnnotations()[nudgeAnnotation] == item.(object).GetAnnotations()[nudgeAnnotation] {
		w.note(item)
	}
}

func (w *watch) objectsOf(c *Case) objects {
	var all objects
	for _, kind := range w.kinds {
		items := slices.Concat(must(kind.GetIndexer().ByIndex(byCase, c.namespace())), must(kind.GetIndexer().ByIndex(byCase, everyCase)))
		found := ofType[object](items)
		slices.SortFunc(found, func(a, b object) int { return strings.Compare(a.GetName(), b.GetName()) })
		all = append(all, found...)
	}
	return all
}

// dump has the fields that kubectl get prints.
func (all objects) dump() string {
	var manifests []Manifest
	for _, o := range all {
		fields := withKind(o)
		fields.SetManagedFields(nil)
		manifests = append(manifests, manifestOf(fields))
	}
	return joined(manifests)
}

func ofType[T, Item any](items []Item) []T {
	var found []T
	for _, item := range items {
		if typed, is := any(item).(T); is {
			found = append(found, typed)
		}
	}
	return found
}

func kindOf(o object) string { return groupVersionKind(o).Kind }

// pathOf is where the API server has the object.
func pathOf(o object) string {
	resource, _ := meta.UnsafeGuessKindToResource(groupVersionKind(o))
	prefix := path.Join("/apis", resource.Group, resource.Version)
	if resource.Group == "" {
		prefix = "/api/v1"
	}
	if o.GetNamespace() != "" {
		prefix = path.Join(prefix, "namespaces", o.GetNamespace())
	}
	return path.Join(prefix, resource.Resource, o.GetName())
}
