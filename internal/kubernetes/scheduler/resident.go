package scheduler

import (
	v1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
)

// Resident is a pod on a node that a Mover may vacate. Keep it from one Mover to the next: it remembers
// what the engine has worked out, and the node that the pod last moved to, which is tried first.
type Resident struct {
	Pod *v1.Pod
	// Destination is the node that it was last given.
	Destination int

	// The rest holds for one generation of one Cache.
	cache      *Cache
	generation int
	lastNode   *baseNode
	// removal takes it off a node.
	removal *class
	// moved is the pod as the engine is given it. It and class are nil until the pod has to move.
	moved    *v1.Pod
	class    *class
	priority int32
}

func (m *Mover) refresh(r *Resident) {
	if r.cache != m.cache || r.generation != m.cache.generation {
		*r = Resident{Pod: r.Pod, cache: m.cache, generation: m.cache.generation}
	}
}

// removalOf holds no resources, and only takes the pod out of the counts.
func (m *Mover) removalOf(r *Resident) *class {
	m.refresh(r)
	if r.removal == nil {
		m.cache.mu.Lock()
		defer m.cache.mu.Unlock()
		r.removal = &class{pod: r.Pod, terms: m.cache.groups.termsOf(r.Pod), removal: true}
	}
	return r.removal
}

// read gives each pod its class, and makes the snapshot ready to count them.
func (m *Mover) read(residents []*Resident) {
	if len(residents) == 0 {
		return
	}
	c := m.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range residents {
		m.refresh(r)
		if r.class == nil {
			m.classify(r)
		}
	}
	m.free.widen(c.columns, m.nodes)
}

// classify needs Cache.mu.
func (m *Mover) classify(r *Resident) {
	unbound := &m.scratch
	*unbound = *r.Pod
	unbound.Spec.NodeName = ""
	unbound.Status.NominatedNodeName = ""
	unbound.Status.ExtendedResourceClaimStatus = nil
	if m.cache.WithoutDeviceClasses {
		unbound.Spec.ResourceClaims = nil
	}

	r.priority = corev1helpers.PodPriority(unbound)
	r.class = m.cache.knownClassOf(unbound)
	r.moved = r.Pod
	if r.class == nil || r.class.opaque || r.class.local || r.class.claims { // A plugin or a new class will hold on to the pod.
		r.moved = new(*unbound)
	}
	if r.class == nil {
		r.class = m.cache.classOf(r.moved)
	}
}
