package simulator

import (
	"context"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// bindState is what a Binder derives from its objects: a snapshot that follows each change, and the queues of pending pods.
type bindState struct {
	*session
	binder *Binder
	queues *queueSet
	// versions grows, for each node, with every change to it.
	versions []int32
	// reopened lists, in order, the nodes that lost a pod or gained devices or volume limits.
	reopened []int32
	// claimVersions has a counter for each claim name that a queue waits on.
	// A volume claim and a device claim may share one, which costs only a retry.
	claimVersions map[types.NamespacedName]*int
	// openVolumes are those that a new claim may get. The list is nil until it is needed.
	openVolumes []*v1.PersistentVolume
	// borrowed has the device claims of one pod that another names too.
	borrowed map[types.NamespacedName]bool

	// The rest is for the fast engine.
	counts     *sessionCounts
	scorers    map[scorerKey]*scorer
	nodeScores map[string]*nodeScores
	// unmetDemands has the version of the node that lacked the devices.
	unmetDemands map[deviceDemand]int32
	feasible     []int
	totals       []int64
	raw          []int64
}

func newBindState(ctx context.Context, b *Binder) (*bindState, error) {
	existing := make([]*baseNode, len(b.nodes))
	for i, n := range b.nodes {
		existing[i] = &baseNode{object: n.object, pods: podsIn(n.pods)}
	}
	base := newBase(b.scheduler, b.objects, existing, b.fast, true)
	if err := base.measure(ctx); err != nil {
		return nil, err
	}
	s := &bindState{
		session: base.snapshot().newSession(), binder: b, versions: make([]int32, len(existing)), claimVersions: map[types.NamespacedName]*int{},
		borrowed: map[types.NamespacedName]bool{}, scorers: map[scorerKey]*scorer{}, nodeScores: map[string]*nodeScores{}, unmetDemands: map[deviceDemand]int32{},
	}
	if fast, is := s.engine.(*fastEngine); is {
		s.counts = &fast.counts
	}
	return s, nil
}

// classOf takes no lock, since a Binder shares its base with nothing.
func (s *bindState) classOf(pod *v1.Pod) *class {
	class := s.base.classOf(pod)
	s.free.widen(s.base.columns, s.nodes)
	return class
}

func (s *bindState) classOfBound(pod *v1.Pod) *class {
	class := s.base.classOfBound(pod)
	s.free.widen(s.base.columns, s.nodes)
	return class
}

func (s *bindState) nodeArrived(object *v1.Node) {
	s.addNode(s.base.emptyNode(object))
	s.versions = append(s.versions, 0)
	s.queues.unpark(object.Name)
}

func (s *bindState) podArrived(p *binderPod) {
	class := p.class
	if class == nil {
		class = s.classOfBound(p.pod)
	}
	s.addPod(class, p.pod, p.node.index)
	s.versions[p.node.index]++
	s.claimsChanged(claimsOf(p.pod)...)
}

func (s *bindState) podLeft(p *binderPod) {
	s.removePod(s.classOfBound(p.pod), p.node.index, podsIn(p.node.pods))
	s.reopen(p.node.index)
	s.claimsChanged(claimsOf(p.pod)...)
}

func (s *bindState) reopen(node int) {
	s.reopened = append(s.reopened, int32(node))
	s.queues.unpark(s.nodeName(node))
	s.versions[node]++
}

func claimsOf(pod *v1.Pod) []types.NamespacedName {
	return append(volumeClaimsOf(pod), deviceClaimsOf(pod)...)
}

func (s *bindState) claimsChanged(names ...types.NamespacedName) {
	for _, name := range names {
		if version := s.claimVersions[name]; version != nil {
			*version++
		}
	}
}

// schedule binds a pod if it can. If it cannot, neither can any other in the pod's queue.
func (s *bindState) schedule(p *binderPod) (binding Binding, bound bool) {
	var node int
	var victims []*binderPod
	if filter := p.queue.filter; filter != nil {
		node, victims = s.chooseFast(filter, p)
	} else {
		node, victims = s.chooseByFramework(p)
	}
	if node < 0 || s.stopped() {
		return Binding{}, false
	}
	b := s.binder
	pod := *p.pod
	n := b.nodes[node]
	s.allocateDevices(&pod, p.class, node)
	s.bindVolumes(&pod, n.object)
	pod.Spec.NodeName = n.object.Name
	pod.Status.NominatedNodeName = ""
	p.pod = &pod
	binding.Pod = &pod
	// The pod comes before the victims go, so that a device claim that they share stays allocated.
	b.putOnNode(p, n)
	p.dequeue()
	for _, victim := range victims {
		binding.Victims = append(binding.Victims, victim.pod)
		b.removePod(victim)
	}
	return binding, true
}
