package verdict

import (
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// examineGroups finds the groups that the input says too little of.
func (q *inquiry) examineGroups(runs []timeline.Totals, gates Gates) {
	var blank []string
	for _, group := range q.history.Last.Groups {
		if group.Template == nil && group.Room() > 0 && group.State == decision.StateReady {
			blank = append(blank, group.ID)
		}
	}
	if len(blank) > 0 {
		q.diagnostics.Add(diag.NoTemplate.About(diag.Each(diag.NodeGroup, blank),
			"the input does not say what a new node of %s looks like; give it a NodeGroup with an instanceType or a template", words.Some(blank, mostNames)))
	}
	if gates.MaxHourlyCost == nil {
		return
	}
	for _, run := range runs {
		for _, id := range run.Unpriced {
			unpriced := diag.Unpriced.New(diag.NodeGroup(id), "--max-hourly-cost needs a pricePerHour or a PriceList for each node group that grows, "+
				"and there is none for %s", id)
			growth := q.ownGrowth(unpriced)
			q.add(bearingOn(unpriced, growth.workloads), max(1, growth.amount))
		}
	}
}
