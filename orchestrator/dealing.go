package orchestrator

// dealing notices loops that keep growing for pods that already had a place.
// Once is common, since round-robin packs a little worse than the estimate did.
type dealing struct{ placed, setbacks int }

func (d *dealing) watch(l *loop) {
	if l.winner == nil {
		return
	}
	fitted := 0
	for _, nodes := range l.fitted {
		fitted += len(nodes)
	}
	if fitted < d.placed {
		d.setbacks++
	}
	if d.placed = fitted; l.added == l.winner.nodeCount {
		d.placed += l.winner.podCount
	}
	if d.setbacks > 2 {
		l.warnf("several loops added nodes for pods that an earlier loop had placed: each deals the pods afresh, and small ones " +
			"take the room of large ones; a real cluster stops this once pods are bound, so the totals may be too high")
	}
}
