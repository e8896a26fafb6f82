package scheduler

import (
	"cmp"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

// fastEngine splits the scheduler's verdict into four parts, and gets each the cheapest exact way:
//
//   - resources, by arithmetic (resources.go);
//   - names, labels and taints, from the plugins, once for each shape of node (shape.go);
//   - affinity and spread, from counts for each domain (domaincounts.go);
//   - common volumes, by labels and counting (volumerule.go);
//   - ports, other volumes and devices, from the plugins, shown that one node (and devicestate.go).
//
// A pod that does not split that way goes to the reference engine.
type fastEngine struct {
	session   *session
	reference referenceEngine
	// searches has those of the classes with topology rules, which are dear to look up by key.
	searches      map[*class]*search
	searchesByKey map[string]*search

	class *class
	pod   *v1.Pod
	// current is the pod's search, or nil until it is needed.
	current *search
	// handedOver means that the reference engine has this pod.
	handedOver bool
	claims     podClaims
	key        []byte
	// volumes is nil if the pod has none, or only the plugins can judge them.
	volumes *volumeRule
	// cycle is the pod's PreFilter for the node-local plugins, once they have been needed.
	cycle   *cycle
	cycleAt progress
	// allocated is the cycle that holds the devices just chosen, if the allocator ran.
	allocated *cycle
	// last is the latest placement, if only resources can keep the class from that node again.
	last classOnNode
}

type classOnNode struct {
	class *class
	node  int
}

func newFastEngine(s *session) *fastEngine {
	return &fastEngine{
		session: s, reference: referenceEngine{session: s},
		searches: map[*class]*search{}, searchesByKey: map[string]*search{},
	}
}

func (e *fastEngine) consider(class *class, pod *v1.Pod) {
	if class != e.class || class.volumes {
		e.cycle = nil
		e.current = nil
	}
	if !class.volumes {
		e.volumes = nil
	} else if class != e.class || class.ownVolumes {
		e.volumes = e.session.cache.volumes.of(pod)
	}
	e.class = class
	e.pod = pod
	e.handedOver = class.opaque
	if !class.claims {
		e.claims = podClaims{}
	} else if !e.handedOver {
		var known bool
		e.claims, known = e.session.readClaims(pod)
		e.handedOver = !known
	}
	if e.handedOver {
		e.session.cache.handedOver.Store(true)
		e.session.allocateAllDeferred()
		e.reference.consider(class, pod)
	}
}

func (e *fastEngine) fits(node int) bool {
	if e.handedOver {
		return e.reference.fits(node)
	}
	if e.claims.node != "" && e.session.indexOf(e.claims.node) != node {
		return false
	}
	return e.session.free.has(node, e.class.needs) && (e.last == classOnNode{e.class, node} || e.check(e.search(), node))
}

func (e *fastEngine) firstFit(from, to int) int {
	if e.handedOver {
		return e.reference.firstFit(from, to)
	}
	if e.claims.node != "" {
		node := e.session.indexOf(e.claims.node)
		if from <= node && node < to && !e.session.nodes[node].object.Spec.Unschedulable && e.fits(node) {
			return node
		}
		return -1
	}
	if from >= to {
		return -1
	}
	search := e.search()
	free := &e.session.free
	search.prepare(len(e.session.nodes), e.class, e.claims.specs)
	for node := range search.open(from, to) {
		if !free.has(node, e.class.needs) {
			search.ruleOutFull(node, free, e.class.needs)
			continue
		}
		if e.session.nodes[node].object.Spec.Unschedulable || !search.accepts(e.session, e.class.constraints, node) {
			search.ruleOutUnsuitable(node)
			continue
		}
		if rejection, counts := search.rules.objection(node); rejection != nil {
			search.ruleOutDomain(node, counts, failureOf(rejection))
			continue
		}
		if e.passesLocally(node) {
			return node
		}
		search.ruleOut(node, podSpecific)
	}
	return -1
}

// check tests everything but resources, the cheapest first.
func (e *fastEngine) check(search *search, node int) bool {
	return search.accepts(e.session, e.class.constraints, node) && search.rules.rejection(node) == nil && e.passesLocally(node)
}

// needsPlugins reports whether one has to look at this node itself.
func (e *fastEngine) needsPlugins(node int) bool {
	if e.session.onlyRuleDecides(e.volumes, e.class, e.pod) {
		return !e.session.surelyAttaches(e.volumes.claims, node)
	}
	return e.class.local || e.claims.any()
}

func (e *fastEngine) passesLocally(node int) bool {
	if !e.needsPlugins(node) {
		return true
	}
	if e.class.onlyPorts && e.session.nodes[node].template != nil {
		return e.session.portsFree(e.class, node)
	}
	if e.claims.specs == "" {
		return e.session.passes(e.localCycle(node), node)
	}
	e.allocated = nil
	taken := step{e.session.nodes[node].deviceState, e.claims.specs}
	if outcome, known := e.session.devices.outcomes[taken]; known && !e.class.local {
		return outcome != exhausted
	}
	e.allocated = e.localCycle(node)
	fits := e.session.passes(e.allocated, node)
	if fits || !e.class.local { // Otherwise a port or a volume may have been the cause.
		e.session.devices.learn(taken, fits)
	}
	return fits
}

func (e *fastEngine) localCycle(node int) *cycle {
	if e.claims.any() {
		return e.session.preFilterFor(e.pod, node)
	}
	// What was added since may have taken a volume that admits one pod only.
	if now := e.session.progress(); e.cycle == nil || e.class.volumes && e.cycleAt != now {
		e.cycle = e.session.preFilterAlone(e.pod)
		e.cycleAt = now
	}
	return e.cycle
}

// rejection follows the order of the scheduler's plugins, since only the first objection is reported.
func (e *fastEngine) rejection(node int) *Rejection {
	s := e.session
	class := e.class
	if e.handedOver {
		return e.reference.rejection(node)
	}
	var local *Rejection
	if e.needsPlugins(node) {
		c := e.localCycle(node)
		local = s.filter(c, node)
		if local != nil && (local == c.rejection || local.Plugin != names.DynamicResources && local.Plugin != names.NodeDeclaredFeatures) {
			return local
		}
	} else if rejection := s.constraintRejection(class.constraints, node); rejection != nil {
		return rejection
	} else if rejection := s.free.rejection(node, class.needs); rejection != nil {
		return rejection
	} else if !s.reaches(e.volumes, node) {
		return s.volumeRejection(e.volumes, node)
	}
	if s.forgetsPods { // Its pods have no topology rules.
		return local
	}
	return cmp.Or(e.search().rules.rejection(node), local)
}

func (e *fastEngine) place(node int) {
	s := e.session
	if e.handedOver {
		e.reference.place(node)
		return
	}
	if e.claims.specs != "" {
		if e.allocated != nil {
			s.reserve(e.allocated, node)
		} else {
			s.devices.deferAllocation(node, e.pod)
		}
		if e.claims.shared { // The next pod that names the claim must find it allocated.
			s.allocateDeferred(node)
		}
		s.nodes[node].deviceState = s.devices.outcomes[step{s.nodes[node].deviceState, e.claims.specs}]
	}
	s.addPod(e.class, e.pod, node)
	if s.forgetsPods {
		e.last = classOnNode{e.class, node}
	}
}

// search holds the nodes that the current class has failed on, with its counts up to date.
func (e *fastEngine) search() *search {
	if e.current == nil {
		e.current = e.findSearch()
	}
	e.current.rules.catchUp()
	return e.current
}

func (e *fastEngine) findSearch() *search {
	if known := e.searches[e.class]; known != nil && known.volumes == e.volumes {
		return known
	}
	found := e.sharedSearch(e.session.filterFor(e.class))
	if found.rules != nil {
		e.searches[e.class] = found
	}
	return found
}

// sharedSearch serves all classes that fail on the same nodes, such as a StatefulSet's pods, which differ in a label and a volume.
func (e *fastEngine) sharedSearch(rules *topologyFilter) *search {
	e.key = appendSearchKey(e.key[:0], e.class, rules)
	if e.volumes != nil {
		e.key = fingerprint.Int(e.key, e.volumes.id)
	}
	shared := e.searchesByKey[string(e.key)]
	if shared == nil {
		shared = &search{rules: rules, volumes: e.volumes}
		e.searchesByKey[string(e.key)] = shared
		if rules != nil {
			shared.plain = e.sharedSearch(nil)
		}
	}
	return shared
}
