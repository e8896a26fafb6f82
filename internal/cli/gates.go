package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scaleupsim/scaleupsim/internal/report"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

var failures = []string{"unschedulable", "deferred", "scale-up"}

// gates turn a result into exit status 1.
type gates struct {
	flags         *pflag.FlagSet
	failOn        []string
	maxNewNodes   int
	maxHourlyCost float64
}

func addGateFlags(command *cobra.Command) *gates {
	g := &gates{flags: command.Flags()}
	g.flags.StringSliceVar(&g.failOn, "fail-on", nil, "exit 1 on any of these `OUTCOMES`: "+strings.Join(failures, ", "))
	g.flags.IntVar(&g.maxNewNodes, "max-new-nodes", 0, "exit 1 if more than `N` nodes are added")
	g.flags.Float64Var(&g.maxHourlyCost, "max-hourly-cost", 0, "exit 1 if the added nodes cost more than `PRICE` an hour")
	oneOf(command, "fail-on", failures...)
	return g
}

func (g *gates) validate() error {
	var errs []error
	if g.flags.Changed("fail-on") && len(g.failOn) == 0 { // Most likely an unset variable, which must not switch a gate off.
		g.failOn = []string{""}
	}
	for i, name := range g.failOn {
		if g.failOn[i] = strings.TrimSpace(name); !slices.Contains(failures, g.failOn[i]) {
			errs = append(errs, fmt.Errorf("--fail-on: unknown outcome %q: want %s", name, strings.Join(failures, ", ")))
		}
	}
	if g.maxNewNodes < 0 {
		errs = append(errs, errors.New("--max-new-nodes must be zero or more"))
	}
	if !(g.maxHourlyCost >= 0) { // NaN too.
		errs = append(errs, errors.New("--max-hourly-cost must be zero or more"))
	}
	return errors.Join(errs...)
}

// judge lists the gates that trip. A cost that cannot be known is an error, so that the gate never passes in silence.
func (g *gates) judge(d *report.Document) ([]string, error) {
	var reasons []string
	stuck, deferred := d.Stuck()
	for i, n := range []int{stuck, deferred, d.Added.Nodes} {
		if n > 0 && slices.Contains(g.failOn, failures[i]) {
			noun := []string{"unschedulable pod", "deferred pod", "new node"}[i]
			reasons = append(reasons, fmt.Sprintf("--fail-on %s: %s", failures[i], words.Count(n, noun)))
		}
	}
	if g.flags.Changed("max-new-nodes") && d.Added.Nodes > g.maxNewNodes {
		reasons = append(reasons, fmt.Sprintf("--max-new-nodes %d: %s", g.maxNewNodes, words.Count(d.Added.Nodes, "new node")))
	}
	if !g.flags.Changed("max-hourly-cost") {
		return reasons, nil
	}
	if unpriced := d.Unpriced(); len(unpriced) > 0 {
		return nil, fmt.Errorf("--max-hourly-cost needs a pricePerHour for each node group that grows, and there is none for %s", words.Some(unpriced, 5))
	}
	if d.HourlyCost != nil && *d.HourlyCost > g.maxHourlyCost {
		reasons = append(reasons, fmt.Sprintf("--max-hourly-cost %v: the new nodes cost %v an hour", g.maxHourlyCost, *d.HourlyCost))
	}
	return reasons, nil
}
