package run

import (
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// doubtEarlyHooks finds the pre-hooks that run only in the room which a deletion frees. Helm and Argo CD prune after them.
func (p *Prepared) doubtEarlyHooks(ctx context.Context) error {
	store := p.queues.Store
	if len(store.Deleted) == 0 || !slices.ContainsFunc(store.Entries, (*objects.Entry).IsEarlyHook) {
		return nil
	}
	reasons, err := p.reasonsBeforeDeleting(ctx)
	if err != nil {
		return err
	}
	for _, hook := range store.Entries {
		fails := func(reason verdict.Reason) bool { return slices.Contains(reason.Subjects, hook.Subject()) }
		if hook.IsEarlyHook() && slices.ContainsFunc(reasons, fails) {
			p.Diagnostics.Add(diag.DeletionNotSimulated.New(hook.Subject(), "%s is a pre-hook, so it runs before anything is deleted, and until then it may not", hook))
		}
	}
	return nil
}

// reasonsBeforeDeleting simulates the change without its deletions.
func (p *Prepared) reasonsBeforeDeleting(ctx context.Context) ([]verdict.Reason, error) {
	change := p.change
	change.deletesNothing = true
	whole, err := prepareOnce(ctx, change, map[string]provisioning.Answer{})
	if err != nil {
		return nil, err
	}
	whole.Options.UntilStable = true
	finished, err := whole.Simulate(ctx)
	if err != nil {
		return nil, err
	}
	status, err := verdict.Of(ctx, finished.Run, verdict.Gates{})
	return status.Reasons, err
}

func (p *Prepared) doubtHookConfigs(store *objects.Store) {
	doubts := apiserver.DoubtHookConfigs(store)
	p.Diagnostics.AddNew(doubts...)
	p.Unrepeatable.AddNew(doubts...)
}
