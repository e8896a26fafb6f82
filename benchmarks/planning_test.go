package benchmarks_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

// planned has room on every node, so only a pod's placement rules keep it from one.
var planned = production{scale: 1, apart: true}

// BenchmarkPlanning reads the cluster each time, as a command does. A search should cost at most 10 times the plain run.
func BenchmarkPlanning(b *testing.B) {
	dump := []byte(planned.dump())
	for _, question := range []struct {
		name string
		ask  func(*testing.B, *run.Prepared)
	}{{"plain", askPlainly}, {"headroom", askForHeadroom}, {"outages", askForOutages}} {
		b.Run(question.name, func(b *testing.B) {
			for b.Loop() {
				var store objects.Store
				require.NoError(b, store.Read(b.Context(), manifest.FromBytes("cluster.json", dump)))
				prepared, err := run.Prepare(b.Context(), &store, []flags.Arg{{Name: "until-stable", Value: "true"}})
				require.NoError(b, err)
				question.ask(b, prepared)
			}
		})
	}
}

func askPlainly(b *testing.B, prepared *run.Prepared) {
	outcome, err := prepared.Outcome(b.Context(), result.Extras{Fixes: true, Findings: true})
	require.NoError(b, err)
	require.Equal(b, verdict.Pass, outcome.Status.State)
}

// askForHeadroom is about a workload of which each node holds one pod.
func askForHeadroom(b *testing.B, prepared *run.Prepared) {
	found, err := prepared.Headroom(b.Context(), apiserver.Target{Kind: "deployment", Name: "app1"}, verdict.Gates{})
	require.NoError(b, err)
	require.Equal(b, verdict.Pass, found.Status.State, found.Status)
	require.Equal(b, []int{planned.nodes(), productionGrowth * planned.nodes()}, []int{found.OnExistingNodes, found.Most})
}

// askForOutages finds that a zone which is out still counts for a spread, so that none of its spread pods is replaced.
func askForOutages(b *testing.B, prepared *run.Prepared) {
	all, err := prepared.CompareOutages(b.Context(), v1.LabelTopologyZone, verdict.Gates{})
	require.NoError(b, err)
	require.Len(b, all.Outages, 3)
	for _, outage := range all.Outages {
		require.Equal(b, planned.pods(app.keepsApart)/3, outage.StuckPods)
	}
}
