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
	// filter is nil if the framework decides.
	filter *queueFilter
	// stuck means that it has failed, and that none of its subscriptions has had an event since.
	stuck         bool
	subscriptions []*subscription
	// These say where in the queueSet it is.
	listed, active bool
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
	// listed are the queues that get a turn in the next pass, and woken those that have had a hint since the last binding.
	listed, woken []*podQueue
	active        activeQueues
	hints         map[any]*hint
	// reopened names the nodes for which moreRoom is yet to be hinted.
	reopened []string

	byKey   map[string]*podQueue
	byClass map[classPolicy]*podQueue
	// antiAffinityTerms is how many were known when the pods were grouped.
	antiAffinityTerms int
}

// pass tries each pending pod once, in order, and appends those that it binds.
// It skips a queue for as long as nothing has changed that could help it.
func (s *bindState) pass(bindings []Binding) []Binding {
	set := s.queues
	s.hintMoreRoom()
	for _, q := range set.listed {
		q.listed = false
		set.giveTurn(q, nil)
	}
	set.listed = set.listed[:0]
	set.woken = set.woken[:0]
	for len(set.active) > 0 && !s.stopped() {
		p := heap.Pop(&set.active).(*pendingPod)
		q := p.queue
		q.active = false
		binding, bound := s.schedule(p)
		if !bound {
			q.wait()
			continue
		}
		bindings = append(bindings, binding)
		set.list(q)
		set.giveTurn(q, p)
		s.hintMoreRoom()
		for _, other := range set.woken {
			set.giveTurn(other, p)
		}
		set.woken = set.woken[:0]
	}
	return bindings
}

// list gives a queue a turn in the next pass.
func (set *queueSet) list(q *podQueue) {
	if !q.listed {
		q.listed = true
		set.listed = append(set.listed, q)
	}
}

// giveTurn gives a queue one in this pass, if it may have a node and has a pod after the one just tried.
func (set *queueSet) giveTurn(q *podQueue, after *pendingPod) {
	if q.active || q.stuck || len(q.pods) == 0 {
		return
	}
	at := 0
	if after != nil && q.pods[0].compare(after.order) < 0 {
		at, _ = q.position(after.order)
	}
	if at < len(q.pods) {
		q.active = true
		heap.Push(&set.active, q.pods[at])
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
