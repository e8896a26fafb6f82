package report

import (
	"context"
	"fmt"
	"io"
	"slices"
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
	p.GrowthNotes = slices.Concat(d.after.sizeLines(), d.after.priceLines()) // The totals have the costs, before and after the change.

	sheets := filled(d.problemSheet())
	rest := p.Sheets[len(sheets):]
	for i, g := range d.wholeGrids() {
		s := newSheet(fmt.Sprint("change-", i), g.rows[0][0]+"s that differ", g.rows)
		sheets = append(sheets, s)
		s.Searched = g.named > 0
	}
	p.Sheets = slices.Concat(sheets, rest)
	d.setApartStuckBefore(p)

	for _, line := range d.Solved {
		p.Notes = append(p.Notes, remark{green, "No longer: " + line})
	}
	p.Notes = append(p.Notes, unchangedLines(d.Status)...)
	return p.write(w, "simulate diff", input, d.after.Finished.Prepared)
}

// problemSheet marks only the problems that the change brings.
func (d *Diff) problemSheet() *sheet {
	s := d.after.problemSheet()
	brought := problemLines(d.Problems, d.NotCreated)
	for i, line := range problemLines(d.after.Problems, d.after.NotCreated) {
		if !slices.Contains(brought, line) {
			s.Classes[i] = ""
			s.Rows[i][0] = "As before the change: " + s.Rows[i][0]
		}
	}
	return s
}

// setApartStuckBefore puts first the pods that the change strands, and takes the blame off the others.
func (d *Diff) setApartStuckBefore(p *page) {
	newly := map[string]*summary{}
	for _, c := range d.newlyStuck {
		newly[c.pods[0]] = c
	}
	var stranded, others []stuckPods
	for _, stuck := range p.Stuck {
		if c := newly[stuck.firstPod]; c != nil {
			stuck.Blame = remark{red, "by this change" + d.stuckBeforeWords(c)}
			stranded = append(stranded, stuck)
			continue
		}
		stuck.Class = dim.class()
		stuck.Hold.style = dim
		stuck.Blame = remark{dim, "stuck before the change too"}
		others = append(others, stuck)
	}
	p.Stuck = slices.Concat(stranded, others)
	p.StuckTitle = fmt.Sprintf("%s after the change, and %d before it", p.StuckTitle, d.before.Finished.History.StuckPods())

	quiet := map[int]bool{}
	for _, stuck := range others {
		quiet[stuck.Entry] = true
	}
	for i, row := range p.Matrix.Rows {
		if quiet[row.Entry] {
			p.Matrix.Rows[i].Class = dim.class()
		}
	}
}

// HTML writes the comparison as a page. It marks only the rows that leave more pods than the best.
func (c *Comparison) HTML(_ context.Context, w io.Writer, input string) error {
	best, measure := c.best()
	s := newSheet("expanders", "Expanders", c.rows())
	for i, e := range c.Expanders {
		if e.PodsLeft > best.PodsLeft {
			s.Classes[i] = red.class()
		}
	}
	p := &page{Status: c.headline(), Sheets: []*sheet{s}, Notes: c.remarks(), Incomplete: c.Incomplete, Warnings: c.Warnings, names: c.names}
	p.Summary = []string{
		"That is by the pods left, and then by " + measure + ".", fmt.Sprintf("With the current one, %s. %s.", c.Expanders[0].Expander, c.outlook.Text),
	}
	return p.write(w, "simulate compare", input, c.prepared)
}

// HTML writes the ranking as a page.
func (c *TypeComparison) HTML(_ context.Context, w io.Writer, input string) error {
	s := newSheet("types", "Instance types, the best first", c.rows())
	for i, r := range c.shownRuns() {
		if c.isWorse(r) {
			s.Classes[i] = red.class()
		}
	}
	p := &page{Status: c.headline(), Sheets: []*sheet{s}, Notes: c.remarks(), Incomplete: c.Incomplete, Warnings: c.Warnings, names: c.names}
	return p.write(w, "simulate compare", input, c.prepared)
}
