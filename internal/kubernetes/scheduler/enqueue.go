package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// classPolicy decides the queue of a pod that has no claims of its own.
type classPolicy struct {
	class    *class
	preempts bool
}

// enqueue puts the pods added since the last Bind into queues, or all pending pods if the queues were dropped.
func (s *bindState) enqueue() {
	waiting := s.classify(s.binder.unqueued)
	s.dropStaleQueues()
	if s.queues == nil {
		waiting = s.classify(s.binder.pendingInOrder())
		s.queues = &queueSet{
			hints: map[any]*hint{}, byKey: map[string]*podQueue{}, byClass: map[classPolicy]*podQueue{},
			antiAffinityTerms: len(s.cache.groups.antiAffinity.all),
		}
	}
	for _, p := range waiting {
		q := s.queueFor(p)
		at, _ := q.position(p.order)
		p.queue = q
		q.pods = slices.Insert(q.pods, at, p)
		s.queues.list(q)
	}
}

// classify returns, in queue order, the pods that may be bound.
func (s *bindState) classify(pods []*pendingPod) []*pendingPod {
	var waiting []*pendingPod
	for _, p := range pods {
		if p.pod == nil || len(p.pod.Spec.SchedulingGates) > 0 || p.pod.DeletionTimestamp != nil {
			continue
		}
		if last := len(waiting) - 1; p.class == nil && last >= 0 && kube.AreReplicas(p.pod, waiting[last].pod) {
			p.class = waiting[last].class
		}
		if p.class == nil {
			p.class = s.classOf(p.pod)
		}
		waiting = append(waiting, p)
		s.noteBorrowedClaims(p.pod)
	}
	slices.SortFunc(waiting, func(a, b *pendingPod) int { return a.compare(b.order) })
	return waiting
}

// noteBorrowedClaims finds the claims that were made for one pod, and that this one names.
// It may allocate them first, and their owners then no longer fit where their replicas do.
func (s *bindState) noteBorrowedClaims(pod *v1.Pod) {
	for _, entry := range pod.Spec.ResourceClaims {
		if claim := s.claim(pod.Namespace, ptr.Deref(entry.ResourceClaimName, "")); claim != nil && isPodsOwn(claim) && !s.borrowed[kube.NameOf(claim)] {
			s.borrowed[kube.NameOf(claim)] = true
			s.queues = nil
		}
	}
}

// dropStaleQueues forgets how pods were grouped once there is a new anti-affinity term, which may match only some of a group.
func (s *bindState) dropStaleQueues() {
	if s.queues != nil && s.queues.antiAffinityTerms != len(s.cache.groups.antiAffinity.all) {
		s.queues = nil
	}
}

func (s *bindState) queueFor(p *pendingPod) *podQueue {
	class := p.class
	set := s.queues
	if class.opaque {
		q := &podQueue{}
		set.subscribe(q, anyChange{})
		return q
	}
	policy := classPolicy{class, s.mayPreempt(p.pod)}
	if q := set.byClass[policy]; q != nil {
		return q
	}
	claims, known := s.readClaims(p.pod)
	rules := s.filterFor(class)
	borrowed := slices.ContainsFunc(kube.DeviceClaims(p.pod), func(name types.NamespacedName) bool { return s.borrowed[name] })
	if class.ownVolumes || !known || claims.shared || claims.node != "" || borrowed {
		return s.newFastQueue(p, rules, claimsOf(p.pod))
	}
	key := fingerprint.Bool(fingerprint.Int(appendSearchKey(fingerprint.String(nil, claims.specs), class, rules), int(p.priority)), policy.preempts)
	key = fingerprint.List(key, class.ports.list)
	for _, feature := range kube.NeededFeatures(&p.pod.Spec) {
		key = fingerprint.String(key, feature)
	}
	if class.volumes {
		key = fingerprint.Int(append(key, 0), class.id)
	}
	q := set.byKey[string(key)]
	if q == nil {
		q = s.newFastQueue(p, rules, kube.VolumeClaims(p.pod))
		set.byKey[string(key)] = q
	}
	if !class.claims {
		set.byClass[policy] = q
	}
	return q
}

func (s *bindState) mayPreempt(pod *v1.Pod) bool {
	return s.cache.scheduler.preempts && ptr.Deref(pod.Spec.PreemptionPolicy, "") != v1.PreemptNever
}

func (b *Binder) pendingInOrder() []*pendingPod {
	return slices.DeleteFunc(slices.Clone(b.pending), func(p *pendingPod) bool { return p == nil })
}
