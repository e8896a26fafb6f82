package timeline_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

// slackCase is a running cluster with nodes to spare.
type slackCase struct {
	documents []string
	// minSizes is by group, and minAvailable by workload.
	minSizes, minAvailable map[string]int
}

func newSlackCase(seed uint64) *slackCase {
	random := rand.New(rand.NewPCG(seed, 1))
	oneOf := func(values ...string) string { return values[random.IntN(len(values))] }
	c := &slackCase{minSizes: map[string]int{}, minAvailable: map[string]int{}}
	c.documents = []string{in.Args(strings.Join([]string{
		"--until-stable", fmt.Sprint("--seed=", seed), "--max-drain-parallelism=" + oneOf("1", "1", "3"), "--pod-start-time=" + oneOf("0s", "25s", "3m"),
		"--autoscaler-version=" + oneOf("1.37", "1.37", "1.32", "1.31"),
	}, ", "))}

	free := map[string]int{}
	var nodes []string
	for _, group := range []string{"a", "b", "c"}[:1+random.IntN(3)] {
		size := 2 + random.IntN(4)
		c.minSizes[group] = random.IntN(size)
		c.documents = append(c.documents, in.Group(group, "4", fmt.Sprintf("minSize: %d, maxSize: 9, pricePerHour: 0.1", c.minSizes[group])))
		for i := range size {
			node := fmt.Sprint(group, i)
			nodes = append(nodes, node)
			free[node] = 4000
			c.documents = append(c.documents, in.Nodes(group, node))
		}
	}

	for w := range 2 + random.IntN(4) {
		name := fmt.Sprint("w", w)
		milliCPUs := 250 << random.IntN(3)
		var hosts []string
		for range 2 + random.IntN(5) {
			if node := oneOf(nodes...); free[node] >= milliCPUs {
				free[node] -= milliCPUs
				hosts = append(hosts, node)
			}
		}
		term := "labelSelector: {matchLabels: {app: " + name + "}}, topologyKey: " + oneOf("kubernetes.io/hostname", "pool")
		spec := oneOf("", "", "", "volumes: [{name: tmp, emptyDir: {}}]", "volumes: [{name: data, persistentVolumeClaim: {claimName: "+name+"}}]",
			"topologySpreadConstraints: [{maxSkew: 2, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: "+oneOf("Honor", "Ignore")+", "+term+"}]",
			"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"+term+"}]}}")
		c.documents = append(c.documents, in.Running(name, fmt.Sprint(milliCPUs, "m"), "", spec, hosts...), sharedVolume(name, oneOf("a", "a, b", "a, b, c")))
		if len(hosts) > 1 && random.IntN(2) == 0 {
			c.minAvailable[name] = len(hosts) - random.IntN(3)
			c.documents = append(c.documents, in.Budget(name, name, fmt.Sprint("minAvailable: ", c.minAvailable[name])))
		}
	}
	return c
}

// sharedVolume is a bound claim, whose volume only some pools reach.
func sharedVolume(name, pools string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, uid: %[1]s, annotations: {pv.kubernetes.io/bind-completed: 'yes'}},
	  spec: {volumeName: %[1]s, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}, status: {phase: Bound}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: %[1]s, uid: %[1]s}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteMany],
	  claimRef: {namespace: default, name: %[1]s}, csi: {driver: files, volumeHandle: %[1]s},
	  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [%s]}]}]}}}, status: {phase: Bound}}`, name, pools)
}

func TestPropertiesOfScaleDown(t *testing.T) {
	evicted := 0
	underBudgets := 0
	for seed := range max(*clusters, leastClusters) {
		c := newSlackCase(seed)
		prepared := in.Prepare(t, c.documents...)
		outcome := outcomeOn(t, *prepared, scheduler.Fast)
		require.NotNil(t, outcome.Settled, "seed %d", seed)
		require.Equal(t, asJSON(t, outcome), asJSON(t, outcomeOn(t, *prepared, scheduler.Reference)), "seed %d: the engines settle differently", seed)
		for group, least := range c.minSizes {
			require.GreaterOrEqual(t, outcome.Settled.Sizes[group], least, "seed %d, group %s", seed, group)
		}
		underBudgets += c.checkBudgets(t, outcome)
		for _, removed := range outcome.Settled.Removed {
			evicted += removed.EvictedPods
		}

		if outcome.Settled.StillChanging == "" {
			harmless := []string{`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`, in.Deployment("idle", "0", "1", "")}
			changed := outcomeOn(t, *in.Prepare(t, slices.Concat(harmless, c.documents)...), scheduler.Fast)
			require.Equal(t, &cost.Rate{}, run.LastingCost(outcome.Finished, changed.Finished), "seed %d", seed)
		}
	}
	assert.Greater(t, evicted, leastClusters)
	assert.Greater(t, underBudgets, leastClusters/2)
}

// checkBudgets replays every change to the cluster, and counts the evictions that a budget had a say in.
func (c *slackCase) checkBudgets(t *testing.T, outcome *run.Outcome) (evictions int) {
	h := outcome.Finished.History
	bound := map[string]int{}
	for _, pod := range h.Input.Cluster.Pods {
		bound[pod.Labels["app"]]++
	}
	if h.Settled == h {
		return 0
	}
	for _, change := range h.Settled.Last.Cluster.ChangesSince(0) {
		before, after := cluster.Of[*v1.Pod](change)
		if after != nil && after.Spec.NodeName != "" {
			bound[after.Labels["app"]]++
		}
		if before == nil || before.Spec.NodeName == "" {
			continue
		}
		app := before.Labels["app"]
		bound[app]--
		if least, budgeted := c.minAvailable[app]; budgeted {
			evictions++
			require.GreaterOrEqual(t, bound[app], least, "seed %d, workload %s", h.Seed, app)
		}
	}
	return evictions
}
