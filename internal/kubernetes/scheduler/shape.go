package scheduler

import (
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodeaffinity"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

// shape stands for all nodes with the same taints and, hostname apart, the same labels.
type shape struct {
	info     *framework.NodeInfo
	labels   labelBits
	cordoned bool

	mu sync.Mutex
	// verdicts is indexed by nodeConstraints.id.
	verdicts []verdict
	// notFailed has the ids below listed, less those of the constraints that the shape is known to fail.
	notFailed []int
	listed    int
}

type verdict struct {
	known     bool
	rejection *Rejection
}

// shapeOf needs c.mu, once the Cache is shared.
func (c *Cache) shapeOf(object *v1.Node) *shape {
	key := fingerprint.Labels(c.classes.key[:0], object.Labels, v1.LabelHostname)
	key = fingerprint.Bool(key, object.Spec.Unschedulable)
	for _, taint := range object.Spec.Taints {
		key = fingerprint.String(fingerprint.String(fingerprint.String(key, taint.Key), taint.Value), string(taint.Effect))
	}
	c.classes.key = key
	found := c.shapes[string(key)]
	if found == nil {
		found = &shape{info: emptyNodeInfo(object), cordoned: object.Spec.Unschedulable}
		for key, value := range object.Labels {
			found.labels.add(key, value)
		}
		c.shapes[string(key)] = found
	}
	return found
}

var selectorUnmet = rejectionBy(names.NodeAffinity, nodeaffinity.ErrReasonPod)

func (s *session) meets(c *nodeConstraints, index int) bool {
	n := &s.nodes[index]
	return n.shape.labels.mayHave(c.requiredBits) && !c.excludes(n.object) && s.constraintRejection(c, index) == nil
}

// constraintRejection has the scheduler's own plugins judge a node's name, labels and taints, once for each shape.
func (s *session) constraintRejection(c *nodeConstraints, index int) *Rejection {
	if n := &s.nodes[index]; !s.cycleOf(c).allowed.AllNodes() && n.template == nil && s.excludes(c.cycle, index) == nil {
		// Each DaemonSet pod names a node, and none should pay for a view of the pods there.
		return rejectionFrom(s.runner.RunFilterPlugins(s.ctx, c.cycle.state, c.pod, emptyNodeInfo(n.object)))
	}
	if c.namesHosts {
		return s.filter(c.cycle, index)
	}
	shape := s.nodes[index].shape
	shape.mu.Lock()
	defer shape.mu.Unlock()
	shape.verdicts = withIndex(shape.verdicts, c.id)
	v := &shape.verdicts[c.id]
	if !v.known {
		*v = verdict{known: true, rejection: c.cycle.rejection}
		n := &s.nodes[index]
		if v.rejection == nil && len(n.object.Spec.Taints) == 0 && !n.object.Spec.Unschedulable && c.excludes(n.object) { // No earlier plugin can object.
			v.rejection = selectorUnmet
		} else if v.rejection == nil {
			v.rejection = s.sharedRejection(s.runner.RunFilterPlugins(s.ctx, c.cycle.state, c.pod, shape.info))
		}
	}
	return v.rejection
}

// sharedRejection shares the last rejection when the words are the same, as they mostly are.
func (s *session) sharedRejection(status *fwk.Status) *Rejection {
	if status.IsSuccess() {
		return nil
	}
	if last := s.lastRejection; last == nil || last.Plugin != status.Plugin() || !slices.Equal(last.Messages, status.Reasons()) {
		s.lastRejection = rejectionFrom(status)
	}
	return s.lastRejection
}
