package scheduler

import (
	"cmp"
	"container/heap"
	"slices"
)

// order is a pod's place in the scheduling queue.
type order struct {
	priority int32
	// created is in seconds; a pod with no creation time is newer than all that have one.
	created int64
	// position is the pod's in the cluster.
	position int
}

func (o order) compare(other order) int {
	if o.priority != other.priority {
		return cmp.Compare(other.priority, o.priority)
	}
	if o.created != other.created {
		return cmp.Compare(o.created, other.created)
	}
	return o.position - other.position
}

// podQueue holds, in order, pending pods that can be bound on the same nodes.
// Under the reference engine each pod has its own.
type podQueue struct {
	pods []*pendingPod
	// filter is nil if the framework decides; retryAt is then the first version of the cluster that is worth another try.
	filter  *queueFilter
	retryAt int
	// These say where in the queueSet it is; listed includes parked.
	listed, watched, active bool
}

// position is where a pod of this order is, or would be.
func (q *podQueue) position(o order) (int, bool) {
	return slices.BinarySearchFunc(q.pods, o, func(p *pendingPod, o order) int { return p.compare(o) })
}

func (p *pendingPod) dequeue() {
	if q := p.queue; q != nil && q.pods[0] == p {
		q.pods = q.pods[1:]
	} else if q != nil {
		at, _ := q.position(p.order)
		q.pods = slices.Delete(q.pods, at, at+1)
	}
	p.queue = nil
	p.class = nil
}

// queueSet is all pending pods that may be bound.
type queueSet struct {
	// Each queue with pods is in listed or in parked. Parked ones, such as a DaemonSet pod's, wait for a change to one node.
	listed []*podQueue
	parked map[string][]*podQueue
	// watched are the failed queues that the binding of some other pod could unblock.
	watched []*podQueue
	active  activeQueues

	byKey   map[string]*podQueue
	byClass map[classPolicy]*podQueue
	// antiAffinityTerms is how many were known when the pods were grouped.
	antiAffinityTerms int
}

// pass tries each pending pod once, in order, and appends those that it binds.
// It skips a queue for as long as nothing has changed that could help it.
func (s *bindState) pass(bindings []Binding) []Binding {
	set := s.queues
	s.wakeAll(nil)
	for len(set.active) > 0 && !s.stopped() {
		p := heap.Pop(&set.active).(*pendingPod)
		q := p.queue
		q.active = false
		binding, bound := s.schedule(p)
		if !bound {
			q.retryAt = s.binder.seen + 1
			set.watch(q)
			continue
		}
		bindings = append(bindings, binding)
		s.wake(q, p)
		if len(binding.Victims) > 0 {
			s.wakeAll(p)
			continue
		}
		watched := set.watched
		set.watched = watched[:0] // wake puts back those that still fail.
		for _, other := range watched {
			other.watched = false
			s.wake(other, p)
		}
	}
	return bindings
}

func (s *bindState) wakeAll(after *pendingPod) {
	s.queues.listed = slices.DeleteFunc(s.queues.listed, func(q *podQueue) bool {
		s.wake(q, after)
		q.listed = len(q.pods) > 0
		if !q.listed {
			return true
		}
		parks := after == nil && !q.active && q.filter != nil && q.filter.onlyNode != "" && !q.filter.failedTemporarily()
		if parks {
			s.queues.parked[q.filter.onlyNode] = append(s.queues.parked[q.filter.onlyNode], q)
		}
		return parks
	})
}

func (set *queueSet) unpark(nodeName string) {
	if set != nil {
		set.listed = append(set.listed, set.parked[nodeName]...)
		delete(set.parked, nodeName)
	}
}

// wake gives a queue a turn in this pass, if it may have a node and has a pod after the one just tried.
func (s *bindState) wake(q *podQueue, after *pendingPod) {
	if q.active || len(q.pods) == 0 {
		return
	}
	if q.filter == nil && q.retryAt > s.binder.seen || q.filter != nil && !s.mayBind(q.filter) {
		s.queues.watch(q)
		return
	}
	at := 0
	if after != nil && q.pods[0].compare(after.order) < 0 {
		at, _ = q.position(after.order)
	}
	if at < len(q.pods) {
		q.active = true
		heap.Push(&s.queues.active, q.pods[at])
	}
}

func (set *queueSet) watch(q *podQueue) {
	if !q.watched && (q.filter == nil || q.filter.waitsForPods()) {
		set.watched = append(set.watched, q)
		q.watched = true
	}
}

// activeQueues is a heap of the next pod of each active queue.
type activeQueues []*pendingPod

func (a *activeQueues) Len() int           { return len(*a) }
func (a *activeQueues) Less(i, j int) bool { return (*a)[i].compare((*a)[j].order) < 0 }
func (a *activeQueues) Swap(i, j int)      { (*a)[i], (*a)[j] = (*a)[j], (*a)[i] }
func (a *activeQueues) Push(p any)         { *a = append(*a, p.(*pendingPod)) }

func (a *activeQueues) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
