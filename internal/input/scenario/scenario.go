// Package scenario turns decoded objects into a decision's input. It simulates nothing.
package scenario

import (
	"context"
	"errors"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Scenario is everything that one simulation needs.
type Scenario struct {
	Input decision.Input
	flags.Settings
	// Args are the flags in force, from the input and the command line.
	Args []flags.Arg
	// SchedulerConfigText is the KubeSchedulerConfiguration in force, if any.
	SchedulerConfigText []byte
	Diagnostics         diag.List
	// Unrepeatable are the diagnostics that bear on the verdict, and that a capture's objects no longer show.
	Unrepeatable diag.List
	// Source has the controllers, whose first step is in Input.Cluster.
	Source timeline.Source
	// Found is what is known of the node groups beyond what a decision reads.
	Found nodegroups.Found
	// PassedOver counts, by kind, the objects that play no part.
	PassedOver map[string]int
}

// ReadCluster takes the store as the queues left it. ReadSettings comes first.
func (s *Scenario) ReadCluster(ctx context.Context, store *objects.Store) error {
	s.readOpaque(store)
	s.readReplicaFailures(store)
	var clusterErr error
	s.Input.Cluster, clusterErr = s.stepControllers(ctx, store)
	s.Input.DaemonSets = controllers.DaemonSets(store, &s.Diagnostics)
	s.Input.Priorities = s.findPriorities(store)
	if count := len(s.Input.Cluster.Services); count > 0 && s.SchedulerConfigText == nil { // Only default spread constraints read them.
		s.PassedOver["Service"] = count
		s.Input.Cluster.Services = nil
	}
	checkFlag[*objects.CapacityBuffer](s, store, "capacitybuffers", "capacity-buffer-pod-injection-enabled", s.WhatIf.Buffers.Inject)
	checkFlag[*objects.CapacityQuota](s, store, "capacityquotas", "capacity-quotas-enabled", s.CapacityQuotas)
	s.Input.Quotas = s.readQuotas(store)
	groupsErr := s.readNodeGroups(store)
	s.warnOfCSINodes()
	s.warnOfNamespaceSelectors()
	return errors.Join(clusterErr, groupsErr)
}

func (s *Scenario) stepControllers(ctx context.Context, store *objects.Store) (given kube.Cluster, err error) {
	store = new(*store)
	store.TolerateExtendedResources = ptr.Deref(s.ExtendedResourceToleration, nodegroups.OnManagedService(store))
	s.Source.Controllers, given, err = controllers.Load(ctx, store, s.WhatIf, &s.Diagnostics)
	if err != nil {
		return given, err
	}
	for kind := range objects.Each[*apis.WorkloadKind](store) {
		delete(s.PassedOver, kind.Spec.Kind)
	}
	manager := s.Source.Controllers.Start(cluster.New(given))
	changes, err := manager.Step(ctx)
	if err == nil {
		s.Source.BufferPods, err = manager.BufferPods()
	}
	s.Source.Rollouts = manager.Rollouts(false)
	s.Source.NotCreated = manager.NotCreated()
	s.Source.Disruptions = s.Disruptions
	return changes.Apply(given), err
}

// PrioritiesName is the name of the priority expander's ConfigMap.
const PrioritiesName = "cluster-autoscaler-priority-expander"

// findPriorities takes the last one, so that a manifest without a namespace can be laid over a dump.
func (s *Scenario) findPriorities(store *objects.Store) (found *v1.ConfigMap) {
	var at *objects.Entry
	for configMap, entry := range objects.Each[*v1.ConfigMap](store) {
		if configMap.Name == PrioritiesName && s.Sees(entry, &s.Diagnostics) {
			found = configMap
			at = entry
		}
	}
	if found != nil && !slices.Contains(s.Options.Expanders, "priority") {
		s.Diagnostics.Add(at.Diagnose(diag.NoEffect, "", "has no effect, because --expander does not include priority"))
	}
	return found
}
