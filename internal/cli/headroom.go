package cli

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/report"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

type headroomCommand struct {
	input  *input
	output *output
	gates  *gateFlags
}

func newHeadroomCommand(streams Streams) *cobra.Command {
	h := &headroomCommand{}
	command := &cobra.Command{
		Use:   "headroom [KIND/[NAMESPACE/]NAME] [-f PATH]... [PATH]...",
		Short: "Find how many replicas a workload has room for, and what stops the next",
		Long: `Find how many replicas of a workload fit the nodes there are, and how many at most with scale-up:
the largest count with which --fail-on pending passes. Say what stops the next one, and what lifts that.
With no name, set the target of every HPA against its maxReplicas.

The what-if flags apply to every run, and --max-new-nodes and --max-hourly-cost bound the search.
With a gate, the exit status is 1 if today's replicas do not fit or an HPA's target falls short, and 2 if it cannot know.`,
		Example: `  simulate headroom deployment/shop/web -f cluster.yaml
  simulate headroom deployment/shop/web -f cluster.yaml --outage topology.kubernetes.io/zone=a
  simulate headroom --current-context --fail-on pending`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, args []string) error { return h.run(command.Context(), args) },
	}
	h.output = addOutputFlag(command, streams, "markdown", "html")
	h.gates = addGateFlags(command)
	h.input = addInputFlags(command, streams)
	command.Flags().Lookup("namespace").Usage = "`NAMESPACE` of the workload (default: any), and of the manifests that name none"
	return command
}

func (h *headroomCommand) run(ctx context.Context, paths []string) error {
	gates, err := h.gates.parse()
	if err != nil {
		return err
	}
	var name *apiserver.Target
	if len(paths) > 0 && !isPath(paths[0]) {
		target, ok := flags.ParseTarget(paths[0])
		if !ok {
			return fmt.Errorf("%q is no file, and no workload: want KIND/[NAMESPACE/]NAME, such as deployment/shop/web", paths[0])
		}
		target.Namespace = cmp.Or(target.Namespace, h.input.namespace)
		name = &target
		paths = paths[1:]
	}

	loaded, err := h.input.load(ctx, h.input.args(), paths...)
	if err != nil {
		return err
	}
	found, err := searchHeadroom(ctx, loaded, name, gates)
	if err != nil {
		return err
	}
	return found.conclude(ctx, h.output, h.input, paths, loaded, gates)
}

// searchHeadroom takes nil for the target of every HPA.
func searchHeadroom(ctx context.Context, loaded *run.Prepared, name *apiserver.Target, gates verdict.Gates) (series, error) {
	if name == nil {
		return searchReach(ctx, loaded, gates)
	}

	found, err := loaded.Headroom(ctx, *name, gates)
	if err != nil {
		return series{}, err
	}
	answer := report.NewHeadroomReport(loaded, found)
	return series{answer, answer.Warnings, answer.Status}, nil
}

func searchReach(ctx context.Context, loaded *run.Prepared, gates verdict.Gates) (series, error) {
	var mutex sync.Mutex
	shortfalls := map[*controllers.Target]report.TargetReach{}
	reach, err := loaded.Reach(ctx, gates, func(found *run.Headroom) {
		shortfall := report.NewShortfall(found)
		mutex.Lock()
		defer mutex.Unlock()
		shortfalls[found.Target] = shortfall
	})
	if err != nil {
		return series{}, err
	}
	table := report.NewReachReport(loaded, reach, shortfalls)
	return series{table, table.Warnings, table.Status}, nil
}
