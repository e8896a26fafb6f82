package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/run"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Comparison sets the expanders side by side, each run until the cluster is at rest.
type Comparison struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Expanders starts with the one that the input configures.
	Expanders []ExpanderRun `json:"expanders"`
	// NotRun says, by expander, what the input lacks for it.
	NotRun     map[string]string `json:"notRun"`
	Warnings   []string          `json:"warnings"`
	Incomplete []string          `json:"incomplete"`
	// ScaleDownUnknown says which facts the input lacks for a settled cost.
	ScaleDownUnknown []string `json:"scaleDownUnknown,omitempty"`

	prepared *run.Prepared
	// outlook is that of the current expander.
	outlook remark
	// badEndings has the expanders for which more is wrong than PodsLeft shows, by how their run ends.
	badEndings map[string][]string
	names      shortNames
}

// ExpanderRun is how one expander, or chain of them, did.
type ExpanderRun struct {
	Expander   string   `json:"expander"`
	Current    bool     `json:"current"`
	Added      Added    `json:"added"`
	HourlyCost *float64 `json:"hourlyCost,omitempty"`
	// SettledCost is the whole cluster's, once scale-down has run its course.
	SettledCost *cost.Cost         `json:"settledCost,omitempty"`
	Waste       float64            `json:"waste"`
	PodsLeft    int                `json:"podsLeft"`
	Loops       int                `json:"loops"`
	Tied        bool               `json:"tied"`
	ScaleUps    []decision.ScaleUp `json:"scaleUps"`
}

// NewComparison takes the configured expander's outcome first.
func NewComparison(outcomes []*run.Outcome, notRun map[string]string) *Comparison {
	c := &Comparison{APIVersion: outcomes[0].APIVersion, Kind: "Comparison", NotRun: notRun, badEndings: map[string][]string{}}
	for _, outcome := range outcomes {
		c.add(NewDocument(outcome))
	}
	return c
}

func (c *Comparison) add(d *Document) {
	if len(c.Expanders) == 0 {
		c.prepared = d.Finished.Prepared
		c.outlook = d.statusLines()[0]
	}
	c.Expanders = append(c.Expanders, ExpanderRun{
		Expander: strings.Join(d.flags.Expanders, ","), Current: len(c.Expanders) == 0,
		Added: d.Added, HourlyCost: d.HourlyCost, SettledCost: d.settledCost(), Waste: d.Added.waste(), PodsLeft: d.Finished.History.StuckPods(), Loops: len(d.Loops), ScaleUps: d.ScaleUps,
		Tied: slices.ContainsFunc(d.Loops, func(l timeline.Loop) bool { return len(tiedIn(l)) > 0 }),
	})
	notShown := func(r verdict.Reason) bool {
		return r.Kind != diag.Unschedulable.String() && r.Kind != diag.Deferred.String() && (r.State == verdict.Fail || r.Kind == diag.NotAtRest.String())
	}
	if at := slices.IndexFunc(d.Status.Reasons, notShown); at >= 0 {
		ending := string(d.Status.Reasons[at].State) + ": " + d.Status.Reasons[at].Message
		c.badEndings[ending] = append(c.badEndings[ending], c.Expanders[len(c.Expanders)-1].Expander)
	}
	c.Warnings = union(c.Warnings, d.Warnings)
	c.Incomplete = d.Incomplete
	c.ScaleDownUnknown = union(c.ScaleDownUnknown, d.ScaleDownUnknown)
	c.names = d.names
}

const bySettledCost = "settled cost"

// best goes by the pods left, and then by the first measure that every run has.
func (c *Comparison) best() (_ ExpanderRun, measure string) {
	measure = "waste"
	figure := func(e ExpanderRun) float64 { return e.Waste }
	switch {
	case slices.ContainsFunc(c.Expanders, func(e ExpanderRun) bool { return e.HourlyCost == nil }):
	case slices.ContainsFunc(c.Expanders, func(e ExpanderRun) bool { return e.SettledCost == nil }):
		measure = "cost"
		figure = func(e ExpanderRun) float64 { return *e.HourlyCost }
	default:
		measure = bySettledCost
		figure = func(e ExpanderRun) float64 { return e.SettledCost.HourlyAtLeast }
	}
	return slices.MinFunc(c.Expanders, func(a, b ExpanderRun) int { return cmp.Or(a.PodsLeft-b.PodsLeft, cmp.Compare(figure(a), figure(b))) }), measure
}

func (c *Comparison) headline() remark {
	best, _ := c.best()
	return remark{plain, fmt.Sprintf("Of %s, none does better than %s", words.Count(len(c.Expanders), "expander"), best.Expander)}
}

func union(a, b []string) []string {
	return append(slices.Clip(a), onlyIn(b, a)...)
}

// Table writes the comparison for a terminal.
func (c *Comparison) Table(w io.Writer, colour bool) error {
	return writeComparison(w, &terminal{colour: colour, names: c.names}, c.rows(), c.remarks(), c.Incomplete)
}

func writeComparison(w io.Writer, t *terminal, rows [][]string, remarks []remark, incomplete []string) error {
	t.columns(0, bold, upperTitles(rows))
	t.remarks(remarks)
	t.incomplete(incomplete)
	return t.flush(w)
}

func (c *Comparison) rows() [][]string {
	rows := [][]string{{"Expander", "Nodes", "Cores", "GiB", "GPUs", "Cost/hour", "Settled/month", "Waste", "Pods left", "Loops", "Groups"}}
	for _, e := range c.Expanders {
		name := e.Expander
		hourly := "-"
		settled := "-"
		if e.Current {
			name += " (current)"
		}
		if e.Tied {
			name += " *"
		}
		if e.HourlyCost != nil {
			hourly = money(*e.HourlyCost)
		}
		if e.SettledCost != nil {
			_, settled = costCells(*e.SettledCost)
		}
		var groups []string
		for _, up := range e.ScaleUps {
			groups = append(groups, fmt.Sprintf("%s +%d", up.NodeGroup, up.NewSize-up.CurrentSize))
		}
		rows = append(rows, []string{
			name, strconv.Itoa(e.Added.Nodes), number(e.Added.Cores.Capacity), number(e.Added.MemoryGiB.Capacity), number(e.Added.GPUs.Capacity),
			hourly, settled, percent(e.Waste), strconv.Itoa(e.PodsLeft), strconv.Itoa(e.Loops), words.Some(groups, 3),
		})
	}
	return rows
}

func (c *Comparison) remarks() []remark {
	remarks := []remark{{dim, "Each ran as with --until-stable. Waste is the unrequested share of the added cores and memory."}}
	if best, measure := c.best(); measure == bySettledCost {
		remarks = append(remarks, remark{plain, "By the pods left, and then by the whole cluster's settled cost, none does better than " + best.Expander + "."})
	}
	remarks = append(remarks, unknownScaleDownLines(c.ScaleDownUnknown, yellow)...)
	for _, ending := range slices.Sorted(maps.Keys(c.badEndings)) {
		remarks = append(remarks, remark{red, fmt.Sprintf("With %s. %s", strings.Join(c.badEndings[ending], ", "), ending)})
	}
	if slices.ContainsFunc(c.Expanders, func(e ExpanderRun) bool { return e.Tied }) {
		remarks = append(remarks, remark{dim, "* met a tie, which the autoscaler breaks at random, and --seed does here."})
	}
	for _, name := range decision.ExpanderNames {
		if lack := c.NotRun[name]; lack != "" {
			remarks = append(remarks, remark{dim, name + " was not run: " + lack + "."})
		}
	}
	return remarks
}
