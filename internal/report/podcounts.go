package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/words"
)

// podSummary counts the pending pods of one loop or, over time, those at the start and at the end.
func (d *Document) podSummary() string {
	counts := d.counts()
	counts[nominated] = len(d.Simulation.History.Last.Pending.Nominated)
	if len(d.Timeline) == 0 {
		total, parts := tally(counts, triggered, awaiting, fitting, unschedulable, deferred, ignored, nominated)
		return strings.TrimSuffix(words.Count(total, "pending pod")+": "+strings.Replace(parts, "a scale-up", "it", 1), ": ")
	}

	end := "none"
	if left, parts := tally(counts, unschedulable, deferred, awaiting, ignored, nominated); left > 0 {
		end = parts
	}
	text := fmt.Sprintf("Pods pending at first: %d. At the end: %s", d.Timeline[0].PendingPods, end)
	if placed := counts[triggered] + counts[fitting]; placed > 0 {
		text += fmt.Sprintf(". Placed in the whole run: %d (%d on new nodes)", placed, counts[triggered])
	}
	return text
}

// tally sums up some outcomes, and words those that have pods.
func tally(counts map[outcome]int, outcomes ...outcome) (total int, text string) {
	var parts []string
	for _, o := range outcomes {
		if counts[o] > 0 {
			total += counts[o]
			parts = append(parts, strconv.Itoa(counts[o])+" "+o.words())
		}
	}
	return total, strings.Join(parts, ", ")
}
