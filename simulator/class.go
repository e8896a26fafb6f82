package simulator

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	schedutil "k8s.io/kubernetes/pkg/scheduler/util"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// class is what the fast engine works out once for all pods with one fingerprint.
type class struct {
	id  int
	pod *v1.Pod
	// needs must be free on a node; holds is what the pod then takes. They differ only during a resize.
	needs, holds []amount
	constraints  *nodeConstraints
	rules        topologyRules
	// terms are the pod's affinity terms that bear on later pods.
	terms []*existingTerm
	// removal marks a placement that takes the pod off its node.
	removal bool

	// local means that a plugin must look at the node itself, for ports, volumes or declared features.
	local bool
	// volumes means that those plugins' PreFilter depends on the pod and on what was placed before it.
	// onlyVolumes and onlyPorts mean that they have nothing else to look at.
	volumes, onlyVolumes, onlyPorts bool
	ports                           hostPorts
	// ownVolumes and claims mean that each pod brings volumes or device claims that may differ from the others'.
	ownVolumes, claims bool
	// opaque means that we cannot prove the fast path right, so the framework decides.
	opaque bool
}

type classRegistry struct {
	byKey       map[string]*class
	constraints map[string]*nodeConstraints
	// allConstraints is indexed by their id.
	allConstraints []*nodeConstraints
	key            []byte
}

func newClassRegistry() classRegistry {
	return classRegistry{byKey: map[string]*class{}, constraints: map[string]*nodeConstraints{}}
}

// anyClass stands in for every class under the reference engine, which looks only at pods.
var anyClass = &class{opaque: true}

// classOf needs b.mu.
func (b *base) classOf(pod *v1.Pod) *class {
	if !b.fast {
		return anyClass
	}
	known := &b.classes
	known.key = fingerprint.Pod(known.key[:0], pod)
	c := known.byKey[string(known.key)]
	if c == nil {
		key := string(known.key)
		c = b.newClass(pod)
		c.id = len(known.byKey)
		known.byKey[key] = c
	}
	return c
}

// classOfBound has only what is read of a pod that already has a node, and is not shared. It needs b.mu.
func (b *base) classOfBound(pod *v1.Pod) *class {
	c := &class{pod: pod}
	if b.fast {
		var held framework.Resource
		addHeld(&held, pod)
		c.holds = b.columns.amounts(&held)
		c.terms = b.groups.termsOf(pod)
	}
	return c
}

func (b *base) newClass(pod *v1.Pod) *class {
	c := &class{pod: pod, constraints: b.constraintsOf(pod), terms: b.groups.termsOf(pod)}
	var needed, held framework.Resource
	needed.SetMaxResource(kube.Requests(pod))
	addHeld(&held, pod)
	c.needs = b.columns.amounts(&needed)
	c.holds = b.columns.amounts(&held)

	c.volumes = kube.HasSchedulingVolume(&pod.Spec)
	c.ownVolumes = kube.HasEphemeralVolume(&pod.Spec)
	c.claims = len(pod.Spec.ResourceClaims) > 0
	c.ports = newHostPorts(schedutil.GetHostPorts(pod))
	ports := len(c.ports.list) > 0
	features := len(kube.NeededFeatures(&pod.Spec)) > 0
	c.local = c.volumes || ports || features
	c.onlyVolumes = c.volumes && !ports && !features && !c.claims
	c.onlyPorts = ports && !c.volumes && !features && !c.claims

	var err error
	c.rules, err = b.groups.rulesFor(pod, c.constraints)
	c.opaque = err != nil || b.devices.backsAny(needed.ScalarResources) ||
		slices.ContainsFunc(c.needs, func(need amount) bool { return need.value < 0 }) ||
		c.claims && !b.devices.nodeLocal
	return c
}
