package simulator

import (
	"context"
	"fmt"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
)

// base is what all snapshots of one cluster share: its fixed objects, and what has been learned about them.
type base struct {
	scheduler *Scheduler
	// cluster has neither Nodes nor Pods: those are in existing.
	cluster  *Cluster
	existing []*origin
	fast     bool
	devices  *deviceCatalog
	// volumesInUse holds the claims of running pods, as namespace/name.
	volumesInUse func() sets.Set[string]

	// mu guards the rest. What it hands out is read-only, or has a lock of its own.
	mu        sync.Mutex
	templates map[*Template]*origin
	shapes    map[string]*shape
	batches   map[*v1.Pod]*batch
	classes   classRegistry
	censuses  censusRegistry
	columns   columns
}

// origin is what a node starts out as: an existing node, or the template of many new ones.
type origin struct {
	object *v1.Node
	pods   []*v1.Pod
	// template is nil for an existing node.
	template *Template
	// info is the scheduler's view of an existing node before any placement.
	info func() *framework.NodeInfo

	// The rest is for the fast engine.
	free  framework.Resource
	shape *shape
	// residents are the classes of a template's pods.
	residents []*class
	history   history
}

// existingNodes puts each of the cluster's pods on its node.
func existingNodes(cluster *Cluster) ([]*origin, error) {
	existing, byName := make([]*origin, len(cluster.Nodes)), make(map[string]*origin, len(cluster.Nodes))
	for i, object := range cluster.Nodes {
		if byName[object.Name] != nil {
			return nil, fmt.Errorf("node %q is listed twice", object.Name)
		}
		existing[i] = &origin{object: object}
		byName[object.Name] = existing[i]
	}
	for _, pod := range cluster.Pods {
		if o := byName[kube.NodeOf(pod)]; o != nil && !kube.Finished(pod) {
			o.pods = append(o.pods, pod)
		}
	}
	return existing, nil
}

// newBase leaves the existing nodes with no room, until measure is called.
func newBase(scheduler *Scheduler, cluster Cluster, existing []*origin, fast bool) *base {
	cluster.Nodes, cluster.Pods = nil, nil
	b := &base{
		scheduler: scheduler, cluster: &cluster, existing: existing, fast: fast, devices: newDeviceCatalog(&cluster),
		templates: map[*Template]*origin{}, shapes: map[string]*shape{}, batches: map[*v1.Pod]*batch{}, classes: newClassRegistry(),
	}
	b.volumesInUse = sync.OnceValue(b.findVolumesInUse)
	for _, o := range existing {
		o.info = sync.OnceValue(func() *framework.NodeInfo { return newNodeInfo(o.object, o.pods) })
		if fast {
			o.shape = b.shapeOf(o.object)
		}
	}
	if fast {
		b.censuses.init(b)
	}
	return b
}

func (b *base) measure(ctx context.Context) error {
	if !b.fast {
		return nil
	}
	return parallel.Each(ctx, 0, len(b.existing), func(i int) error {
		b.existing[i].measure()
		return nil
	})
}

func (b *base) snapshot() *Snapshot {
	s := &Snapshot{base: b, nodes: make([]node, len(b.existing)), cursor: -1}
	for i, o := range b.existing {
		s.nodes[i].origin = o
	}
	return s
}

func (b *base) originOf(template *Template) *origin {
	b.mu.Lock()
	defer b.mu.Unlock()
	if o := b.templates[template]; o != nil {
		return o
	}
	o := &origin{object: template.node(template.Node.Name), pods: template.Pods, template: template}
	b.templates[template] = o
	if b.fast {
		o.measure()
		o.shape = b.shapeOf(o.object)
		o.history = -history(len(b.templates))
		for _, pod := range template.Pods {
			o.residents = append(o.residents, b.classOf(pod))
		}
	}
	return o
}

func (b *base) findVolumesInUse() sets.Set[string] {
	inUse := sets.New[string]()
	for _, o := range b.existing {
		for _, pod := range o.pods {
			addVolumes(inUse, pod)
		}
	}
	return inUse
}

func addVolumes(inUse sets.Set[string], pod *v1.Pod) {
	for key := range framework.PodPVCKeys(pod) {
		inUse.Insert(key)
	}
}
