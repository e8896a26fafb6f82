package decision

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
)

// Autoscaler reads a cluster once, and then follows its changes. It is for one goroutine.
type Autoscaler struct {
	setup

	cluster *cluster.State
	// seen is the cluster's version that has been followed.
	seen    int
	cache   *scheduler.Cache
	known   knownNodes
	waiting waitingPods
	copied  copiedPods
	// lastGroups are the last View's, by id.
	lastGroups map[string]*givenGroup
	// nonePlacedAt is the last loop, if none of its pending pods fitted a node.
	nonePlacedAt standstill
}

// setup is what no change to the cluster alters.
type setup struct {
	options    *Options
	release    releases.Release
	gpus       *gpuRules
	priorities []priorityRule
	quotas     []Quota
	// limits has each limit of each of the quotas.
	limits     []quotaLimit
	daemonSets []*appsv1.DaemonSet
	// forcedPods has a pod of each DaemonSet, which the templates share.
	forcedPods []*v1.Pod
	// setupDiagnostics are about the options and the priorities.
	setupDiagnostics diag.List
}

// New takes the DaemonSets, priorities and quotas of the input, and the objects of the State. It fails on bad input only.
func New(ctx context.Context, state *cluster.State, input *Input, options Options) (*Autoscaler, error) {
	options, err := Complete(ctx, options)
	if err != nil {
		return nil, err
	}
	a := &Autoscaler{setup: setup{options: &options, release: releases.Of(options.AutoscalerVersion), daemonSets: input.DaemonSets}, cluster: state}
	a.gpus = newGPURules(options.provider(), a.release)
	if err := a.readExpanders(input); err != nil {
		return nil, err
	}
	if err := checkIDs(input.NodeGroups); err != nil {
		return nil, err
	}
	a.readQuotas(input.Quotas)
	a.makeDaemonPods()
	return a, a.read(ctx, nil)
}

// Fork returns an Autoscaler on a fork of the cluster, and with no memory of earlier loops.
func (a *Autoscaler) Fork(ctx context.Context) (*Autoscaler, error) {
	fork := &Autoscaler{setup: a.setup, cluster: a.cluster.Fork()}
	return fork, fork.read(ctx, a.cache)
}

// Cache is for CacheOptions.Like.
func (a *Autoscaler) Cache() *scheduler.Cache { return a.cache }

func (a *Autoscaler) read(ctx context.Context, like *scheduler.Cache) (err error) {
	a.seen = a.cluster.Version()
	a.lastGroups = map[string]*givenGroup{}

	wait := parallel.Beside(a.cluster.Pods.Len() >= manyPods, a.readCluster)
	defer wait()
	a.cache, err = a.options.Scheduler.NewCache(ctx, a.cluster, scheduler.CacheOptions{
		Engine: a.options.Engine, Seed: a.options.Seed, Release: a.release, NodeOf: a.nodeOccupiedBy,
		WithoutDeviceClasses: !*a.options.DynamicResourceAllocation, Like: like,
	})
	return err
}

// nodeOccupiedBy is empty for an expendable pod, whose room the autoscaler counts as free.
func (a *Autoscaler) nodeOccupiedBy(pod *v1.Pod) string {
	node := kube.NodeOf(pod)
	if node == "" || a.isExpendable(pod) {
		return ""
	}
	return node
}

func (a *Autoscaler) readCluster() {
	a.known.byName = make(map[string]*knownNode, a.cluster.Nodes.Len())
	for position, node := range a.cluster.Nodes.Each() {
		a.readNode(node, position)
	}
	a.copied = copiedPods{}
	unread := a.cluster.Pods.Len()
	for position, pod := range a.cluster.Pods.Each() {
		if read, waits := a.readPod(pod, position); waits {
			a.waiting.list = slices.Grow(a.waiting.list, unread) // Once one pod waits, most of the rest often do.
			a.waiting.list = append(a.waiting.list, read)
		}
		if node := a.copiedWith(pod); node != "" {
			a.copied[node] = append(a.copied[node], pod)
		}
		unread--
	}
}

// follow takes in the cluster's changes since the last call.
func (a *Autoscaler) follow() {
	changes := a.cluster.ChangesSince(a.seen)
	wait := parallel.Beside(len(changes) >= manyPods, a.cache.Follow)
	defer wait()
	for _, change := range changes {
		switch object := change.Object().(type) {
		case *v1.Pod:
			a.podChanged(change)
		case *v1.Node:
			a.nodeChanged(change)
		case *resourceapi.ResourceSlice:
			a.rereadNode(ptr.Deref(object.Spec.NodeName, ""))
		case *storagev1.CSINode:
			a.rereadNode(object.Name)
		}
	}
	a.seen = a.cluster.Version()
}
