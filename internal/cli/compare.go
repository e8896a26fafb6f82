package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/report"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

type compareCommand struct {
	streams       Streams
	input         *input
	output        *output
	gates         *gateFlags
	instanceTypes []string
	nodeGroups    []string
	outages       string
}

func newCompareCommand(streams Streams) *cobra.Command {
	c := &compareCommand{streams: streams}
	command := &cobra.Command{
		Use:   "compare [--instance-types TYPE,... | --outages LABEL] [-f PATH]... [PATH]...",
		Short: "Set expanders, instance types or outages side by side",
		Long: `Run the configured expander and each built-in one until the cluster is at rest, and set the results side by side.
With --instance-types, run each type instead, and rank them. The nodes are replaced, as by a drain, for every type alike.

With --outages, run the outage of each value of a node label. The first line is then the verdict on them all.
With a gate, the exit status is 0 if every outage passes, 1 if one fails, and 2 if it cannot know.`,
		Example: `  simulate compare --example expander-price
  simulate compare -f cluster.yaml --expander priority,least-waste
  simulate compare -f cluster.yaml --node-group web --instance-types 'c6i.2xlarge,m6*'
  simulate compare -f cluster.yaml --outages topology.kubernetes.io/zone --fail-on pending`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, paths []string) error {
			gates, err := c.parse(command.Flags())
			if err != nil {
				return err
			}
			return c.run(command.Context(), paths, gates)
		},
	}
	command.Flags().StringSliceVar(&c.instanceTypes, "instance-types", nil, "rank these instance `TYPES`, or those that fit patterns such as m6*")
	command.Flags().StringArrayVar(&c.nodeGroups, "node-group", nil, "`NAME` of a node group or pool whose type changes; repeatable (default: all)")
	command.Flags().StringVar(&c.outages, "outages", "", "try the outage of each value of this node `LABEL`")
	c.output = addOutputFlag(command, streams, "markdown", "html")
	c.gates = addGateFlags(command)
	c.input = addInputFlags(command, streams)
	return command
}

func (c *compareCommand) parse(set *pflag.FlagSet) (verdict.Gates, error) {
	gates, err := c.gates.parse()
	switch {
	case len(c.instanceTypes) == 0 && (set.Changed("node-group") || set.Changed("instance-types")):
		return gates, errors.New("say which types to compare, as in --instance-types c6i.2xlarge,m6i.2xlarge")
	case c.outages == "" && set.Changed("outages"): // Most likely an unset variable.
		return gates, errors.New("--outages needs the key of a node label, such as topology.kubernetes.io/zone")
	case c.outages != "" && len(c.instanceTypes) > 0:
		return gates, errors.New("give either --outages or --instance-types")
	case c.outages == "" && gates.Given():
		return gates, errors.New("a gate needs --outages: expanders and instance types are ranked, and not judged")
	}
	return gates, err
}

func (c *compareCommand) run(ctx context.Context, paths []string, gates verdict.Gates) error {
	loaded, err := c.input.load(ctx, c.input.args(), paths...)
	if err != nil {
		return err
	}
	found, err := c.compare(ctx, loaded, gates)
	if err != nil {
		return err
	}
	return found.conclude(ctx, c.output, c.input, paths, loaded, gates)
}

func (c *compareCommand) compare(ctx context.Context, loaded *run.Prepared, gates verdict.Gates) (series, error) {
	switch {
	case c.outages != "":
		outages, err := loaded.CompareOutages(ctx, c.outages, gates)
		if err != nil {
			return series{}, err
		}
		return series{report.NewOutageComparison(loaded, outages), outages.Warnings, outages.Status}, nil
	case len(c.instanceTypes) > 0:
		return c.compareTypes(ctx, loaded)
	}

	outcomes, notRun, err := loaded.Compare(ctx)
	if err != nil {
		return series{}, err
	}
	comparison := report.NewComparison(outcomes, notRun)
	return series{paged: comparison, warnings: comparison.Warnings}, nil
}

// compareTypes gives the warnings of the cluster as it is.
func (c *compareCommand) compareTypes(ctx context.Context, loaded *run.Prepared) (series, error) {
	var runs []report.TypeRun
	var warnings []string
	search, err := loaded.CompareTypes(ctx, c.instanceTypes, c.nodeGroups, func(name string, groups []string, finished *run.Finished) error {
		runs = append(runs, report.NewTypeRun(name, groups, finished))
		if name != run.AsItIs {
			return nil
		}
		outcome, err := finished.Outcome(ctx, verdict.Status{}, result.Extras{})
		if err != nil {
			return err
		}
		warnings = outcome.Warnings
		return nil
	})
	if err != nil {
		return series{}, err
	}
	return series{paged: report.NewTypeComparison(loaded, search, runs, warnings), warnings: warnings}, nil
}
