package verdict_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

var clusters = flag.Int("clusters", 300, "how many random changes to try")

// wish is what a workload asks for. Its cpu is different in each version, so that a pod shows which one it is of.
type wish struct {
	replicas, milliCPU int
	podSpec, spec      string
}

func (w wish) cpu() string { return fmt.Sprint(w.milliCPU, "m") }

func (w wish) manifest(name string) string {
	manifest := deployment(name, w.replicas, w.cpu(), strings.ReplaceAll(w.podSpec, "NAME", name))
	return with(w.spec, manifest)
}

var (
	podSpecs = []string{
		"", "", "", "priority: -20", "priority: 10", "nodeSelector: {pool: g}", "nodeSelector: {pool: none}", "schedulerName: absent",
		`affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
		  [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: NAME}}}]}}`,
	}
	strategies = []string{
		"strategy: {}", "strategy: {type: Recreate}", "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}",
		"strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}",
	}
	surroundings = []string{
		in.Args(""), in.Args(""), in.Args("--node-boot-time=2m"), in.Args("--max-nodes-total=4"), in.Args("--out-of-stock=g"),
		in.Args("--node-boot-time=2m, --max-simulated-time=1m"), in.Args("--drain=kubernetes.io/hostname=n0"),
		dumped(object("v1", "ResourceQuota", "q", "spec: {hard: {pods: 8}}")),
	}
)

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// randomChange is a dump in which a few pods may be pending, and a change to one or two workloads.
func randomChange(random *rand.Rand) (dump, change string, before, after map[string]wish) {
	free := make([]int, 2+random.IntN(3))
	objects := []string{in.Group("g", "4", fmt.Sprint("maxSize: ", len(free)+random.IntN(4))), pick(random, surroundings)}
	for i := range free {
		free[i] = 4000
		objects = append(objects, node(fmt.Sprint("n", i), ""))
	}
	before = map[string]wish{}
	for _, name := range []string{"a", "b", "c"} {
		w := wish{replicas: 1 + random.IntN(3), milliCPU: pick(random, []int{500, 500, 1000, 1000, 1500, 2000, 2000, 5000})}
		nodes := make([]string, w.replicas)
		for i := range nodes {
			if at := slices.IndexFunc(free, func(room int) bool { return room >= w.milliCPU }); at >= 0 {
				free[at] -= w.milliCPU
				nodes[i] = fmt.Sprint("n", at)
			}
		}
		before[name] = w
		objects = append(objects, running(name, w.cpu(), "", nodes...))
	}
	after = maps.Clone(before)
	var manifests []string
	for _, name := range []string{pick(random, []string{"a", "b"}), pick(random, []string{"c", "new"})}[:1+random.IntN(2)] {
		after[name] = wish{random.IntN(5), 500*random.IntN(9) + 100, pick(random, podSpecs), pick(random, strategies)}
		manifests = append(manifests, after[name].manifest(name))
	}
	return join(objects...), join(manifests...), before, after
}

// missing counts, at each rest, the pods of each workload that should run and do not. It takes the higher count.
func missing(run verdict.Run, wishes map[string]wish) map[string]int {
	counts := missingAt(run.History, wishes)
	for name, count := range missingAt(run.History.LastRest(), wishes) {
		counts[name] = max(counts[name], count)
	}
	return counts
}

// missingAt goes by the final cluster alone.
func missingAt(h *timeline.History, wishes map[string]wish) map[string]int {
	counts := map[string]int{}
	for name, w := range wishes {
		runs := func(pod *v1.Pod) bool {
			current := pod.Labels["app"] == name && pod.Spec.Containers[0].Resources.Requests.Cpu().MilliValue() == int64(w.milliCPU)
			return current && pod.Spec.NodeName != "" && pod.Spec.SchedulerName != "absent"
		}
		lacking := w.replicas
		for _, pod := range h.Last.Cluster.Pods.All() {
			if runs(pod) {
				lacking--
			}
		}
		if lacking > 0 {
			counts[name] = lacking
		}
	}
	return counts
}

func TestAPassLeavesNoPodWithoutANode(t *testing.T) {
	seen := map[string]int{}
	for seed := range *clusters {
		dump, change, wishedBefore, wishedAfter := randomChange(rand.New(rand.NewPCG(uint64(seed), 0)))
		before, after := sides(t, dump, "", change)
		was := missing(before, wishedBefore)
		is := missing(after, wishedAfter)
		atRest := before.History.StillChanging+after.History.StillChanging == ""

		whole, err := verdict.Of(t.Context(), after, verdict.Gates{})
		require.NoError(t, err)
		if whole.State == verdict.Pass {
			assert.Empty(t, is, "seed %d", seed)
		} else if atRest {
			assert.NotEmpty(t, is, "seed %d is a false alarm: %s", seed, brief(whole))
		}

		changed, err := verdict.OfChange(t.Context(), before, after, verdict.Gates{})
		require.NoError(t, err)
		for name, count := range is {
			if changed.State == verdict.Pass && atRest {
				assert.LessOrEqual(t, count, was[name], "seed %d, workload %s", seed, name)
			}
		}
		if whole.State == verdict.Pass {
			assert.Equal(t, verdict.Pass, changed.State, "seed %d", seed)
		}
		seen[string(whole.State+" "+changed.State)]++
	}
	for _, outcome := range []string{"Pass Pass", "Fail Fail", "Fail Pass", "Unknown Unknown"} {
		assert.Positive(t, seen[outcome], outcome)
	}
}
