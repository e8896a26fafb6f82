package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/words"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// The table shows this many workloads in a section.
const mostWorkloads = 20

type table struct {
	terminal
	*Document
}

// Table writes what an operator reads during an incident: the verdict, what grows, then pods by workload.
func (d *Document) Table(w io.Writer, colour bool) error {
	t, cohorts := &table{terminal{colour: colour}, d}, d.cohorts()
	t.linef(d.mood(), "%s: %s", d.Verdict, d.headline())
	t.linef(plain, "%s", d.podSummary())
	if len(d.Jobs) > 0 {
		t.linef(plain, "%s", d.jobSummary())
	}
	t.scaleUps()
	for _, note := range d.notes(cohorts) {
		t.linef(yellow, "%s", note)
	}
	t.jobs()
	t.provisioningRequests()
	for len(cohorts) > 0 {
		head := cohorts[0]
		end := slices.IndexFunc(cohorts, func(c *cohort) bool { return c.outcome != head.outcome || c.reason != head.reason })
		if end < 0 {
			end = len(cohorts)
		}
		t.section(cohorts[:end])
		cohorts = cohorts[end:]
	}
	if d.Timings != nil {
		t.heading(dim, "Loaded in %.3f s, simulated in %.3f s, explained in %.3f s.", d.Timings.LoadSeconds, d.Timings.SimulateSeconds, d.Timings.ExplainSeconds)
	}
	return t.flush(w)
}

func (d *Document) mood() style {
	switch stuck, later := d.Stuck(); {
	case stuck > 0:
		return red
	case later > 0:
		return yellow
	}
	return green
}

func (d *Document) headline() string {
	text := map[orchestrator.Verdict]string{
		orchestrator.ScaleUpSuccessful:             "adds " + words.Count(d.Added.Nodes, "node"),
		orchestrator.ScaleUpNoOptionsAvailable:     "no node group can help",
		orchestrator.ScaleUpNotNeeded:              "no pod needs a new node",
		orchestrator.ScaleUpNotTried:               "the cluster is not healthy enough",
		orchestrator.ScaleUpLimitedByMaxNodesTotal: "the cluster is at --max-nodes-total",
	}[d.Verdict]
	if len(d.Loops) > 0 {
		text += " over " + words.Count(len(d.Loops), "loop")
	}
	if d.HourlyCost != nil && d.Added.Nodes > 0 {
		text += ", costing " + money(*d.HourlyCost) + " an hour"
	}
	return text
}

func (d *Document) podSummary() string {
	var parts []string
	counts := d.counts()
	for _, o := range []outcome{triggered, awaiting, fitting, unschedulable, deferred, ignored} {
		if counts[o] > 0 {
			parts = append(parts, strconv.Itoa(counts[o])+" "+strings.Replace(o.words(), "a scale-up", "it", 1))
		}
	}
	return strings.TrimSuffix(words.Count(d.PendingPods, "pending pod")+": "+strings.Join(parts, ", "), ": ")
}

func (t *table) scaleUps() {
	if len(t.ScaleUps) == 0 {
		return
	}
	rows := [][]string{{"NODE GROUP", "ADDED", "SIZE", "MAX"}}
	if len(t.Unpriced()) < len(t.ScaleUps) {
		rows[0] = append(rows[0], "COST/HOUR")
	}
	for _, up := range t.ScaleUps {
		added := up.NewSize - up.CurrentSize
		row := []string{up.NodeGroup, fmt.Sprintf("+%d", added), fmt.Sprintf("%d -> %d", up.CurrentSize, up.NewSize), strconv.Itoa(up.MaxSize)}
		if price := t.status(up.NodeGroup).PricePerHour; price != nil {
			row = append(row, money(*price*float64(added)))
		}
		rows = append(rows, row)
	}
	t.WriteString("\n")
	t.columns(0, bold, rows)
	if size := t.Added.String(); size != "" {
		t.linef(plain, "That is %s.", size)
	}
}

func (c *cohort) title() string {
	switch c.outcome {
	case unschedulable:
		return "Remain unschedulable"
	case triggered:
		return "Triggered the scale-up"
	case awaiting:
		return "Await evaluation: they fit another group, in a later loop (see --until-stable)"
	case fitting:
		return "Fit existing or upcoming nodes"
	}
	return fmt.Sprintf("%s (%s): %s", c.outcome, c.reason, reasonWords[c.reason])
}

// section lists cohorts of one outcome and reason.
func (t *table) section(cohorts []*cohort) {
	t.heading(cohorts[0].outcome.style(), "%s", cohorts[0].title())
	var rows [][]string
	for _, c := range first(cohorts, mostWorkloads) {
		if !c.outcome.stuck() {
			rows = append(rows, []string{c.label(), words.Count(len(c.pods), "pod")})
			continue
		}
		t.linef(bold, "  %s  %s", c.label(), words.Count(len(c.pods), "pod"))
		t.reasonLines(4, t.reasons(c))
		for _, fix := range c.fixes {
			t.linef(green, "    Fix: %s", fixWords(fix))
		}
	}
	t.columns(2, plain, rows)
	if len(cohorts) > mostWorkloads {
		t.linef(dim, "  and %s; -o json lists every pod", words.Count(len(cohorts)-mostWorkloads, "more workload"))
	}
	if slices.ContainsFunc(first(cohorts, mostWorkloads), func(c *cohort) bool { return c.fixesIncomplete && len(c.fixes) == 0 }) {
		t.linef(dim, "  The input is too large to look for fixes for them all; simulate explain WORKLOAD looks harder.")
	}
}

func (t *terminal) reasonLines(indent int, reasons []reason) {
	var rows [][]string
	for _, r := range reasons {
		if len(r.groups) == 0 {
			rows = append(rows, []string{r.Said})
			continue
		}
		rows = append(rows, []string{r.Groups(), r.Said})
		for _, detail := range r.Details {
			rows = append(rows, []string{"", "  " + detail})
		}
	}
	t.columns(indent, plain, rows)
}

// fixWords names the node group, where the change does not.
func fixWords(fix orchestrator.Fix) string {
	named := func(word string) bool { return strings.TrimRight(word, ",;") == fix.NodeGroup }
	if fix.NodeGroup == "" || slices.ContainsFunc(strings.Fields(fix.Change), named) {
		return fix.Change
	}
	return fix.Change + " (to run on " + fix.NodeGroup + ")"
}
