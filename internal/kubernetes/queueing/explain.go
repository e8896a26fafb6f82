package queueing

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/quota"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

func (j *queuedJob) explainReservation() {
	a := &j.ticket.Assignment
	j.notePassedOver()
	switch {
	case a.Count < j.ticket.Count:
		j.conclude(Admitted, "PartiallyAdmitted", fmt.Sprintf("the quota has room for %d of its %d pods", a.Count, j.ticket.Count))
	case a.BorrowLevel > 0:
		j.conclude(Admitted, "Borrowing", "it fits by borrowing from Cohort "+j.ticket.Queue.Spec.CohortName)
	default:
		j.conclude(Admitted, "WithinQuota", "it fits the queue's own quota")
	}
}

// explainWait gives its verdict to a Job that competed and got no quota.
func (s *stage) explainWait(j *queuedJob) {
	t := j.ticket
	if t == nil || t.Barred {
		return
	}
	switch a := &t.Assignment; {
	case t.Round > 0:
	case t.Behind != nil:
		j.conclude(WaitingForQuota, "BlockedByHead", "its queue is StrictFIFO, and "+t.Behind.Name+" is ahead of it")
	case len(a.Uncovered) > 0:
		j.conclude(Inadmissible, "ResourceUnavailable", fmt.Sprintf("resource %s unavailable in ClusterQueue", a.Uncovered[0]))
		for _, name := range a.Uncovered {
			j.MissingQuota[string(name)] = quota.Quantity(name, t.Total(name, t.Count)).String()
		}
	default:
		j.notePassedOver()
		j.explainShortage()
	}
	if t.After != nil {
		j.Uncertain = true
		j.Detail += "; uncertain, since Kueue would first evict others for " + t.After.Name
		s.diagnostics.Add(diag.NotSimulated.New(diag.Workload(j.Name),
			"%s needs preemption, which is reported but not carried out, so later verdicts in its Cohort are uncertain", t.After.Name).On("uncertain"))
	}
}

func (j *queuedJob) explainShortage() {
	t := j.ticket
	a := &t.Assignment
	var shortages []string
	exceedsMax := false
	for _, choice := range a.Choices {
		attempt := nearest(choice)
		if attempt == nil {
			j.conclude(Inadmissible, "NoMatchingFlavor", "no flavor of its queue suits its node selector, affinity and tolerations")
			clear(j.MissingQuota)
			return
		}
		for _, d := range attempt.Demands {
			if d.Shortfall() > 0 {
				j.MissingQuota[string(d.Resource)] = quota.Quantity(d.Resource, d.Shortfall()).String()
				shortages = append(shortages, fmt.Sprintf("%s more %s of flavor %s", j.MissingQuota[string(d.Resource)], d.Resource, d.Flavor))
			}
		}
		exceedsMax = exceedsMax || exceedsCeiling(attempt) && t.MinCount == 0
	}
	needs := "it needs " + strings.Join(shortages, " and ")
	switch {
	case a.Outcome == quota.Preempt:
		j.conclude(NeedsPreemption, "Preempt", fmt.Sprintf("%s, for which Kueue would evict %s", needs, words.Count(a.Victims, "Workload")))
	case a.Outcome == quota.Reclaim:
		j.conclude(NeedsPreemption, "Reclaim", fmt.Sprintf("%s, which Kueue would take back from %s of other queues", needs, words.Count(a.Victims, "Workload")))
	case t.YieldsTo != nil:
		j.conclude(WaitingForQuota, "QuotaHeld", fmt.Sprintf("%s; what is unused is kept for %s", needs, t.YieldsTo.Name))
	case exceedsMax:
		j.conclude(WaitingForQuota, exceedsMaxQuota, needs+", and asks for more than its queue can have even when idle")
	default:
		j.conclude(WaitingForQuota, "QuotaInUse", needs)
	}
	if a.Outcome.Evicts() {
		for d := range a.Demands() {
			j.Flavors[string(d.Resource)] = d.Flavor
		}
	}
}

// nearest is the chosen flavor, or else the one that lacks the least. It is nil if none suits the pods.
func nearest(choice quota.Choice) *quota.Attempt {
	if choice.Best != nil {
		return choice.Best
	}
	var found *quota.Attempt
	for i := range choice.Tried {
		if attempt := &choice.Tried[i]; attempt.Demands != nil && (found == nil || distance(attempt) < distance(found)) {
			found = attempt
		}
	}
	return found
}

// distance is the largest share of a request that is not free, plus 1 if waiting can never free it.
func distance(attempt *quota.Attempt) (largest float64) {
	for _, d := range attempt.Demands {
		largest = max(largest, float64(d.Shortfall())/float64(max(1, d.Amount)))
	}
	if exceedsCeiling(attempt) {
		return largest + 1
	}
	return largest
}

func exceedsCeiling(attempt *quota.Attempt) bool {
	return slices.ContainsFunc(attempt.Demands, func(d quota.Demand) bool { return d.Amount > d.Ceiling })
}

func (j *queuedJob) notePassedOver() {
	a := &j.ticket.Assignment
	for _, choice := range a.Choices {
		for i := range choice.Tried {
			attempt := &choice.Tried[i]
			if attempt != choice.Best || !a.Outcome.Evicts() && len(describeShortages(attempt)) > 0 {
				j.PassedOver[attempt.Flavor.Name] = whyPassedOver(attempt)
			}
		}
	}
}

func whyPassedOver(attempt *quota.Attempt) string {
	shortages := strings.Join(describeShortages(attempt), "; ")
	switch {
	case attempt.Untolerated != nil:
		return "its taint " + attempt.Untolerated.ToString() + " is not tolerated"
	case attempt.Demands == nil:
		return "its labels " + labels.FormatLabels(attempt.Flavor.Spec.NodeLabels) + " do not match the node selector or affinity"
	case attempt.Outcome.Evicts():
		return shortages + "; it would take preemption"
	case shortages == "":
		return "it would have to borrow"
	}
	return shortages
}

func describeShortages(attempt *quota.Attempt) []string {
	var shortages []string
	for _, d := range attempt.Demands {
		format := "needs %s %s, %s free"
		has := d.Free
		if d.Amount > d.Ceiling {
			format = "needs %s %s, the queue can have at most %s"
			has = d.Ceiling
		}
		if d.Shortfall() > 0 {
			shortages = append(shortages, fmt.Sprintf(format, quota.Quantity(d.Resource, d.Amount), d.Resource, quota.Quantity(d.Resource, has)))
		}
	}
	return shortages
}
