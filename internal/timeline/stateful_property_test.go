package timeline_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

var firstSeed = flag.Uint64("first-seed", 0, "the first of the random clusters with volumes")

func TestEnginesAgreeOverTimeWithVolumesBudgetsAndScaleDown(t *testing.T) {
	shared, err := scheduler.New(t.Context(), scheduler.Options{})
	require.NoError(t, err)
	seen := map[string]int{}
	for i := range max(*clusters, leastClusters) {
		seed := *firstSeed + i
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			c := newStatefulCase(seed)
			outcome := compareEngines(t, shared, c.documents())
			for node, volumes := range attachedAtTheEnd(outcome) {
				if limit, given := c.attachLimits[node]; given {
					assert.LessOrEqual(t, volumes, limit, "volumes on %s", node)
				}
			}
			for feature := range c.features(outcome) {
				seen[feature]++
			}
		})
	}

	// This is a subtest so that -run can pick one seed without it.
	t.Run("coverage", func(t *testing.T) {
		t.Log(seen)
		for _, feature := range []string{
			"pod bound to its old volume", "claim bound", "pod with a volume bound under a spread", "pod with a volume bound under anti-affinity",
			"attach limit reached", "rollout with volumes", "preemption", "scale-up", "drain", "lost node", "outage", "drain blocked by a budget",
			"more than 64 nodes", "settled", "scale-down with evictions", "scale-down of a pod with a volume",
		} {
			assert.Positive(t, seen[feature], "no random cluster had: %s", feature)
		}
	})
}

// compareEngines returns the outcome on which they agree.
func compareEngines(t *testing.T, shared *scheduler.Scheduler, documents []string) *run.Outcome {
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the input:\n---\n" + strings.Join(documents, "\n---\n"))
		}
	})
	prepared := in.Prepare(t, documents...)
	prepared.Options.Scheduler = shared
	fast := outcomeOn(t, *prepared, scheduler.Fast)
	reference := outcomeOn(t, *prepared, scheduler.Reference)
	require.Equal(t, describeChanges(reference), describeChanges(fast), "the engines change the cluster differently")
	require.Equal(t, podNodes(reference), podNodes(fast), "the engines bind differently")
	require.Equal(t, asJSON(t, reference), asJSON(t, fast), "the engines give different results")
	return fast
}

// changesOf goes on to the end of scale-down.
func changesOf(outcome *run.Outcome) []cluster.Change {
	return outcome.Finished.History.LastRest().Last.Cluster.ChangesSince(0)
}

func describeChanges(outcome *run.Outcome) []string {
	var lines []string
	for _, change := range changesOf(outcome) {
		line := fmt.Sprintf("%T %d, was there: %t, is there: %t", change.Object(), change.Position, change.Before != nil, change.After != nil)
		switch object := change.Object().(type) {
		case *v1.Pod:
			line += fmt.Sprintf(", %s on %q", object.Name, object.Spec.NodeName)
		case *v1.Node:
			line += fmt.Sprintf(", %s with %d taints", object.Name, len(object.Spec.Taints))
		case *v1.PersistentVolume:
			line += fmt.Sprintf(", %s in %v", object.Name, object.Spec.NodeAffinity)
		}
		lines = append(lines, line)
	}
	return lines
}

func attachedAtTheEnd(outcome *run.Outcome) map[string]int {
	attached := map[string]int{}
	for _, pod := range outcome.Finished.History.LastRest().Last.Cluster.Pods.All() {
		attached[pod.Spec.NodeName] += len(kube.VolumeClaims(pod))
	}
	return attached
}

// features are what happened in a run.
func (c *statefulCase) features(outcome *run.Outcome) map[string]bool {
	features := map[string]bool{}
	note := func(feature string, happened bool) {
		if happened {
			features[feature] = true
		}
	}
	hasFlag := func(name string) bool {
		return slices.ContainsFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, name) })
	}
	note("drain", hasFlag("--drain="))
	note("lost node", hasFlag("--lose-nodes="))
	note("outage", hasFlag("--outage="))
	note("more than 64 nodes", len(outcome.Finished.History.Last.Cluster.Nodes.All()) > 64)
	note("preemption", len(outcome.Preempted) > 0)
	note("scale-up", len(outcome.ScaleUps) > 0)

	history := outcome.Finished.History
	note("settled", history.Lasting != nil)
	for _, problem := range history.Problems {
		note("drain blocked by a budget", problem.Kind == timeline.ProblemDrainBlocked)
	}
	for _, rollout := range outcome.Rollouts {
		note("rollout with volumes", strings.HasPrefix(rollout.Workload, "default/db"))
	}
	for node, volumes := range attachedAtTheEnd(outcome) {
		note("attach limit reached", volumes == c.attachLimits[node] && volumes > c.volumes[node])
	}

	drained := map[string]bool{}
	for _, removed := range history.LastRest().Removed {
		drained[removed.Node] = removed.EvictedPods > 0
		note("scale-down with evictions", removed.EvictedPods > 0)
	}
	for _, pod := range history.Last.Cluster.Pods.All() {
		note("scale-down of a pod with a volume", drained[pod.Spec.NodeName] && len(kube.VolumeClaims(pod)) > 0)
	}

	for _, change := range changesOf(outcome) {
		_, claim := cluster.Of[*v1.PersistentVolumeClaim](change)
		note("claim bound", claim != nil && claim.Spec.VolumeName != "")

		before, pod := cluster.Of[*v1.Pod](change)
		if before == nil || before.Spec.NodeName != "" || pod == nil || pod.Spec.NodeName == "" {
			continue
		}
		for _, name := range kube.VolumeClaims(pod) {
			note("pod bound to its old volume", history.Last.Cluster.PersistentVolumes.Named(name.Name) != nil)
			note("pod with a volume bound under a spread", len(pod.Spec.TopologySpreadConstraints) > 0)
			note("pod with a volume bound under anti-affinity", pod.Spec.Affinity != nil)
		}
	}
	return features
}
