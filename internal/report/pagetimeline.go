package report

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
)

const (
	mostPageTicks = 200
	// The last tick is this far across a chart of 100, so that the value at which it ends can be seen.
	lastTickAt = 90
)

// timelineCharts share an axis of time.
type timelineCharts struct {
	Charts []stepChart
	End    string
	// Runs is 0 for a single one.
	Runs  int
	Ticks *sheet
}

// stepChart is one figure over time. Its paths are 100 by 100.
type stepChart struct {
	Name, From, To, Top string
	Line                string
	// Box spans the times and the values at which the runs end, and Range says those values.
	Box, Range string
}

func (d *Document) timelineCharts() *timelineCharts {
	ticks := d.ticks()
	if len(ticks) < 2 {
		return nil
	}
	var nodes, pending []float64
	rows := [][]string{{"Time", "Nodes", "Pending", "What happens"}}
	for _, tick := range ticks {
		nodes = append(nodes, float64(tick.Nodes))
		pending = append(pending, float64(tick.PendingPods))
		if len(rows) <= mostPageTicks {
			rows = append(rows, tickRow(tick))
		}
	}
	h := d.Finished.History
	r := ptr.Deref(d.Range, result.Range{})
	end := max(ticks[len(ticks)-1].Seconds, r.Seconds[1])
	t := &timelineCharts{End: seconds(end), Runs: r.Runs, Ticks: newSheet("", "Tick by tick", rows)}
	t.Ticks.Note = notShown(len(ticks)-mostPageTicks, "later tick")
	around := func(extremes [2]int, own int) [2]float64 {
		return [2]float64{float64(extremes[0] - own), float64(extremes[1] - own)}
	}
	t.Charts = []stepChart{
		d.stepChart("Nodes", nodes, around(r.Nodes, h.Nodes), end, number),
		d.stepChart("Pending pods", pending, around(r.StuckPods, h.StuckPods()), end, number),
	}
	if total := d.settledCost(); total != nil && total.Hourly != nil && len(d.Settled.Removed) > 0 {
		c := d.stepChart("Cluster cost an hour", d.costByTick(*total.Hourly, true), [2]float64{}, end, money)
		c.Box = ""
		c.Range = ""
		t.Charts = append(t.Charts, c)
	} else if cost := d.HourlyCost; cost != nil && d.Added.Nodes > 0 {
		extremes := ptr.Deref(r.HourlyCost, [2]float64{*cost, *cost})
		c := d.stepChart("Added cost an hour", d.costByTick(*cost, false), [2]float64{extremes[0] - *cost, extremes[1] - *cost}, end, money)
		c.From = money(0)
		if r.HourlyCost == nil { // Some run grew a group that has no price.
			c.Box = ""
			c.Range = ""
		}
		t.Charts = append(t.Charts, c)
	}
	return t
}

// costByTick counts a node from when it is requested. It works back from the total, which may include nodes booked before the first tick.
func (d *Document) costByTick(total float64, lessRemoved bool) []float64 {
	ticks := d.ticks()
	costs := make([]float64, len(ticks))
	for i, tick := range slices.Backward(ticks) {
		costs[i] = max(0, total)
		for _, group := range d.NodeGroups {
			nodes := tick.Requested[group.Name] - tick.Failed[group.Name]
			if lessRemoved {
				nodes -= tick.Removed[group.Name]
			}
			total -= ptr.Deref(group.PricePerHour, 0) * float64(nodes)
		}
	}
	return costs
}

// stepChart takes a value for each tick, and how far below and above this one the other runs first come to rest.
func (d *Document) stepChart(name string, values []float64, others [2]float64, end float64, format func(float64) string) stepChart {
	last := values[len(values)-1]
	atRest := values[len(d.Timeline)-1]
	ends := [2]float64{max(0, atRest+others[0]), atRest + others[1]}
	top := slices.Max(values)
	if d.Range != nil {
		top = max(top, ends[1])
	}
	x := func(seconds float64) string { return number(lastTickAt * seconds / end) }
	y := func(value float64) string { return number(100 - 100*value/max(top, 1e-9)) }
	var line strings.Builder
	line.WriteString("M0 " + y(values[0]))
	for i, tick := range d.ticks() {
		fmt.Fprintf(&line, "H%sV%s", x(tick.Seconds), y(values[i]))
	}
	c := stepChart{Name: name, From: format(values[0]), To: format(last), Top: format(top), Line: line.String() + "H100"}
	if r := d.Range; r != nil {
		right := "100"
		if len(values) > len(d.Timeline) { // The runs are not compared on their way down.
			right = x(max(r.Seconds[1], d.Settled.Timeline[0].Seconds))
		}
		c.Box = fmt.Sprintf("M%s %sH%sV%sH%[1]sZ", x(r.Seconds[0]), y(ends[0]), right, y(ends[1]))
		c.Range = span([2]string{format(ends[0]), format(ends[1])}, Plain)
	}
	return c
}
