package verdict

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// growth is what a run adds, at worst.
type growth struct {
	nodes int
	cost  float64
	// unpriced means that the cost lacks some group's nodes.
	unpriced bool
	// forGood means that the cost is that of the settled cluster.
	forGood bool
}

// growthOf takes the worst of all runs. It is zero for the earlier side of a whole input, which has none.
func (r Run) growthOf(h *timeline.History) (g growth) {
	g.forGood = r.forGood
	if h == nil {
		return g
	}
	for _, run := range h.Runs {
		g.nodes = max(g.nodes, run.Nodes)
		g.cost = max(g.cost, r.costOf(run))
		g.unpriced = g.unpriced || len(run.Unpriced) > 0
	}
	return g
}

func (r Run) costOf(run timeline.Totals) float64 {
	if !r.forGood {
		return run.KnownCost
	}
	return r.Prices().At(run.Final()).Cost().HourlyAtLeast
}

func (g growth) minus(before growth) growth {
	return growth{g.nodes - before.nodes, cost.RateOf(g.cost - before.cost).Hourly, g.unpriced && !before.unpriced, g.forGood}
}

// limit is a gate on growth.
type limit struct {
	gate []string
	// excess describes growth that passes the limit. It is empty for any other.
	excess func(growth) string
	// weight is what one node of a group counts for. It is nil if chance cannot decide the gate.
	weight func(decision.NodeGroupInfo) float64
	// byPrice means that a node without a price may pass it.
	byPrice bool
}

func (g Gates) limits() []limit {
	var limits []limit
	if gate := g.failOn(FailOnScaleUp); gate != nil {
		limits = append(limits, limit{gate: gate, excess: moreNodesThan(0)})
	}
	if g.MaxNewNodes != nil {
		limits = append(limits, limit{gate: g.nodeLimit(), excess: moreNodesThan(*g.MaxNewNodes), weight: one})
	}
	if g.MaxHourlyCost != nil {
		limits = append(limits, limit{gate: g.costLimit(), excess: dearerThan(*g.MaxHourlyCost), weight: priceOf, byPrice: true})
	}
	return limits
}

func moreNodesThan(most int) func(growth) string {
	return func(g growth) string {
		if g.nodes <= most {
			return ""
		}
		if most == 0 {
			return "it takes " + words.Count(g.nodes, "new node")
		}
		return fmt.Sprintf("it takes %d new nodes, above the limit of %d", g.nodes, most)
	}
}

func dearerThan(most float64) func(growth) string {
	return func(g growth) string {
		if g.cost <= most {
			return ""
		}
		if g.forGood {
			return fmt.Sprintf("the lasting cost is %v an hour, above the limit of %v", g.cost, most)
		}
		return fmt.Sprintf("the new nodes cost %v an hour, above the limit of %v", g.cost, most)
	}
}

func one(decision.NodeGroupInfo) float64 { return 1 }

// priceOf takes a node without a price for the dearest.
func priceOf(info decision.NodeGroupInfo) float64 {
	if info.PricePerHour == nil {
		return math.Inf(1)
	}
	return *info.PricePerHour
}

// judgeLimits goes by after minus before.
func judgeLimits(ctx context.Context, before, after Run, gates Gates) ([]concern, error) {
	var concerns []concern
	added := after.growthOf(after.History).minus(before.growthOf(before.History))
	for _, l := range gates.limits() {
		if excess := l.excess(added); excess != "" {
			subjects := causesOfGrowth(before.History, after.History)
			if len(subjects) == 0 {
				subjects = dearerGroups(before, after)
			}
			passed := diag.LimitPassed.About(subjects, "%s%s", excess, forWorkloads(subjects))
			concerns = append(concerns, concern{Diagnostic: passed, gates: l.gate})
			continue
		}
		doubts, err := judgeChance(ctx, before, after, l)
		if err != nil {
			return nil, err
		}
		concerns = append(concerns, doubts...)
	}
	return concerns, nil
}

// causesOfGrowth are the workloads with more pods on new nodes than before, and then the groups that grow.
func causesOfGrowth(before, after *timeline.History) []diag.Subject {
	var was map[string][]*v1.Pod
	if before != nil {
		was = kube.ByWorkload(before.Pods.Triggered)
	}
	is := kube.ByWorkload(after.Pods.Triggered)
	more := func(workload string) int { return len(is[workload]) - len(was[workload]) }
	workloads := slices.DeleteFunc(slices.Sorted(maps.Keys(is)), func(workload string) bool { return more(workload) <= 0 })
	slices.SortStableFunc(workloads, func(a, b string) int { return more(b) - more(a) })
	subjects := diag.Each(diag.Workload, workloads)
	for _, up := range after.ScaleUps {
		subjects = append(subjects, diag.NodeGroup(up.NodeGroup))
	}
	return subjects
}

func forWorkloads(subjects []diag.Subject) string {
	workloads := diag.Diagnostic{Subjects: subjects}.Names(diag.WorkloadKind)
	if len(workloads) == 0 {
		return ""
	}
	return " (for " + words.Some(workloads, mostNames) + ")"
}
