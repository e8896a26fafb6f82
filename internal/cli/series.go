package cli

import (
	"context"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

// series is the answer of a command that runs one input many times.
type series struct {
	paged    paged
	warnings []string
	// status matters only under a gate.
	status verdict.Status
}

// conclude prints it, and gives the exit status.
func (s series) conclude(ctx context.Context, o *output, in *input, paths []string, loaded *run.Prepared, gates verdict.Gates) error {
	o.streams.warn(loaded.Diagnostics.Incomplete(), s.warnings, loaded.PassedOver)
	if err := o.printAnyFormat(ctx, s.paged, in, paths); err != nil || !gates.Given() {
		return err
	}
	return o.streams.enforce(s.status, gates)
}
