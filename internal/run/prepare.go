// Package run says what happens in which order: the queues admit Jobs, the controllers make pods,
// the timeline runs the autoscaler, and the result is put together.
package run

import (
	"context"
	"errors"
	"maps"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/scenario"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/progress"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Prepared is a scenario whose queued Jobs have their verdicts, and whose workloads have their first pods.
type Prepared struct {
	scenario.Scenario
	// Source has the controllers, whose first step is in Input.Cluster.
	Source timeline.Source
	change change
	queues *queueing.Admission
	// oldPrices are those of the nodes that a change of type replaces.
	oldPrices map[string]*instances.Price
	// newGroups are the ids of those that a change adds.
	newGroups sets.Set[string]
	// removals are what it takes away.
	removals []*nodegroups.Removed
}

// Prepare leaves the store as it is. The command line wins over the input's flags.
func Prepare(ctx context.Context, store *objects.Store, commandLine []flags.Arg) (*Prepared, error) {
	if len(store.Entries) == 0 {
		return nil, errors.New("the input holds nothing to simulate: no nodes, pods, workloads or node groups")
	}
	progress.Of(ctx).Begin("preparing")
	p, err := prepare(ctx, store, commandLine, apiserver.DropLiveFields)
	if err != nil {
		return nil, err
	}
	return p, p.doubtEarlyHooks(ctx)
}

func prepare(ctx context.Context, store *objects.Store, commandLine []flags.Arg, withoutOriginal apiserver.WithoutOriginal) (*Prepared, error) {
	applied, err := apiserver.Apply(ctx, store, withoutOriginal)
	if err != nil {
		return nil, err
	}
	return prepareApplied(ctx, change{given: store, commandLine: commandLine, Applied: applied})
}

func prepareApplied(ctx context.Context, change change) (*Prepared, error) {
	// A ProvisioningRequest that fails for good gives its Job's quota back, and then the queues decide afresh.
	failed := map[string]provisioning.Answer{}
	for {
		known := len(failed)
		p, err := prepareOnce(ctx, change, failed)
		if err == nil && p.queues.AwaitsCapacity() {
			err = p.startProvisionedJobs(ctx, failed)
		}
		if err != nil || len(failed) == known {
			return p, err
		}
	}
}

// prepareOnce builds the scenario, in which the given ProvisioningRequests have failed.
func prepareOnce(ctx context.Context, change change, failed map[string]provisioning.Answer) (*Prepared, error) {
	// 1. The flags, which every later step reads, and what is deleted.
	p := &Prepared{change: change}
	if err := p.ReadSettings(ctx, change.Store, change.commandLine); err != nil {
		return nil, err
	}
	store, err := p.deleteObjects(ctx)
	if err != nil {
		return nil, err
	}

	// 2. The queues decide which Jobs start.
	if err := p.admitJobs(ctx, store, failed); err != nil {
		return nil, err
	}
	admitted := p.queues.Store
	p.readOpaque(admitted)
	p.readReplicaFailures(admitted)
	p.doubtHookConfigs(admitted)

	// 3. The controllers make pods. Their error waits, so that it is shown with that of the next step.
	controllersErr := p.stepControllers(ctx, admitted)
	p.Input.DaemonSets = controllers.DaemonSets(admitted, &p.Diagnostics)

	// 4. The node groups, and what happens to them at the start.
	groupsErr := p.ReadAutoscaling(admitted)
	if groupsErr == nil {
		groupsErr = p.readDisruptions()
	}
	if err := errors.Join(controllersErr, groupsErr); err != nil {
		return nil, err
	}
	p.followPlans()
	p.warnOfNamespaceSelectors()
	p.doubtMissingNamespaces(store)

	// 5. The pods of a Job that waits for capacity become its ProvisioningRequest.
	p.Input.Cluster.Pods, p.Source.Requests = p.queues.TakeRequests(p.Input.Cluster.Pods)
	return p, nil
}

func (p *Prepared) admitJobs(ctx context.Context, store *objects.Store, failed map[string]provisioning.Answer) error {
	gates, err := queueing.ParseGates(p.KueueFeatureGates)
	if err != nil {
		return err
	}
	options := queueing.Options{Gates: gates, ProvisioningRequests: p.Options.ProvisioningRequests, Now: p.Input.Now, Failed: failed}
	p.queues, err = queueing.Admit(ctx, store, options, &p.Diagnostics)
	if err != nil {
		return err
	}
	maps.Copy(p.PassedOver, p.queues.PassedOver)
	return nil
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
