package scheduler

import (
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// nodeConstraints stands for all pods with the same node selector, node affinity and tolerations.
type nodeConstraints struct {
	id int
	*constraintFacts
}

// constraintFacts follow from the constraints alone, so the Caches of one run share them.
type constraintFacts struct {
	// pod has those fields and no others.
	pod *v1.Pod
	// namesHosts means that nodes of one shape may get different verdicts.
	namesHosts   bool
	required     []tag
	requiredBits labelBits

	once  sync.Once
	cycle *cycle
}

// constraintsOf needs c.mu.
func (c *Cache) constraintsOf(pod *v1.Pod) *nodeConstraints {
	known := &c.classes
	spec := &pod.Spec
	known.key = fingerprint.NodeConstraints(known.key[:0], spec)
	if found := known.constraints[string(known.key)]; found != nil {
		return found
	}
	key := string(known.key)
	made := &nodeConstraints{id: len(known.constraints), constraintFacts: c.constraintFacts.of(key, spec)}
	known.constraints[key] = made
	known.allConstraints = append(known.allConstraints, made)
	return made
}

type constraintFactsByKey struct {
	mu    sync.Mutex
	known map[string]*constraintFacts
}

func (f *constraintFactsByKey) of(key string, spec *v1.PodSpec) *constraintFacts {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.known[key] == nil {
		f.known[key] = newConstraintFacts(spec)
	}
	return f.known[key]
}

func newConstraintFacts(spec *v1.PodSpec) *constraintFacts {
	bare := &v1.Pod{Spec: v1.PodSpec{NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations}}
	_, namesHosts := spec.NodeSelector[v1.LabelHostname]
	if required := kube.RequiredNodeAffinity(spec); required != nil {
		bare.Spec.Affinity = &v1.Affinity{NodeAffinity: &v1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
		namesHosts = namesHosts || slices.ContainsFunc(required.NodeSelectorTerms, termNamesHosts)
	}
	made := &constraintFacts{pod: bare, namesHosts: namesHosts || spec.NodeName != "", required: selectorTags(spec)}
	for _, label := range made.required {
		made.requiredBits.add(label.key, label.value)
	}
	return made
}

func termNamesHosts(term v1.NodeSelectorTerm) bool {
	return len(term.MatchFields) > 0 ||
		slices.ContainsFunc(term.MatchExpressions, func(r v1.NodeSelectorRequirement) bool { return r.Key == v1.LabelHostname })
}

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
