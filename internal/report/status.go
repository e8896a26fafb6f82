package report

import (
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// A text shows this many reasons. JSON has them all.
const mostReasons = 10

var stateStyles = map[verdict.State]style{verdict.Pass: green, verdict.Fail: red, verdict.Unknown: yellow}

// statusLines start with the state and its first reason, or the given words for a Pass. The other reasons follow.
func statusLines(status verdict.Status, pass string) []remark {
	if status.State == verdict.Pass {
		return []remark{{green, "Pass: " + pass}}
	}
	return reasonLines(status.Reasons, func(r verdict.Reason) remark {
		return remark{stateStyles[r.State], string(r.State) + ": " + r.Message}
	})
}

// unchangedLines are for what a change finds, and leaves as it is.
func unchangedLines(status verdict.Status) []remark {
	return reasonLines(status.Unchanged, func(r verdict.Reason) remark { return remark{dim, "As before the change: " + r.Message} })
}

func reasonLines(reasons []verdict.Reason, line func(verdict.Reason) remark) []remark {
	var lines []remark
	for _, r := range first(reasons, mostReasons) {
		lines = append(lines, line(r))
	}
	if more := len(reasons) - mostReasons; more > 0 {
		lines = append(lines, remark{dim, "and " + words.Count(more, "more reason") + "; -o json lists them all"})
	}
	return lines
}

func (d *Document) statusLines() []remark { return statusLines(d.Status, d.passWords()) }

// passWords also name what waits as it is meant to.
func (d *Document) passWords() string {
	h := d.Finished.History
	text := "every pending pod gets a node"
	switch {
	case h.End != timeline.AfterOneLoop && h.ReadyAfter > 0:
		text = "all pods run after " + duration(h.ReadyAfter)
	case h.End != timeline.AfterOneLoop:
		text = "all pods run"
	case d.PendingPods == 0:
		text = "no pod is pending"
	}
	if waiting := h.StuckPods() + d.counts()[ignored]; waiting > 0 {
		text += ", but for " + words.Count(waiting, "pod") + " that the autoscaler is not meant to serve"
	}
	if slices.ContainsFunc(d.Jobs, stillQueued) {
		text += ", and some Jobs wait their turn"
	}
	return text
}

func (d *Diff) statusLines() []remark {
	return statusLines(d.Status, "the change leaves nothing worse off")
}

// setStatus puts the first line in the page's heading, and the others below it.
func (p *page) setStatus(lines []remark) {
	p.Status = lines[0]
	p.Reasons = lines[1:]
}
