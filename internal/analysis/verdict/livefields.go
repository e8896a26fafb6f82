package verdict

import (
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// judgeBothMerges doubts a Pass that rests on live fields being dropped, which kubectl would keep.
func judgeBothMerges(ctx context.Context, run Run, gates Gates, judge func(Run) (concerns, unchanged []concern, err error)) (Status, error) {
	concerns, unchanged, err := judge(run)
	if err != nil || len(run.Dropped) == 0 || slices.ContainsFunc(concerns, isFailure) {
		return newStatus(concerns, unchanged, gates), err
	}
	kept, err := run.RerunKeepingLiveFields(ctx)
	if err != nil {
		return Status{}, err
	}
	ifKept, _, err := judge(kept)
	for _, d := range blamed(run.Dropped, ifKept) {
		concerns = append(concerns, concern{Diagnostic: d, amount: 1})
	}
	return newStatus(concerns, unchanged, gates), err
}

func isFailure(c concern) bool { return c.Kind.Effect() == diag.Failure }

// blamed are the dropped fields of the workloads that fail. If it is others that fail, any may be the cause.
func blamed(dropped diag.List, concerns []concern) diag.List {
	if !slices.ContainsFunc(concerns, isFailure) {
		return nil
	}
	var own diag.List
	for _, d := range dropped {
		if slices.ContainsFunc(concerns, func(c concern) bool { return isFailure(c) && slices.Contains(c.Subjects, d.Subjects[0]) }) {
			own.Add(d)
		}
	}
	if len(own) == 0 {
		return dropped
	}
	return own
}
