// Package simulator asks the real kube-scheduler framework whether a pod fits a new node, and how many new nodes some pods need.
//
// A [Scheduler] holds the framework and lives long. A [Snapshot] is one state of one cluster.
// Neither ever writes to an object that it is given.
package simulator

import (
	"context"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// SchedulerOptions configure a Scheduler. The zero value is kube-scheduler's default profile.
type SchedulerOptions struct {
	// Config must have exactly one profile, as for the Cluster Autoscaler's --scheduler-config.
	Config *config.KubeSchedulerConfiguration
	// Plugins are added to the in-tree ones, and switched on if Config does not
	// mention them. A factory is called once for each simulation that runs at the same time.
	Plugins frameworkruntime.Registry
}

// Scheduler holds scheduler frameworks for reuse. It is safe for concurrent
// use, runs no goroutines of its own and needs no closing.
type Scheduler scheduler.Scheduler

// NewScheduler starts the framework. The factories in options.Plugins receive
// ctx, so it should last as long as the Scheduler.
func NewScheduler(ctx context.Context, options SchedulerOptions) (*Scheduler, error) {
	s, err := scheduler.New(ctx, scheduler.Options(options))
	return (*Scheduler)(s), err
}

// BuildPodGroups groups pods as widely as this scheduler's plugins allow. With any but the
// standard ones, that is as the Cluster Autoscaler does: one controller, equal labels and an equal spec.
func (s *Scheduler) BuildPodGroups(pods []*v1.Pod) []*equivalence.PodGroup {
	return s.inner().BuildPodGroups(pods)
}

func (s *Scheduler) inner() *scheduler.Scheduler { return (*scheduler.Scheduler)(s) }

// Engine selects how fits are worked out. Both give the same answer.
type Engine string

const (
	// Fast asks the scheduler each question once and counts from there. It is the default.
	Fast Engine = "fast"
	// Reference runs the framework for every pod and node, as the Cluster Autoscaler does.
	Reference Engine = "reference"
)

// Rejection says why a node is not an option for a pod. See [equivalence.Rejection] for its fields.
type Rejection = equivalence.Rejection
