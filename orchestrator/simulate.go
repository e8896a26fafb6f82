package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// Simulate runs one loop of the autoscaler or, with UntilStable, loops until
// nothing grows. It is safe for concurrent calls, on the same input too.
//
// A pod that fits nowhere is an answer, not an error. Errors are bad input or a cancelled context.
func Simulate(ctx context.Context, input Input, options Options) (*Result, error) {
	s, err := newSimulation(ctx, &input, &options)
	if err != nil {
		return nil, err
	}
	w := &witness{simulation: s}
	var grown []Loop
	var dealing dealing
	for growing := true; growing; growing = options.UntilStable && len(w.last.scaleUps) > 0 {
		if w.last, err = s.runLoop(ctx); err != nil {
			return nil, err
		}
		w.first = cmp.Or(w.first, w.last)
		dealing.watch(w.last)
		if len(w.last.scaleUps) > 0 {
			grown = append(grown, Loop{ScaleUps: w.last.scaleUps, Options: w.last.reportedOptions()})
		}
	}
	if w.result, err = s.report(ctx, w.last, grown); err != nil {
		return nil, err
	}
	if err := w.explain(ctx); err != nil {
		return nil, err
	}
	return w.result, nil
}

// simulation is what stays the same from loop to loop, but for the groups' target sizes.
type simulation struct {
	input   *Input
	options *Options
	// now may have to read every pod, so it waits until an age matters.
	now func() time.Time
	// scheduler is the caller's, or one of our own.
	scheduler *simulator.Scheduler

	nodes      nodeCensus
	nodeGroups []*nodeGroup
	pods       pendingPods
	expander   *expanderChain
	// given is the cluster without upcoming nodes or pending pods.
	given    *simulator.Snapshot
	warnings []string
}

func newSimulation(ctx context.Context, input *Input, options *Options) (*simulation, error) {
	s := &simulation{input: input, options: options, warnings: []string{}}
	s.now = sync.OnceValue(func() time.Time {
		if input.Now.IsZero() {
			return kube.Newest(input.Cluster.Nodes, input.Cluster.Pods)
		}
		return input.Now
	})
	var err error
	if s.expander, err = s.newExpanderChain(); err != nil {
		return nil, err
	}
	if s.scheduler = options.Scheduler; s.scheduler == nil {
		if s.scheduler, err = simulator.NewScheduler(ctx, simulator.SchedulerOptions{}); err != nil {
			return nil, err
		}
	}
	cluster := input.Cluster
	cluster.Pods, s.pods = s.sortPods(s.scheduler)
	s.nodes = s.countNodes()
	if s.nodeGroups, err = s.readNodeGroups(cluster.Pods); err != nil {
		return nil, err
	}
	if err := s.checkTargets(); err != nil {
		return nil, err
	}
	cluster.Nodes = s.nodes.keepAllBut(s.nodeGroups)
	s.given, err = s.scheduler.NewSnapshot(ctx, cluster, options.Engine)
	return s, err
}

func (s *simulation) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}
