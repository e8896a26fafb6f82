package scheduler

import (
	"context"
	"fmt"
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/grouping"
)

// Options configure a Scheduler. The zero value is kube-scheduler's default profile.
type Options struct {
	// Config must have exactly one profile, as for the Cluster Autoscaler's --scheduler-config.
	Config *config.KubeSchedulerConfiguration
	// Plugins are added to the in-tree ones, and switched on if Config does not
	// mention them. A factory is called once for each simulation that runs at the same time.
	Plugins frameworkruntime.Registry
}

// Scheduler holds scheduler frameworks for reuse. It is safe for concurrent
// use, runs no goroutines of its own and needs no closing.
type Scheduler struct {
	profile  *config.KubeSchedulerProfile
	registry frameworkruntime.Registry
	// inTreeOnly means that the caller has added no plugin.
	inTreeOnly bool
	// standard means that the profile filters exactly as the fast engine assumes.
	standard bool
	scoring  scoringProfile
	// preempts means that the profile has DefaultPreemption.
	preempts bool

	mu   sync.Mutex
	idle []*runner
}

// New starts the framework. The factories in options.Plugins receive
// ctx, so it should last as long as the Scheduler.
func New(ctx context.Context, options Options) (*Scheduler, error) {
	s := &Scheduler{registry: plugins.NewInTreeRegistry(), inTreeOnly: len(options.Plugins) == 0}
	for name, factory := range options.Plugins {
		err := s.registry.Register(name, func(_ context.Context, args runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
			return factory(ctx, args, handle)
		})
		if err != nil {
			return nil, fmt.Errorf("scheduler plugins: %w", err)
		}
	}
	var err error
	s.profile, err = simulationProfile(options, s.registry)
	if err != nil {
		return nil, err
	}
	first, err := s.newRunner()
	if err != nil {
		return nil, err
	}
	enabled := first.ListPlugins()
	s.standard = isStandard(enabled, s.profile)
	s.scoring = newScoringProfile(enabled, s.profile)
	s.preempts = slices.Contains(pluginNames(enabled.PostFilter.Enabled), names.DefaultPreemption)
	s.idle = []*runner{first}
	return s, nil
}

// BuildPodGroups groups pods as widely as this scheduler's plugins allow.
func (s *Scheduler) BuildPodGroups(pods []*v1.Pod) []*equivalence.PodGroup {
	var groups []*equivalence.PodGroup
	for _, alike := range grouping.Groups(pods, s.GroupKey(grouping.AcrossOwners)) {
		groups = append(groups, &equivalence.PodGroup{Pods: alike, SchedulingErrors: map[string]equivalence.Reasons{}})
	}
	return groups
}

// GroupKey is the given one if the plugins are the standard ones, and else one that is safe with any.
func (s *Scheduler) GroupKey(standard grouping.Key) grouping.Key {
	if s.standard {
		return standard
	}
	return grouping.ByOwner
}

// borrow hands out a framework for one goroutine's use; plugins keep state, so they cannot be shared.
// It prefers one that has this cluster loaded.
func (s *Scheduler) borrow(state *cluster.State) (*runner, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle) == 0 {
		return s.newRunner()
	}
	at := max(0, slices.IndexFunc(s.idle, func(r *runner) bool { return r.loaded == state }))
	r := s.idle[at]
	s.idle = slices.Delete(s.idle, at, at+1)
	return r, nil
}

func (s *Scheduler) giveBack(r *runner) {
	r.listers.session = nil
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, r)
}
