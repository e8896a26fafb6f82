package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/report"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

type diffCommand struct {
	streams             Streams
	input               *input
	output              *output
	gates               *gateFlags
	with, before, after []string
	bothSides           bool
}

func newDiffCommand(streams Streams) *cobra.Command {
	d := &diffCommand{streams: streams}
	command := &cobra.Command{
		Use:   "diff (-f BASE --with CHANGE | [-f BASE] --before PATH --after PATH)",
		Short: "Show the nodes, cost and pod outcomes that a change alters",
		Long: `Simulate twice until the cluster has settled, and show what differs. --with lays a change over the input.
--before and --after are two whole inputs, or two versions to lay over a common one.
The what-if flags, such as --scale and --drain, are a change too, alone or with one of those.
With --both-sides they apply before the change too: what does it cost at the peak?

The first line is the verdict on what the change makes worse: Pass, Fail or Unknown.
Exit status: 0 for no difference, 1 for some, 2 for bad input or usage, or input that is cut short.
With a gate: 0 if it passes, 1 if it fails, 2 if it cannot know.`,
		Example: `  simulate diff -f cluster.yaml --with change.yaml
  simulate diff -f cluster.yaml --before main/ --after branch/ --fail-on pending -o markdown`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, paths []string) error { return d.run(command.Context(), paths) },
	}
	command.Flags().StringArrayVar(&d.with, "with", nil, "`PATH` of the change to lay over the input; repeatable")
	command.Flags().StringArrayVar(&d.before, "before", nil, "`PATH` of the old version; repeatable")
	command.Flags().StringArrayVar(&d.after, "after", nil, "`PATH` of the new version; repeatable")
	command.Flags().BoolVar(&d.bothSides, "both-sides", false, "apply the what-if flags before the change too")
	d.output = addOutputFlag(command, streams, "markdown", "html")
	d.gates = addGateFlags(command)
	command.Flags().Lookup("max-hourly-cost").Usage = "exit 1 if the change costs more than `PRICE` an hour, once scale-down has settled"
	d.input = addInputFlags(command, streams)
	return command
}

func (d *diffCommand) run(ctx context.Context, paths []string) error {
	overlaid := len(d.with) > 0
	versions := len(d.before)+len(d.after) > 0
	args := toTheEnd(d.input.args())
	unchanged := slices.DeleteFunc(slices.Clone(args), flags.Arg.IsWhatIf)
	if overlaid && versions || !overlaid && !versions && len(unchanged) == len(args) || versions && (len(d.before) == 0 || len(d.after) == 0) {
		return errors.New("give either --with CHANGE, or both --before PATH and --after PATH, or a what-if flag (see simulate diff --help)")
	}
	if d.bothSides {
		if !overlaid && !versions || len(unchanged) == len(args) {
			return errors.New("--both-sides needs a what-if flag, such as --hpa max, and a change: --with, or --before and --after")
		}
		unchanged = args
	}
	gates, err := d.gates.parse()
	if err != nil {
		return err
	}
	gates.WholeInput = true
	base := &objects.Store{}
	if !versions || d.input.given() || len(paths) > 0 {
		base, err = d.input.read(ctx, paths...)
		if err != nil {
			return err
		}
	}
	before, after, err := d.simulateBoth(ctx, base, unchanged, args)
	if err != nil {
		return err
	}
	diff, err := d.compare(ctx, before, after, gates)
	if err != nil {
		return err
	}
	d.output.quote(after.Prepared.Diagnostics)
	d.streams.warn(diff.Incomplete, diff.Warnings, after.Prepared.PassedOver)
	err = d.output.printAnyFormat(ctx, diff, d.input, paths, labelled("with", d.with), labelled("before", d.before), labelled("after", d.after))
	if err != nil {
		return err
	}
	if err := d.streams.enforce(diff.Status, gates); err != nil {
		return err
	}
	if diff.Changed && !gates.Given() {
		return exitStatus(exitTripped)
	}
	return nil
}

// simulateBoth gives both sides the manifests of --before, as the originals of their merges.
func (d *diffCommand) simulateBoth(ctx context.Context, base *objects.Store, unchanged, args []flags.Arg) (before, after *run.Finished, err error) {
	earlier := base.Clone()
	err = d.input.overlay(ctx, earlier, d.before)
	if err != nil {
		return nil, nil, fmt.Errorf("before the change: %w", err)
	}
	later := base.Clone()
	err = d.input.overlay(ctx, later, slices.Concat(d.with, d.after))
	if err != nil {
		return nil, nil, fmt.Errorf("after the change: %w", err)
	}
	earlier.Previous = earlier.Since(base)
	earlier.Next = later.Since(base)
	later.Previous = earlier.Previous

	before, err = d.simulate(ctx, earlier, unchanged, nil)
	if err != nil {
		return nil, nil, fmt.Errorf("before the change: %w", err)
	}
	after, err = d.simulate(ctx, later, args, before.Prepared)
	if err != nil {
		return nil, nil, fmt.Errorf("after the change: %w", err)
	}
	before, err = before.WithSeed(ctx, after.History.Seed)
	if err != nil {
		return nil, nil, fmt.Errorf("before the change: %w", err)
	}
	return before, after, nil
}

// simulate runs one side. before is nil for the first.
func (d *diffCommand) simulate(ctx context.Context, store *objects.Store, args []flags.Arg, before *run.Prepared) (*run.Finished, error) {
	loaded, err := run.Prepare(ctx, store, args)
	if err != nil {
		return nil, err
	}
	if before != nil {
		loaded.FollowChangedGroups(before)
	}
	return loaded.Simulate(ctx)
}

func (d *diffCommand) compare(ctx context.Context, before, after *run.Finished, gates verdict.Gates) (*report.Diff, error) {
	status, err := verdict.OfChange(ctx, before.Run, after.Run, gates)
	if err != nil {
		return nil, err
	}
	was, err := before.Outcome(ctx, verdict.Status{}, result.Extras{Findings: true})
	if err != nil {
		return nil, err
	}
	is, err := after.Outcome(ctx, status, result.Extras{Fixes: true, Findings: true})
	if err != nil {
		return nil, err
	}
	return report.NewDiff(report.NewDocument(was), report.NewDocument(is)), nil
}
