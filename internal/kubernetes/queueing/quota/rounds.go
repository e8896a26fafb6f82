package quota

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// Ticket is a Workload in its queue. Admit fills in what became of it.
type Ticket struct {
	Workload
	Name  string
	Queue *Queue
	// Barred ones are refused at the head, whatever the quota.
	Barred bool
	// Start is called once quota is reserved. If it fails, the quota is released.
	Start func() bool

	// Assignment is from its last turn as the head.
	Assignment Assignment
	// Round is the one that reserved its quota, counted from 1.
	Round int
	// Behind is the head that blocks its StrictFIFO queue.
	Behind *Ticket
	// YieldsTo is a waiting head in its Cohort that keeps the room which this one would take.
	YieldsTo *Ticket
	// After is an earlier head in its Cohort that needs preemption, which Kueue would have carried out by now.
	After *Ticket

	arrival int
}

// Admit reserves quota for the tickets, which are in order of arrival, until a round changes nothing.
// Those that get none may try again in a later call.
func Admit(ctx context.Context, tickets []*Ticket, now time.Time) error {
	lines := formLines(tickets)
	r := round{now: now, preemptors: map[*node]*Ticket{}}
	for progress := true; progress; {
		if err := ctx.Err(); err != nil {
			return err
		}
		progress = r.run(lines)
		lines = slices.DeleteFunc(lines, func(l *line) bool { return len(l.waiting) == 0 })
	}
	for _, l := range lines {
		for _, t := range l.waiting[1:] {
			t.Behind = l.head()
			t.After = r.preemptors[t.Queue.root()]
		}
	}
	return nil
}

// line is what waits in one queue.
type line struct{ waiting []*Ticket }

func (l *line) head() *Ticket { return l.waiting[0] }

func formLines(tickets []*Ticket) []*line {
	var lines []*line
	byQueue := map[*Queue]*line{}
	for i, t := range tickets {
		if byQueue[t.Queue] == nil {
			byQueue[t.Queue] = &line{}
			lines = append(lines, byQueue[t.Queue])
		}
		byQueue[t.Queue].waiting = append(byQueue[t.Queue].waiting, t)
		t.arrival = i
		t.Behind = nil
		t.After = nil
	}
	for _, l := range lines {
		slices.SortFunc(l.waiting, queueOrder)
	}
	return lines
}

func queueOrder(a, b *Ticket) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), a.Created.Compare(b.Created), cmp.Compare(a.arrival, b.arrival))
}

type round struct {
	number int
	now    time.Time
	// kept is what waiting heads hold until the round ends.
	kept []charge
	// keepers and preemptors hold the first of their kind under each root.
	keepers, preemptors map[*node]*Ticket
}

// run reports whether any head left its line.
func (r *round) run(lines []*line) (progress bool) {
	r.number++
	r.kept = r.kept[:0]
	r.keepers = map[*node]*Ticket{}
	for _, l := range lines {
		if head := l.head(); !head.Barred {
			head.Assignment = head.Queue.Assign(&head.Workload)
		}
	}
	slices.SortFunc(lines, func(a, b *line) int {
		return cmp.Or(cmp.Compare(a.head().Assignment.BorrowLevel, b.head().Assignment.BorrowLevel), queueOrder(a.head(), b.head()))
	})
	for _, l := range lines {
		if r.serve(l.head()) {
			l.waiting = l.waiting[1:]
			progress = true
		}
	}
	release(r.kept)
	return progress
}

// serve reports whether the head leaves its line, with quota or set aside.
func (r *round) serve(t *Ticket) bool {
	root := t.Queue.root()
	outcome := t.Assignment.Outcome
	if first := r.preemptors[root]; first != t && !t.Barred {
		t.After = first
	}
	t.YieldsTo = nil
	switch {
	case outcome == Fit:
		return r.reserve(t)
	case outcome.Evicts():
		r.preemptors[root] = cmp.Or(r.preemptors[root], t)
	case outcome == NoVictims && t.Queue.Spec.Preemption.ReclaimWithinCohort != kueue.Any:
		r.keepRoomFor(t)
		r.keepers[root] = cmp.Or(r.keepers[root], t)
	}
	return t.Queue.Spec.QueueingStrategy != kueue.StrictFIFO
}

// reserve fails if an earlier head of this round took the room.
func (r *round) reserve(t *Ticket) bool {
	fits := true
	for d := range t.Assignment.Demands() {
		d.Free = d.account.free()
		fits = fits && d.Amount <= d.Free
	}
	if !fits {
		t.YieldsTo = r.keepers[t.Queue.root()]
		return false
	}
	t.Round = r.number
	if t.Start == nil || t.Start() {
		reserved := r.now.Add(time.Duration(r.number))
		t.Queue.hold(&holder{name: t.Name, pods: t.Assignment.Count, priority: t.Priority, created: t.Created, reserved: reserved, charges: t.Assignment.charges()})
	}
	return true
}

// keepRoomFor stops borrowers from taking quota that a waiting head could not get back from them.
func (r *round) keepRoomFor(t *Ticket) {
	for d := range t.Assignment.Demands() {
		room := d.account.total - d.account.used
		if t.Assignment.BorrowLevel > 0 {
			room += d.account.borrowingLimit
		}
		amount := max(0, min(d.Amount, room))
		d.account.charge(amount)
		r.kept = append(r.kept, charge{d.account, amount})
	}
}
