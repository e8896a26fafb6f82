package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// drainHeadline counts the nodes that left against those that came, which are no growth.
func (d *Document) drainHeadline() string {
	text := "drains " + words.Count(d.Drain.Drained, "node")
	if d.Drain.Drained < d.Drain.Nodes {
		text = fmt.Sprintf("drains %d of %s", d.Drain.Drained, words.Count(d.Drain.Nodes, "node"))
	}
	switch {
	case d.Added.Nodes > 0:
		text += fmt.Sprintf(" and adds %d", d.Added.Nodes)
	case d.Verdict == decision.ScaleUpNotNeeded:
		text += " and adds none"
	default:
		text += ", and " + d.growthHeadline()
	}

	total := d.Finished.Cost()
	if change := difference(total.After.Nodes-total.Before.Nodes, "node"); change != nil {
		text += ", leaving " + change[0]
	}
	if total.Before.Hourly == nil || total.After.Hourly == nil {
		return text
	}
	switch more := cost.RateOf(*total.After.Hourly - *total.Before.Hourly).Hourly; {
	case more > 0:
		text += ", costing " + money(more) + " an hour more"
	case more < 0:
		text += ", saving " + money(-more) + " an hour"
	}
	return text
}

// drainWords is empty unless a drain ran over time.
func (d *Document) drainWords() string {
	if d.Drain == nil || d.Finished.History.End == timeline.AfterOneLoop {
		return ""
	}
	text := "The drain"
	if d.Drain.AtOnce > 0 {
		text += ", " + words.Count(d.Drain.AtOnce, "node") + " at a time,"
	}
	if d.Drain.Seconds == nil {
		text += " does not end with its pods running again"
	} else {
		text += " takes " + seconds(*d.Drain.Seconds)
	}
	return text + ". The cluster peaks at " + words.Count(d.Drain.PeakNodes, "node") + "."
}

// availabilityRows has a heading, and then the workloads that a drain takes pods from, the worst off first.
func (d *Document) availabilityRows() [][]string {
	rows := [][]string{{"Drained workload", "Replicas", "Least ready"}}
	if d.drainWords() == "" {
		return rows
	}
	for _, a := range d.Drain.Workloads {
		rows = append(rows, []string{a.Workload, strconv.Itoa(a.Replicas), strconv.Itoa(a.LeastReady)})
	}
	return rows
}

func (t *table) availability() {
	rows := t.availabilityRows()
	if len(rows) == 1 {
		return
	}
	t.titledColumns(first(rows, 1+mostWorkloads))
	if more := len(rows) - 1 - mostWorkloads; more > 0 {
		t.linef(dim, "and %s; -o json lists them all", words.Count(more, "more workload"))
	}
}

func (d *Document) availabilitySheet() *sheet {
	return searchedSheet("availability", "Availability during the drain", d.availabilityRows(), func(i int) string {
		return map[bool]string{true: "warn"}[d.Drain.Workloads[i].LeastReady == 0]
	})
}

// overTimeWords are the lines that only some runs have below their headline.
func (d *Document) overTimeWords() []string {
	return slices.DeleteFunc([]string{d.drainWords(), d.batchWords(), d.rangeWords()}, func(line string) bool { return line == "" })
}
