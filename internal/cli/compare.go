package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/scaleupsim/scaleupsim/internal/report"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

type compareCommand struct {
	streams       Streams
	input         *input
	output        *output
	instanceTypes []string
	nodeGroup     string
}

func newCompareCommand(streams Streams) *cobra.Command {
	c := &compareCommand{streams: streams}
	command := &cobra.Command{
		Use:   "compare [--instance-types TYPE,...] [-f PATH]... [PATH]...",
		Short: "Set expanders or instance types side by side: nodes, cost, waste and pods left",
		Long: `Run the configured expander and each built-in one until the cluster is at rest, and set the results side by side.
With --instance-types, run each type instead, and rank them. Nodes of another type are replaced, as by a drain.`,
		Example: `  simulate compare --example expander-price
  simulate compare -f cluster.yaml --expander priority,least-waste
  simulate compare -f cluster.yaml --node-group web --instance-types 'c6i.2xlarge,m6*'`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, paths []string) error {
			if len(c.instanceTypes) == 0 && (c.nodeGroup != "" || command.Flags().Changed("instance-types")) {
				return errors.New("say which types to compare, as in --instance-types c6i.2xlarge,m6i.2xlarge")
			}
			return c.run(command.Context(), paths)
		},
	}
	command.Flags().StringSliceVar(&c.instanceTypes, "instance-types", nil, "rank these instance `TYPES`, or those that fit patterns such as m6*")
	command.Flags().StringVar(&c.nodeGroup, "node-group", "", "`NAME` of the node group or pool whose type changes (default: all)")
	c.output = addOutputFlag(command, streams, "html")
	c.input = addInputFlags(command, streams)
	return command
}

func (c *compareCommand) run(ctx context.Context, paths []string) error {
	loaded, err := c.input.load(ctx, c.input.args(), paths...)
	if err != nil {
		return err
	}
	comparison, warnings, err := c.compare(ctx, loaded)
	if err != nil {
		return err
	}
	c.streams.warn(loaded.Diagnostics.Incomplete(), warnings, loaded.PassedOver)
	return c.output.print(ctx, comparison, c.input.page(ctx, comparison, paths))
}

func (c *compareCommand) compare(ctx context.Context, loaded *run.Prepared) (_ paged, warnings []string, err error) {
	defer c.streams.startProgress("simulating").stop()
	if len(c.instanceTypes) > 0 {
		ranking, err := report.CompareTypes(ctx, loaded, c.instanceTypes, c.nodeGroup)
		return ranking, ranking.Warnings, err
	}
	outcomes, notRun, err := loaded.Compare(ctx)
	if err != nil {
		return nil, nil, err
	}
	comparison := report.NewComparison(outcomes, notRun)
	return comparison, comparison.Warnings, nil
}
