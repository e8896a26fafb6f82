package cli

import (
	"bytes"
	"fmt"
	"runtime/debug"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/scaleupsim/scaleupsim/fixtures"
)

func newRootCommand(streams Streams) *cobra.Command {
	root := newSimulateCommand(streams)
	root.Version, root.SilenceErrors, root.SilenceUsage = version(), true, true
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, command.CommandPath())
	})
	root.AddCommand(analysisCommands(streams)...)
	root.AddCommand(newCaptureCommand(streams), newExamplesCommand(streams), newVersionCommand(streams))
	return root
}

func version() string {
	own, kubernetes := "(devel)", "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		own = info.Main.Version
		for _, dependency := range info.Deps {
			if dependency.Path == "k8s.io/kubernetes" {
				kubernetes = dependency.Version
			}
		}
	}
	return fmt.Sprintf("%s, with the scheduler of Kubernetes %s", own, kubernetes)
}

func newVersionCommand(streams Streams) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(streams.Out, "simulate version", version())
			return err
		},
	}
}

func newExamplesCommand(streams Streams) *cobra.Command {
	return &cobra.Command{
		Use:       "examples [NAME]",
		Short:     "List the built-in scenarios, or print one",
		Example:   "  simulate examples\n  simulate examples pack-from-zero > mine.yaml",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: fixtures.ExampleNames(),
		RunE: func(_ *cobra.Command, names []string) error {
			if len(names) == 1 {
				text, err := example(names[0])
				if err == nil {
					_, err = streams.Out.Write(text)
				}
				return err
			}
			list := tabwriter.NewWriter(streams.Out, 0, 0, 2, ' ', 0)
			for _, name := range fixtures.ExampleNames() {
				text, _ := fixtures.ExampleYAML(name)
				comment, _, _ := bytes.Cut(text, []byte{'\n'})
				_, _ = fmt.Fprintf(list, "%s\t%s\n", name, bytes.TrimPrefix(comment, []byte("# ")))
			}
			return list.Flush()
		},
	}
}

func example(name string) ([]byte, error) {
	text, err := fixtures.ExampleYAML(name)
	if err != nil {
		return nil, fmt.Errorf("%w; simulate examples lists them", err)
	}
	return text, nil
}

// oneOf completes a flag with fixed values.
func oneOf(command *cobra.Command, flag string, values ...string) {
	// This fails only for a flag that does not exist.
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}
