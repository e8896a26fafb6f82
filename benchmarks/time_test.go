package benchmarks_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/fixtures"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// rollout is 20 Deployments that fill 100 nodes, and then the same with half as much cpu again.
// It is written as a file, since only a file has workloads.
func rollout(tb testing.TB, s scale) orchestrator.Input {
	var text strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	const size = `{"cpu": "10", "memory": "40Gi"}`
	containers := func(cpu string) string {
		return `"containers": [{"name": "main", "image": "app", "resources": {"requests": {"cpu": "` + cpu + `", "memory": "1Gi"}}}]`
	}
	add(`{"apiVersion": "scaleupsim/v1", "kind": "NodeGroup", "metadata": {"name": "general"},
		"spec": {"maxSize": 100000, "nodeSelector": {"pool": "general"}, "template": {"labels": {"pool": "general"}, "capacity": %s}}}`, size)
	for i := range s.of(100) {
		add(`{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node-%d", "labels": {"pool": "general"}}, "status": {"capacity": %s}}`, i, size)
	}
	for w := range 20 {
		deployment := func(metadata, cpu string) {
			add(`{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "w%d"%s}, "spec": {"replicas": %d, "selector": {"matchLabels": {"app": "w%[1]d"}},
				"template": {"metadata": {"labels": {"app": "w%[1]d"}}, "spec": {%[4]s}}}}`, w, metadata, s.of(50), containers(cpu))
		}
		deployment(fmt.Sprintf(`, "uid": "w%d"`, w), "1")
		for i := range s.of(50) {
			add(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "w%d-old-%d", "uid": "%[1]d-%[2]d", "labels": {"app": "w%[1]d", "pod-template-hash": "old"},
				"ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "w%[1]d-old", "uid": "old", "controller": true}]},
				"spec": {"nodeName": "node-%[3]d", %[4]s}}`, w, i, (w*s.of(50)+i)%s.of(100), containers("1"))
		}
		deployment("", "1500m")
	}
	scenario, err := fixtures.Read(tb.Context(), "rollout.json", strings.NewReader(text.String()))
	require.NoError(tb, err)
	return scenario.Input
}

// timedWorkloads end with every pod running. nodes is how many are added, by scale.
var timedWorkloads = []struct {
	name     string
	at       func(testing.TB, scale) orchestrator.Input
	bootTime time.Duration
	rollouts int
	nodes    map[scale]int
}{
	{"rollout", rollout, 0, 20, map[scale]int{0.1: 9, 1: 84, 10: 834}},
	{"mixed", func(_ testing.TB, s scale) orchestrator.Input { return mixedWorkload.at(s) }, 0, 0, map[scale]int{0.1: 121, 1: 2504, 10: 25_045}},
	{"teams", func(_ testing.TB, s scale) orchestrator.Input { return workload{shape: teams}.at(s) }, 0, 0, map[scale]int{0.1: 20, 1: 200, 10: 2000}},
	{"mixed-slow-nodes", func(_ testing.TB, s scale) orchestrator.Input { return mixedWorkload.at(s) }, 2 * time.Minute, 0, map[scale]int{1: 2536, 10: 25_366}},
}

func requireAllRun(tb testing.TB, result *orchestrator.Result, rollouts int) (nodes int) {
	require.Len(tb, append(result.PodsTriggeredScaleUp, result.PodsFitExistingNodes...), result.PendingPods)
	require.Len(tb, result.Rollouts, rollouts)
	for _, rollout := range result.Rollouts {
		require.Equal(tb, orchestrator.RolloutComplete, rollout.State)
	}
	for _, up := range result.ScaleUps {
		nodes += up.NewSize - up.CurrentSize
	}
	return nodes
}

// BenchmarkUntilStable is the closed loop. The reference engine runs only at the scales where it takes no more than minutes.
func BenchmarkUntilStable(b *testing.B) {
	for _, w := range timedWorkloads {
		for _, s := range []scale{0.1, 1, 10} {
			if want, known := w.nodes[s]; known {
				b.Run(fmt.Sprintf("%s/scale=%v", w.name, s), func(b *testing.B) {
					options := liftedLimits(b)
					measure := timeRuns
					options.UntilStable = true
					options.NodeBootTime = w.bootTime
					if s < 1 || s == 1 && w.rollouts > 0 {
						measure = timeEngines
					}
					require.Equal(b, want, requireAllRun(b, measure(b, w.at(b, s), options), w.rollouts))
				})
			}
		}
	}
}

// BenchmarkDrain evicts one pod at a time, so every pod that waits asks its budget again and again.
func BenchmarkDrain(b *testing.B) {
	const (
		nodes = 100
		pods  = 1000
	)
	documents := []string{
		in.Args("--until-stable, --drain=pool=g"), in.Group("g", "4", "maxSize: 1000"),
		`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 1, selector: {}}}`,
	}
	for i := range nodes {
		documents = append(documents, in.Node(fmt.Sprint("n", i), "g", "", "", ""))
	}
	for i := range pods {
		const owner = "ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: web, controller: true}]"
		documents = append(documents, in.Pod(fmt.Sprint("p", i), "400m", owner, fmt.Sprint("nodeName: n", i%nodes)))
	}
	for b.Loop() {
		outcome := in.Run(b, documents...)
		require.Len(b, outcome.PodsTriggeredScaleUp, pods)
		require.Equal(b, map[string]int{"g": nodes}, outcome.FinalSizes)
	}
}

func TestEnginesAgreeOverTime(t *testing.T) {
	for _, w := range timedWorkloads {
		t.Run(w.name, func(t *testing.T) {
			input := w.at(t, map[bool]scale{true: 0.1, false: 0.01}[w.rollouts > 0])
			options := liftedLimits(t)
			options.UntilStable = true
			options.NodeBootTime = w.bootTime
			fast := simulate(t, input, options)
			options.Engine = simulator.Reference
			require.Equal(t, simulate(t, input, options), fast)
			require.Positive(t, requireAllRun(t, fast, w.rollouts))
		})
	}
}
