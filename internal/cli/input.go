package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scaleupsim/scaleupsim/fixtures"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/live"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/progress"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

// input holds the flags that say what to simulate. Every command that simulates has them.
type input struct {
	streams    Streams
	files      []string
	example    string
	namespace  string
	cluster    live.Target
	simulation *pflag.FlagSet
	outputs    outputFiles
}

func addInputFlags(command *cobra.Command, streams Streams) *input {
	in := &input{streams: streams, simulation: flags.New()}
	set := command.Flags()
	set.SortFlags = false
	set.SetNormalizeFunc(flags.Normalize)
	set.StringArrayVarP(&in.files, "filename", "f", nil, "file or folder `PATH` to read, or - for standard input; repeatable")
	set.StringVarP(&in.namespace, "namespace", "n", "", "`NAMESPACE` of the manifests that name none (default: default)")
	set.StringVar(&in.example, "example", "", "`NAME` of a built-in scenario to read first")
	set.BoolVar(&in.cluster.Current, "current-context", false, "read the cluster of the kubeconfig's current context")
	set.StringVar(&in.cluster.Context, "context", "", "read the cluster of the kubeconfig context `NAME`; files are laid over it")
	set.StringVar(&in.cluster.Kubeconfig, "kubeconfig", "", "read the cluster that this kubeconfig `FILE` points to")
	set.DurationVar(&in.cluster.Timeout, "request-timeout", 20*time.Second, "how long the cluster may take over one request")
	set.AddFlagSet(in.simulation)
	oneOf(command, "example", fixtures.ExampleNames()...)
	oneOf(command, "expander", decision.ExpanderNames...)
	oneOf(command, "engine", "fast", "reference")
	return in
}

// given reports whether a flag names something to read.
func (in *input) given() bool { return in.example != "" || in.cluster.Given() || len(in.files) > 0 }

// args are the flags of the simulation that the command line gives.
func (in *input) args() []flags.Arg { return flags.Given(in.simulation) }

// load reads the input and any further paths into a scenario.
func (in *input) load(ctx context.Context, args []flags.Arg, paths ...string) (*run.Prepared, error) {
	store, err := in.read(ctx, paths...)
	if err != nil {
		return nil, err
	}
	return in.build(ctx, store, args)
}

// read gathers the example, then the cluster, then the files, then any further paths.
func (in *input) read(ctx context.Context, paths ...string) (*objects.Store, error) {
	store := &objects.Store{}
	paths = slices.Concat(in.files, paths)
	if len(paths) == 0 && !in.given() {
		return nil, errors.New("nothing to simulate: give -f PATH, --current-context or --context NAME, or try --example skipped-must-not-leak (see --help)")
	}
	if err := in.refuseOutputs(paths); err != nil {
		return nil, err
	}
	if in.example != "" {
		text, err := example(in.example)
		if err == nil {
			err = store.Read(ctx, manifest.FromBytes(in.example+".yaml", text))
		}
		if err != nil {
			return nil, err
		}
	}
	if in.cluster.Given() {
		if err := in.readCluster(ctx, store); err != nil {
			return nil, err
		}
	}
	return store, in.overlay(ctx, store, paths)
}

func (in *input) readCluster(ctx context.Context, store *objects.Store) error {
	progress.Of(ctx).Begin("reading the cluster")
	return live.Read(ctx, in.cluster, store, func(list manifest.Source) error {
		return store.Read(ctx, counting(ctx, list)...)
	})
}

// overlay lays the objects of some paths over a store.
func (in *input) overlay(ctx context.Context, store *objects.Store, paths []string) error {
	if problems := validation.IsDNS1123Label(in.namespace); in.namespace != "" && len(problems) > 0 {
		return fmt.Errorf("--namespace %s: %s", in.namespace, problems[0])
	}
	store.Namespace = in.namespace
	var sources []manifest.Source
	for _, path := range paths {
		if path == "-" {
			sources = append(sources, manifest.FromReader("stdin", in.streams.In))
			continue
		}
		found, err := manifest.FromPath(path)
		if err != nil {
			return err
		}
		sources = append(sources, found...)
	}
	progress.Of(ctx).Begin("reading")
	return store.Read(ctx, counting(ctx, sources...)...)
}

func (in *input) build(ctx context.Context, store *objects.Store, args []flags.Arg) (*run.Prepared, error) {
	if causes := store.Diagnostics.Incomplete(); len(store.Entries) == 0 && len(causes) > 0 {
		return nil, fmt.Errorf("the input holds nothing to simulate: %s", strings.Join(causes, "; "))
	}
	prepared, err := run.Prepare(ctx, store, args)
	if err != nil {
		return nil, err
	}
	// An Autoscaler object can name this file, so it is known only now.
	err = in.outputs.refuse(prepared.SchedulerConfig)
	in.outputs.cleared = err == nil
	return prepared, err
}
