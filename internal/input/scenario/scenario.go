// Package scenario reads the autoscaler's settings and node groups from decoded objects. It makes no pods and simulates nothing.
package scenario

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Scenario is what the input says of the autoscaler.
type Scenario struct {
	// Store has the objects once they are applied, and before any is deleted.
	Store *objects.Store
	Input decision.Input
	flags.Settings
	// Args are the flags in force, from the input and the command line.
	Args []flags.Arg
	// SchedulerConfigText is the KubeSchedulerConfiguration in force, if any.
	SchedulerConfigText []byte
	// SchedulerName is that of its first profile.
	SchedulerName string
	Diagnostics   diag.List
	// Unrepeatable are the diagnostics that bear on the verdict or on scale-down, and that a capture's objects no longer show.
	Unrepeatable diag.List
	// Found is what is known of the node groups beyond what a decision reads.
	Found nodegroups.Found
	// PassedOver counts, by kind, the objects that play no part.
	PassedOver map[string]int
}

// ReadAutoscaling reads the node groups, and what steers and limits their growth.
// ReadSettings comes first, and the caller has set Input.Cluster.
func (s *Scenario) ReadAutoscaling(store *objects.Store) error {
	priorities, isDumped := s.findPriorities(store)
	s.passOverServices()

	checkFlag[*objects.CapacityBuffer](s, store, "capacitybuffers", "capacity-buffer-pod-injection-enabled", s.WhatIf.Buffers.Inject)
	checkFlag[*objects.CapacityQuota](s, store, "capacityquotas", "capacity-quotas-enabled", s.CapacityQuotas)
	s.Input.Quotas = s.readQuotas(store)

	err := s.readNodeGroups(store)
	s.Input.Priorities = priorities
	if err == nil && (priorities == nil || isDumped) { // kOps writes the cluster's ConfigMap.
		s.Input.Priorities = cmp.Or(s.Found.Priorities(), priorities)
	}
	s.warnOfCSINodes()
	return err
}

// passOverServices drops them unless the scheduler is configured, since only default spread constraints read them.
func (s *Scenario) passOverServices() {
	count := len(s.Input.Cluster.Services)
	if count > 0 && s.SchedulerConfigText == nil {
		s.PassedOver["Service"] = count
		s.Input.Cluster.Services = nil
	}
}

// PrioritiesName is the name of the priority expander's ConfigMap.
const PrioritiesName = "cluster-autoscaler-priority-expander"

// findPriorities takes the last one, so that a manifest without a namespace can be laid over a dump.
func (s *Scenario) findPriorities(store *objects.Store) (found *v1.ConfigMap, isDumped bool) {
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
	return found, found != nil && at.FromCluster
}
