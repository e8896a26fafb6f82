// Package run says what happens in which order: the queues admit Jobs, the controllers make pods,
// the timeline runs the autoscaler, and the result is put together.
package run

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/scenario"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Prepared is a scenario whose queued Jobs have their verdicts and their pods.
type Prepared struct {
	scenario.Scenario
	queues *queueing.Admission
	// oldPrices are those of the nodes that a change of type replaces.
	oldPrices map[string]*instances.Price
}

// Workloads is what the timeline needs beside the input.
func (p *Prepared) Workloads() timeline.Workloads {
	source := p.Source
	source.Pods = slices.Clone(p.Input.Cluster.Pods)
	source.Diagnostics = p.Diagnostics
	source.QueuedJobs = p.queues.Competing
	return timeline.NewWorkloads(source)
}

// Prepare leaves the store as it is. The command line wins over the input's flags.
func Prepare(ctx context.Context, store *objects.Store, commandLine []flags.Arg) (*Prepared, error) {
	if len(store.Entries) == 0 {
		return nil, errors.New("the input holds nothing to simulate: no nodes, pods, workloads or node groups")
	}
	// A ProvisioningRequest that fails for good gives its Job's quota back, and then the queues decide afresh.
	for failed := map[string]provisioning.Answer{}; ; {
		known := len(failed)
		p, err := admit(ctx, store, commandLine, failed)
		if err == nil && p.queues.AwaitsCapacity() {
			err = p.startProvisionedJobs(ctx, failed)
		}
		if err != nil || len(failed) == known {
			return p, err
		}
	}
}

func admit(ctx context.Context, store *objects.Store, commandLine []flags.Arg, failed map[string]provisioning.Answer) (*Prepared, error) {
	p := &Prepared{}
	if err := p.ReadSettings(ctx, store, commandLine); err != nil {
		return nil, err
	}
	gates, err := queueing.ParseGates(p.KueueFeatureGates)
	if err != nil {
		return nil, err
	}
	options := queueing.Options{Gates: gates, ProvisioningRequests: p.Options.ProvisioningRequests, Now: p.Input.Now, Failed: failed}
	p.queues, err = queueing.Admit(ctx, store, options, &p.Diagnostics)
	if err != nil {
		return nil, err
	}
	maps.Copy(p.PassedOver, p.queues.PassedOver)
	if err := p.ReadCluster(ctx, p.queues.Store); err != nil {
		return nil, err
	}
	p.Input.Cluster.Pods, p.Source.Requests = p.queues.TakeRequests(p.Input.Cluster.Pods)
	return p, nil
}

// startProvisionedJobs makes pending the pods of the Jobs whose requests succeed, and notes the requests that fail for good.
func (p *Prepared) startProvisionedJobs(ctx context.Context, failed map[string]provisioning.Answer) error {
	served, err := provisioning.Serve(ctx, p.Input, p.Options, p.Source.Requests)
	if err != nil {
		return err
	}
	for _, answer := range served.Answers {
		p.Input.Cluster.Pods = append(p.Input.Cluster.Pods, answer.Started...)
		if answer.Failed {
			failed[answer.Request] = answer
		}
	}
	return nil
}
