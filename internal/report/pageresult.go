package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// The page stays small by showing at most this many of each. Nothing that is stuck is cut.
const (
	mostLoops    = 40
	mostOptions  = 10
	mostAdmitted = 10
)

// HTML writes one page that loads nothing from outside. input says what was read.
func (d *Document) HTML(ctx context.Context, w io.Writer, input string) error {
	p, err := d.page(ctx)
	if err != nil {
		return err
	}
	return p.write(w, "simulate", input, d.Finished.Prepared)
}

func (d *Document) page(ctx context.Context) (_ *page, err error) {
	placed := d.placements()
	summaries := d.variants(d.summaries())
	p := &page{
		Summary:  []string{fmt.Sprintf("%s (%s).", capital(d.headline()), d.Verdict), d.podSummary() + "."},
		Warnings: d.Warnings, Timeline: d.timelineCharts(), names: d.names,
	}
	p.setStatus(d.statusLines())
	if len(d.Jobs) > 0 {
		p.Summary = append(p.Summary, d.jobSummary()+".")
	}
	p.Summary = append(p.Summary, d.overTimeWords()...)
	for _, line := range slices.Concat(findingLines(d.Findings), d.notes(summaries)) {
		p.Notes = append(p.Notes, remark{yellow, line})
	}
	p.Notes = append(p.Notes, d.settledLines()...)
	p.addGrowth(d)
	if err := p.addStuck(ctx, d, summaries); err != nil {
		return nil, err
	}
	p.addIndex(d, summaries, placed)
	p.addLoops(d)
	p.Sheets = filled(d.problemSheet(), d.jobSheet(), d.requestSheet(), d.rolloutSheet(), d.availabilitySheet(), newSheet("shrinking", "Scale-down", d.shrinkRows()))
	p.Matrix, err = d.matrix(ctx, summaries, placed)
	if err != nil {
		return nil, err
	}
	p.Nodes, err = d.nodePicture(ctx)
	return p, err
}

func (p *page) addGrowth(d *Document) {
	rows := d.scaleUpRows()
	for _, row := range rows[1:] {
		row[2] = strings.Replace(row[2], "->", "→", 1)
	}
	p.Growth = newSheet("growth", cmp.Or(map[int]string{0: "No node group grows", 1: "1 node group grows"}[len(d.ScaleUps)], strconv.Itoa(len(d.ScaleUps))+" node groups grow"), rows)
	p.GrowthNotes = slices.Concat(d.sizeLines(), d.costLines())
}

// searchedSheet marks the rows of what does not run.
func searchedSheet(id, title string, rows [][]string, class func(row int) string) *sheet {
	s := newSheet(id, title, rows)
	s.Searched = true
	for i := range s.Rows {
		s.Classes[i] = class(i)
	}
	return s
}

func (d *Document) problemSheet() *sheet {
	rows := [][]string{{"Problem", "Why"}}
	for _, line := range problemLines(d.Problems, d.NotCreated) {
		rows = append(rows, strings.SplitN(line, ": ", 2))
	}
	return searchedSheet("problems", "Problems", rows, func(int) string { return "bad" })
}

func (d *Document) rolloutSheet() *sheet {
	rows := rolloutRows(d.Rollouts)
	return searchedSheet("rollouts", "Rollouts", rows, func(i int) string {
		return map[controllers.RolloutState]string{controllers.RolloutStuck: "bad", controllers.RolloutInProgress: "warn"}[controllers.RolloutState(rows[1+i][1])]
	})
}

func (d *Document) jobSheet() *sheet {
	rows := [][]string{{"Job", "Pods", "State", "Why"}}
	batches := d.jobBatches()
	for _, b := range batches {
		why := strings.Join(jobFacts(b.Job), "; ")
		if b.NeverFits {
			why = "Wasted quota: " + why
		}
		rows = append(rows, []string{words.Some(b.names, len(b.onPage())), strconv.Itoa(b.Pods), jobStatus(b.Job), why})
	}
	return searchedSheet("jobs", "Queued Jobs", rows, func(i int) string { return jobStyle(batches[i].Job).class() })
}

// onPage cuts only the names of Jobs that run.
func (b *jobBatch) onPage() []string {
	if jobStyle(b.Job) == plain {
		return first(b.names, mostAdmitted)
	}
	return b.names
}

func jobStyle(job queueing.Job) style {
	switch {
	case job.NeverFits || job.State == queueing.Inadmissible:
		return red
	case stillQueued(job):
		return yellow
	}
	return plain
}

func (d *Document) requestSheet() *sheet {
	rows := [][]string{{"Request", "Pods", "Answer", "Why"}}
	for _, answer := range d.ProvisioningRequests {
		rows = append(rows, []string{answer.Request, strconv.Itoa(answer.Pods), answer.Reason, answer.Detail})
	}
	return searchedSheet("requests", "ProvisioningRequests", rows, func(i int) string {
		return map[bool]string{false: "bad"}[d.ProvisioningRequests[i].Provisioned]
	})
}

// addLoops has the expander's ranking for each loop.
func (p *page) addLoops(d *Document) {
	loops := d.loops()
	p.MoreLoops = max(0, len(loops)-mostLoops)
	for i, l := range first(loops, mostLoops) {
		var growth []string
		for _, up := range l.ScaleUps {
			growth = append(growth, fmt.Sprintf("%s +%d", up.NodeGroup, up.NewSize-up.CurrentSize))
		}
		rows := [][]string{slices.Concat([]string{"Node group", "Nodes", "Pods"}, d.flags.Expanders, []string{"Result"})}
		for _, option := range first(d.ranked(l.Options), mostOptions) {
			row := []string{option.NodeGroup, strconv.Itoa(option.NodeCount), strconv.Itoa(option.PodCount)}
			for _, step := range d.flags.Expanders {
				row = append(row, scoreWords(option, step))
			}
			rows = append(rows, append(row, optionWords(option)))
		}
		s := newSheet("", fmt.Sprintf("%s %d: %s", d.LoopTitle(), i+1, cmp.Or(words.Some(growth, mostNodeGroups), "nothing grows")), rows)
		s.Note = notShown(len(l.Options)-mostOptions, "lower option")
		if len(l.Options) == 0 {
			s.Note = "No expander ran."
		}
		if len(l.Options)+len(growth) > 0 {
			p.Loops = append(p.Loops, s)
		}
	}
}
