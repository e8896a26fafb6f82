package report

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/flags"
	"github.com/scaleupsim/scaleupsim/internal/scenario"
	"github.com/scaleupsim/scaleupsim/internal/words"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// Comparison sets the expanders side by side, each run until nothing grows.
type Comparison struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Expanders starts with the one that the input configures.
	Expanders []Contender `json:"expanders"`
	// NotRun says, by expander, what the input lacks for it.
	NotRun   map[string]string `json:"notRun"`
	Warnings []string          `json:"warnings"`
}

// Contender is how one expander, or chain of them, did.
type Contender struct {
	Expander   string                 `json:"expander"`
	Current    bool                   `json:"current"`
	Added      Added                  `json:"added"`
	HourlyCost *float64               `json:"hourlyCost,omitempty"`
	Waste      float64                `json:"waste"`
	PodsLeft   int                    `json:"podsLeft"`
	Loops      int                    `json:"loops"`
	Tied       bool                   `json:"tied"`
	ScaleUps   []orchestrator.ScaleUp `json:"scaleUps"`
}

// Compare leaves the scenario as it is.
func Compare(ctx context.Context, loaded *scenario.Scenario) (*Comparison, error) {
	variant := *loaded
	variant.Options.UntilStable = true
	if variant.Options.Scheduler == nil {
		var err error
		if variant.Options.Scheduler, err = simulator.NewScheduler(ctx, simulator.SchedulerOptions{}); err != nil {
			return nil, err
		}
	}
	current, err := Simulate(ctx, &variant)
	if err != nil {
		return nil, err
	}
	c := &Comparison{APIVersion: current.APIVersion, Kind: "Comparison", NotRun: map[string]string{}, Warnings: current.Warnings}
	c.enter(current)
	for _, name := range flags.Expanders {
		switch {
		case name == c.Expanders[0].Expander:
		case name == "priority" && loaded.Input.Priorities == nil:
			c.NotRun[name] = "the input has no ConfigMap " + scenario.PrioritiesName
		case name == "price" && !slices.ContainsFunc(current.NodeGroups, func(s orchestrator.NodeGroupStatus) bool { return s.PricePerHour != nil }):
			c.NotRun[name] = "no node group has a pricePerHour"
		default:
			variant.Options.Expanders = []string{name}
			other, err := Simulate(ctx, &variant)
			if err != nil {
				return nil, fmt.Errorf("expander %s: %w", name, err)
			}
			c.enter(other)
		}
	}
	return c, nil
}

func (c *Comparison) enter(d *Document) {
	stuck, later := d.Stuck()
	c.Expanders = append(c.Expanders, Contender{
		Expander: strings.Join(d.chain(), ","), Current: len(c.Expanders) == 0,
		Added: d.Added, HourlyCost: d.HourlyCost, Waste: d.Added.waste(), PodsLeft: stuck + later, Loops: len(d.Loops), ScaleUps: d.ScaleUps,
		Tied: slices.ContainsFunc(d.Loops, func(l orchestrator.Loop) bool { return len(tiedIn(l)) > 0 }),
	})
	c.Warnings = union(c.Warnings, d.Warnings)
}

func union(a, b []string) []string {
	return append(slices.Clip(a), slices.DeleteFunc(slices.Clone(b), func(text string) bool { return slices.Contains(a, text) })...)
}

// Table writes the comparison for a terminal.
func (c *Comparison) Table(w io.Writer, colour bool) error {
	t := &terminal{colour: colour}
	rows := [][]string{{"EXPANDER", "NODES", "CORES", "GIB", "GPUS", "COST/HOUR", "WASTE", "PODS LEFT", "LOOPS", "GROUPS"}}
	tied := false
	for _, e := range c.Expanders {
		name, cost := e.Expander, "-"
		if e.Current {
			name += " (current)"
		}
		if e.Tied {
			name, tied = name+" *", true
		}
		if e.HourlyCost != nil {
			cost = money(*e.HourlyCost)
		}
		var groups []string
		for _, up := range e.ScaleUps {
			groups = append(groups, fmt.Sprintf("%s +%d", up.NodeGroup, up.NewSize-up.CurrentSize))
		}
		rows = append(rows, []string{
			name, strconv.Itoa(e.Added.Nodes), number(e.Added.Cores.Capacity), number(e.Added.MemoryGiB.Capacity), number(e.Added.GPUs.Capacity),
			cost, percent(e.Waste), strconv.Itoa(e.PodsLeft), strconv.Itoa(e.Loops), words.Some(groups, 3),
		})
	}
	t.columns(0, bold, rows)
	t.heading(dim, "Each ran until nothing grew. Waste is the unrequested share of the added cores and memory.")
	if tied {
		t.linef(dim, "* met a tie, which the autoscaler breaks at random, and --seed does here.")
	}
	for _, name := range flags.Expanders {
		if lack := c.NotRun[name]; lack != "" {
			t.linef(dim, "%s was not run: %s.", name, lack)
		}
	}
	return t.flush(w)
}
