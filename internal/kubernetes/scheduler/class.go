package scheduler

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
	// demand is equal for classes with the same needs and constraints.
	demand int
	rules  topologyRules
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

	// lastMiss is guarded by Cache.mu.
	lastMiss lastMiss
}

type classRegistry struct {
	byKey       map[string]*class
	constraints map[string]*nodeConstraints
	demands     map[string]int
	// allConstraints is indexed by their id.
	allConstraints []*nodeConstraints
	key            []byte
}

func newClassRegistry() classRegistry {
	return classRegistry{byKey: map[string]*class{}, constraints: map[string]*nodeConstraints{}, demands: map[string]int{}}
}

// anyClass stands in for every class under the reference engine, which looks only at pods.
var anyClass = &class{opaque: true}

// classOf needs c.mu.
func (c *Cache) classOf(pod *v1.Pod) *class {
	found := c.knownClassOf(pod)
	if found == nil {
		known := &c.classes
		key := string(known.key)
		found = c.newClass(pod)
		found.id = len(known.byKey)
		known.byKey[key] = found
	}
	return found
}

// knownClassOf is nil for the first pod of a class, and leaves its fingerprint in the registry's key. It needs c.mu.
func (c *Cache) knownClassOf(pod *v1.Pod) *class {
	if !c.fast {
		return anyClass
	}
	known := &c.classes
	known.key = fingerprint.Pod(known.key[:0], pod)
	return known.byKey[string(known.key)]
}

// classOfBound has only what is read of a pod that already has a node, and is not shared. It needs c.mu.
func (c *Cache) classOfBound(pod *v1.Pod) *class {
	made := &class{pod: pod}
	if c.fast {
		var held framework.Resource
		addHeld(&held, pod)
		made.holds = c.columns.amounts(&held)
		made.terms = c.groups.termsOf(pod)
	}
	return made
}

func (c *Cache) newClass(pod *v1.Pod) *class {
	made := &class{pod: pod, constraints: c.constraintsOf(pod), terms: c.groups.termsOf(pod)}
	var needed, held framework.Resource
	needed.SetMaxResource(kube.Requests(pod))
	addHeld(&held, pod)
	made.needs = c.columns.amounts(&needed)
	made.holds = c.columns.amounts(&held)
	made.demand = c.classes.demandOf(made)

	made.volumes = kube.HasSchedulingVolume(&pod.Spec)
	made.ownVolumes = kube.HasEphemeralVolume(&pod.Spec)
	made.claims = len(pod.Spec.ResourceClaims) > 0
	made.ports = newHostPorts(schedutil.GetHostPorts(pod))
	ports := len(made.ports.list) > 0
	features := len(kube.NeededFeatures(&pod.Spec)) > 0
	made.local = made.volumes || ports || features
	made.onlyVolumes = made.volumes && !ports && !features && !made.claims
	made.onlyPorts = ports && !made.volumes && !features && !made.claims

	var err error
	made.rules, err = c.groups.rulesFor(pod, made.constraints)
	made.opaque = err != nil || c.devices.backsAny(needed.ScalarResources) ||
		slices.ContainsFunc(made.needs, func(need amount) bool { return need.value < 0 }) ||
		made.claims && !c.devices.nodeLocal
	return made
}

func (r *classRegistry) demandOf(c *class) int {
	r.key = appendNeeds(fingerprint.Int(r.key[:0], c.constraints.id), c)
	demand, known := r.demands[string(r.key)]
	if !known {
		demand = len(r.demands)
		r.demands[string(r.key)] = demand
	}
	return demand
}
