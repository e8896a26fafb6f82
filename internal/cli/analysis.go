package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scaleupsim/scaleupsim/internal/analysis/fix"
	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/report"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

func analysisCommands(streams Streams) []*cobra.Command {
	return []*cobra.Command{newExplainCommand(streams), newCompareCommand(streams), newDiffCommand(streams), newHeadroomCommand(streams)}
}

type explainCommand struct {
	streams   Streams
	input     *input
	output    *output
	nodeGroup string
}

func newExplainCommand(streams Streams) *cobra.Command {
	e := &explainCommand{streams: streams}
	command := &cobra.Command{
		Use:   "explain ([KIND] NAME | nodes | node/NAME | --node-group NAME) [-f PATH]... [PATH]...",
		Short: "Say why a pod, a node or a node group ended as it did, and what would change that",
		Long: `For a pod, a workload or a queued Job, named [KIND/][NAMESPACE/]NAME or KIND NAME: its outcome,
every obstacle in every node group, the nearest miss first, and changes that were simulated and place it.

For nodes, or node/NAME: whether scale-down removes each and when, or why it stays, what that costs,
and changes that were simulated and free it.

For a node group: its new node, why it is skipped, its expander scores, and what it balances with.`,
		Example: `  simulate explain whole-node --example template-daemonset-overhead
  simulate explain shop/checkout -f cluster.yaml
  simulate explain pod web-7c9f5-x2kfp -n shop --current-context
  simulate explain nodes -f cluster.yaml
  simulate explain --node-group general-b --example balance-broken-by-label`,
		SuggestFor: []string{"describe", "why"},
		Args:       cobra.ArbitraryArgs,
		RunE:       func(command *cobra.Command, args []string) error { return e.run(command.Context(), args) },
	}
	command.Flags().StringVar(&e.nodeGroup, "node-group", "", "explain the node group of this `NAME`, id or pool")
	e.output = addOutputFlag(command, streams)
	e.input = addInputFlags(command, streams)
	command.Flags().Lookup("namespace").Usage = "`NAMESPACE` of the pod or workload (default: any), and of the manifests that name none"
	return command
}

func (e *explainCommand) run(ctx context.Context, paths []string) error {
	name := ""
	if e.nodeGroup == "" {
		if len(paths) == 0 {
			return errors.New("say what to explain: a pod, a workload, a queued Job, nodes, node/NAME or --node-group NAME (see simulate explain --help)")
		}
		// Before a path, a word such as job is a workload's own name.
		name = paths[0]
		paths = paths[1:]
		if len(paths) > 0 && (report.IsKind(name) || isNodeKind(name)) && !isPath(paths[0]) {
			name += "/" + paths[0]
			paths = paths[1:]
		}
	}
	loaded, err := e.input.load(ctx, e.input.args(), paths...)
	if err != nil {
		return err
	}
	if kind, node, named := strings.Cut(name, "/"); isNodeKind(kind) && !strings.Contains(node, "/") && (!named || node != "") {
		return e.explainNodes(ctx, loaded, node)
	}
	document, explanation, err := e.explain(ctx, loaded, name)
	if err != nil {
		return err
	}
	e.streams.warn(document.Incomplete, document.Warnings, document.PassedOver)
	e.output.quote(loaded.Diagnostics)
	return e.output.print(ctx, explanation, nil)
}

func (e *explainCommand) explain(ctx context.Context, loaded *run.Prepared, name string) (*report.Document, answer, error) {
	outcome, err := loaded.Outcome(ctx, result.Extras{Findings: e.nodeGroup != ""})
	if err != nil {
		return nil, nil, err
	}
	document := report.NewDocument(outcome)
	if e.nodeGroup != "" {
		explanation, err := document.ExplainGroup(e.nodeGroup)
		return document, explanation, err
	}
	subject, err := document.Find(name, e.input.namespace)
	if err != nil {
		return nil, nil, err
	}
	outcome, err = outcome.Finished.Outcome(ctx, outcome.Status, result.Extras{Fixes: true, Findings: true, FixScope: fix.Scope{Focus: subject.Has}})
	if err != nil {
		return nil, nil, err
	}
	explanation, err := report.NewDocument(outcome).Explain(ctx, subject)
	return document, explanation, err
}

// isNodeKind takes the words that kubectl does.
func isNodeKind(word string) bool {
	return slices.Contains([]string{"nodes", "node", "no"}, strings.ToLower(word))
}

// explainNodes takes an empty name for all.
func (e *explainCommand) explainNodes(ctx context.Context, loaded *run.Prepared, node string) error {
	answer, err := loaded.ExplainNodes(ctx, node)
	if err != nil {
		return err
	}
	explanation := report.NewNodesExplanation(loaded, answer, node != "")
	e.streams.warn(explanation.Incomplete, explanation.Warnings, loaded.PassedOver)
	e.output.quote(loaded.Diagnostics)
	return e.output.print(ctx, explanation, nil)
}
