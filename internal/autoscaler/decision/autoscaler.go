package decision

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// Autoscaler is one input as the autoscaler reads it. Loops over an unchanged cluster share it, one after another.
type Autoscaler struct {
	input   *Input
	options *Options
	release releases.Release
	gpus    *gpuRules
	// now may have to read every pod, so it waits until an age matters.
	now func() time.Time

	nodes      nodeStates
	groups     []*givenGroup
	pending    *PendingPods
	priorities []priorityRule
	// quotas have been charged with the nodes that are there.
	quotas []QuotaUsage
	// forcedPods has a pod of each DaemonSet, which the templates share.
	forcedPods []*v1.Pod
	// snapshot is the cluster without upcoming nodes or pending pods.
	snapshot *simulator.Snapshot
	// arrivedPods counts those that the snapshot has gained since it was made.
	arrivedPods int
	diagnostics diag.List
}

// State is what changes from one loop to the next while the cluster stays as it is.
type State struct {
	// Added counts, by node group id, the nodes that earlier loops asked for on top of the input's target size.
	Added map[string]int
	// Random breaks the ties that the autoscaler breaks at random.
	Random rand.PCG
	// Shuffle tries pods of equal priority in a random order, as upstream does. The first loop keeps the input's.
	Shuffle bool
}

// FirstState is the state before any loop.
func FirstState(seed int64) State { return State{Random: *rand.NewPCG(uint64(seed), 0)} }

// New fails on bad input only.
func New(ctx context.Context, input Input, options Options) (_ *Autoscaler, err error) {
	options, err = Complete(ctx, options)
	if err != nil {
		return nil, err
	}
	a := &Autoscaler{options: &options, release: releases.Of(options.AutoscalerVersion)}
	a.gpus = newGPURules(options.provider(), a.release)
	a.setInput(&input)
	if err := a.readExpanders(); err != nil {
		return nil, err
	}
	cluster := input.Cluster
	a.nodes = a.readNodes(nodeStates{})
	cluster.Pods, a.pending = a.readPods()
	var grouping sync.WaitGroup
	defer grouping.Wait()
	grouping.Go(a.groupPending)
	if err := cmp.Or(checkIDs(input.NodeGroups), a.readNodeGroups(nil)); err != nil {
		return nil, err
	}
	a.makeDaemonPods()
	a.buildTemplates(cluster.Pods)
	a.nodes.keepUnlessReplaced(a.groups)
	a.quotas = a.chargeNodes(a.unusedQuotas(), a.nodes.kept)
	a.warnOfRelease()
	a.warnOfQuotas()
	cluster.Nodes = a.nodes.kept
	if !*options.DynamicResourceAllocation {
		cluster.DeviceClasses = nil // They would back extended resources.
	}
	a.snapshot, err = options.Scheduler.NewSnapshot(ctx, cluster, options.Engine)
	if err != nil {
		return nil, err
	}
	return a, a.snapshot.PackLike(options.AutoscalerVersion)
}

func (a *Autoscaler) setInput(input *Input) {
	a.input = input
	a.now = sync.OnceValue(func() time.Time {
		if input.Now.IsZero() {
			return kube.Newest(input.Cluster.Nodes, input.Cluster.Pods)
		}
		return input.Now
	})
}

// warnOfRelease names what an older release does that its user may not expect.
func (a *Autoscaler) warnOfRelease() {
	if a.release != releases.Unknown && a.release < releases.Oldest {
		a.diagnostics.AddNew(diag.AutoscalerDiffers.New(diag.Flag("autoscaler-version"),
			"release %s of the autoscaler is simulated as %s, the oldest that we know", a.release, releases.Oldest))
	}
	for _, group := range a.groups {
		if group.Info.State == StateBackoff && group.Upcoming(group.InputSize) > 0 {
			a.diagnostics.AddNew(diag.AutoscalerMisled.New(diag.NodeGroup(group.ID), "node group %s is in backoff, and release %s counts its missing nodes as upcoming, "+
				"so pods may wait for nodes that never come", group.ID, a.release))
		}
	}
}

// Once is New and the first Decide.
func Once(ctx context.Context, input Input, options Options) (*Record, error) {
	a, err := New(ctx, input, options)
	if err != nil {
		return nil, err
	}
	return a.Decide(ctx, FirstState(options.Seed))
}
