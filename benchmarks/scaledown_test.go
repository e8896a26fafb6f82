package benchmarks_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/scaledown"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// slack is 1,000 nodes with 30 pods each, of 400 ReplicaSets. Some are a fifth full, and the others have room for just their pods.
func slack(lightNodes int) orchestrator.Input {
	const (
		nodes       = 1000
		replicaSets = 400
	)
	c := &clusterBuilder{}
	group := c.group("general", 30, 128, nil)
	for i := range replicaSets {
		c.Cluster.ReplicaSets = append(c.Cluster.ReplicaSets, &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("svc", i)}})
	}
	for i := range nodes {
		node := c.member(group, i)
		milliCPU := 750
		sets := c.Cluster.ReplicaSets[:replicaSets/2]
		if i%(nodes/lightNodes) == 0 {
			milliCPU = 200
			sets = c.Cluster.ReplicaSets[replicaSets/2:]
		}
		for j := range 30 {
			owner := sets[(i+j)%len(sets)]
			pod := c.pod(fmt.Sprintf("run-%d-%d", i, j), milliCPU, 64)
			pod.Labels = map[string]string{"app": owner.Name}
			pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))}
			pod.Spec.NodeName = node.Name
		}
	}
	return c.build()
}

// timelessWorkloads is for a single loop, before which no pod was made or deleted.
type timelessWorkloads struct{ *controllers.Manager }

func (timelessWorkloads) TimeOf(*v1.Pod) (time.Time, bool) { return time.Time{}, false }

// BenchmarkPlanScaleDown is a first loop's search for unneeded nodes, on a cluster that the autoscaler has read.
func BenchmarkPlanScaleDown(b *testing.B) {
	for _, unneeded := range []int{20, 500} {
		b.Run(fmt.Sprint("unneeded=", unneeded), func(b *testing.B) {
			var options decision.Options
			options.ScaleDown.MaxParallelism = new(250) // A first loop stops at twice that.
			record, err := decision.Once(b.Context(), testcluster.Inside(slack(unneeded)), options)
			require.NoError(b, err)
			workloads := timelessWorkloads{controllers.ForDaemonSets(nil).Start(record.Cluster)}

			var plan *scaledown.Plan
			b.ReportAllocs()
			for b.Loop() {
				plan, err = scaledown.NewPlanner(record.Flags, record.Flags.ScanInterval, workloads).Plan(b.Context(), record, scaledown.Moment{})
			}
			require.NoError(b, err)
			require.Equal(b, unneeded, plan.Waiting)
		})
	}
}

// BenchmarkSettle sets a run until scale-down has settled beside the same run to its first rest.
func BenchmarkSettle(b *testing.B) {
	for _, light := range []int{20, 500} {
		for _, rest := range []string{"first", "settled"} {
			b.Run(fmt.Sprintf("unneeded=%d/rest=%s", light, rest), func(b *testing.B) {
				options := liftedLimits(b)
				options.UntilStable = true
				options.ScaleDown.Disabled = rest == "first"
				result := timeRuns(b, slack(light), options)
				require.Empty(b, result.Settled.StuckPods)
				require.Empty(b, result.Settled.StillChanging)
				require.Len(b, result.Settled.Removed, map[string]int{"settled": removable[light]}[rest])
			})
		}
	}
}

// removable is by the number of light nodes. The scheduler fills some of those with the pods of others.
var removable = map[int]int{20: 20, 500: 500}
