package verdict

import (
	"fmt"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// The outcomes that Gates.FailOn takes.
const (
	FailOnUnschedulable = "unschedulable"
	FailOnDeferred      = "deferred"
	FailOnScaleUp       = "scale-up"
	FailOnPending       = "pending"
	// FailOnNone has a limit judged alone.
	FailOnNone = "none"
)

// Outcomes lists them.
var Outcomes = []string{FailOnUnschedulable, FailOnDeferred, FailOnScaleUp, FailOnPending, FailOnNone}

// Gates are what the user wants held. The zero value has none.
type Gates struct {
	FailOn        []string
	MaxNewNodes   *int
	MaxHourlyCost *float64
	// AllowIncomplete lets a gate pass in spite of a doubt.
	AllowIncomplete bool
	// WholeInput is for a diff, which refuses input that is cut short even without a gate.
	WholeInput bool
}

// Given reports whether there is any gate.
func (g Gates) Given() bool { return len(g.all()) > 0 }

// in has a limit judged alone in a single loop, whose stuck pods may yet get a node.
func (g Gates) in(h *timeline.History) Gates {
	if !g.picksFailures() && h.End == timeline.AfterOneLoop {
		g.FailOn = append(slices.Clip(g.FailOn), FailOnNone)
	}
	return g
}

// picksFailures is false if FailOn has only scale-up, which is a limit.
func (g Gates) picksFailures() bool {
	return slices.ContainsFunc(g.FailOn, func(outcome string) bool { return outcome != FailOnScaleUp })
}

// all has each gate as it is typed.
func (g Gates) all() []string {
	return slices.Concat(g.failOn(FailOnUnschedulable, FailOnDeferred, FailOnScaleUp, FailOnPending), g.nodeLimit(), g.costLimit())
}

func (g Gates) failOn(outcomes ...string) []string {
	var given []string
	for _, outcome := range outcomes {
		if slices.Contains(g.FailOn, outcome) {
			given = append(given, "--fail-on "+outcome)
		}
	}
	return given
}

func (g Gates) nodeLimit() []string {
	if g.MaxNewNodes == nil {
		return nil
	}
	return []string{fmt.Sprint("--max-new-nodes ", *g.MaxNewNodes)}
}

func (g Gates) costLimit() []string {
	if g.MaxHourlyCost == nil {
		return nil
	}
	return []string{fmt.Sprint("--max-hourly-cost ", *g.MaxHourlyCost)}
}

// covering lists the gates that a failure stops. Unless FailOn picks the failures, a limit stops at any:
// it would otherwise pass just because pods are left without the nodes that they need.
func (g Gates) covering(outcomes ...string) []string {
	if !g.picksFailures() {
		return g.all()
	}
	return g.failOn(outcomes...)
}

// stoppedBy lists the gates that a concern keeps from passing.
func (g Gates) stoppedBy(c concern) []string {
	switch c.Kind {
	case diag.LimitPassed:
		return c.gates
	case diag.Unschedulable:
		if c.onceDeferred {
			return g.covering(FailOnUnschedulable, FailOnDeferred, FailOnPending)
		}
		return g.covering(FailOnUnschedulable, FailOnPending)
	case diag.TemplateCannotRun:
		return g.covering(FailOnUnschedulable, FailOnPending)
	case diag.Deferred:
		return g.covering(FailOnDeferred, FailOnPending)
	case diag.PodsUndecided:
		return g.failOn(FailOnPending)
	case diag.UnderWay:
		return slices.Concat(g.failOn(FailOnPending), g.nodeLimit(), g.costLimit())
	case diag.Unpriced:
		return g.costLimit()
	}
	switch {
	case c.Kind.Effect() == diag.Failure:
		return g.covering(FailOnPending)
	case g.AllowIncomplete:
		return nil
	case c.gates != nil:
		return c.gates
	case c.Kind.Effect() == diag.CutShort && g.WholeInput && !g.Given():
		return []string{"diff"}
	}
	return g.all()
}
