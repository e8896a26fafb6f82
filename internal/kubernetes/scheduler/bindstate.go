package scheduler

import (
	"cmp"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// bindState is what a Binder works on: a snapshot that follows each change, and the queues of pending pods.
type bindState struct {
	*session
	bindNodes
	binder *Binder
	queues *queueSet

	// openVolumes are those that a new claim may get. The list is nil until it is needed.
	openVolumes []*v1.PersistentVolume
	// borrowed has the device claims of one pod that another names too.
	borrowed map[types.NamespacedName]bool

	// The rest is for the fast engine.
	sharedTests
	scoreMemos
	// unmetDemands has the version of the node that lacked the devices.
	unmetDemands map[deviceDemand]int32
	scratch      scratchSets
}

func newBindState(b *Binder) *bindState {
	s := &bindState{
		session: b.cache.Snapshot(nil).newSession(), binder: b, borrowed: map[types.NamespacedName]bool{},
		sharedTests: newSharedTests(), scoreMemos: newScoreMemos(), unmetDemands: map[deviceDemand]int32{},
	}
	s.readNodes()
	for _, p := range b.pendingInOrder() { // Their queues and classes were another bindState's.
		p.queue = nil
		p.class = nil
	}
	return s
}

// forgetSearches is for questions to the engine, which takes pods only ever to be added.
func (s *bindState) forgetSearches() {
	if fast, is := s.engine.(*fastEngine); is {
		fast.class = nil
		fast.current = nil
		clear(fast.searches)
		clear(fast.searchesByKey)
	}
}

// classOf takes no lock, since a Binder shares its Cache with nothing.
func (s *bindState) classOf(pod *v1.Pod) *class {
	class := s.cache.classOf(pod)
	s.free.widen(s.cache.columns, s.nodes)
	return class
}

func claimsOf(pod *v1.Pod) []types.NamespacedName {
	return append(kube.VolumeClaims(pod), kube.DeviceClaims(pod)...)
}

func (s *bindState) claimsChanged(names ...types.NamespacedName) {
	for _, name := range names {
		s.queues.hint(name)
	}
}

// schedule binds a pod if it can. If it cannot, neither can any other in the pod's queue.
func (s *bindState) schedule(p *pendingPod) (binding Binding, bound bool) {
	var node int
	var victims []*v1.Pod
	if filter := p.queue.filter; filter != nil {
		node, victims = s.chooseFast(filter, p)
	} else {
		node, victims = s.chooseByFramework(p)
	}
	if node < 0 || s.stopped() {
		return Binding{}, false
	}

	pending := p.pod
	pod := *pending
	object := s.nodes[node].object
	s.allocateDevices(&pod, p.class, node)
	s.bindVolumes(&pod, object)
	pod.Spec.NodeName = object.Name
	pod.Status.NominatedNodeName = ""

	// The pod comes before the victims go, so that a device claim that they share stays allocated.
	s.binder.cluster.Pods.PutAt(p.position, &pod)
	s.binder.cluster.RemovePods(victims...)
	s.followOwnChanges()
	return Binding{Pod: &pod, Pending: pending, Position: p.position, Victims: victims}, true
}

// followOwnChanges is for the middle of a pass. Binding makes no change that a bindState cannot follow.
func (s *bindState) followOwnChanges() {
	s.binder.follow()
	s.err = cmp.Or(s.err, s.loadObjects())
	if s.binder.state != s {
		s.err = cmp.Or(s.err, errOutdated)
	}
}
