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
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// shape stands for all nodes with the same taints and, hostname apart, the same labels.
type shape struct {
	info   *framework.NodeInfo
	labels labelBits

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

// nodeConstraints stands for all pods with the same node selector, node affinity and tolerations.
type nodeConstraints struct {
	id int
	// pod has those fields and no others.
	pod *v1.Pod
	// namesHosts means that nodes of one shape may get different verdicts.
	namesHosts   bool
	required     []tag
	requiredBits labelBits

	once  sync.Once
	cycle *cycle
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
		found = &shape{info: emptyNodeInfo(object)}
		for key, value := range object.Labels {
			found.labels.add(key, value)
		}
		c.shapes[string(key)] = found
	}
	return found
}

// constraintsOf needs c.mu.
func (c *Cache) constraintsOf(pod *v1.Pod) *nodeConstraints {
	known := &c.classes
	spec := &pod.Spec
	known.key = fingerprint.NodeConstraints(known.key[:0], spec)
	if found := known.constraints[string(known.key)]; found != nil {
		return found
	}
	bare := &v1.Pod{Spec: v1.PodSpec{NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations}}
	_, namesHosts := spec.NodeSelector[v1.LabelHostname]
	if required := kube.RequiredNodeAffinity(spec); required != nil {
		bare.Spec.Affinity = &v1.Affinity{NodeAffinity: &v1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
		namesHosts = namesHosts || slices.ContainsFunc(required.NodeSelectorTerms, termNamesHosts)
	}
	made := &nodeConstraints{id: len(known.constraints), pod: bare, namesHosts: namesHosts || spec.NodeName != "", required: selectorTags(spec)}
	for _, label := range made.required {
		made.requiredBits.add(label.key, label.value)
	}
	known.constraints[string(known.key)] = made
	known.allConstraints = append(known.allConstraints, made)
	return made
}

func termNamesHosts(term v1.NodeSelectorTerm) bool {
	return len(term.MatchFields) > 0 ||
		slices.ContainsFunc(term.MatchExpressions, func(r v1.NodeSelectorRequirement) bool { return r.Key == v1.LabelHostname })
}

var selectorUnmet = rejectionBy(names.NodeAffinity, nodeaffinity.ErrReasonPod)

// excludes is a quick no: the node lacks a label of the nodeSelector.
func (c *nodeConstraints) excludes(n *v1.Node) bool {
	return slices.ContainsFunc(c.required, func(t tag) bool { value, has := n.Labels[t.key]; return !has || value != t.value })
}

// selectorTags leaves out the labels that a copy of a template gets.
func selectorTags(spec *v1.PodSpec) (tags []tag) {
	for key, value := range spec.NodeSelector {
		if key != v1.LabelHostname && key != templateNodeLabel {
			tags = append(tags, tag{key: key, value: value})
		}
	}
	return tags
}

func (s *session) cycleOf(c *nodeConstraints) *cycle {
	c.once.Do(func() { c.cycle = s.preFilterAlone(c.pod, names.NodeResourcesFit) })
	return c.cycle
}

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
