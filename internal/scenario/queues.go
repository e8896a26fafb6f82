package scenario

import (
	"context"
	"maps"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/objects"
	"github.com/scaleupsim/scaleupsim/internal/queueing"
	"github.com/scaleupsim/scaleupsim/internal/queueing/provisioning"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

func (s *Scenario) admitJobs(ctx context.Context, store *objects.Store, now time.Time, failed map[string]provisioning.Answer) error {
	gates, err := queueing.ParseGates(s.KueueFeatureGates)
	if err != nil {
		return err
	}
	options := queueing.Options{Gates: gates, ProvisioningRequests: s.ProvisioningRequests, Now: now, Failed: failed}
	if s.queues, err = queueing.Admit(ctx, store, options, &s.Warnings); err != nil {
		return err
	}
	maps.Copy(s.PassedOver, s.queues.PassedOver)
	return nil
}

// startProvisioned adds to the input the pods of the Jobs whose requests succeed, and notes the Jobs' requests that fail for good.
func (s *Scenario) startProvisioned(ctx context.Context, failed map[string]provisioning.Answer) error {
	if !s.queues.AwaitsCapacity() {
		return nil
	}
	ledger, err := provisioning.Serve(ctx, s.Input, s.Options, s.requests)
	if err != nil {
		return err
	}
	s.Input.Cluster.Pods = append(s.Input.Cluster.Pods, ledger.StartedPods()...)
	for _, answer := range ledger.Answers {
		if answer.Failed {
			failed[answer.Request] = answer
		}
	}
	return nil
}

// scaleUp serves the requests anew, since the caller may have changed the limits that they met.
func (s *Scenario) scaleUp(ctx context.Context) (*orchestrator.Result, []provisioning.Answer, error) {
	if !s.ProvisioningRequests {
		result, err := orchestrator.Simulate(ctx, s.Input, s.Options)
		return result, nil, err
	}
	ledger, err := provisioning.Serve(ctx, s.Input, s.Options, s.requests)
	if err != nil {
		return nil, nil, err
	}
	result, err := ledger.ScaleUp(ctx)
	return result, ledger.Answers, err
}
