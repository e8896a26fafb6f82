package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/scaleupsim/scaleupsim/internal/report"
	"github.com/scaleupsim/scaleupsim/internal/scenario"
)

var outputFormats = []string{"table", "json", "yaml"}

type simulateCommand struct {
	streams  Streams
	input    *input
	output   string
	timings  bool
	profiles profiles
}

func newSimulateCommand(streams Streams) *cobra.Command {
	s := &simulateCommand{streams: streams}
	command := &cobra.Command{
		Use:   "simulate [-f PATH]... [PATH]...",
		Short: "Predict the Cluster Autoscaler's scale-up, with a reason for every pod",
		Long: `Predict the Cluster Autoscaler's scale-up from Kubernetes objects in YAML or JSON:
which node groups grow, which pods trigger that, which stay Pending, and why.

Exit status: 0 if it ran, 1 if a gate tripped, 2 for bad input or usage.`,
		Example: `  simulate --example skipped-must-not-leak
  simulate -f cluster.yaml -f change.yaml --until-stable
  kubectl get nodes,pods,ds,deploy,cm,pv,pvc,sc -A -o yaml | simulate -f - -o json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, paths []string) error {
			return s.profiles.around(func() error { return s.run(command.Context(), paths) })
		},
	}
	command.Flags().StringVarP(&s.output, "output", "o", "table", "`FORMAT` of the result: "+strings.Join(outputFormats, ", "))
	s.input = addInputFlags(command, streams)
	command.Flags().BoolVar(&s.timings, "timings", false, "add the time taken to the result")
	s.profiles.addFlags(command.Flags())
	oneOf(command, "output", outputFormats...)
	return command
}

func (s *simulateCommand) run(ctx context.Context, paths []string) error {
	if !slices.Contains(outputFormats, s.output) {
		return fmt.Errorf("unknown output format %q: want %s", s.output, strings.Join(outputFormats, ", "))
	}
	started := time.Now()
	loaded, err := s.input.load(ctx, paths...)
	if err != nil {
		return err
	}
	loadTime := time.Since(started)
	document, err := s.streams.simulate(ctx, loaded)
	if err != nil {
		return err
	}
	if s.timings {
		document.Timings = &report.Timings{LoadSeconds: loadTime.Seconds(), SimulateSeconds: (time.Since(started) - loadTime).Seconds()}
	}
	s.streams.warn(document)

	var text bytes.Buffer // Nothing is printed unless all of it can be.
	switch s.output {
	case "json":
		err = report.JSON(&text, document)
	case "yaml":
		err = report.YAML(&text, document)
	default:
		err = report.Table(&text, document, s.streams.colour())
	}
	if err = cmp.Or(err, ctx.Err()); err == nil {
		_, err = text.WriteTo(s.streams.Out)
	}
	return err
}

// simulate is the one way from a scenario to its result, for every command.
func (s Streams) simulate(ctx context.Context, loaded *scenario.Scenario) (*report.Document, error) {
	defer s.startProgress("simulating").stop()
	outcome, err := loaded.Simulate(ctx)
	if err != nil {
		return nil, err
	}
	return &report.Document{Outcome: outcome, PassedOver: loaded.PassedOver, Input: &loaded.Input}, nil
}

func (s Streams) warn(document *report.Document) {
	for _, warning := range document.Warnings {
		s.say("warning: " + warning)
	}
	var passed []string
	for _, kind := range slices.Sorted(maps.Keys(document.PassedOver)) {
		passed = append(passed, fmt.Sprintf("%d %s", document.PassedOver[kind], kind))
	}
	if len(passed) > 0 {
		s.say("note: passed over " + strings.Join(passed, ", "))
	}
}
