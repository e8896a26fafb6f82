package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/progress"
	"github.com/scaleupsim/scaleupsim/internal/report"
)

// output is a command's -o flag.
type output struct {
	streams Streams
	format  string
	formats []string
}

// answer is anything that a command prints. It is its own JSON and YAML.
type answer interface {
	Table(w io.Writer, colour bool) error
}

func addOutputFlag(command *cobra.Command, streams Streams, more ...string) *output {
	o := &output{streams: streams, formats: append([]string{"table", "json", "yaml"}, more...)}
	command.Flags().StringVarP(&o.format, "output", "o", "table", "`FORMAT` of the result: "+strings.Join(o.formats, ", "))
	oneOf(command, "output", o.formats...)
	command.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains(o.formats, o.format) {
			return fmt.Errorf("unknown output format %q: want %s", o.format, strings.Join(o.formats, ", "))
		}
		return nil
	}
	return o
}

// print writes a table, JSON or YAML. For any other format it calls special.
func (o *output) print(ctx context.Context, a answer, special func(io.Writer) error) error {
	progress.Of(ctx).Begin("writing")
	text := bufio.NewWriterSize(untilDone{ctx, o.streams}, 64<<10)
	var err error
	switch o.format {
	case "table":
		err = a.Table(text, o.streams.colour())
	case "json":
		err = report.JSON(text, a)
	case "yaml":
		err = report.YAML(text, a)
	default:
		err = special(text)
	}
	if err != nil {
		return err
	}
	return text.Flush()
}

// untilDone stops a long result when the run is interrupted.
type untilDone struct {
	ctx     context.Context
	streams Streams
}

func (u untilDone) Write(text []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	u.streams.progress.stop()
	return u.streams.Out.Write(text)
}

// quote shows what servers said only beside a table. The other formats are made to be kept or posted, and so are the logs of their runs.
func (o *output) quote(diagnostics diag.List) {
	if o.format != "table" {
		return
	}
	for _, message := range diagnostics.ShownAs(diag.Terminal) {
		o.streams.say("warning: " + message)
	}
}

// printAnyFormat prints an answer to the input and its further paths.
func (o *output) printAnyFormat(ctx context.Context, a paged, in *input, paths []string, changes ...string) error {
	if o.format == "markdown" {
		return o.print(ctx, a, a.Markdown)
	}
	return o.print(ctx, a, in.page(ctx, a, paths, changes...))
}
