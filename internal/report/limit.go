package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

// Ceiling is what keeps a workload from having more replicas.
type Ceiling struct {
	// Limit is for people to read, and LimitReasons are the verdict's on the count that is too many.
	Limit        string           `json:"limit"`
	LimitReasons []verdict.Reason `json:"limitReasons"`
	// AtLeast means that the search ended at a doubt or at its bound, so that more may fit.
	AtLeast bool         `json:"atLeast,omitzero"`
	Fixes   []result.Fix `json:"fixes"`
	// FixesIncomplete means that the allowance of work ran out.
	FixesIncomplete bool `json:"fixesIncomplete,omitzero"`

	// failure is the first of those reasons, and causes are the facts behind it.
	failure string
	causes  []string
}

// A limit has the facts of this many groups or refusals.
const mostCauses = 4

func ceilingOf(found *run.Headroom) Ceiling {
	if found.Beyond == nil {
		failure := fmt.Sprintf("the search stops at %d replicas, the most pods that Kubernetes supports in a cluster", found.Most)
		return Ceiling{Limit: failure, AtLeast: true, failure: failure}
	}

	against := found.Beyond.Against
	c := Ceiling{LimitReasons: against.Reasons, AtLeast: against.State == verdict.Unknown, Fixes: found.QuotaFixes, failure: against.Reasons[0].Message}
	if found.Explained != nil {
		c.addCauses(NewDocument(found.Explained), found.Beyond)
	}
	c.causes = first(c.causes, mostCauses)
	c.Limit = strings.TrimSuffix(c.failure+": "+strings.Join(c.causes, "; "), ": ")
	return c
}

func (c *Ceiling) addCauses(d *Document, beyond *run.Trial) {
	for _, refused := range d.NotCreated {
		if refused.Quota != "" && beyond.Blames(refused.Workload) {
			c.causes = append(c.causes, refused.Detail)
		}
	}

	summaries := d.summaries()
	at := slices.IndexFunc(summaries, func(s *summary) bool { return s.outcome.stuck() && beyond.Blames(s.workload) })
	if at < 0 {
		return
	}
	stuck := summaries[at]
	for _, r := range d.reasons(stuck) {
		facts := cmp.Or(strings.Join(r.Details, "; "), r.Said)
		c.causes = append(c.causes, strings.TrimPrefix(r.Groups()+": "+facts, ": "))
	}
	c.Fixes = append(c.Fixes, stuck.fixes...)
	c.FixesIncomplete = stuck.fixesIncomplete
}

// noteCeiling starts with the given words.
func (o *overview) noteCeiling(start string, c Ceiling) {
	o.note(bold, "%s: %s", start, c.failure)
	for _, cause := range c.causes {
		o.note(plain, "  %s", cause)
	}
	for _, fix := range c.Fixes {
		o.note(green, "  Fix: %s", fixWords(fix))
	}
	if c.FixesIncomplete && len(c.Fixes) == 0 {
		o.note(dim, "  No fix was found before the allowance of work ran out.")
	}
}
