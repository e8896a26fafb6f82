package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scaleupsim/scaleupsim/internal/input/flags"
)

// pluginName is "kubectl scaleup" for a program that is installed as kubectl-scaleup, and otherwise empty.
func pluginName(program string) string {
	name, isPlugin := strings.CutPrefix(strings.TrimSuffix(filepath.Base(program), ".exe"), "kubectl-")
	if !isPlugin {
		return ""
	}
	return "kubectl " + name
}

// invocation finds simulate where it starts a command line, and not where it is a verb.
var invocation = regexp.MustCompile(`\bsimulate( -| (?:capture|compare|diff|examples|explain|headroom)\b)`)

// asInvoked has help and messages call the program what its user does.
func (s Streams) asInvoked(text string) string {
	if s.plugin == "" {
		return text
	}
	return invocation.ReplaceAllString(text, s.plugin+"$1")
}

// setHelp is called once the root has all its commands.
func setHelp(root *cobra.Command, streams Streams) {
	if streams.plugin != "" {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: streams.plugin}
		root.CompletionOptions.DisableDefaultCmd = true // A shell completes kubectl, not its plugins.
	}
	for _, command := range append(root.Commands(), root) {
		command.Example = streams.asInvoked(command.Example)
	}
	root.SetUsageFunc(usage)
}

func usage(command *cobra.Command) error {
	var text strings.Builder
	section := func(heading, body string) {
		body = strings.TrimRight(body, " \n")
		if body != "" {
			fmt.Fprintf(&text, "\n%s:\n%s\n", heading, body)
		}
	}
	lines := "  " + command.UseLine()
	commands := ""
	for _, sub := range command.Commands() {
		if sub.IsAvailableCommand() {
			commands += fmt.Sprintf("  %-*s %s\n", sub.NamePadding(), sub.Name(), sub.Short)
		}
	}
	if commands != "" {
		lines += "\n  " + command.CommandPath() + " COMMAND [--help]"
	}
	section("Usage", lines)
	section("Examples", command.Example)
	section("Commands", commands)
	for _, heading := range []string{"", flags.SimulationHeading, flags.AutoscalerHeading, flags.ScaleDownHeading} {
		set := &pflag.FlagSet{}
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flags.Heading(flag) == heading {
				set.AddFlag(flag)
			}
		})
		section(cmp.Or(heading, "Flags"), set.FlagUsages())
	}
	_, err := fmt.Fprint(command.OutOrStderr(), strings.TrimPrefix(text.String(), "\n"))
	return err
}

// mistypedCommand looks at the first argument, which the root command would take for a path.
func mistypedCommand(command *cobra.Command, args []string) error {
	if command.HasParent() || len(args) == 0 || args[0] == "" || isPath(args[0]) {
		return nil
	}
	command.SuggestionsMinimumDistance = 2
	names := command.SuggestionsFor(args[0])
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("%s: no such file or command; did you mean %s %s?", args[0], command.CommandPath(), strings.Join(slices.Compact(names), " or "))
}

func isPath(arg string) bool {
	_, err := os.Stat(arg)
	return err == nil || arg == "-"
}
