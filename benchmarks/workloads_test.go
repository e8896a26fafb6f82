package benchmarks_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// scale multiplies a workload's pods and nodes.
type scale float64

func (s scale) of(count int) int { return max(1, int(float64(count)*float64(s)+0.5)) }

type workload struct {
	name  string
	shape func(*clusterBuilder, scale)
	// want has the answer at the scales that are benchmarked.
	want map[scale]answer
}

type answer struct {
	grows                                 string
	nodes, triggered, awaiting, remaining int
}

var (
	bareWorkload    = workload{"bare", bare, map[scale]answer{1: {"general", 1000, 50_000, 0, 0}, 10: {"general", 10_000, 500_000, 0, 0}}}
	mixedWorkload   = workload{"mixed", mixed, map[scale]answer{1: {"t0a", 2202, 8350, 1650, 0}, 10: {"t0a", 22_026, 83_500, 16_500, 0}}}
	spreadWorkload  = workload{"spread", spread, map[scale]answer{1: {"t0a", 483, 2750, 0, 0}, 10: {"t0a", 4820, 27_500, 0, 0}}}
	skippedWorkload = workload{"skipped", skipped, map[scale]answer{1: {"g0", 5, 40, 0, 10_000}, 10: {"g0", 5, 40, 0, 100_000}}}
	draWorkload     = workload{"dra", dra, map[scale]answer{1: {"accel", 500, 4000, 0, 0}, 10: {"accel", 5000, 40_000, 0, 0}}}

	workloads = append([]workload{bareWorkload, mixedWorkload, spreadWorkload, skippedWorkload, draWorkload}, everydayWorkloads...)
)

func (w workload) at(s scale) orchestrator.Input {
	var c clusterBuilder
	w.shape(&c, s)
	return c.build()
}

// bare is 50,000 identical pods with no owner, onto 1,000 new nodes of one group.
func bare(c *clusterBuilder, s scale) {
	c.group("general", 10, 50, nil)
	for i := range s.of(50_000) {
		c.pod(fmt.Sprint("task-", i), 200, 1024)
	}
}

// mixed is 10,000 pending pods of 200 Deployments; 30 groups; 1,000 nodes running 30,000 pods.
func mixed(c *clusterBuilder, s scale) {
	c.fleet(10)
	c.busyNodes(s.of(1000))
	for w := range 200 {
		c.deployment(fmt.Sprint("w", w), s.of(50), 150+w*37%1800, 128+w*211%3000, func(pod *v1.Pod) {
			if w%3 == 0 {
				pod.Spec.NodeSelector = map[string]string{"disk": disks[w%2]}
			}
		})
	}
}

// spread is 3,000 pending pods, a quarter each plain, anti-affine, zone-spread and host-spread; 6 groups; 300 nodes.
func spread(c *clusterBuilder, s scale) {
	c.fleet(2)
	c.busyNodes(s.of(300))
	for w := range 20 {
		c.deployment(fmt.Sprint("w", w), s.of(150), 200+w*41, 256+w*64, func(pod *v1.Pod) {
			own := &metav1.LabelSelector{MatchLabels: pod.Labels}
			skew := func(key string, most int) []v1.TopologySpreadConstraint {
				return []v1.TopologySpreadConstraint{{MaxSkew: int32(most), TopologyKey: key, WhenUnsatisfiable: v1.DoNotSchedule, LabelSelector: own}}
			}
			switch w % 4 {
			case 1:
				keepApart(pod)
			case 2:
				pod.Spec.TopologySpreadConstraints = skew(v1.LabelTopologyZone, s.of(100))
			case 3:
				pod.Spec.TopologySpreadConstraints = skew(v1.LabelHostname, 2)
			}
		})
	}
}

// skipped is 2,000 Deployments of 5 pods that only skipped groups can take; 200 groups, 150 of them skipped; 500 nodes.
func skipped(c *clusterBuilder, s scale) {
	for g := range 200 {
		if group := c.group(fmt.Sprint("g", g), 8, 32+g, map[string]string{"team": fmt.Sprint("team", g)}); g >= 50 {
			group.State = orchestrator.StateBackoff
		}
	}
	c.busyNodes(s.of(500))
	c.deployment("web", 40, 1000, 1024, func(*v1.Pod) {})
	for w := range s.of(2000) {
		c.deployment(fmt.Sprint("w", w), 5, 500+w%5000, 512, func(pod *v1.Pod) {
			pod.Spec.NodeSelector = map[string]string{"team": fmt.Sprint("team", 50+w%150)}
		})
	}
}

// dra is 4,000 pods that each claim one device, onto 500 new nodes of 8 devices.
func dra(c *clusterBuilder, s scale) {
	c.accelerators()
	c.deployment("infer", s.of(4000), 1000, 1024, func(pod *v1.Pod) {
		claim := c.deviceClaim(pod.Name + "-gpu")
		claim.OwnerReferences = controlledBy(pod)
		pod.Spec.ResourceClaims = []v1.PodResourceClaim{{Name: "gpu", ResourceClaimTemplateName: new("one")}}
		pod.Status.ResourceClaimStatuses = []v1.PodResourceClaimStatus{{Name: "gpu", ResourceClaimName: &claim.Name}}
	})
}

// liftedLimits keeps its scheduler from run to run, as the autoscaler keeps its own.
func liftedLimits(tb testing.TB) orchestrator.Options {
	scheduler, err := simulator.NewScheduler(tb.Context(), simulator.SchedulerOptions{})
	require.NoError(tb, err)
	return orchestrator.Options{Scheduler: scheduler, MaxNodesPerScaleUp: new(100_000), MaxCores: new(int64(1e8)), MaxMemoryGiB: new(int64(1e9))}
}

func simulate(tb testing.TB, input orchestrator.Input, options orchestrator.Options) *orchestrator.Result {
	result, err := orchestrator.Simulate(tb.Context(), input, options)
	require.NoError(tb, err)
	return result
}

func answerOf(result *orchestrator.Result) answer {
	got := answer{triggered: len(result.PodsTriggeredScaleUp), awaiting: len(result.PodsAwaitEvaluation)}
	for _, up := range result.ScaleUps {
		got.grows += up.NodeGroup
		got.nodes += up.NewSize - up.CurrentSize
	}
	for _, entry := range result.PodsRemainUnschedulable {
		got.remaining += len(entry.Pods)
	}
	return got
}
