package scaledown

import "time"

// failure is a node whose pods could not all move.
type failure struct {
	// recheck is when it is next tried.
	recheck time.Time
	// version is the Planner's at the time. While that stays, the node fails again, at least up to changes.
	version int
	changes *time.Time
}

func (l *loop) noteFailure(n *node) {
	f := &failure{recheck: l.Now.Add(*l.flags.RecheckTimeout), version: l.version, changes: n.judgedUntil}
	n.failure = f
	if r := n.blocking; r != nil && r.blocking == ControllerNotFound && r.owner.Unseen {
		l.plan.Unseen = r.owner.Kind
	}
	l.wakeForRecheck(f)
}

// failedRecently allows for the loops that were skipped, in which the node would have failed again.
func (l *loop) failedRecently(n *node) bool {
	f := n.failure
	if f == nil {
		return false
	}
	f.recheck = l.recheckFrom(f, after(l.Now, -l.interval))
	if !l.Now.Before(f.recheck) {
		n.failure = nil
		return false
	}
	l.wakeForRecheck(f)
	return true
}

// wakeForRecheck asks for no loop in which the node would only fail again.
func (l *loop) wakeForRecheck(f *failure) {
	if f.version != l.version {
		l.wakeAt(f.recheck)
	} else if f.changes != nil {
		l.wakeAt(l.recheckFrom(f, *f.changes))
	}
}

// recheckFrom is the first recheck from a time on, if all before it fail.
func (l *loop) recheckFrom(f *failure, from time.Time) time.Time {
	if !f.recheck.Before(from) {
		return f.recheck
	}
	period := roundUp(max(*l.flags.RecheckTimeout, l.interval), l.interval)
	return f.recheck.Add(roundUp(from.Sub(f.recheck), period))
}

func roundUp(duration, unit time.Duration) time.Duration {
	return (duration - 1).Truncate(unit) + unit
}
