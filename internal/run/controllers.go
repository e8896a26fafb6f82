package run

import (
	"context"

	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
)

// stepControllers makes the workloads' first pods. After an error Input.Cluster is still set, so that its node groups can be checked.
func (p *Prepared) stepControllers(ctx context.Context, store *objects.Store) error {
	store = new(*store)
	store.ManagedService = nodegroups.ManagedService(store)
	store.TolerateExtendedResources = ptr.Deref(p.ExtendedResourceToleration, store.ManagedService != "")
	p.WhatIf.Now = p.Input.Now
	workloads, given, err := controllers.Load(ctx, store, p.WhatIf, &p.Diagnostics)
	p.Source.Workloads = workloads
	p.Input.Cluster = given
	if err != nil {
		return err
	}
	for kind := range objects.Each[*apis.WorkloadKind](store) {
		delete(p.PassedOver, kind.Spec.Kind)
	}

	// This cluster and Manager only make the first pods, so that a single loop has some to decide on.
	// A run over time starts its own from Input.Cluster.
	manager := workloads.Start(cluster.New(given))
	changes, err := manager.Step(ctx)
	if err == nil {
		p.Source.BufferPods, err = manager.BufferPods()
	}
	p.Source.Rollouts = manager.Rollouts(false)
	p.Source.AheadOfTurn = manager.AheadOfTurn()
	p.Source.NotCreated = manager.NotCreated()
	p.Input.Cluster = changes.Apply(given)
	return err
}
