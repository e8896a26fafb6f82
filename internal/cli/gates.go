package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// gateFlags say which verdicts end in exit status 1 or 2.
type gateFlags struct {
	flags           *pflag.FlagSet
	failOn          []string
	maxNewNodes     int
	maxHourlyCost   float64
	allowIncomplete bool
}

func addGateFlags(command *cobra.Command) *gateFlags {
	g := &gateFlags{flags: command.Flags()}
	g.flags.StringSliceVar(&g.failOn, "fail-on", nil, "exit 1 on any of these `OUTCOMES`: "+strings.Join(verdict.Outcomes, ", "))
	g.flags.IntVar(&g.maxNewNodes, "max-new-nodes", 0, "exit 1 if more than `N` nodes are added")
	g.flags.Float64Var(&g.maxHourlyCost, "max-hourly-cost", 0, "exit 1 if the added nodes cost more than `PRICE` an hour")
	g.flags.BoolVar(&g.allowIncomplete, "allow-incomplete", false, "let a gate pass although the verdict is Unknown")
	oneOf(command, "fail-on", verdict.Outcomes...)
	return g
}

func (g *gateFlags) parse() (verdict.Gates, error) {
	gates := verdict.Gates{AllowIncomplete: g.allowIncomplete}
	var errs []error
	names := g.failOn
	if g.flags.Changed("fail-on") && len(names) == 0 { // Most likely an unset variable, which must not switch a gate off.
		names = []string{""}
	}
	for _, name := range names {
		outcome := strings.TrimSpace(name)
		if !slices.Contains(verdict.Outcomes, outcome) {
			errs = append(errs, fmt.Errorf("--fail-on: unknown outcome %q: want %s", name, strings.Join(verdict.Outcomes, ", ")))
		}
		gates.FailOn = append(gates.FailOn, outcome)
	}
	if g.flags.Changed("max-new-nodes") {
		gates.MaxNewNodes = &g.maxNewNodes
	}
	if g.flags.Changed("max-hourly-cost") {
		gates.MaxHourlyCost = &g.maxHourlyCost
	}
	if slices.Contains(gates.FailOn, verdict.FailOnNone) && !gates.Given() {
		errs = append(errs, errors.New("--fail-on none is for a limit, such as --max-new-nodes; alone it is no gate"))
	}
	if g.maxNewNodes < 0 {
		errs = append(errs, errors.New("--max-new-nodes must be zero or more"))
	}
	if !(g.maxHourlyCost >= 0) { // NaN too.
		errs = append(errs, errors.New("--max-hourly-cost must be zero or more"))
	}
	return gates, errors.Join(errs...)
}

// toTheEnd adds --until-stable, unless the command line says otherwise.
func toTheEnd(args []flags.Arg) []flags.Arg {
	return flags.Overlay([]flags.Arg{{Name: "until-stable", Value: "true"}}, args)
}

// exitStatus is no failure to run: the result was printed, and this is what it means.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprint("exit status ", int(e)) }

// Standard error names this many of the reasons that stop a gate.
const mostBlocking = 10

// enforce turns the verdict into the exit status, and says on standard error what stops a gate.
func (s Streams) enforce(status verdict.Status, gates verdict.Gates) error {
	blocking := verdict.Blocking(status)
	if len(blocking) == 0 {
		if status.State == verdict.Fail && gates.Given() {
			s.say("note: --fail-on leaves this failure out; --fail-on pending covers all")
		}
		return nil
	}
	label := "failed: "
	code := exitStatus(exitTripped)
	if blocking[0].State == verdict.Unknown {
		label = "unknown: "
		code = exitBadInput
	}
	for _, reason := range blocking[:min(len(blocking), mostBlocking)] {
		s.say(label + strings.Join(reason.Gates, ", ") + ": " + reason.Message)
	}
	if more := len(blocking) - mostBlocking; more > 0 {
		s.say(label + "and " + words.Count(more, "more reason"))
	}
	if code == exitBadInput && !slices.ContainsFunc(blocking, verdict.LeavesNoAnswer) {
		s.say("note: the answer could be a false all-clear; --allow-incomplete accepts that")
	}
	return code
}
