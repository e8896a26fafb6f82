package report

import (
	"fmt"
	"slices"
	"strconv"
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
	if len(d.Timeline) < 2 {
		return nil
	}
	var nodes, pending []float64
	rows := [][]string{{"Time", "Nodes", "Pending", "What happens"}}
	for _, tick := range d.Timeline {
		nodes = append(nodes, float64(tick.Nodes))
		pending = append(pending, float64(tick.PendingPods))
		if len(rows) <= mostPageTicks {
			rows = append(rows, []string{seconds(tick.Seconds), strconv.Itoa(tick.Nodes), strconv.Itoa(tick.PendingPods), describeTick(tick)})
		}
	}
	h := d.Simulation.History
	r := ptr.Deref(d.Range, result.Range{})
	end := max(d.Timeline[len(d.Timeline)-1].Seconds, r.Seconds[1])
	t := &timelineCharts{End: seconds(end), Runs: r.Runs, Ticks: newSheet("", "Tick by tick", rows)}
	t.Ticks.Note = notShown(len(d.Timeline)-mostPageTicks, "later tick")
	around := func(extremes [2]int, own int) [2]float64 {
		return [2]float64{float64(extremes[0] - own), float64(extremes[1] - own)}
	}
	t.Charts = []stepChart{
		d.stepChart("Nodes", nodes, around(r.Nodes, h.Nodes), end, number),
		d.stepChart("Pending pods", pending, around(r.StuckPods, h.StuckPods()), end, number),
	}
	if cost := d.HourlyCost; cost != nil && d.Added.Nodes > 0 {
		extremes := ptr.Deref(r.HourlyCost, [2]float64{*cost, *cost})
		c := d.stepChart("Added cost an hour", d.costByTick(), [2]float64{extremes[0] - *cost, extremes[1] - *cost}, end, money)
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
func (d *Document) costByTick() []float64 {
	costs := make([]float64, len(d.Timeline))
	cost := *d.HourlyCost
	for i, tick := range slices.Backward(d.Timeline) {
		costs[i] = max(0, cost)
		for _, group := range d.NodeGroups {
			cost -= ptr.Deref(group.PricePerHour, 0) * float64(tick.Requested[group.Name]-tick.Failed[group.Name])
		}
	}
	return costs
}

// stepChart takes a value for each tick, and how far below and above the last one the other runs end.
func (d *Document) stepChart(name string, values []float64, others [2]float64, end float64, format func(float64) string) stepChart {
	last := values[len(values)-1]
	ends := [2]float64{max(0, last+others[0]), last + others[1]}
	top := slices.Max(values)
	if d.Range != nil {
		top = max(top, ends[1])
	}
	x := func(seconds float64) string { return number(lastTickAt * seconds / end) }
	y := func(value float64) string { return number(100 - 100*value/max(top, 1e-9)) }
	var line strings.Builder
	line.WriteString("M0 " + y(values[0]))
	for i, tick := range d.Timeline {
		fmt.Fprintf(&line, "H%sV%s", x(tick.Seconds), y(values[i]))
	}
	c := stepChart{Name: name, From: format(values[0]), To: format(last), Top: format(top), Line: line.String() + "H100"}
	if r := d.Range; r != nil {
		c.Box = fmt.Sprintf("M%s %sH100V%sH%[1]sZ", x(r.Seconds[0]), y(ends[0]), y(ends[1]))
		c.Range = span([2]string{format(ends[0]), format(ends[1])}, Plain)
	}
	return c
}
