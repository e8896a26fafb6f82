package verdict

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// judgeLimitsOfChange holds the limit on cost against what the change costs for good. Where scale-down cannot be simulated, the added nodes count.
func judgeLimitsOfChange(ctx context.Context, before, after Run, gates Gates) ([]concern, error) {
	if gates.MaxHourlyCost == nil || before.History.Settled == nil || after.History.Settled == nil {
		return judgeLimits(ctx, before, after, gates)
	}
	if unsettled := firstUnsettled(before.History, after.History); unsettled != nil {
		gates.MaxHourlyCost = nil
		concerns, err := judgeLimits(ctx, before, after, gates)
		return append(concerns, concern{Diagnostic: *unsettled}), err
	}

	before.forGood = true
	after.forGood = true
	concerns, err := judgeLimits(ctx, before, after, gates)
	for _, doubt := range slices.Concat(doubtUnpriced(before, after), doubtMinimums(before, after, *gates.MaxHourlyCost)) {
		concerns = append(concerns, concern{Diagnostic: doubt})
	}
	return concerns, err
}

func firstUnsettled(sides ...*timeline.History) *diag.Diagnostic {
	for _, h := range sides {
		if slices.ContainsFunc(h.Runs, func(run timeline.Totals) bool { return run.Lasting == nil }) {
			return new(diag.CostNotSettled.New(diag.Flag("max-simulated-time"), "the lasting cost is not known, since the cluster does not settle: %s",
				cmp.Or(h.Settled.StillChanging, "that is so in some of the runs")))
		}
	}
	return nil
}

func (r Run) lastingBill() cost.Bill { return r.Prices().At(r.History.Lasting) }

// doubtUnpriced is for nodes without a price that the change keeps from going. Those that it adds have been doubted already.
func doubtUnpriced(before, after Run) (doubts diag.List) {
	was := before.lastingBill().Unpriced
	is := after.lastingBill().Unpriced
	for _, id := range slices.Sorted(maps.Keys(is)) {
		if is[id] > was[id] && !slices.Contains(after.History.Unpriced, id) {
			doubts.Add(diag.Unpriced.New(diag.NodeGroup(id), "--max-hourly-cost needs a pricePerHour or a PriceList for %s, which keeps more nodes after the change",
				cmp.Or(id, "the nodes of no group")))
		}
	}
	return doubts
}

// doubtMinimums is for a limit that holds only because groups shrink whose minimum size is not in the input.
func doubtMinimums(before, after Run, most float64) diag.List {
	was, _ := costWithoutShrinking(before)
	is, groups := costWithoutShrinking(after)
	lasting := after.lastingBill().Cost().HourlyAtLeast - before.lastingBill().Cost().HourlyAtLeast
	if cost.RateOf(is-was).Hourly <= most || cost.RateOf(lasting).Hourly > most {
		return nil
	}
	return diag.List{diag.UnknownMinimum.About(diag.Each(diag.NodeGroup, groups),
		"the limit on cost holds only if %s may shrink, and the input does not give its minimum size", words.Some(groups, mostNames))}
}

// costWithoutShrinking keeps each such group at the size that it has. It names those that would have shrunk.
func costWithoutShrinking(r Run) (hourly float64, groups []string) {
	h := r.History
	end := timeline.Ending{Sizes: maps.Clone(h.Lasting.Sizes), Gone: h.Lasting.Gone}
	assumed := h.Source().AssumedMinimums
	for _, group := range h.Groups {
		if slices.Contains(assumed, group.ID) && end.Sizes[group.ID] < group.InputSize {
			end.Sizes[group.ID] = group.InputSize
			groups = append(groups, group.ID)
		}
	}
	return r.Prices().At(&end).Cost().HourlyAtLeast, groups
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
