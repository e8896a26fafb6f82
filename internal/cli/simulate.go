package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/input/live"
	"github.com/scaleupsim/scaleupsim/internal/report"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

type simulateCommand struct {
	streams  Streams
	input    *input
	output   *output
	gates    *gateFlags
	timings  bool
	profiles profiles
}

func newSimulateCommand(streams Streams) *cobra.Command {
	s := &simulateCommand{streams: streams}
	command := &cobra.Command{
		Use:   "simulate [-f PATH]... [PATH]...",
		Short: "Predict the Cluster Autoscaler's scale-up and scale-down, with a reason for every pod and node",
		Long: `Predict the Cluster Autoscaler's decisions from Kubernetes objects in YAML or JSON:
which node groups grow, which pods trigger that, which stay Pending, and why.
With --until-stable it goes on to scale-down: which nodes go, and what the cluster then costs.

The first line is the verdict: Pass, Fail or Unknown. A gate implies --until-stable.
Exit status: 0 if it ran, 1 if a gate fails, 2 if a gate cannot know, or for bad input or usage.`,
		Example: `  simulate --example skipped-must-not-leak
  simulate --current-context
  simulate -f cluster.yaml -f change.yaml --fail-on pending
  simulate -f cluster.yaml --until-stable --outage topology.kubernetes.io/zone=a --node-boot-time 2m --runs 20
  simulate -f cluster.yaml -o html > report.html
  ` + live.KubectlGet() + " | simulate -f -",
		Args: mistypedCommand,
		RunE: func(command *cobra.Command, paths []string) error {
			return s.profiles.around(&s.input.outputs, func() error { return s.run(command.Context(), paths) })
		},
	}
	s.output = addOutputFlag(command, streams, "markdown", "html")
	s.gates = addGateFlags(command)
	s.input = addInputFlags(command, streams)
	command.Flags().BoolVar(&s.timings, "timings", false, "add the time taken to the result")
	s.profiles.addFlags(command.Flags())
	return command
}

func (s *simulateCommand) run(ctx context.Context, paths []string) error {
	gates, err := s.gates.parse()
	if err != nil {
		return err
	}
	args := s.input.args()
	if gates.Given() {
		args = toTheEnd(args)
	}
	started := time.Now()
	loaded, err := s.input.load(ctx, args, paths...)
	if err != nil {
		return err
	}
	document, err := s.simulate(ctx, loaded, gates, time.Since(started))
	if err != nil {
		return err
	}
	s.output.quote(loaded.Diagnostics)
	s.streams.warn(document.Incomplete, document.Warnings, document.PassedOver)
	if err := s.output.printAnyFormat(ctx, document, s.input, paths); err != nil {
		return err
	}
	return s.streams.enforce(document.Status, gates)
}

func (s *simulateCommand) simulate(ctx context.Context, loaded *run.Prepared, gates verdict.Gates, loadTime time.Duration) (*report.Document, error) {
	// The other formats work out only the details that they show.
	extras := result.Extras{Details: s.output.format == "json" || s.output.format == "yaml", Fixes: true, Findings: true}
	started := time.Now()
	var simulateTime time.Duration
	outcome, err := loaded.GatedOutcome(ctx, gates, extras, func() { simulateTime = time.Since(started) })
	if err != nil {
		return nil, err
	}
	document := report.NewDocument(outcome)
	if s.timings {
		document.Timings = &report.Timings{
			LoadSeconds: loadTime.Seconds(), SimulateSeconds: simulateTime.Seconds(), ExplainSeconds: (time.Since(started) - simulateTime).Seconds(),
		}
	}
	return document, nil
}

func (s Streams) warn(incomplete, warnings []string, passedOver map[string]int) {
	for _, cause := range incomplete {
		s.say("warning: incomplete input: " + cause)
	}
	for _, warning := range warnings {
		s.say("warning: " + warning)
	}
	var passed []string
	for _, kind := range slices.Sorted(maps.Keys(passedOver)) {
		passed = append(passed, fmt.Sprintf("%d %s", passedOver[kind], kind))
	}
	if len(passed) > 0 {
		s.say("note: passed over " + strings.Join(passed, ", "))
	}
}
