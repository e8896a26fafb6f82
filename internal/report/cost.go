package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// costLines are empty for an input that has neither prices nor instance types.
func (d *Document) costLines() (lines []string) {
	if c := d.ClusterCost; c != nil {
		before := costWords(c.Before)
		after := costWords(c.After)
		lines = []string{fmt.Sprintf("The cluster costs %s before, and %s after.", before, after)}
		if before == after {
			lines[0] = "The cluster costs " + after + "."
		}
	}
	return append(lines, d.priceLines()...)
}

// priceLines say where the prices are from, and which are missing.
func (d *Document) priceLines() (lines []string) {
	if d.ClusterCost != nil {
		lines = sourceLines(d.ClusterCost.Sources)
	}
	var types []string
	for _, id := range d.Finished.History.Unpriced {
		if name := d.foundGroup(id).InstanceType(); name != "" && !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	if len(types) > 0 {
		lines = append(lines, "The price of "+words.Some(types, 3)+" is unknown here; a PriceList gives it.")
	}
	return lines
}

// typeNotes say what arrives in a group of a known type, and where its price is from.
func (d *Document) typeNotes(id string) (notes []string) {
	if arriving := d.Finished.History.First.Group(id).RealNode; arriving != nil {
		left := arriving.Node.Status.Allocatable
		notes = append(notes, fmt.Sprintf("The %s that arrives has %s cpu, %s memory and %s pods allocatable.", kube.InstanceType(arriving.Node),
			words.Amount(v1.ResourceCPU, *left.Cpu()), words.Amount(v1.ResourceMemory, *left.Memory()), left.Pods()))
	}
	if price := d.foundGroup(id).Price; price != nil && price.Source != "" {
		notes = append(notes, sourceLines([]string{price.Source})...)
	}
	return notes
}

func sourceLines(sources []string) []string {
	if len(sources) == 0 {
		return nil
	}
	return []string{"Prices: " + strings.Join(sources, "; ") + "."}
}

func costWords(c cost.Cost) string {
	switch hourly, monthly := costCells(c); {
	case c.Range != nil:
		return fmt.Sprintf("%s an hour (%s a month; %s to %s an hour, as the cloud chooses)", hourly, monthly, money(c.Range.Least.Hourly), money(c.Range.Most.Hourly))
	case c.UnpricedNodes == 0:
		return fmt.Sprintf("%s an hour (%s a month)", hourly, monthly)
	case c.Priced():
		return fmt.Sprintf("%s an hour (%s a month, and %s without a price)", hourly, money(c.MonthlyAtLeast), words.Count(c.UnpricedNodes, "node"))
	}
	return "an unknown amount"
}

// costCells never pass off a part for the whole.
func costCells(c cost.Cost) (hourly, monthly string) {
	switch {
	case c.Hourly != nil:
		return money(*c.Hourly), money(*c.Monthly)
	case c.Priced():
		return "at least " + money(c.HourlyAtLeast), "at least " + money(c.MonthlyAtLeast)
	}
	return "unknown", "unknown"
}

// costRows compare the whole cluster at its first rest. They are left to settledRows where scale-down changes nothing.
func (d *Diff) costRows() [][]string {
	switch {
	case !d.settles():
		return compareCosts("Cluster cost", d.Before.ClusterCost, d.After.ClusterCost)
	case len(d.Before.Settled.Removed)+len(d.After.Settled.Removed) == 0:
		return nil
	}
	return compareCosts("Cluster cost at the peak,", d.Before.ClusterCost, d.After.ClusterCost)
}

// settles reports whether it is known of both sides which nodes they keep for good.
func (d *Diff) settles() bool {
	return d.before.Finished.History.Lasting != nil && d.after.Finished.History.Lasting != nil
}

func (d *Diff) lastingCostVaries() bool {
	return d.LastingCostRange != nil && d.LastingCostRange[0] != d.LastingCostRange[1]
}

// settledRows compare the whole cluster once it has settled.
func (d *Diff) settledRows() (rows [][]string) {
	if !d.settles() {
		return nil
	}
	was := d.before.Finished.FinalBill().Cost()
	is := d.after.Finished.FinalBill().Cost()
	if was.Nodes != is.Nodes {
		rows = append(rows, []string{"Settled nodes", strconv.Itoa(was.Nodes), strconv.Itoa(is.Nodes), signed(float64(is.Nodes-was.Nodes), number)})
	}
	return append(rows, compareCosts("Settled cost", was, is)...)
}

func compareCosts(title string, was, is cost.Cost) [][]string {
	if was.HourlyAtLeast == is.HourlyAtLeast {
		return nil
	}
	wasHourly, wasMonthly := costCells(was)
	isHourly, isMonthly := costCells(is)
	rows := [][]string{{title + " an hour", wasHourly, isHourly, ""}, {title + " a month", wasMonthly, isMonthly, ""}}
	if was.Hourly != nil && is.Hourly != nil {
		rows[0][3] = signed(*is.Hourly-*was.Hourly, money)
		rows[1][3] = signed(*is.Monthly-*was.Monthly, money)
	}
	return rows
}

// peakCost is the cluster's where nodes are drained, replaced or only repriced. Otherwise it is that of the new nodes,
// since a lost zone is no saving. It is nil if unknown.
func (d *Diff) peakCost() *cost.Rate {
	was := d.Before.ClusterCost
	is := d.After.ClusterCost
	repriced := was.Nodes == is.Nodes && d.Before.Added.Nodes == d.After.Added.Nodes
	switch replaced := len(d.after.Finished.Prepared.Source.Replace) > 0 || d.after.Drain != nil; {
	case (replaced || repriced) && was.Hourly != nil && is.Hourly != nil:
		return new(cost.RateOf(*is.Hourly - *was.Hourly))
	case !replaced && d.Before.cost() >= 0 && d.After.cost() >= 0:
		return new(cost.RateOf(d.After.cost() - d.Before.cost()))
	}
	return nil
}

func (d *Document) foundGroup(id string) *nodegroups.Group {
	groups := d.Finished.Prepared.Found.Groups
	return groups[slices.IndexFunc(groups, func(group *nodegroups.Group) bool { return group.ID == id })]
}
