package timeline_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

func settle(t *testing.T, args string, documents ...string) *run.Outcome {
	t.Helper()
	return in.Run(t, append([]string{in.Args("--until-stable, --now=2026-01-01T12:00:00Z, " + args)}, documents...)...)
}

// removals reads as "a at 10m20s, b at 10m30s".
func removals(t *testing.T, outcome *run.Outcome) string {
	t.Helper()
	require.NotNil(t, outcome.Settled, outcome.ScaleDownUnknown)
	var parts []string
	for _, removed := range outcome.Settled.Removed {
		parts = append(parts, fmt.Sprint(removed.Node, " at ", time.Duration(removed.Seconds)*time.Second))
	}
	return strings.Join(parts, ", ")
}

func TestWhenNodesGo(t *testing.T) {
	g := in.Group("g", "4", "maxSize: 9")
	roomy := in.Nodes("none", "roomy")
	a := in.Nodes("g", "a")
	ab := in.Nodes("g", "a", "b")
	web := in.Running("web", "1", "", "", "a", "b")
	slowGrowth := []string{g, a, in.Group("h", "4", "maxSize: 9"), in.Deployment("late", "1", "3", "nodeSelector: {pool: h}")}
	unready := in.Node("a", "g", "", "", "conditions: [{type: Ready, status: 'False'}]")
	marked := in.Node("a", "g", "", "taints: [{key: DeletionCandidateOfClusterAutoscaler, value: '1767268560', effect: PreferNoSchedule}]", "")
	system := strings.ReplaceAll(in.Running("dns", "1", "creationTimestamp: '2026-01-01T11:30:00Z'", "", "a"), "metadata: {name: dns", "metadata: {namespace: kube-system, name: dns")
	for name, c := range map[string]struct {
		args      string
		documents []string
		want      string
	}{
		"empty ones together":        {"", []string{g, ab}, "a at 10m20s, b at 10m20s"},
		"within the parallelism":     {"--max-scale-down-parallelism=1", []string{g, ab}, "a at 10m20s, b at 10m30s"},
		"drains one by one":          {"", []string{g, ab, roomy, web}, "a at 10m20s, b at 10m30s"},
		"unless more are allowed":    {"--max-drain-parallelism=2", []string{g, ab, roomy, web}, "a at 10m20s, b at 10m20s"},
		"at once":                    {"--scale-down-unneeded-time=0s", []string{g, a}, "a at 10s"},
		"by the group's own time":    {"", []string{in.Group("g", "4", "maxSize: 9, scaleDown: {unneededTime: 1m}"), a}, "a at 1m20s"},
		"an unready one later":       {"", []string{g, roomy, unready}, "a at 20m20s"},
		"after the cool-down":        {"--scale-down-delay-after-add=30m", slowGrowth, "a at 30m10s"},
		"which may be another's":     {"--scale-down-delay-after-add=30m, --scale-down-delay-type-local", slowGrowth, "a at 10m20s"},
		"after the last deletion":    {"--scale-down-delay-after-delete=5m", []string{g, ab, roomy, web}, "a at 10m20s, b at 15m20s"},
		"from an earlier taint":      {"--node-deletion-candidate-ttl=1h", []string{g, marked}, "a at 6m20s"},
		"once a system pod is old":   {"", []string{g, a, roomy, system}, "a at 45m20s"},
		"a zero-or-max group, whole": {"--max-scale-down-parallelism=1", []string{in.Group("g", "4", "maxSize: 2, zeroOrMax: true"), ab, roomy, web}, "a at 10m20s, b at 10m20s"},
		"not below the minimum":      {"", []string{in.Group("g", "4", "minSize: 1, maxSize: 9"), ab}, "a at 10m20s"},
		"not with scale-down off":    {"--scale-down-enabled=false", []string{g, ab}, ""},
		"after a slow replacement":   {"--pod-start-time=1m", []string{g, a, roomy, in.Running("web", "1", "", "", "a", "a"), in.Budget("b", "web", "maxUnavailable: 1")}, "a at 11m20s"},
		"never under two budgets": {
			"", []string{g, a, roomy, in.Running("web", "1", "", "", "a"), in.Budget("b", "web", "maxUnavailable: 1"), in.Budget("c", "web", "maxUnavailable: 1")}, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := settle(t, c.args, c.documents...)
			assert.Equal(t, c.want, removals(t, outcome))
			assert.Empty(t, outcome.Settled.StillChanging)
			assert.Empty(t, outcome.Status.Reasons)
		})
	}
}

func TestTheFirstRestIsReportedApart(t *testing.T) {
	outcome := settle(t, "", in.Group("g", "4", "maxSize: 9, pricePerHour: 1"), in.Nodes("g", "a", "b", "c"), in.Running("web", "1", "", "", "a", "b"))
	assert.Equal(t, map[string]int{"g": 3}, outcome.FinalSizes)
	assert.Zero(t, outcome.PendingPods, "an evicted pod is in no list")
	assert.Equal(t, map[string]int{"g": 1}, outcome.Settled.Sizes)
	assert.Equal(t, new(730.0), outcome.Settled.ClusterCost.Monthly)
	assert.InDelta(t, 620, outcome.Settled.Seconds, 0)
}

// crowding has room for both pods of the node a, but the scheduler puts the small one where only the large one fits.
func crowding(maxSize string) []string {
	pinned := "annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'}"
	return []string{
		in.Group("g", "4", "maxSize: "+maxSize), in.Nodes("g", "a"), in.Nodes("none", "tight", "wide"),
		in.Running("small", "500m", "", "priority: 1", "a"), in.Running("large", "1500m", "", "", "a"),
		in.Running("on-tight", "3500m", pinned, "", "tight"), in.Running("on-wide", "2500m", pinned, "", "wide"),
	}
}

func TestAPodThatTheSchedulerStrandsIsAFailure(t *testing.T) {
	outcome := settle(t, "--out-of-stock=g", crowding("1")...)
	assert.Equal(t, []string{"after scale-down, no node for 1 pod of default/large"}, failures(outcome))
	assert.Len(t, outcome.Settled.StuckPods, 1)
	assert.Empty(t, outcome.PodsRemainUnschedulable)
}

func TestFlappingIsNamedWithThePodThatAsks(t *testing.T) {
	// The autoscaler plans the pod for the tight node. The scheduler takes the empty one, which the buffer then has to replace.
	outcome := settle(t, "--capacity-buffer-pod-injection-enabled, --capacity-buffer-controller-enabled",
		in.Group("g", "4", "maxSize: 9"), in.Nodes("g", "a", "spare"), in.Nodes("none", "tight"),
		in.Running("web", "1", "", "", "a"), in.Running("other", "3", "", "", "tight"),
		`{apiVersion: v1, kind: PodTemplate, metadata: {name: room}, template: {spec: `+in.PodSpec("3500m", "")+`}}`,
		in.Buffer("podTemplateRef: {name: room}, replicas: 1", ""))
	require.Len(t, outcome.Problems, 1)
	assert.Equal(t, timeline.ProblemFlapping, outcome.Problems[0].Kind)
	assert.Equal(t, "default/capacity-buffer-spare", outcome.Problems[0].Name)
	assert.Len(t, failures(outcome), 1)
	assert.Contains(t, outcome.Settled.StillChanging, "again and again")
}

func TestPodsThatWaitForAnUnreachableNodeToGoFailAndSayWhenTheyRun(t *testing.T) {
	spread := "topologySpreadConstraints: [{maxSkew: 1, topologyKey: pool, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]"
	outcome := settle(t, "--outage=pool=a", in.Group("a", "4", "maxSize: 9"), in.Group("b", "4", "maxSize: 9"), in.Nodes("a", "a1"), in.Nodes("b", "b1"),
		in.Running("web", "1500m", "", spread, "a1", "b1"))
	assert.Equal(t, []string{"no node for 1 pod of default/web"}, failures(outcome))
	require.Len(t, outcome.Settled.LatePods, 1)
	// The second recheck finds the pod long deleted, and the unready time begins.
	assert.InDelta(t, (30*time.Minute + 20*time.Second).Seconds(), outcome.Settled.LatePods[0].Seconds, 0)
	assert.Empty(t, outcome.Settled.StuckPods)
}

func TestNoNodeGoesOnMissingFacts(t *testing.T) {
	ownedBy := func(kind string) string {
		return in.Pod("p", "1", "uid: p, ownerReferences: [{apiVersion: apps/v1, kind: "+kind+", name: x, uid: x, controller: true}]", "nodeName: a")
	}
	claiming := in.Running("db", "1", "", "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]", "a")
	boundClaim := `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, uid: data}, spec: {volumeName: disk}}`
	stopped := `{apiVersion: apps/v1, kind: Deployment, metadata: {name: cluster-autoscaler, namespace: kube-system, uid: ca},
	  spec: {replicas: 0, template: {spec: {containers: [{name: main, image: cluster-autoscaler}]}}}}`
	for name, c := range map[string]struct{ args, objects, want string }{
		"no controller at all":   {"", ownedBy("ReplicaSet"), "none of their controllers"},
		"none of one kind":       {"", ownedBy("DaemonSet") + "\n---\n" + in.Running("web", "1", "", "", "b"), "belongs to a DaemonSet"},
		"a served node, no pods": {"", in.Node("c", "g", "uid: c, resourceVersion: '1'", "", ""), "lacks pods"},
		"no claim at all":        {"", claiming, "needs a PersistentVolumeClaim,"},
		"no volume at all":       {"", claiming + "\n---\n" + boundClaim, "needs a PersistentVolume,"},
		"a stopped autoscaler":   {"", stopped, "the autoscaler is scaled to 0"},
		"the older planner":      {"--parallel-drain=false", "", "older planner"},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := settle(t, c.args, in.Group("g", "4", "maxSize: 9"), in.Nodes("g", "a", "b"), c.objects)
			assert.Nil(t, outcome.Settled)
			require.Len(t, outcome.ScaleDownUnknown, 1)
			assert.Contains(t, outcome.ScaleDownUnknown[0], c.want)
		})
	}
}

func TestARunThatDoesNotSettleInTimeSaysSo(t *testing.T) {
	outcome := settle(t, "--max-simulated-time=5m", in.Group("g", "4", "maxSize: 9"), in.Nodes("g", "a"))
	assert.Equal(t, "scale-down has yet to remove 1 node", outcome.Settled.StillChanging)
	assert.Empty(t, outcome.StillChanging)
}

func TestNodesGoOnceAnUnconsumedBookingHasExpired(t *testing.T) {
	template := `{apiVersion: v1, kind: PodTemplate, metadata: {name: t}, template: {spec: ` + in.PodSpec("3", "") + `}}`
	request := `{apiVersion: autoscaling.x-k8s.io/v1, kind: ProvisioningRequest, metadata: {name: r},
	  spec: {provisioningClassName: best-effort-atomic-scale-up.autoscaling.x-k8s.io, podSets: [{count: 2, podTemplateRef: {name: t}}]}}`
	outcome := settle(t, "--enable-provisioning-requests", in.Group("g", "4", "maxSize: 9"), template, request)
	assert.Equal(t, map[string]int{"g": 2}, outcome.FinalSizes)
	assert.Equal(t, map[string]int{"g": 0}, outcome.Settled.Sizes)
	assert.InDelta(t, (20*time.Minute + 20*time.Second).Seconds(), outcome.Settled.Seconds, 0, "the booking, and then the unneeded time")
}
