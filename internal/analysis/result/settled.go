package result

import (
	"maps"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// addSettled also adds the problems that only scale-down brings.
func (r *Result) addSettled(h *timeline.History, extras Extras) {
	r.ScaleDownUnknown = slices.Clone(h.ScaleDownUnknown)
	later := h.Settled
	if later == nil {
		return
	}

	r.Settled = &Settled{
		Sizes: maps.Clone(later.Ending.Sizes), Seconds: later.Elapsed.Seconds(), Removed: orEmpty(later.Removed), Timeline: []timeline.Tick{},
		LatePods: later.Late, StuckPods: kube.Keys(later.Pods.Stuck()), StillChanging: later.StillChanging,
	}
	if total := extras.prices(h).At(later.Ending).Cost(); total.Priced() || total.Nodes == 0 {
		r.Settled.ClusterCost = &total
	}
	if len(later.Removed) > 0 {
		r.Settled.Assumptions = h.ScaleDownAssumptions()
	}
	if later == h {
		return
	}

	r.Settled.Timeline = orEmpty(later.Ticks)
	for _, warning := range later.Diagnostics.Warnings() {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	for _, problem := range later.Problems {
		isKnown := func(known timeline.Problem) bool { return known.Kind == problem.Kind && known.Name == problem.Name }
		if !slices.ContainsFunc(h.Problems, isKnown) {
			r.Problems = append(r.Problems, problem)
		}
	}
}

func (e Extras) prices(h *timeline.History) *cost.Prices {
	if e.Prices == nil {
		return cost.ByGroup(h)
	}
	return e.Prices()
}
