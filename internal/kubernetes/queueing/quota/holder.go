package quota

import (
	"cmp"
	"slices"
	"time"
)

// Reservation is quota that a Workload holds already.
type Reservation struct {
	// Name is that of its Job, if it has one, and Pods is how many the usage is for.
	Name              string
	Pods              int32
	Priority          int32
	Created, Reserved time.Time
	// Evicted ones are on their way out, and are the first choice of victims.
	Evicted bool
	Usage   map[Pair]int64
}

// holder is a Workload that holds quota, and so may become a victim.
type holder struct {
	name              string
	pods              int32
	queue             *node
	priority          int32
	created, reserved time.Time
	evicted           bool
	charges           []charge
}

type charge struct {
	account *account
	amount  int64
}

// Reserve counts a reservation as usage, whether or not there is room for it.
func (q *Queue) Reserve(r Reservation) {
	h := &holder{name: r.Name, pods: r.Pods, priority: r.Priority, created: r.Created, reserved: r.Reserved, evicted: r.Evicted}
	for pair, amount := range r.Usage {
		h.charges = append(h.charges, charge{q.account(pair), amount})
	}
	q.hold(h)
}

// Reclaim takes back the quota of all but some pods of a Job. It reports whether that frees any.
func (q *Queue) Reclaim(name string, pods int32) bool {
	at := slices.IndexFunc(q.holders, func(h *holder) bool { return h.name == name })
	if at < 0 || pods >= q.holders[at].pods {
		return false
	}

	h := q.holders[at]
	release(h.charges)
	for i := range h.charges {
		h.charges[i].amount = h.charges[i].amount / int64(h.pods) * int64(pods)
	}
	h.pods = pods
	apply(h.charges)
	if pods == 0 {
		q.holders = slices.Delete(q.holders, at, at+1)
	}
	return true
}

// hold keeps the queue's holders in the order in which they would be evicted.
func (q *Queue) hold(h *holder) {
	h.queue = &q.node
	at, _ := slices.BinarySearchFunc(q.holders, h, evictionOrder)
	q.holders = slices.Insert(q.holders, at, h)
	apply(h.charges)
}

// evictionOrder is the lowest priority first, and then the one that has run for the shortest time.
func evictionOrder(a, b *holder) int {
	if a.evicted != b.evicted {
		if a.evicted {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.priority, b.priority), b.reserved.Compare(a.reserved))
}

func apply(charges []charge) {
	for _, c := range charges {
		c.account.charge(c.amount)
	}
}

func release(charges []charge) {
	for _, c := range charges {
		c.account.charge(-c.amount)
	}
}
