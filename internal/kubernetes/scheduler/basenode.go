package scheduler

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// baseNode is a node before any placement: one of the cluster's, or the template of many new ones.
type baseNode struct {
	// object is nil for a node that only a pod names.
	object *v1.Node
	pods   []*v1.Pod
	// template is nil for one of the cluster's.
	template *Template
	// info is the scheduler's view of one of the cluster's, before any placement.
	info *lazyInfo
	// index is its place in the Cache's newest snapshot, or absent.
	index int
	// reopened means that it may take a pod which it turned away in that snapshot.
	reopened bool
	// departing is the answer of Mover.asDeparting, once that has been asked.
	departing *baseNode

	// The rest is for the fast engine.
	free framework.Resource
	// terminating counts the pods that are being deleted.
	terminating int
	shape       *shape
	// domains has its number under each topology key, by domainNumbers.id.
	domains []int32
	// podClasses are the classes of a template's pods.
	podClasses  []*class
	deviceState deviceState
	// lastChecks is nil for one of the cluster's.
	lastChecks *lastChecks
}

// isGap is true in the place of a node that has left a Binder's snapshot, which has no placements.
func (n *baseNode) isGap() bool { return n.index == absent }

// isCordoned asks the shape, if there is one, since reading each node's object would miss the processor's cache.
func (n *baseNode) isCordoned() bool {
	if n.shape != nil {
		return n.shape.cordoned
	}
	return n.object.Spec.Unschedulable
}

// describe works out the view and the shape of a node that lacks them.
func (c *Cache) describe(n *baseNode) {
	if n.info == nil {
		n.info = c.lazyNodeInfo(n.object, n.pods)
	}
	if n.shape == nil && c.fast {
		n.shape = c.shapeOf(n.object)
	}
}

// copyWith shows the plugins another object and other pods. The fast engine's sums stay as they are.
func (c *Cache) copyWith(n *baseNode, object *v1.Node, pods []*v1.Pod) *baseNode {
	copied := *n
	copied.object = object
	copied.pods = pods
	copied.info = c.lazyNodeInfo(object, pods)
	return &copied
}

// setObject gives a node its first object, or another.
func (c *Cache) setObject(n *baseNode, object *v1.Node) {
	sameRoom := n.object != nil && kube.IsCopy(&n.object.Status.Allocatable, &object.Status.Allocatable)
	n.object = object
	n.info = nil
	n.shape = nil
	n.domains = nil
	n.departing = nil
	if c.fast && !sameRoom {
		n.measure()
	}
}

func (c *Cache) baseNodeOf(template *Template) *baseNode {
	c.mu.Lock()
	defer c.mu.Unlock()
	if n := c.templates[template]; n != nil {
		return n
	}
	n := &baseNode{object: template.node(template.Node.Name), pods: template.Pods, template: template, lastChecks: &lastChecks{}}
	c.templates[template] = n
	if c.fast {
		n.measure()
		n.shape = c.shapeOf(n.object)
		n.deviceState = -deviceState(len(c.templates))
		for _, pod := range template.Pods {
			n.podClasses = append(n.podClasses, c.batchOf(pod).class)
		}
	}
	return n
}
