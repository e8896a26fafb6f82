package report

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/words"
)

// HTML writes what differs, and below it the page of the result after the change.
func (d *Diff) HTML(ctx context.Context, w io.Writer, input string) error {
	p, err := d.after.page(ctx)
	if err != nil {
		return err
	}
	p.setStatus(d.statusLines())
	p.Summary[0] = "After the change. " + p.Summary[0]
	p.Summary = slices.Insert(p.Summary, 0, d.headline()+".")
	p.Notes = slices.Concat(onlyIn(d.scaleDownLines(), p.Notes), p.Notes, d.earlierAssumptionLines())
	p.Warnings = d.Warnings
	p.names = d.names
	p.Growth.Title += " after the change"
	sheets := filled(d.after.problemSheet())
	rest := p.Sheets[len(sheets):]
	for i, g := range d.wholeGrids() {
		s := newSheet(fmt.Sprint("change-", i), g.rows[0][0]+"s that differ", g.rows)
		sheets = append(sheets, s)
		s.Searched = g.named > 0
	}
	p.Sheets = slices.Concat(sheets, rest)
	newly := map[string]bool{}
	for _, c := range d.newlyStuck {
		newly[c.pods[0]] = true
	}
	var stranded, others []stuckPods
	for _, stuck := range p.Stuck {
		stuck.New = newly[stuck.firstPod]
		if stuck.New {
			stranded = append(stranded, stuck)
		} else {
			others = append(others, stuck)
		}
	}
	p.Stuck = slices.Concat(stranded, others)
	for _, line := range d.Solved {
		p.Notes = append(p.Notes, remark{green, "No longer: " + line})
	}
	p.Notes = append(p.Notes, unchangedLines(d.Status)...)
	return p.write(w, "simulate diff", input, d.after.Simulation.Prepared)
}

// HTML writes the comparison as a page.
func (c *Comparison) HTML(_ context.Context, w io.Writer, input string) error {
	s := newSheet("expanders", "Expanders", c.rows())
	for i, e := range c.Expanders {
		s.Classes[i] = map[bool]string{true: "bad"}[e.PodsLeft > 0]
	}
	p := &page{Status: c.outlook, Sheets: []*sheet{s}, Notes: c.remarks(), Incomplete: c.Incomplete, Warnings: c.Warnings, names: c.names}
	best, measure := c.best()
	p.Status.Text = fmt.Sprintf("Of %s, none does better than %s", words.Count(len(c.Expanders), "expander"), best.Expander)
	p.Summary = []string{
		"That is by the pods left, and then by " + measure + ".", fmt.Sprintf("With the current one, %s. %s.", c.Expanders[0].Expander, c.outlook.Text),
	}
	return p.write(w, "simulate compare", input, c.prepared)
}

// HTML writes the ranking as a page.
func (c *TypeComparison) HTML(_ context.Context, w io.Writer, input string) error {
	s := newSheet("types", "Instance types, the best first", c.rows())
	for i, r := range c.shownRuns() {
		s.Classes[i] = map[bool]string{true: "bad"}[r.PodsLeft+len(r.Problems) > 0]
	}
	p := &page{Status: remark{red, "No instance type runs every pod"}, Sheets: []*sheet{s}, Notes: c.remarks(), Incomplete: c.Incomplete, Warnings: c.Warnings, names: c.names}
	if len(c.InstanceTypes) > 0 && s.Classes[0] == "" {
		p.Status = remark{plain, fmt.Sprintf("%s ranks first of %s", c.InstanceTypes[0].InstanceType, words.Count(len(c.InstanceTypes), "instance type"))}
	}
	return p.write(w, "simulate compare", input, c.prepared)
}
