package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func newRootCommand(streams Streams) *cobra.Command {
	root := newSimulateCommand(streams)
	root.Version = version()
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		// The flag may belong to a command that was mistyped.
		return cmp.Or(mistypedCommand(command, command.Flags().Args()), fmt.Errorf("%w (see %s --help)", err, command.CommandPath()))
	})
	root.AddCommand(analysisCommands(streams)...)
	root.AddCommand(newCaptureCommand(streams), newExamplesCommand(streams), newVersionCommand(streams))
	setHelp(root, streams)
	return root
}

func version() string {
	own := "(devel)"
	kubernetes := "unknown"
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
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(streams.Out, command.Root().DisplayName(), "version", version())
			return err
		},
	}
}

// oneOf completes a flag with fixed values.
func oneOf(command *cobra.Command, flag string, values ...string) {
	// This fails only for a flag that does not exist.
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}
