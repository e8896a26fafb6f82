package verdict

import (
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// judgeSettled adds what is wrong or in doubt once scale-down has run its course, and was not at the first rest.
func (q *inquiry) judgeSettled(ctx context.Context) error {
	settled := q.history.Settled
	if settled == nil || settled == q.history {
		return nil
	}

	later := newInquiry(settled, q.change)
	later.excused = q.excused.Clone()
	later.hopes = slices.Concat(q.hopes, settled.Diagnostics.Where(func(kind *diag.Kind) bool { return kind.Counts(diag.IfAnyPodIsStuck) }))
	stuck, err := later.judgeStuckPods(ctx)
	if err != nil {
		return err
	}
	later.judgeWorkloads(stuck)
	doubts := slices.Clone(q.diagnostics)
	doubts.AddNew(settled.Diagnostics.Where((*diag.Kind).Bears)...)
	for _, d := range doubts {
		later.weigh(d)
	}

	known := tally(q.concerns)
	for _, c := range later.concerns {
		key := keyOf(c)
		earlier := min(c.amount, known[key])
		known[key] -= earlier
		c.amount -= earlier
		if c.amount == 0 {
			continue
		}
		if c.Kind != diag.Flapping {
			c.Message = "after scale-down, " + c.Message
		}
		c.afterScaleDown = true
		q.concerns = append(q.concerns, c)
	}
	return nil
}
