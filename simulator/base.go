package simulator

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// base is what all snapshots of one cluster share: its fixed objects, and what has been learned about them.
type base struct {
	scheduler *Scheduler
	cluster   *objectStore
	existing  []*baseNode
	fast      bool
	// scored means that pods' preferred affinity terms are counted too.
	scored  bool
	devices *deviceCatalog
	counts  *startCounts
	// release is the autoscaler whose packing Estimate follows.
	release releases.Release
	// volumesInUse counts the running pods of each claim, by namespace/name.
	volumesInUse func() map[string]int
	newClaims    func() map[types.NamespacedName]newClaim
	// podInfos has a *framework.PodInfo for each fingerprint.Containers.
	podInfos sync.Map

	// mu guards the rest. What it hands out is read-only, or has a lock of its own.
	mu          sync.Mutex
	templates   map[*Template]*baseNode
	shapes      map[string]*shape
	batches     map[*v1.Pod]*batch
	lastBatches []*batch
	classes     classRegistry
	groups      topologyRegistry
	columns     columns
}

// baseNode is a node before any placement: an existing node, or the template of many new ones.
type baseNode struct {
	object *v1.Node
	pods   []*v1.Pod
	// template is nil for an existing node.
	template *Template
	// info is the scheduler's view of an existing node before any placement.
	info func() *framework.NodeInfo

	// The rest is for the fast engine.
	free  framework.Resource
	shape *shape
	// podClasses are the classes of a template's pods.
	podClasses  []*class
	deviceState deviceState
}

// existingNodes puts each of the cluster's pods on its node.
func existingNodes(cluster *Cluster) ([]*baseNode, error) {
	existing := make([]*baseNode, len(cluster.Nodes))
	byName := make(map[string]*baseNode, len(cluster.Nodes))
	for i, object := range cluster.Nodes {
		if byName[object.Name] != nil {
			return nil, fmt.Errorf("node %q is listed twice", object.Name)
		}
		existing[i] = &baseNode{object: object}
		byName[object.Name] = existing[i]
	}
	for _, pod := range cluster.Pods {
		if n := byName[kube.NodeOf(pod)]; n != nil && !kube.Finished(pod) {
			n.pods = append(n.pods, pod)
		}
	}
	return existing, nil
}

// newBase leaves the existing nodes with no free resources, until measure is called.
func newBase(scheduler *Scheduler, cluster *objectStore, existing []*baseNode, fast, scored bool) *base {
	b := &base{
		scheduler: scheduler, cluster: cluster, existing: existing, fast: fast, scored: scored, devices: newDeviceCatalog(&cluster.Cluster),
		templates: map[*Template]*baseNode{}, shapes: map[string]*shape{}, batches: map[*v1.Pod]*batch{}, classes: newClassRegistry(),
	}
	b.counts = newStartCounts(b.snapshot)
	b.volumesInUse = sync.OnceValue(b.findVolumesInUse)
	b.newClaims = sync.OnceValue(b.findNewClaims)
	for _, n := range existing {
		n.info = b.lazyNodeInfo(n.object, n.pods)
		if fast {
			n.shape = b.shapeOf(n.object)
		}
	}
	if fast {
		b.groups.init(b)
	}
	return b
}

func (b *base) measure(ctx context.Context) error {
	if !b.fast {
		return nil
	}
	var group errgroup.Group
	for chunk := range slices.Chunk(b.existing, len(b.existing)/runtime.GOMAXPROCS(0)+1) {
		group.Go(func() error {
			for _, n := range chunk {
				n.measure()
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (b *base) snapshot() *Snapshot {
	s := &Snapshot{base: b, nodes: make([]node, len(b.existing)), cursor: -1}
	for i, n := range b.existing {
		s.nodes[i].baseNode = n
	}
	return s
}

// emptyNode is one of the cluster's own that came after the base was made. It needs b.mu, if the base is shared.
func (b *base) emptyNode(object *v1.Node) *baseNode {
	n := &baseNode{object: object, info: b.lazyNodeInfo(object, nil)}
	if b.fast {
		n.measure()
		n.shape = b.shapeOf(object)
	}
	return n
}

func (b *base) baseNodeOf(template *Template) *baseNode {
	b.mu.Lock()
	defer b.mu.Unlock()
	if n := b.templates[template]; n != nil {
		return n
	}
	n := &baseNode{object: template.node(template.Node.Name), pods: template.Pods, template: template}
	b.templates[template] = n
	if b.fast {
		n.measure()
		n.shape = b.shapeOf(n.object)
		n.deviceState = -deviceState(len(b.templates))
		for _, pod := range template.Pods {
			n.podClasses = append(n.podClasses, b.batchOf(pod).class)
		}
	}
	return n
}

func (b *base) findVolumesInUse() map[string]int {
	inUse := map[string]int{}
	for _, n := range b.existing {
		for _, pod := range n.pods {
			countVolumes(inUse, pod, 1)
		}
	}
	return inUse
}

func countVolumes(inUse map[string]int, pod *v1.Pod, change int) {
	for i := range pod.Spec.Volumes {
		if source := pod.Spec.Volumes[i].PersistentVolumeClaim; source != nil {
			inUse[framework.GetNamespacedName(pod.Namespace, source.ClaimName)] += change
		}
	}
}
