package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// The table shows this many workloads in a section.
const mostWorkloads = 20

type table struct {
	terminal
	*Document
}

// Table writes what an operator reads during an incident: whether it finishes, what grows, then pods by workload.
func (d *Document) Table(w io.Writer, colour bool) error {
	t := &table{terminal{colour: colour, names: d.names}, d}
	summaries := d.summaries()
	t.verdict()
	t.scaleUps()
	t.scaleDowns()
	t.costAndNotes(summaries)
	t.rollouts()
	t.availability()
	t.details(summaries)
	return t.flush(w)
}

func (t *table) verdict() {
	t.lines(t.statusLines())
	for _, line := range t.summaryLines() {
		t.linef(plain, "%s", line)
	}
	t.release()
}

// summaryLines come after the line with Pass, Fail or Unknown. The first has the autoscaler's own word for its loop.
func (d *Document) summaryLines() []string {
	lines := []string{fmt.Sprintf("%s: %s", d.Verdict, d.headline()), d.podSummary()}
	if len(d.Jobs) > 0 {
		lines = append(lines, d.jobSummary())
	}
	return append(lines, d.overTimeWords()...)
}

func (t *table) release() {
	if t.AutoscalerVersion != "" {
		t.linef(dim, "Simulated as Cluster Autoscaler %s.", t.AutoscalerVersion)
	}
}

func (t *table) costAndNotes(summaries []*summary) {
	for _, line := range t.costLines() {
		t.linef(plain, "%s", line)
	}
	t.lines(t.settledLines())
	for _, note := range t.notes(summaries) {
		t.linef(yellow, "%s", note)
	}
}

func (t *table) details(summaries []*summary) {
	t.problems()
	t.findings(t.Findings)
	t.jobs()
	t.provisioningRequests()
	for len(summaries) > 0 {
		head := summaries[0]
		end := slices.IndexFunc(summaries, func(c *summary) bool { return c.outcome != head.outcome || c.reason != head.reason })
		if end < 0 {
			end = len(summaries)
		}
		t.section(summaries[:end])
		summaries = summaries[end:]
	}
	t.timeline()
	if t.Timings != nil {
		t.heading(dim, "Loaded in %.3f s, simulated in %.3f s, explained in %.3f s.", t.Timings.LoadSeconds, t.Timings.SimulateSeconds, t.Timings.ExplainSeconds)
	}
}

func (d *Document) headline() string {
	if d.Drain != nil {
		return d.drainHeadline()
	}
	return d.growthHeadline()
}

func (d *Document) growthHeadline() string {
	text := map[decision.ScaleUpResult]string{
		decision.ScaleUpSuccessful:             "adds " + words.Count(d.Added.Nodes, "node"),
		decision.ScaleUpNoOptionsAvailable:     "no node group can help",
		decision.ScaleUpNotNeeded:              "no pod needs a new node",
		decision.ScaleUpNotTried:               "the cluster is not healthy enough",
		decision.ScaleUpLimitedByMaxNodesTotal: "the cluster is at --max-nodes-total",
	}[d.Verdict]
	if unknown := d.unknownGroups(); len(unknown) > 0 && d.Verdict == decision.ScaleUpNoOptionsAvailable {
		text = "no node group is known to help; the input cannot tell for " + words.Some(unknown, mostNodeGroups)
	}
	if d.Verdict == decision.ScaleUpNotTried && d.Finished.History.Last.Halted == decision.DeferredAutoscalerNotRunning {
		text = "the autoscaler does not run"
	}
	if len(d.Loops) > 0 && d.Added.Nodes > 0 {
		text += " over " + words.Count(len(d.Loops), d.loopWord())
	}
	if d.HourlyCost != nil && d.Added.Nodes > 0 {
		text += ", costing " + money(*d.HourlyCost) + " an hour"
	}
	return text
}

func (d *Document) scaleUpRows() [][]string {
	rows := [][]string{{"Node group", "Added", "Size", "Max"}}
	priced := len(d.Finished.History.Unpriced) < len(d.ScaleUps)
	if priced {
		rows[0] = append(rows[0], "Cost/hour")
	}
	for _, up := range d.ScaleUps {
		added := up.NewSize - up.CurrentSize
		from := up.CurrentSize
		if d.Drain != nil || d.Batch != nil { // That leaves out the nodes that have gone.
			from = d.status(up.NodeGroup).TargetSize
		}
		row := []string{up.NodeGroup, fmt.Sprintf("+%d", added), fmt.Sprintf("%d -> %d", from, up.NewSize), strconv.Itoa(up.MaxSize)}
		if price := d.status(up.NodeGroup).PricePerHour; price != nil {
			row = append(row, money(*price*float64(added)))
		} else if priced {
			row = append(row, "unknown")
		}
		rows = append(rows, row)
	}
	return rows
}

func (t *table) scaleUps() {
	if len(t.ScaleUps) == 0 {
		return
	}
	t.titledColumns(t.scaleUpRows())
	for _, line := range t.sizeLines() {
		t.linef(plain, "%s", line)
	}
}

func (c *summary) title() string {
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

// section lists summaries of one outcome and reason.
func (t *table) section(summaries []*summary) {
	t.heading(summaries[0].outcome.style(), "%s", summaries[0].title())
	shared := sharedFixesOf(summaries)
	t.sharedFixes(2, shared)
	var rows [][]string
	for _, c := range first(summaries, mostWorkloads) {
		if !c.outcome.stuck() {
			rows = append(rows, []string{c.label(), words.Count(len(c.pods), "pod")})
			continue
		}
		t.linef(bold, "  %s  %s", c.label(), words.Count(len(c.pods), "pod"))
		t.whyStuck(4, c, t.reasons(c), shared)
	}
	t.columns(2, plain, rows)
	if len(summaries) > mostWorkloads {
		t.linef(dim, "  and %s; -o json lists every pod", words.Count(len(summaries)-mostWorkloads, "more workload"))
	}
	if slices.ContainsFunc(first(summaries, mostWorkloads), func(c *summary) bool { return c.fixesIncomplete && len(c.fixes) == 0 }) {
		t.linef(dim, "  The input is too large to look for fixes for them all; the command explain WORKLOAD looks harder.")
	}
}

// whyStuck has the existing nodes, the node groups, and the fixes that are not said for several workloads.
func (t *terminal) whyStuck(indent int, c *summary, reasons []reason, shared sharedFixes) {
	margin := strings.Repeat(" ", indent)
	if c.existingNodes != "" {
		t.linef(plain, "%s%s", margin, c.existingNodes)
	}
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
	for _, fix := range c.fixes {
		if !shared.has(fix) {
			t.linef(green, "%sFix: %s", margin, fixWords(fix))
		}
	}
}
