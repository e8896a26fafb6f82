package verdict

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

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
}

// measure is a way to tell what a run costs.
type measure struct {
	// words take the amount.
	words string
	// end has the nodes that count. It is nil if only the added ones do.
	end func(timeline.Totals) *timeline.Ending
}

var (
	costOfNewNodes = measure{words: "the new nodes cost %v an hour"}
	costAtRest     = measure{words: "the cluster costs %v an hour more", end: func(run timeline.Totals) *timeline.Ending { return run.Ending }}
	lastingCost    = measure{words: "the lasting cost is %v an hour", end: timeline.Totals.Final}
)

// growthOf takes the worst of all runs. It is zero for the earlier side of a whole input, which has none.
func (r Run) growthOf(h *timeline.History, l limit) (g growth) {
	if h == nil {
		return g
	}
	for _, run := range h.Runs {
		g = g.orWorse(growth{nodes: run.Nodes, cost: r.costOf(run, l.measure), unpriced: len(run.Unpriced) > 0})
	}
	first := h.Source().FirstNodes
	if l.countsFirstNodes {
		g = g.plus(growth{nodes: first.Count, cost: first.HourlyCost})
	}
	return g
}

func (r Run) costOf(run timeline.Totals, m measure) float64 {
	if m.end == nil {
		return run.KnownCost
	}
	return r.hourlyAt(m.end(run))
}

func (g growth) orWorse(other growth) growth {
	return growth{nodes: max(g.nodes, other.nodes), cost: max(g.cost, other.cost), unpriced: g.unpriced || other.unpriced}
}

func (g growth) minus(before growth) growth {
	return growth{nodes: g.nodes - before.nodes, cost: cost.RateOf(g.cost - before.cost).Hourly, unpriced: g.unpriced && !before.unpriced}
}

func (g growth) plus(more growth) growth {
	return growth{nodes: g.nodes + more.nodes, cost: cost.RateOf(g.cost + more.cost).Hourly, unpriced: g.unpriced || more.unpriced}
}

func growthBetween(before, after Run, l limit) growth {
	return after.growthOf(after.History, l).minus(before.growthOf(before.History, l))
}

// limit is a gate on growth.
type limit struct {
	gate    []string
	measure measure
	// excess describes growth that passes the limit. It is empty for any other.
	excess func(growth) string
	// weight is what one node of a group counts for. It is nil if chance cannot decide the gate.
	weight func(decision.NodeGroupInfo) float64
	// byPrice means that a node without a price may pass it.
	byPrice bool
	// countsFirstNodes means that those of a new group count too, though they are no scale-up.
	countsFirstNodes bool
}

// limits are those for a whole input.
func (g Gates) limits() []limit {
	if g.MaxHourlyCost == nil {
		return g.limitsOnNodes()
	}
	return append(g.limitsOnNodes(), g.limitOnCost(costOfNewNodes))
}

func (g Gates) limitsOnNodes() []limit {
	var limits []limit
	if gate := g.failOn(FailOnScaleUp); gate != nil {
		limits = append(limits, limit{gate: gate, excess: moreNodesThan(0)})
	}
	if g.MaxNewNodes != nil {
		limits = append(limits, limit{gate: g.nodeLimit(), excess: moreNodesThan(*g.MaxNewNodes), weight: one, countsFirstNodes: true})
	}
	return limits
}

func (g Gates) limitOnCost(m measure) limit {
	l := limit{gate: g.costLimit(), measure: m, excess: dearerThan(*g.MaxHourlyCost, m), weight: priceOf, byPrice: true}
	l.countsFirstNodes = m.end == nil // The cost at an end has them already.
	return l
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

func dearerThan(most float64, m measure) func(growth) string {
	return func(g growth) string {
		if g.cost <= most {
			return ""
		}
		return fmt.Sprintf(m.words+", above the limit of %v", g.cost, most)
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
func judgeLimits(ctx context.Context, before, after Run, limits ...limit) ([]concern, error) {
	var concerns []concern
	for _, l := range limits {
		if excess := l.excess(growthBetween(before, after, l)); excess != "" {
			concerns = append(concerns, limitPassed(before, after, l, excess))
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

func limitPassed(before, after Run, l limit, excess string) concern {
	subjects := causesOfGrowth(before.History, after.History)
	if len(subjects) == 0 {
		subjects = dearerGroups(before, after)
	}
	if l.countsFirstNodes && !before.uncountedPools().IsSuperset(after.uncountedPools()) {
		doubt := diag.RemovalUntraced.About(subjects, "%s, unless the nodes that the change removes make up for that; add a dump of the cluster", excess)
		return concern{Diagnostic: doubt, gates: l.gate}
	}
	return concern{Diagnostic: diag.LimitPassed.About(subjects, "%s%s", excess, forWorkloads(subjects)), gates: l.gate}
}

func (r Run) uncountedPools() sets.Set[string] {
	if r.History == nil {
		return nil
	}
	return sets.New(r.History.Source().FirstNodes.Uncounted...)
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
	for _, group := range diag.Each(diag.NodeGroup, after.Source().FirstNodes.Groups) {
		if !slices.Contains(subjects, group) {
			subjects = append(subjects, group)
		}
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
