package cli

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scaleupsim/scaleupsim/internal/capture"
	"github.com/scaleupsim/scaleupsim/internal/progress"
)

type captureCommand struct {
	streams Streams
	input   *input
	output  string
}

func newCaptureCommand(streams Streams) *cobra.Command {
	c := &captureCommand{streams: streams}
	command := &cobra.Command{
		Use:   "capture [-f PATH]... [PATH]...",
		Short: "Write a cluster or files as one scenario that replays to the same result",
		Long: `Write a cluster or files as one scenario that replays to the same result, for a bug report or a test.

It holds what scheduling reads: names, labels, requests and constraints. It holds no Secrets,
environment values, commands, or ConfigMaps other than the autoscaler's. Images are kept as digests.`,
		Example: `  simulate capture --context prod -o prod.yaml
  simulate capture -f dump/ --expander priority -o report.json.gz`,
		RunE: func(command *cobra.Command, paths []string) error { return c.run(command.Context(), paths) },
	}
	command.Flags().StringVarP(&c.output, "output", "o", "yaml", "`FILE` to write, which may end in .json or .gz; or yaml or json for standard output")
	c.input = addInputFlags(command, streams)
	return command
}

func (c *captureCommand) run(ctx context.Context, paths []string) error {
	toStandardOutput := c.output == "yaml" || c.output == "json" || c.output == "-"
	if !toStandardOutput {
		c.input.outputs.add(c.output)
	}
	built, err := c.input.load(ctx, c.input.args(), paths...)
	if err != nil {
		return err
	}
	for _, warning := range built.Diagnostics.Warnings() {
		c.streams.say("warning: " + warning)
	}
	name, zipped := strings.CutSuffix(strings.ToLower(c.output), ".gz")
	format := capture.YAML
	if name == "json" || filepath.Ext(name) == ".json" {
		format = capture.JSON
	}
	write := func(w io.Writer) error {
		if zipped {
			zipper := gzip.NewWriter(w)
			return errors.Join(capture.Write(ctx, zipper, format, &built.Scenario), zipper.Close())
		}
		buffer := bufio.NewWriter(w)
		if err := capture.Write(ctx, buffer, format, &built.Scenario); err != nil {
			return err
		}
		return buffer.Flush()
	}
	progress.Of(ctx).Begin("writing")
	if toStandardOutput {
		if isTerminal(c.streams.Out) {
			c.streams.progress.stop()
		}
		return write(c.streams.Out)
	}
	return writeFile(c.output, write)
}
