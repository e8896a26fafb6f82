package run

import (
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// change is the input as it was given, and as the API server has it before anything is deleted.
type change struct {
	given       *objects.Store
	commandLine []flags.Arg
	apiserver.Applied
	// before is the earlier side of a diff, or nil.
	before *Prepared
	// deletesNothing gives the cluster as a pre-hook finds it.
	deletesNothing bool
}

// changeWith has more values of a repeatable flag, beside those that are in force.
func (p *Prepared) changeWith(name string, values ...string) change {
	args := slices.DeleteFunc(slices.Clone(p.Args), func(arg flags.Arg) bool { return arg.Name != name })
	for _, value := range values {
		args = append(args, flags.Arg{Name: name, Value: value})
	}
	varied := p.change
	varied.commandLine = flags.Overlay(varied.commandLine, args)
	return varied
}

// deleteObjects returns the store without what --after lacks and what --delete names.
func (p *Prepared) deleteObjects(ctx context.Context) (*objects.Store, error) {
	applied := p.change.Store
	if p.change.deletesNothing {
		return applied, nil
	}
	named, err := apiserver.Find(applied, p.Delete)
	if err != nil {
		return nil, err
	}
	var diagnostics diag.List
	doomed := slices.Concat(apiserver.Pruned(p.change.given), named)
	remaining := apiserver.Delete(applied, doomed, &diagnostics)

	deleted := slices.Concat(remaining.Deleted, doomed) // The dump may lack what --before has.
	at := slices.IndexFunc(deleted, func(entry *objects.Entry) bool {
		return flags.RunsAutoscaler(entry) || entry.Kind == "Deployment" && entry.Name() == p.Deployment.String()
	})
	switch {
	case at < 0:
	case slices.ContainsFunc(remaining.Entries, flags.RunsAutoscaler): // Another takes over, with its own flags.
		err = p.ReadSettings(ctx, remaining, p.change.commandLine)
		p.Store = applied
	default:
		entry := deleted[at]
		doubt := diag.DeletionNotSimulated.New(entry.Subject(), "%s runs the autoscaler and is deleted, so no node comes from then on", entry)
		diagnostics.Add(doubt)
		p.Unrepeatable.Add(doubt)
	}
	p.Diagnostics.Add(diagnostics...)
	return remaining, err
}

// runKeepingLiveFields simulates the change once more, as kubectl applies it where there is no original.
func (p *Prepared) runKeepingLiveFields(ctx context.Context) (verdict.Run, error) {
	kept, err := prepare(ctx, p.change.given, p.change.commandLine, apiserver.KeepLiveFields)
	if err != nil {
		return verdict.Run{}, err
	}
	kept.Options = p.Options
	if p.change.before != nil {
		kept.FollowChangedGroups(p.change.before)
	}
	finished, err := kept.Simulate(ctx)
	if err != nil {
		return verdict.Run{}, err
	}
	return finished.Run, nil
}
