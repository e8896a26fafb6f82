package verdict

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// A limit on the lasting cost tries other seeds unasked. Work is counted in objects read, so that every machine tries the same.
const (
	mostOtherSeeds = 7
	allowedObjects = 20_000
)

// judgeLimitsOfChange holds the limit on cost against the whole cluster, and the others against the added nodes.
func judgeLimitsOfChange(ctx context.Context, before, after Run, gates Gates) ([]concern, error) {
	concerns, err := judgeLimits(ctx, before, after, gates.limitsOnNodes()...)
	if err != nil || gates.MaxHourlyCost == nil {
		return concerns, err
	}

	pairs, err := pairsToJudge(ctx, before, after)
	if err != nil {
		return nil, err
	}
	var ofCost []concern
	if cost.AllLast(pairs) {
		ofCost, err = judgeLastingCost(ctx, before, after, pairs, gates)
	} else {
		ofCost, err = judgeCostAtRest(ctx, before, after, gates)
	}
	return append(concerns, ofCost...), err
}

// pairsToJudge adds seeds to a single run, since the scheduler's ties decide which nodes are left light enough to go.
func pairsToJudge(ctx context.Context, before, after Run) ([]cost.Pair, error) {
	h := after.History
	pairs := cost.PairBySeed(before.History, h)
	if len(pairs) > 1 || !cost.AllLast(pairs) || scaleDownSeesTheSame(before.History, h) {
		return pairs, nil
	}

	size := 1 + len(h.Input.Cluster.Nodes) + len(h.Input.Cluster.Pods)
	for i := range min(mostOtherSeeds, allowedObjects/size) {
		seed := h.Seed + 1 + int64(i)
		was, err := before.withSeed(ctx, seed)
		if err != nil {
			return nil, err
		}
		is, err := after.withSeed(ctx, seed)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, cost.Pair{Before: was.Totals, After: is.Totals})
	}
	return pairs, nil
}

func (r Run) withSeed(ctx context.Context, seed int64) (*timeline.History, error) {
	options := *r.History.Last.Flags
	options.Seed = seed
	return r.Rerun(ctx, options)
}

// judgeLastingCost fails only if the limit is passed with every seed, whatever the minimum sizes that the input lacks.
func judgeLastingCost(ctx context.Context, before, after Run, pairs []cost.Pair, gates Gates) ([]concern, error) {
	most := *gates.MaxHourlyCost
	l := gates.limitOnCost(lastingCost)
	unpriced := doubtUnpriced(before, after, lastingCost)

	var rises []float64
	var open []string
	for _, pair := range pairs {
		rise := lastingRise(before, after, pair)
		rises = append(rises, rise.assumed)
		if rise.least <= most && rise.most > most {
			open = rise.groups
		}
	}
	least := slices.Min(rises)
	worst := slices.Max(rises)

	switch {
	case least <= most && worst > most:
		seed := pairs[slices.Index(rises, worst)].After.Seed
		chance := diag.Chance.About(dearerGroups(before, after), "chance decides the lasting cost: over %d seeds it is %v to %v an hour, "+
			"and with --seed %d above the limit of %v", len(pairs), least, worst, seed, most)
		return append(unpriced, concern{Diagnostic: chance, gates: l.gate}), nil
	case len(open) > 0:
		doubt := diag.UnknownMinimum.About(diag.Each(diag.NodeGroup, open),
			"whether the limit on cost holds depends on how far %s may shrink, and the input does not give its minimum size", words.Some(open, mostNames))
		return append(unpriced, concern{Diagnostic: doubt, gates: l.gate}), nil
	case least > most:
		excess := fmt.Sprintf("the lasting cost is %s an hour%s, above the limit of %v", between(least, worst), unlessJobsEnd(before, after), most)
		return append(unpriced, limitPassed(before, after, l, excess)), nil
	}
	doubts, err := judgeChance(ctx, before, after, l)
	return append(doubts, unpriced...), err
}

func between(least, most float64) string {
	if least == most {
		return fmt.Sprint(least)
	}
	return fmt.Sprint(least, " to ", most)
}

func unlessJobsEnd(before, after Run) string {
	jobs := after.History.JobsBeyond(before.History)
	if len(jobs) == 0 {
		return ""
	}
	return " for as long as Job " + words.Some(jobs, mostNames) + " runs"
}

// rise is what a change costs an hour.
type rise struct {
	// assumed takes 0 for each minimum size that the input lacks. Other minimums give from least to most.
	assumed, least, most float64
	// groups are those whose minimum makes a difference.
	groups []string
}

func lastingRise(before, after Run, pair cost.Pair) rise {
	hourly := func(was, is *timeline.Ending) float64 {
		return cost.RateOf(after.hourlyAt(is) - before.hourlyAt(was)).Hourly
	}
	was := pair.Before.Lasting
	is := pair.After.Lasting
	assumed := hourly(was, is)

	r := rise{assumed: assumed, least: assumed, most: assumed}
	for _, group := range before.History.Groups {
		// A minimum is at most the size that the group has now.
		shift := hourly(before.keeping(was, group.ID, group.InputSize), after.keeping(is, group.ID, group.InputSize)) - assumed
		if shift == 0 {
			continue
		}
		r.least = cost.RateOf(r.least + min(0, shift)).Hourly
		r.most = cost.RateOf(r.most + max(0, shift)).Hourly
		r.groups = append(r.groups, group.ID)
	}
	return r
}

// keeping holds a group at a size, if the input does not give its minimum.
func (r Run) keeping(end *timeline.Ending, group string, size int) *timeline.Ending {
	if end.Sizes[group] >= size || !slices.Contains(r.History.Source().AssumedMinimums, group) {
		return end
	}
	kept := &timeline.Ending{Sizes: maps.Clone(end.Sizes), Gone: end.Gone}
	kept.Sizes[group] = size
	return kept
}

func (r Run) hourlyAt(end *timeline.Ending) float64 { return r.Prices().At(end).Cost().HourlyAtLeast }

// judgeCostAtRest is for a change whose lasting cost is not known. The added nodes count or, if that rises by more, the whole cluster.
func judgeCostAtRest(ctx context.Context, before, after Run, gates Gates) ([]concern, error) {
	l := gates.limitOnCost(costOfNewNodes)
	if whole := gates.limitOnCost(costAtRest); growthBetween(before, after, whole).cost > growthBetween(before, after, l).cost {
		l = whole
	}
	concerns, err := judgeLimits(ctx, before, after, l)
	concerns = append(concerns, doubtUnpriced(before, after, costAtRest)...)

	// What is unknown alike on both sides blocks nothing, unless the change has a part in it.
	was := whyCostIsOpen(before.History)
	is := whyCostIsOpen(after.History)
	if (was == nil) == (is == nil) && scaleDownSeesTheSame(before.History, after.History) {
		return concerns, err
	}
	doubt := cmp.Or(is, was)
	if doubt == nil && before.History.Lasting != nil && after.History.Lasting != nil {
		doubt = notSettled("that is so with some seeds")
	}
	if doubt != nil {
		concerns = append(concerns, concern{Diagnostic: *doubt, gates: l.gate})
	}
	return concerns, err
}

// whyCostIsOpen is nil too for a single loop, which is asked only what the added nodes cost.
func whyCostIsOpen(h *timeline.History) *diag.Diagnostic {
	switch {
	case len(h.ScaleDownUnknown) > 0:
		return new(diag.CostNotSimulated.New(diag.Flag("max-hourly-cost"), "the lasting cost is not known, since scale-down is not simulated: %s", h.ScaleDownUnknown[0]))
	case h.End == timeline.OutOfTime: // Its own doubt counts for nothing if the other side has that too.
		return notSettled(h.StillChanging)
	case h.Settled != nil && h.Lasting == nil:
		return notSettled(h.Settled.StillChanging)
	}
	return nil
}

func notSettled(why string) *diag.Diagnostic {
	return new(diag.CostNotSettled.New(diag.Flag("max-simulated-time"), "the lasting cost is not known, since the cluster does not settle: %s", why))
}

// doubtUnpriced is for more nodes without a price, other than those that the change adds. Those have been doubted already.
func doubtUnpriced(before, after Run, m measure) (doubts []concern) {
	was := before.Prices().At(m.end(before.History.Totals)).Unpriced
	is := after.Prices().At(m.end(after.History.Totals)).Unpriced
	for _, id := range slices.Sorted(maps.Keys(is)) {
		if is[id] > was[id] && !slices.Contains(after.History.Unpriced, id) {
			doubt := diag.Unpriced.New(diag.NodeGroup(id), "--max-hourly-cost needs a pricePerHour or a PriceList for %s, which has more nodes without one after the change",
				cmp.Or(id, "the nodes of no group"))
			doubts = append(doubts, concern{Diagnostic: doubt})
		}
	}
	return doubts
}

// dearerGroups are for a change that costs more and adds no node: those that keep more nodes, or else all.
func dearerGroups(before, after Run) []diag.Subject {
	var all, larger []diag.Subject
	for _, group := range after.History.Groups {
		all = append(all, diag.NodeGroup(group.ID))
		if before.History != nil && after.History.Final().Sizes[group.ID] > before.History.Final().Sizes[group.ID] {
			larger = append(larger, diag.NodeGroup(group.ID))
		}
	}
	if len(larger) > 0 {
		return larger
	}
	return all
}
