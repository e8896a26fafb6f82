package orchestrator_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-base/metrics/legacyregistry"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/scaleupsim/scaleupsim/internal/testcluster"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

func newScheduler(t *testing.T, options simulator.SchedulerOptions) *simulator.Scheduler {
	t.Helper()
	scheduler, err := simulator.NewScheduler(t.Context(), options)
	require.NoError(t, err)
	return scheduler
}

func TestConcurrentCallsShareASchedulerAndAnInput(t *testing.T) {
	scheduler := newScheduler(t, simulator.SchedulerOptions{})
	var calls sync.WaitGroup
	for seed := range uint64(20) {
		input, options := testcluster.Random(seed)
		options.Scheduler = scheduler
		want := simulate(t, input, options)
		for range 3 {
			calls.Go(func() {
				if got, err := orchestrator.Simulate(t.Context(), input, options); assert.NoError(t, err) {
					assert.Equal(t, want, got)
				}
			})
		}
	}
	calls.Wait()
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAThousandCallsLeaveNothingBehind(t *testing.T) {
	kept := newScheduler(t, simulator.SchedulerOptions{})
	calls := func(count int) {
		for call := range count {
			input, options := testcluster.Random(uint64(call % 50))
			options.UntilStable = false
			options.Workers = 2
			if call%10 != 0 {
				options.Scheduler = kept
			}
			simulate(t, input, options)
		}
	}
	calls(50)
	heap := liveHeap()
	goroutines := runtime.NumGoroutine()
	calls(1000)
	assert.Less(t, liveHeap()-heap, int64(512<<10))
	assert.Eventually(t, func() bool { return runtime.NumGoroutine() <= goroutines+1 }, time.Minute, time.Millisecond) // Eventually has one of its own.
	runtime.KeepAlive(kept)
}

func TestNoFlagsMetricsOrLogs(t *testing.T) {
	var logged []string
	logger := funcr.New(func(_, line string) { logged = append(logged, line) }, funcr.Options{})
	klog.SetLoggerWithOptions(logger, klog.ContextualLogger(true))
	defer klog.ClearLogger()
	for seed := range uint64(100) {
		input, options := testcluster.Random(seed)
		_, err := orchestrator.Simulate(klog.NewContext(t.Context(), logger), input, options)
		require.NoError(t, err)
	}
	assert.Empty(t, logged)

	flag.VisitAll(func(f *flag.Flag) {
		assert.True(t, strings.HasPrefix(f.Name, "test.") || f.Name == "clusters", "global flag -%s", f.Name)
	})
	families, err := legacyregistry.DefaultGatherer.Gather()
	require.NoError(t, err)
	for _, family := range families {
		assert.NotContains(t, family.GetName(), "scheduler_")
	}
}

// filterPlugin is a fork's own scheduler plugin.
type filterPlugin func(*v1.Pod, *v1.Node) *fwk.Status

func (filterPlugin) Name() string { return "Own" }

func (f filterPlugin) Filter(_ context.Context, _ fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	return f(pod, node.Node())
}

func withPlugin(t *testing.T, plugin filterPlugin) orchestrator.Options {
	factory := func(context.Context, apiruntime.Object, fwk.Handle) (fwk.Plugin, error) { return plugin, nil }
	return orchestrator.Options{Scheduler: newScheduler(t, simulator.SchedulerOptions{Plugins: frameworkruntime.Registry{"Own": factory}})}
}

func TestAnOwnPluginSeesWhatTheInTreeOnesDoNot(t *testing.T) {
	licensed := pendingPod("licensed", "1")
	licensed.Annotations = map[string]string{"needs": "licence"}
	result := simulate(t, smallAndLarge(pendingPod("plain", "1"), licensed), withPlugin(t, func(pod *v1.Pod, _ *v1.Node) *fwk.Status {
		if pod.Annotations["needs"] != "" {
			return fwk.NewStatus(fwk.Unschedulable, "no licence")
		}
		return nil
	}))
	assert.Equal(t, []string{"default/plain"}, result.PodsTriggeredScaleUp)
	require.Len(t, result.PodsRemainUnschedulable, 1)
	assert.Equal(t, &simulator.Rejection{Plugin: "Own", Messages: []string{"no licence"}}, result.PodsRemainUnschedulable[0].RejectedNodeGroups["small"])
}

func TestCancellationStopsARunInTheMiddle(t *testing.T) {
	var pods []*v1.Pod
	for i := range 1000 {
		pods = append(pods, pendingPod(fmt.Sprint("pod-", i), "1"))
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	filtered := 0
	options := withPlugin(t, func(*v1.Pod, *v1.Node) *fwk.Status {
		filtered++
		if filtered == 10 {
			cancel()
		}
		return nil
	})
	options.Workers = 1
	result, err := orchestrator.Simulate(ctx, smallAndLarge(pods...), options)
	require.ErrorIs(t, err, context.Canceled)
	assert.Nil(t, result)
	assert.Equal(t, 10, filtered)
}

type unreachableGroup struct{ orchestrator.NodeGroup }

var errCloud = errors.New("the cloud did not answer")

func (unreachableGroup) TargetSize() (int, error) { return 0, errCloud }

func TestBadInputIsAnError(t *testing.T) {
	for want, spoil := range map[string]func(*orchestrator.Input, *orchestrator.Options){
		"listed twice": func(in *orchestrator.Input, _ *orchestrator.Options) { in.NodeGroups[1] = in.NodeGroups[0] },
		"did not answer": func(in *orchestrator.Input, _ *orchestrator.Options) {
			in.NodeGroups[0] = unreachableGroup{in.NodeGroups[0]}
		},
		"unknown expander": func(_ *orchestrator.Input, o *orchestrator.Options) { o.Expanders = []string{"cheapest"} },
		"unknown engine":   func(_ *orchestrator.Input, o *orchestrator.Options) { o.Engine = "turbo" },
		"upcoming nodes": func(in *orchestrator.Input, _ *orchestrator.Options) {
			in.NodeGroups[0] = orchestrator.NewNodeGroup("small", 0, 2e9, 2e9)
		},
		"a size of 5000000": func(in *orchestrator.Input, o *orchestrator.Options) {
			in.NodeGroups[0] = orchestrator.NewNodeGroup("small", 5e6, 5e6, 0)
			o.EnforceMinSize = true
			o.MaxCores = new(int64(1e9))
			o.MaxMemoryGiB = new(int64(1e9))
		},
		"not among the nodes": func(in *orchestrator.Input, _ *orchestrator.Options) {
			in.NodeGroupInfos["small"] = orchestrator.NodeGroupInfo{Members: []string{"gone"}}
		},
		"has no node": func(in *orchestrator.Input, _ *orchestrator.Options) { in.NodeGroupInfos["small"].Template.Node = nil },
	} {
		input := smallAndLarge(pendingPod("web", "1"))
		options := orchestrator.Options{}
		spoil(&input, &options)
		_, err := orchestrator.Simulate(t.Context(), input, options)
		assert.ErrorContains(t, err, want)
	}
}
