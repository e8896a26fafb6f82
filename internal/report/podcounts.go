package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// podSummary counts the pending pods of one loop or, over time, those at the start and at the end.
func (d *Document) podSummary() string {
	counts := d.counts()
	counts[nominated] = len(d.Finished.History.Last.Pending.Nominated)
	if len(d.Timeline) == 0 {
		return oneLoopSummary(counts)
	}

	end := "none"
	if left, parts := tally(counts, unschedulable, deferred, awaiting, ignored, nominated); left > 0 {
		end = parts
	}
	text := fmt.Sprintf("Pods pending at first: %d. At the end: %s", d.pendingAtFirst(), end)
	if placed := counts[triggered] + counts[fitting]; placed > 0 {
		text += fmt.Sprintf(". Placed in the whole run: %d (%d on new nodes)", placed, counts[triggered])
	}
	return text
}

func oneLoopSummary(counts map[outcome]int) string {
	total, text := tally(counts, awaiting, fitting, unschedulable, deferred, ignored, nominated)
	if counts[triggered] > 0 { // It follows the line on the scale-up.
		total += counts[triggered]
		text = strings.TrimSuffix(fmt.Sprintf("%d triggered it, %s", counts[triggered], text), ", ")
	}
	return strings.TrimSuffix(words.Count(total, "pending pod")+": "+text, ": ")
}

// pendingAtFirst counts the input's pods without a node or, if a drain or a rollout makes them more, those that the first tick leaves.
func (d *Document) pendingAtFirst() int {
	h := d.Finished.History
	pending := 0
	for _, pod := range h.Input.Cluster.Pods {
		if pod.Spec.NodeName == "" && !kube.Finished(pod) {
			pending++
		}
	}
	pending -= len(h.Source().AheadOfTurn) // Their controllers have not made them yet.
	return max(pending, d.Timeline[0].PendingPods)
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
