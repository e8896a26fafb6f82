package scaledown

import (
	"time"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

// delays are the cool-downs, in which no node goes.
type delays struct {
	flags *decision.ScaleDownOptions
	// ends is by node group if delays are local. Otherwise it has only the empty id.
	ends map[string]time.Time
}

func newDelays(flags *decision.ScaleDownOptions) delays {
	return delays{flags: flags, ends: map[string]time.Time{}}
}

func (d *delays) start(group string, now time.Time, length time.Duration) {
	if !d.flags.DelayTypeLocal {
		group = ""
	}
	if end := now.Add(length); end.After(d.ends[group]) {
		d.ends[group] = end
	}
}

func (d *delays) noteScaleUps(record *decision.Record, now time.Time) {
	for _, round := range record.Rounds() {
		for _, up := range round.ScaleUps {
			d.start(up.NodeGroup, now, *d.flags.DelayAfterAdd)
		}
	}
}

// isDelayed takes a node group, or the empty id for the whole cluster.
func (l *loop) isDelayed(group string) bool {
	end := l.delays.ends[group]
	if l.reviews || !l.Now.Before(end) {
		return false
	}
	if group != "" {
		l.wakeAt(end)
	}
	return true
}

// Refused takes a removal that was given up, because its pods could not be evicted. Only a local delay follows that.
func (p *Planner) Refused(removal Removal, now time.Time) {
	p.nodes[removal.Node].refusals++
	if p.flags.DelayTypeLocal {
		p.delays.start(removal.NodeGroup, now, *p.flags.DelayAfterFailure)
	}
}
