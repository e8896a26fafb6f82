package benchmarks_test

import (
	"fmt"
	"strings"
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

// The planned cluster has five pools in three zones. Each workload has a pod in each group.
const (
	plannedGroups    = 15
	plannedGroupSize = 33
	plannedMaxSize   = 100
	plannedWorkloads = 17 * plannedGroupSize
	// All but every fifth keep apart, by host and by zone.
	plannedApart = plannedWorkloads - plannedWorkloads/5
)

// plannedCluster is a dump of 495 nodes, two thirds full, and 8,415 pods.
func plannedCluster() []byte {
	var text strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	for g := range plannedGroups {
		labels := fmt.Sprintf(`"group": "g%d", %q: "z%d"`, g, v1.LabelTopologyZone, g%3)
		add(`{"apiVersion": "scaleupsim/v1", "kind": "NodeGroup", "metadata": {"name": "g%d"}, "spec": {"maxSize": %d, "nodeSelector": {%s}}}`, g, plannedMaxSize, labels)
		for i := range plannedGroupSize {
			add(`{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n%d-%d", "labels": {%s, %q: "n%[1]d-%[2]d"}},
				"status": {"capacity": {"cpu": "16", "memory": "64Gi"}}}`, g, i, labels, v1.LabelHostname)
		}
	}

	for w := range plannedWorkloads {
		own := fmt.Sprintf(`{"matchLabels": {"app": "w%d"}}`, w)
		spec := `"containers": [{"name": "main", "image": "app", "resources": {"requests": {"cpu": "600m", "memory": "1Gi"}}}]`
		if w%5 != 4 {
			spec += fmt.Sprintf(`, "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": %q, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": %s}],
				"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": %q, "labelSelector": %[2]s}]}}`,
				v1.LabelTopologyZone, own, v1.LabelHostname)
		}
		add(`{"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": {"name": "w%d", "uid": "w%[1]d"}, "spec": {"replicas": %d, "selector": %s,
			"template": {"metadata": {"labels": {"app": "w%[1]d"}}, "spec": {%[4]s}}}}`, w, plannedGroups, own, spec)
		for g := range plannedGroups {
			add(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "w%d-g%d", "uid": "%[1]d-%[2]d", "labels": {"app": "w%[1]d"},
				"ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "w%[1]d", "uid": "w%[1]d", "controller": true}]},
				"spec": {"nodeName": "n%[2]d-%[3]d", %[4]s}}`, w, g, w%plannedGroupSize, spec)
		}
	}
	return []byte(text.String())
}

// BenchmarkPlanning reads the cluster each time, as a command does. A search should cost at most 10 times the plain run.
func BenchmarkPlanning(b *testing.B) {
	dump := plannedCluster()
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
	found, err := prepared.Headroom(b.Context(), apiserver.Target{Kind: "replicaset", Name: "w0"}, verdict.Gates{})
	require.NoError(b, err)
	require.Equal(b, verdict.Pass, found.Status.State)
	require.Equal(b, []int{plannedGroups * plannedGroupSize, plannedGroups * plannedMaxSize}, []int{found.OnExistingNodes, found.Most})
}

// askForOutages finds that a zone which is out still counts for a spread, so that none of its spread pods is replaced.
func askForOutages(b *testing.B, prepared *run.Prepared) {
	all, err := prepared.CompareOutages(b.Context(), v1.LabelTopologyZone, verdict.Gates{})
	require.NoError(b, err)
	require.Len(b, all.Outages, 3)
	for _, outage := range all.Outages {
		require.Equal(b, plannedApart*plannedGroups/3, outage.StuckPods)
	}
}
