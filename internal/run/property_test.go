package run_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

var clusters = flag.Uint64("clusters", 30, "how many random clusters each property is tried on")

var constraints = []string{
	"",
	"nodeSelector: {pool: a}",
	"priorityClassName: system-cluster-critical",
	"topologySpreadConstraints: [{maxSkew: 1, topologyKey: pool, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]",
	"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}",
}

// randomCluster has three pools, each with a node or two, and the Deployment web among other pods.
func randomCluster(seed uint64) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	args := []string{
		"--until-stable",
		pick("--runs=1", "--runs=1", "--runs=3"),
		pick("--node-boot-time=0s", "--node-boot-time=1m"),
		pick("--expander=least-waste", "--expander=random"),
		pick("--seed=1", "--max-nodes-total=7", "--cores-total=0:30", "--outage=pool=c", "--drain=pool=b", "--load=2"),
	}
	documents := []string{
		in.Args(strings.Join(args, ", ")),
		in.Deployment("web", pick("0", "2", "3", "30"), pick("500m", "1", "1500m", "3"), pick(constraints...)),
		in.Deployment("api", pick("0", "1", "2"), pick("500m", "2"), ""),
		in.HPA("api", 1, 3),
		pick("", "", resourceQuota("requests.cpu: 14")),
	}
	for _, pool := range []string{"a", "b", "c"} {
		nodes := []string{pool + "1", pool + "2"}[:1+random.IntN(2)]
		documents = append(documents, in.Group(pool, "4", fmt.Sprint("maxSize: ", len(nodes)+random.IntN(4))), in.Nodes(pool, nodes...),
			in.Running("old-"+pool, pick("100m", "1", "2500m"), "", "", nodes...))
	}
	return documents
}

// gated is the command with --fail-on pending and one more flag, from the start.
func gated(t *testing.T, documents []string, name, value string) (*run.Finished, verdict.Status) {
	prepared, err := run.Prepare(t.Context(), in.Store(t, documents...), []flags.Arg{{Name: name, Value: value}})
	require.NoError(t, err)
	finished, err := prepared.Simulate(t.Context())
	require.NoError(t, err)
	status, err := verdict.Of(t.Context(), finished.Run, verdict.Gates{FailOn: []string{verdict.FailOnPending}})
	require.NoError(t, err)
	return finished, status
}

func TestTheGatePassesAtTheMostReplicasAndNotAtOneMore(t *testing.T) {
	passing := uint64(0)
	for seed := range *clusters {
		documents := randomCluster(seed)
		passes := func(replicas int) bool {
			_, status := gated(t, documents, "scale", fmt.Sprint("deployment/web=", replicas))
			return len(verdict.Blocking(status)) == 0
		}
		found, err := in.Prepare(t, documents...).Headroom(t.Context(), web, verdict.Gates{})
		require.NoError(t, err, "seed %d", seed)

		require.False(t, passes(found.Most+1), "seed %d: more than %d fit", seed, found.Most)
		require.LessOrEqual(t, found.OnExistingNodes, found.Most)
		if found.LeavesAside {
			require.False(t, passes(0), "seed %d", seed)
			require.True(t, found.Status.State != verdict.Pass || passes(found.Most), "seed %d", seed)
			continue
		}
		require.True(t, passes(found.Most), "seed %d: %d do not fit", seed, found.Most)
		passing++
	}
	require.Greater(t, passing, *clusters*3/4)
}

func TestEachOutageEndsAsItsOwnRunDoes(t *testing.T) {
	states := map[verdict.State]int{}
	for seed := range *clusters / 3 {
		documents := slices.Concat(randomCluster(seed)[1:], []string{in.Args("--until-stable")})
		all, err := in.Prepare(t, documents...).CompareOutages(t.Context(), "pool", verdict.Gates{})
		require.NoError(t, err)
		require.Len(t, all.Outages, 3)

		allPass := true
		for _, outage := range all.Outages {
			own, status := gated(t, documents, "outage", "pool="+outage.Value)
			want := []any{status.State, own.History.StuckPods(), own.History.Nodes, own.History.ReadyAfter.Seconds()}
			require.Equal(t, want, []any{outage.State, outage.StuckPods, outage.AddedNodes, outage.Seconds}, "seed %d, pool %s", seed, outage.Value)
			allPass = allPass && status.State == verdict.Pass
			states[status.State]++
		}
		require.Equal(t, allPass, all.Status.State == verdict.Pass, "seed %d", seed)
	}
	require.Positive(t, min(states[verdict.Pass], states[verdict.Fail]))
}
