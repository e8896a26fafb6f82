package scheduler

// A stuck queue is tried again only after an event that could help it, as with the scheduler's queueing hints.
// An event is one of these two, a node's name, a claim's name, or a *topologyGroup or *coverage whose counts have changed.
// A volume claim and a device claim may share a name, which costs only a retry.
type (
	// anyChange is for pods that the framework decides.
	anyChange struct{}
	// moreRoom is any node that has come, lost a pod, or may otherwise take more.
	moreRoom struct{}
)

// hint has the queues that wait for one event.
type hint struct {
	waiting []*subscription
	// times counts how often it has happened.
	times int
}

type subscription struct {
	queue *podQueue
	hint  *hint
	// waits means that the hint lists it.
	waits bool
}

func (set *queueSet) subscribe(q *podQueue, event any) *hint {
	h := set.hints[event]
	if h == nil {
		h = &hint{}
		set.hints[event] = h
	}
	q.subscriptions = append(q.subscriptions, &subscription{queue: q, hint: h})
	return h
}

// wait takes a queue whose pod has found no node.
func (q *podQueue) wait() {
	q.stuck = true
	for _, sub := range q.subscriptions {
		if !sub.waits {
			sub.waits = true
			sub.hint.waiting = append(sub.hint.waiting, sub)
		}
	}
}

// hint wakes the queues that wait for an event. The set may be nil.
func (set *queueSet) hint(event any) {
	set.hintSome(event, func(*podQueue) bool { return true })
}

// hintSome leaves waiting those that it does not help.
func (set *queueSet) hintSome(event any, helps func(*podQueue) bool) {
	if set == nil {
		return
	}
	h := set.hints[event]
	if h == nil {
		return
	}
	h.times++
	still := h.waiting[:0]
	for _, sub := range h.waiting {
		if sub.queue.stuck && !helps(sub.queue) {
			still = append(still, sub)
			continue
		}
		sub.waits = false
		if q := sub.queue; q.stuck {
			q.stuck = false
			set.list(q)
			set.woken = append(set.woken, q)
		}
	}
	h.waiting = still
}
