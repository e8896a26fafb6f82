// Package orchestrator decides a scale-up as the Cluster Autoscaler would, and
// accounts for every pending pod. [Simulate] is the library's front door.
//
// A simulation is a function of its input. It reads no clock, logs nothing,
// does no I/O, and never writes to the objects that it is given.
package orchestrator

import (
	"context"
	"maps"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// Input is the world that the autoscaler would see.
type Input struct {
	Cluster    simulator.Cluster
	DaemonSets []*appsv1.DaemonSet
	NodeGroups []NodeGroup
	// NodeGroupInfos is keyed by node group id.
	NodeGroupInfos map[string]NodeGroupInfo
	// Priorities is the ConfigMap cluster-autoscaler-priority-expander, if there is one.
	Priorities *v1.ConfigMap
	// Now defaults to the newest creation or condition time among the nodes and pods.
	Now time.Time
	// Quotas hold beside the cluster-wide totals of the Options.
	Quotas []Quota
	// Workloads is set by package fixtures, and may be left out.
	Workloads Workloads
}

// Simulate runs one loop of the autoscaler or, with UntilStable, runs the cluster until
// it is at rest. It is safe for concurrent calls, on the same input too.
//
// A pod that fits nowhere is an answer, not an error. Errors are bad input or a cancelled context.
func Simulate(ctx context.Context, input Input, options Options) (*Result, error) {
	history, err := timeline.Run(ctx, decision.Input{
		Cluster: input.Cluster, DaemonSets: input.DaemonSets, NodeGroups: input.NodeGroups, NodeGroupInfos: input.NodeGroupInfos,
		Priorities: input.Priorities, Now: input.Now, Quotas: input.Quotas,
	}, input.Workloads, options)
	if err != nil {
		return nil, err
	}
	for _, loop := range history.Loops { // Loops share equal scores, and the caller may write to a result.
		for i := range loop.Options {
			loop.Options[i].Scores = maps.Clone(loop.Options[i].Scores)
		}
	}
	run, err := verdict.NewRun(ctx, history)
	if err != nil {
		return nil, err
	}
	status, err := verdict.Of(ctx, run, verdict.Gates{})
	if err != nil {
		return nil, err
	}
	return result.New(ctx, history, status, result.Extras{Details: options.Details, Fixes: options.Fixes})
}

// NewNodeGroup returns a NodeGroup with fixed sizes.
func NewNodeGroup(id string, minSize, maxSize, targetSize int) NodeGroup {
	return decision.NewNodeGroup(id, minSize, maxSize, targetSize)
}
