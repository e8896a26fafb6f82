package timeline_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/mirror"
	"github.com/scaleupsim/scaleupsim/internal/run"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// leastClusters is enough to meet every situation that the coverage check asks for.
const leastClusters = 60

var clusters = flag.Uint64("clusters", leastClusters, "how many random clusters the properties are tried on; a number below the default is raised to it")

func TestPropertiesOverTime(t *testing.T) {
	seen := map[string]int{}
	for seed := range max(*clusters, leastClusters) {
		passed := t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { checkCase(t, newRandomCase(seed), seen) })
		if !passed {
			return
		}
	}

	// This is a subtest so that -run can pick one seed without it.
	t.Run("coverage", func(t *testing.T) {
		t.Log(seen)
		for _, what := range []string{
			"Complete Deployment", "Complete StatefulSet", "Complete DaemonSet", "Stuck Deployment", "Stuck StatefulSet", "Stuck DaemonSet",
			"preemption", "scale-up", "disruption", "undisturbed rollout",
		} {
			assert.Positive(t, seen[what], "no random cluster had a %s", what)
		}
	})
}

// checkCase counts in seen what happened.
func checkCase(t *testing.T, c *randomCase, seen map[string]int) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the input:\n---\n" + strings.Join(c.documents(), "\n---\n"))
		}
	})
	prepared, err := run.Prepare(t.Context(), in.Store(t, c.documents()...), nil)
	require.NoError(t, err)
	prepared.Options, err = decision.Complete(t.Context(), prepared.Options)
	require.NoError(t, err)

	given := asJSON(t, prepared.Input.Cluster)
	outcome := outcomeOn(t, *prepared, scheduler.Fast)
	want := asJSON(t, outcome)
	require.Equal(t, want, asJSON(t, outcomeOn(t, *prepared, scheduler.Fast)), "a second run differs")
	reference := outcomeOn(t, *prepared, scheduler.Reference)
	require.Equal(t, want, asJSON(t, reference), "the engines differ")
	require.Equal(t, podNodes(outcome), podNodes(reference), "the engines bind differently")
	require.Equal(t, given, asJSON(t, prepared.Input.Cluster), "the input was written to")
	require.Empty(t, outcome.StillChanging)
	checkLists(t, outcome)

	undisturbed := !c.disrupted && len(outcome.Preempted) == 0
	prepared.Options.Seed = outcome.Finished.History.Seed
	simulation, err := timeline.Start(t.Context(), prepared.Input, prepared.Setup(), prepared.Options)
	require.NoError(t, err)
	for !simulation.Done() {
		record, err := simulation.Tick(t.Context())
		require.NoError(t, err)
		c.checkNodes(t, record.Cluster.Objects())
		if undisturbed {
			c.checkBounds(t, record.Cluster.Objects())
		}
	}
	for _, rollout := range outcome.Rollouts {
		seen[string(rollout.State)+" "+rollout.Kind]++
		w := c.workloads[slices.IndexFunc(c.workloads, func(w *randomWorkload) bool { return "default/"+w.name == rollout.Workload })]
		if rollout.State == "Complete" {
			assert.Zero(t, rollout.OldPods, w.name)
		}
		// This also covers the moments within a tick. A DaemonSet's pod on a new node is not ready at first.
		if undisturbed && (w.kind != "DaemonSet" || len(outcome.ScaleUps) == 0) {
			seen["undisturbed rollout"]++
			assert.LessOrEqual(t, rollout.MostUnavailable, w.unavailable+w.added(), w.name)
		}
	}
	seen["preemption"] += len(outcome.Preempted)
	seen["scale-up"] += len(outcome.ScaleUps)
	if c.disrupted {
		seen["disruption"]++
	}
}

// added is how many replicas the change adds, which are unavailable at first.
func (w *randomWorkload) added() int {
	if w.kind == "DaemonSet" {
		return 0
	}
	return max(0, w.replicas-w.running)
}

func outcomeOn(t *testing.T, prepared run.Prepared, engine scheduler.Engine) *run.Outcome {
	t.Helper()
	prepared.Options.Engine = engine
	outcome, err := prepared.Outcome(t.Context(), result.Extras{})
	require.NoError(t, err)
	return outcome
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.MarshalIndent(value, "", " ")
	require.NoError(t, err)
	return string(text)
}

func podNodes(outcome *run.Outcome) map[string]string {
	nodes := map[string]string{}
	for _, pod := range outcome.Finished.History.Last.Cluster.Pods.All() {
		nodes[pod.Name] = pod.Spec.NodeName
	}
	return nodes
}

// checkLists holds that each pod that was ever pending and still exists is in exactly one list, and that no other is in any.
func checkLists(t *testing.T, outcome *run.Outcome) {
	listed := testcluster.ListedPods(mirror.As[*orchestrator.Result](outcome.Result))
	var want []string
	for _, pod := range outcome.Finished.History.Last.Cluster.Pods.All() {
		cameWithNode := kube.IsDaemon(pod) && strings.Contains(pod.Spec.NodeName, "-new-") && !slices.Contains(listed, kube.Key(pod))
		if given := pod.UID == "given-"+types.UID(pod.Name); !given && !cameWithNode {
			want = append(want, kube.Key(pod))
		}
		if pod.Spec.NodeName == "" {
			assert.NotContains(t, slices.Concat(outcome.PodsTriggeredScaleUp, outcome.PodsFitExistingNodes), kube.Key(pod), "it has no node")
		}
	}
	assert.ElementsMatch(t, want, listed)
	assert.Len(t, want, outcome.PendingPods)
}

// checkNodes holds that no node is overfull, and that no limit is passed.
func (c *randomCase) checkNodes(t *testing.T, cluster kube.Cluster) {
	free := map[string]int64{}
	sizes := map[string]int{}
	for _, node := range cluster.Nodes {
		pool := node.Labels["pool"]
		free[node.Name] = node.Status.Allocatable.Cpu().MilliValue()
		sizes[pool]++
		require.LessOrEqual(t, sizes[pool], c.maxSizes[pool], "group %s", pool)
	}
	require.LessOrEqual(t, len(cluster.Nodes), c.maxNodes)
	require.LessOrEqual(t, 4*len(cluster.Nodes), c.maxCores)
	for _, pod := range cluster.Pods {
		if node := pod.Spec.NodeName; node != "" {
			require.Contains(t, free, node, "pod %s", pod.Name)
			free[node] -= pod.Spec.Containers[0].Resources.Requests.Cpu().MilliValue()
			require.GreaterOrEqual(t, free[node], int64(0), "node %s", node)
		}
	}
}

// checkBounds holds that no workload is beyond its surge or its unavailability.
func (c *randomCase) checkBounds(t *testing.T, cluster kube.Cluster) {
	for _, w := range c.workloads {
		pods := slices.DeleteFunc(slices.Clone(cluster.Pods), func(pod *v1.Pod) bool { return pod.Labels["app"] != w.name })
		most := max(w.replicas+w.surge, w.running)
		least := min(w.replicas, w.running) - w.unavailable
		if w.kind == "DaemonSet" {
			most = len(cluster.Nodes) + w.surge
			least = w.running - w.unavailable
		}
		require.LessOrEqual(t, len(pods), most, "pods of %s", w.name)
		bound := slices.DeleteFunc(pods, func(pod *v1.Pod) bool { return pod.Spec.NodeName == "" })
		require.GreaterOrEqual(t, len(bound), least, "bound pods of %s", w.name)
	}
}
