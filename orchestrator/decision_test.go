package orchestrator_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/fixtures"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// decide runs some YAML objects, under some flags, on both engines.
func decide(t *testing.T, args string, objects ...string) *orchestrator.Result {
	t.Helper()
	objects = append(objects, in.Args(args))
	scenario, err := fixtures.Read(t.Context(), t.Name(), strings.NewReader(strings.Join(objects, "\n---\n")))
	require.NoError(t, err)
	fast := simulate(t, scenario.Input, scenario.Options)
	scenario.Options.Engine = simulator.Reference
	require.Equal(t, simulate(t, scenario.Input, scenario.Options), fast)
	return fast
}

func addedNodes(result *orchestrator.Result) map[string]int {
	added := map[string]int{}
	for _, up := range result.ScaleUps {
		added[up.NodeGroup] = up.NewSize - up.CurrentSize
	}
	return added
}

func deferredPods(result *orchestrator.Result) map[orchestrator.DeferReason]int {
	deferred := map[orchestrator.DeferReason]int{}
	for _, entry := range result.PodsDeferred {
		deferred[entry.Reason] += len(entry.Pods)
	}
	return deferred
}

// This is the test that fails if the skipped groups are simulated on the original PodGroups.
func TestAPodThatOnlyASkippedGroupFitsDoesNotAwaitEvaluation(t *testing.T) {
	result := decide(t, "", in.Group("small", "2", "maxSize: 5"), in.Group("big", "8", "maxSize: 0"), in.Group("tiny", "1", "maxSize: 0"),
		in.Pod("fits-small", "2", "", ""), in.Pod("needs-big", "6", "", ""))

	assert.Equal(t, []string{"default/fits-small"}, result.PodsTriggeredScaleUp)
	assert.Empty(t, result.PodsAwaitEvaluation)
	require.Len(t, result.PodsRemainUnschedulable, 1)
	stuck := result.PodsRemainUnschedulable[0]
	assert.Equal(t, []string{"default/needs-big"}, stuck.Pods)
	assert.Equal(t, map[string]*simulator.Rejection{"big": {Messages: []string{"max node group size reached"}}}, stuck.SkippedNodeGroups)
	assert.Equal(t, []string{"Insufficient cpu"}, stuck.RejectedNodeGroups["tiny"].Reasons())
}

func TestDeferredPodsSayWhy(t *testing.T) {
	const apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: web}}, topologyKey: pool}]}}"
	for reason, c := range map[orchestrator.DeferReason]struct {
		args, group, pod    string
		triggered, deferred int
	}{
		orchestrator.DeferredCapped:       {"'--cores-total=0:8'", "maxSize: 9", "", 4, 1},
		orchestrator.DeferredNodeLimit:    {"", "maxSize: 1", "", 2, 3},
		orchestrator.DeferredConstraint:   {"", "maxSize: 9", apart, 1, 4},
		orchestrator.DeferredAllOrNothing: {"--all-or-nothing", "maxSize: 2", "", 0, 5},
		orchestrator.DeferredNoReadyNodes: {"--scale-up-from-zero=false", "maxSize: 9", "", 0, 5},
	} {
		result := decide(t, c.args, in.Group("general", "4", c.group), in.Deployment("web", "5", "2", c.pod))
		assert.Len(t, result.PodsTriggeredScaleUp, c.triggered, reason)
		assert.Equal(t, map[orchestrator.DeferReason]int{reason: c.deferred}, deferredPods(result))
	}
}

func TestIgnoredPodsSayWhy(t *testing.T) {
	const noon = "creationTimestamp: '2026-01-05T12:00:00Z'"
	result := decide(t, "'--now=2026-01-05T12:01:00Z', --new-pod-scale-up-delay=30s, --allowed-scheduler-names=default-scheduler",
		in.Group("general", "4", "maxSize: 9"),
		in.Pod("old-enough", "1", noon, ""),
		in.Pod("new", "1", "creationTimestamp: '2026-01-05T12:00:45Z'", ""),
		in.Pod("patient", "1", noon+", annotations: {cluster-autoscaler.kubernetes.io/pod-scale-up-delay: 5m}", ""),
		in.Pod("leaving", "1", "deletionTimestamp: '2026-01-05T12:00:00Z'", ""),
		in.Pod("daemon", "1", "ownerReferences: [{kind: DaemonSet, name: logs, controller: true}]", ""),
		in.Pod("foreign", "1", "", "schedulerName: volcano"),
	)
	assert.Equal(t, []string{"default/old-enough"}, result.PodsTriggeredScaleUp)
	assert.Equal(t, []orchestrator.IgnoredPods{
		{Pods: []string{"default/leaving"}, Reason: orchestrator.IgnoredBeingDeleted},
		{Pods: []string{"default/daemon"}, Reason: orchestrator.IgnoredDaemonSet},
		{Pods: []string{"default/foreign"}, Reason: orchestrator.IgnoredOtherScheduler},
		{Pods: []string{"default/new", "default/patient"}, Reason: orchestrator.IgnoredTooYoung},
	}, result.PodsIgnored)
}

func TestAStartingNodeIsReplacedByAnUpcomingOneUntilItGivesUp(t *testing.T) {
	node := in.Node("n1", "general", "creationTimestamp: '2026-01-05T12:00:00Z'", "taints: [{key: startup-taint.cluster-autoscaler.kubernetes.io/cni, effect: NoSchedule}]", "")
	cluster := []string{in.Group("general", "4", "maxSize: 9"), node, in.Pod("web", "1", "", "")}

	assert.Equal(t, []string{"default/web"}, decide(t, "'--now=2026-01-05T12:14:00Z'", cluster...).PodsFitExistingNodes)
	assert.Equal(t, map[string]int{"general": 1}, addedNodes(decide(t, "'--now=2026-01-05T12:16:00Z'", cluster...)))
}

func TestAGroupInBackoffHasNoUpcomingNodes(t *testing.T) {
	result := decide(t, "", in.Group("general", "4", "maxSize: 9, targetSize: 2, state: Backoff"), in.Pod("web", "1", "", ""))
	assert.Equal(t, orchestrator.ScaleUpNoOptionsAvailable, result.Verdict)
	assert.Empty(t, result.PodsFitExistingNodes)
}

func TestANominatedPodOccupiesItsNode(t *testing.T) {
	nominated := strings.TrimSuffix(in.Pod("urgent", "4", "", ""), "}") + ", status: {nominatedNodeName: n1}}"
	result := decide(t, "", in.Group("general", "4", "maxSize: 9"), in.Node("n1", "general", "", "", ""), nominated, in.Pod("web", "1", "", ""))
	assert.Equal(t, 1, result.PendingPods)
	assert.Equal(t, []string{"default/web"}, result.PodsTriggeredScaleUp)
}

func TestUntilStableSaysWhereEachPodEnded(t *testing.T) {
	result := decide(t, "--until-stable, --max-nodes-per-scaleup=2", in.Group("general", "4", "maxSize: 4, pricePerHour: 0.19"),
		in.Node("n1", "general", "", "", ""), in.Deployment("web", "5", "4", ""))
	assert.Equal(t, []orchestrator.ScaleUp{{NodeGroup: "general", CurrentSize: 1, NewSize: 4, MaxSize: 4}}, result.ScaleUps)
	assert.Len(t, result.Loops, 2)
	assert.Equal(t, new(0.57), result.HourlyCost)
	assert.Equal(t, []string{"default/web-0"}, result.PodsFitExistingNodes)
	assert.Len(t, result.PodsTriggeredScaleUp, 3)
	require.Len(t, result.PodsRemainUnschedulable, 1)
	assert.Contains(t, result.PodsRemainUnschedulable[0].SkippedNodeGroups, "general")
}

func TestTheSeedBreaksATieAndTheResultSaysSo(t *testing.T) {
	winners := map[string]bool{}
	for _, seed := range []string{"1", "2", "3", "4", "5", "6"} {
		result := decide(t, "--seed="+seed, in.Group("a", "4", "maxSize: 9"), in.Group("b", "4", "maxSize: 9"), in.Pod("web", "1", "", ""))
		assert.True(t, result.Options[0].Tied && result.Options[1].Tied)
		winners[result.ScaleUps[0].NodeGroup] = true
	}
	assert.Len(t, winners, 2)
}

func TestASchedulerConfigurationChangesTheFit(t *testing.T) {
	configured := func(profile string) string {
		return `{apiVersion: scaleupsim/v1, kind: Autoscaler, metadata: {name: scheduler}, spec: {schedulerConfig:
		  {apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [` + profile + `]}}}`
	}
	general := in.Group("general", "4", "maxSize: 9")

	elsewhere := in.Deployment("web", "2", "1", "nodeSelector: {pool: other}")
	assert.Empty(t, addedNodes(decide(t, "", general, elsewhere)))
	assert.Equal(t, map[string]int{"general": 1}, addedNodes(decide(t, "", general, elsewhere,
		configured("{plugins: {multiPoint: {disabled: [{name: NodeAffinity}]}}}"))))

	result := decide(t, "", general, in.Node("n1", "general", "", "", ""), in.Node("full", "general", "", "", ""),
		in.Pod("filler", "4", "", "nodeName: full"), in.Deployment("web", "3", "1", ""),
		configured(`{pluginConfig: [{name: PodTopologySpread, args: {defaultingType: List,
		  defaultConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule}]}}]}`))
	assert.Len(t, result.PodsFitExistingNodes, 1)
	assert.Equal(t, map[string]int{"general": 2}, addedNodes(result))
}

func TestTheOrderOfPodsDoesNotInflateARunUntilStable(t *testing.T) {
	general := in.Group("general", "4", "maxSize: 99")
	small := in.Deployment("small", "40", "500m", "")
	large := in.Deployment("large", "3", "4", "")
	assert.Equal(t, map[string]int{"general": 8}, addedNodes(decide(t, "--until-stable", general, large, small)))
	assert.Equal(t, map[string]int{"general": 8}, addedNodes(decide(t, "--until-stable", general, small, large)))
}
