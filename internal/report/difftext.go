package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// A diff lists this many rows of each kind.
const mostRows = 40

// grid is a table that can be written for a terminal or as Markdown.
type grid struct {
	rows [][]string
	// named is how many leading columns hold text from the input.
	named int
}

func (g grid) cut() grid {
	if more := len(g.rows) - 1 - mostRows; more > 0 {
		g.rows = append(g.rows[:1+mostRows], append([]string{fmt.Sprintf("and %d more", more)}, slices.Repeat([]string{"..."}, len(g.rows[0])-1)...))
	}
	return g
}

func (d *Diff) headline() string {
	if !d.Changed && len(d.scaleDownGaps()) > 0 {
		return "No difference in scale-up"
	}
	if !d.Changed {
		return "No difference"
	}
	parts := slices.Concat(d.lastingCostWords(), d.effects())
	return "The change makes a difference" + strings.TrimSuffix(": "+strings.Join(parts, ", "), ": ")
}

// effects are what the change does, but for its lasting cost.
func (d *Diff) effects() (parts []string) {
	if d.settles() && !d.lastingCostVaries() {
		parts = difference(d.lastingNodes(), "node")
	}
	delta := func(n int, noun string) {
		parts = append(parts, difference(n, noun)...)
	}
	if d.after.StillChanging != "" {
		parts = append(parts, "the cluster does not come to rest")
	}
	states := map[controllers.RolloutState]int{}
	for _, rollout := range d.Rollouts {
		states[rollout.State]++
	}
	if stuck := states[controllers.RolloutStuck]; stuck > 0 {
		parts = append(parts, words.Count(stuck, "stuck rollout"))
	}
	if others := len(d.Rollouts) - states[controllers.RolloutStuck]; others > 0 {
		parts = append(parts, words.Count(others, "rollout"))
	}
	if problems := len(d.Problems) + len(d.NotCreated); problems > 0 {
		parts = append(parts, words.Count(problems, "new problem"))
	}
	source := d.after.Finished.Prepared.Source
	if replaced := len(source.Replace) - len(source.Removed); replaced > 0 {
		parts = append(parts, words.Count(replaced, "node")+" to replace")
	}
	if removed := len(source.Removed); removed > 0 {
		parts = append(parts, words.Count(removed, "node")+" to remove")
	}
	if !d.settles() && d.after.Drain != nil && d.before.Drain == nil {
		parts = append(parts, words.Count(d.after.Drain.Drained, "node")+" drained")
	}
	if !d.settles() {
		parts = append(parts, d.peakWords()...)
	}
	delta(d.After.Pods[unschedulable]-d.Before.Pods[unschedulable], "unschedulable pod")
	delta(d.After.Pods[deferred]-d.Before.Pods[deferred], "deferred pod")
	if net := d.After.Pods[unschedulable] + d.After.Pods[deferred] - d.Before.Pods[unschedulable] - d.Before.Pods[deferred]; d.newlyStuckPods > max(0, net) {
		parts = append(parts, words.Count(d.newlyStuckPods, "pod")+" newly without a node")
	}
	return parts
}

// difference is empty for none.
func difference(n int, noun string) []string {
	switch {
	case n > 0:
		return []string{words.Count(n, "more "+noun)}
	case n < 0:
		return []string{words.Count(-n, "fewer "+noun)}
	}
	return nil
}

// lastingCostWords are what is left of a change's cost once both sides have settled.
func (d *Diff) lastingCostWords() []string {
	switch lasting := d.LastingCost; {
	case d.lastingCostVaries():
		monthly := func(rate cost.Rate) string { return signed(rate.Monthly, money) }
		return []string{span(*d.LastingCostRange, monthly) + " a month for good, as chance decides"}
	case lasting == nil:
		return nil
	case lasting.Hourly != 0:
		return []string{signed(lasting.Monthly, money) + " a month for good"}
	case d.Peak.Nodes > 0 || d.lastingNodes() != 0:
		return []string{"no lasting cost"}
	}
	return nil
}

func (d *Diff) lastingNodes() int {
	return d.after.Finished.FinalBill().Cost().Nodes - d.before.Finished.FinalBill().Cost().Nodes
}

func (d *Diff) peakWords() []string {
	parts := difference(d.Peak.Nodes, "new node")
	if peak := d.Peak.Cost; peak != nil && peak.Hourly != 0 {
		parts = append(parts, signed(peak.Hourly, money)+" an hour")
	}
	return parts
}

func signed(value float64, format func(float64) string) string {
	if value > 0 {
		return "+" + format(value)
	}
	return format(value)
}

// grids cut the long tables.
func (d *Diff) grids() []grid {
	grids := d.wholeGrids()
	for i, g := range grids {
		grids[i] = g.cut()
	}
	return grids
}

func (d *Diff) wholeGrids() []grid {
	groups := grid{[][]string{{"Node group", "Before", "After"}}, 1}
	for _, g := range d.NodeGroups {
		groups.rows = append(groups.rows, []string{g.NodeGroup, g.Before.String(), g.After.String()})
	}
	workloads := grid{[][]string{{"Workload", "Before", "After"}}, 1}
	for _, w := range d.Workloads {
		workloads.rows = append(workloads.rows, []string{w.Workload, countWords(w.Before), countWords(w.After)})
	}
	jobs := grid{[][]string{{"Queued Job", "Before", "After"}}, 3}
	for _, job := range d.Jobs {
		jobs.rows = append(jobs.rows, []string{job.Job, jobWords(job.Before), jobWords(job.After)})
	}
	return slices.DeleteFunc([]grid{d.totals(), {rolloutRows(d.Rollouts), 1}, groups, workloads, jobs}, func(g grid) bool { return len(g.rows) == 1 })
}

func (d *Diff) totals() grid {
	was := d.Before
	is := d.After
	rows := [][]string{{"Total", "Before", "After", "Change"}}
	row := func(name string, before, after float64, format func(float64) string) {
		switch {
		case before == after:
		case before < 0:
			rows = append(rows, []string{name, "unknown", format(after), ""})
		case after < 0:
			if before > 0 {
				rows = append(rows, []string{name, format(before), "unknown", ""})
			}
		default:
			rows = append(rows, []string{name, format(before), format(after), signed(after-before, format)})
		}
	}
	if was.Verdict != is.Verdict {
		rows = append(rows, []string{"Result", string(was.Verdict), string(is.Verdict), ""})
	}
	rows = append(rows, d.settledRows()...)
	row("New nodes", float64(was.Added.Nodes), float64(is.Added.Nodes), number)
	row("New nodes' cost an hour", was.cost(), is.cost(), money)
	rows = append(rows, d.costRows()...)
	for i, uses := range [][2]Use{{was.Added.Cores, is.Added.Cores}, {was.Added.MemoryGiB, is.Added.MemoryGiB}, {was.Added.GPUs, is.Added.GPUs}} {
		row("New "+units[i], uses[0].Capacity, uses[1].Capacity, number)
	}
	for _, o := range outcomes {
		row("Pods: "+o.words(), float64(was.Pods[o]), float64(is.Pods[o]), number)
	}
	row("Pods: preempted", float64(was.Preempted), float64(is.Preempted), number)
	row("Time until at rest", was.Seconds, is.Seconds, seconds)
	row("Worst run: new nodes", was.worst().nodes, is.worst().nodes, number)
	row("Worst run: cost an hour", was.worst().cost, is.worst().cost, money)
	row("Worst run: stuck pods", was.worst().stuckPods, is.worst().stuckPods, number)
	return grid{rows: rows}
}

func (s GroupSize) String() string {
	if s.Settled != s.Size {
		return fmt.Sprintf("+%d (size %d, settles at %d)", s.Added, s.Size, s.Settled)
	}
	return fmt.Sprintf("+%d (size %d)", s.Added, s.Size)
}

func countWords(counts map[outcome]int) string {
	_, text := tally(counts, outcomes...)
	return cmp.Or(text, "none pending")
}

func jobWords(job *queueing.Job) string {
	if job == nil {
		return "not queued"
	}
	text := jobStatus(*job) + ", " + words.Count(job.Pods, "pod")
	if job.NeverFits {
		text += " that no node group can hold"
	}
	return text
}

// stuckBeforeWords are empty for a workload that had no stuck pod.
func (d *Diff) stuckBeforeWords(c *summary) string {
	if before := d.stuckBefore[c.workload]; before > 0 {
		return fmt.Sprintf(" (%d before the change)", before)
	}
	return ""
}

// details says what is newly wrong, why, and what would fix it.
func (d *Diff) details(t *terminal) {
	shared := sharedFixesOf(d.newlyStuck)
	t.sharedFixes(0, shared)
	for _, c := range first(d.newlyStuck, mostWorkloads) {
		t.linef(c.outcome.style(), "%s  %s  %s%s", c.label(), words.Count(len(c.pods), "pod"), c.outcome.words(), d.stuckBeforeWords(c))
		t.whyStuck(2, c, first(d.after.reasons(c), mostDetailed), shared)
	}
	if more := len(d.newlyStuck) - mostWorkloads; more > 0 {
		t.linef(dim, "and %s; -o json lists them all", words.Count(more, "more stuck workload"))
	}
	for _, line := range first(problemLines(d.Problems, d.NotCreated), mostWorkloads) {
		t.linef(red, "%s", line)
	}
	for _, line := range first(d.Solved, mostWorkloads) {
		t.linef(green, "No longer: %s", line)
	}
	t.lines(unchangedLines(d.Status))
	if d.Changed && d.After.Settled != nil {
		t.lines(onlyIn(d.after.settledLines(), d.scaleDownLines()))
	}
	if d.Changed {
		t.lines(d.earlierAssumptionLines())
	}
	if d.After.Range != nil {
		t.linef(plain, "After the change. %s", d.after.rangeWords())
	}
	for _, line := range findingLines(d.Findings) {
		t.linef(yellow, "%s", line)
	}
	if d.Changed {
		for _, line := range sourceLines(union(d.After.PriceSources, d.Before.PriceSources)) {
			t.linef(dim, "%s", line)
		}
	}
	for _, job := range first(d.Jobs, mostWorkloads) {
		if job.After != nil && (job.After.NeverFits || job.After.State != queueing.Admitted || len(job.After.PassedOver) > 0) {
			t.linef(bold, "Job %s  %s", job.Job, jobStatus(*job.After))
			t.jobFacts(2, *job.After)
		}
	}
}

// Table writes the diff for a terminal.
func (d *Diff) Table(w io.Writer, colour bool) error {
	t := &terminal{colour: colour, names: d.names}
	why := &terminal{colour: colour, names: d.names}
	t.lines(d.statusLines())
	t.linef(bold, "%s", d.headline())
	t.lines(d.scaleDownLines())
	for _, g := range d.grids() {
		t.titledColumns(g.rows)
	}
	d.details(why)
	if why.Len() > 0 {
		t.WriteString("\n" + why.String())
	}
	return t.flush(w)
}
