package nodegroups_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

func workload(replicas int, cpu, more string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: %d, selector: {matchLabels: {app: web}},
	  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a, resources: {requests: {cpu: %s}}}], %s}}}}`, replicas, cpu, more)
}

func gkePool(name, sizes, config string) string {
	return fmt.Sprintf("{name: %s, locations: [r1-a, r1-b], autoscaling: {enabled: true, %s}, config: {machineType: n2-standard-4, %s}}", name, sizes, config)
}

func gkeNode(name, pool, zone string) string {
	return node(name, "cloud.google.com/gke-nodepool: "+pool+", topology.kubernetes.io/zone: "+zone)
}

func mixed(types ...string) string {
	return autoScalingGroup("a", "MixedInstancesPolicy: {LaunchTemplate: {Overrides: [{InstanceType: "+strings.Join(types, "}, {InstanceType: ")+"}]}}")
}

// verdictOf has the state, the nodes at rest and the settled ones.
func verdictOf(t *testing.T, built *run.Prepared) (verdict, reasons string) {
	t.Helper()
	outcome, err := built.Outcome(t.Context(), result.Extras{})
	require.NoError(t, err)
	nodes := 0
	for _, size := range outcome.FinalSizes {
		nodes += size
	}
	return fmt.Sprint(outcome.Status.State, " with ", nodes), fmt.Sprint(outcome.Status.Reasons)
}

func TestSettingsReachTheVerdictAndACapture(t *testing.T) {
	const (
		tainted   = "taints: [{key: k, value: v, effect: NO_SCHEDULE}], "
		hugePages = "linuxNodeConfig: {hugepages: {hugepageSize2m: 512}}"
		managed   = "managedNodeGroups: [{name: a, instanceType: m6i.xlarge, minSize: 0, maxSize: 5}], "
		karpenter = "karpenter.sh/nodepool: flex, eks.amazonaws.com/nodegroup: web"
		unmanaged = "nodeGroups: [{name: a, instanceType: m6i.xlarge, minSize: 0, maxSize: 5}]"
		cronJob   = `{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "0 0 * * *",
		  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a, resources: {requests: {cpu: 3}}}]}}}}}}`
		oneThread = `{name: a, location: r1-a, autoscaling: [{max_node_count: 3}],
		  node_config: [{machine_type: n2-standard-4, advanced_machine_features: [{threads_per_core: 1}]}]}`
	)
	planned := func(before string) string {
		const resource = "address: p, mode: managed, type: google_container_node_pool"
		return fmt.Sprintf(`{format_version: "1.2", planned_values: {root_module: {resources: [{%s, values: %s}]}}, resource_changes: [{%s, change: {before: %s}}]}`,
			resource, oneThread, resource, before)
	}
	dense := strings.Replace(gkePool("a", "maxNodeCount: 3", ""), "name: a", "name: a, maxPodsConstraint: {maxPodsPerNode: '256'}", 1)
	two := workload(2, "3", "")
	huge := workload(1, "30", "")
	checkVerdicts(t, map[string]verdictCase{
		"an unknown field of a pool that grows": {[]string{gkePool("a", "maxNodeCount: 3", "novel: 1"), two}, "Unknown with 2", "config.novel"},
		"and of one that does not": {
			[]string{gkePool("a", "maxNodeCount: 3", ""), gkePool("b", "maxNodeCount: 3", tainted+"novel: 1"), two}, "Pass with 2", "",
		},
		"and no hope for a pod beyond the machine": {[]string{gkePool("a", "maxNodeCount: 3", "novel: 1"), huge}, "Fail with 0", ""},
		"a setting of the node may hold a pod": {
			[]string{gkePool("a", "maxNodeCount: 3", hugePages), workload(1, "1, hugepages-2Mi: 2Mi}, limits: {hugepages-2Mi: 2Mi", "")}, "Unknown with 0", "hugepages",
		},
		"a member shows it": {
			[]string{gkePool("a", "maxNodeCount: 3", hugePages), gkeNode("n1", "a", "r1-a"), gkeNode("n2", "a", "r1-b"), workload(3, "3", "")}, "Pass with 3", "",
		},
		"zones share a total": {[]string{gkePool("a", "totalMaxNodeCount: 3", ""), workload(4, "3", "")}, "Fail with 3", ""},
		"in a salvo too":      {[]string{gkePool("a", "totalMaxNodeCount: 3", ""), workload(4, "3", ""), "--salvo-scale-up"}, "Fail with 3", ""},
		"an unknown setting of the autoscaler": {
			[]string{"{agentPoolProfiles: [{name: a, vmSize: Standard_B4ms, enableAutoScaling: true, maxCount: 3}], autoScalerProfile: {novel: x}}", two}, "Unknown with 2", "novel",
		},
		"types of one size":             {[]string{mixed("m6i.xlarge", "m5.xlarge"), two}, "Pass with 2", ""},
		"a smaller type":                {[]string{mixed("m6i.xlarge", "m6i.large"), two}, "Unknown with 2", "m6i.large"},
		"one that takes more nodes":     {[]string{mixed("m6i.2xlarge", "m6i.xlarge"), workload(4, "3", "")}, "Pass with 2", ""},
		"more than the maximum":         {[]string{mixed("m6i.2xlarge", "m6i.xlarge"), workload(6, "3", "")}, "Unknown with 3", "maximum"},
		"a type that no catalogue has":  {[]string{mixed("m6i.xlarge", "m99.xlarge"), two}, "Unknown with 2", "m99.xlarge"},
		"a profile with wildcards":      {[]string{eksctl(managed + "fargateProfiles: [{selectors: [{namespace: 'sh*', labels: {app: 'w?b'}}]}]"), huge}, "Unknown with 0", "Fargate"},
		"a profile for other pods":      {[]string{eksctl(managed + "fargateProfiles: [{selectors: [{namespace: shop, labels: {app: db}}]}]"), huge}, "Fail with 0", ""},
		"Fargate has no host's network": {[]string{eksctl(managed + "fargateProfiles: [{selectors: [{namespace: shop}]}]"), workload(1, "1", "hostNetwork: true")}, "Unknown with 1", "Fargate"},
		"Karpenter's nodes join no group": {
			[]string{node("n1", webNode), node("k1", karpenter), "--nodes=0:1:web", workload(3, "3", "")}, "Unknown with 1", "Karpenter",
		},
		"an auto-provisioned pool is no group": {
			[]string{gkePool("own", "autoprovisioned: true, maxNodeCount: 9", ""), gkeNode("n1", "own", "r1-a"), two}, "Unknown with 0", "auto-provisioning",
		},
		"an eksctl group without the tags": {
			[]string{eksctl("nodeGroups: [{name: a, instanceType: m6i.xlarge, minSize: 0, maxSize: 5}]"), "--node-group-auto-discovery=asg:tag=team", two}, "Fail with 0", "",
		},
		"and one that the autoscaler may not know": {[]string{eksctl(unmanaged), two}, "Unknown with 2", "discovery tags"},
		"unless a flag names it":                   {[]string{eksctl(unmanaged), "--nodes=0:5:a", two}, "Pass with 2", ""},
		"or its own tag": {
			[]string{eksctl(strings.Replace(unmanaged, "name: a", "name: a, tags: {team: x}", 1)), "--node-group-auto-discovery=asg:tag=team", two}, "Pass with 2", "",
		},
		"Fargate has no such size": {
			[]string{eksctl(strings.Replace(managed, "xlarge", "8xlarge", 1) + "fargateProfiles: [{selectors: [{namespace: shop}]}]"), workload(1, "20", "")},
			"Unknown with 1", "Fargate",
		},
		"a fixed group of an unknown type": {[]string{eksctl("managedNodeGroups: [{name: a, instanceType: m99.large}]"), two}, "Unknown with 2", "looks like"},
		"a pod limit that the members lack": {
			[]string{dense, gkeNode("n1", "a", "r1-a"), gkeNode("n2", "a", "r1-b"), workload(3, "3", "")}, "Unknown with 3", "256 pods",
		},
		"a taint that they lack": {
			[]string{gkePool("a", "maxNodeCount: 3", tainted), gkeNode("n1", "a", "r1-a"), gkeNode("n2", "a", "r1-b"), workload(3, "3", "")}, "Unknown with 3", "k=v",
		},
		"but for one that a ready node loses": {
			[]string{
				gkePool("a", "maxNodeCount: 3", "taints: [{key: node.cilium.io/agent-not-ready, effect: NO_EXECUTE}]"),
				gkeNode("n1", "a", "r1-a"), gkeNode("n2", "a", "r1-b"), workload(3, "3", ""),
			},
			"Pass with 3", "",
		},
		"a setting of the node that a plan adds": {[]string{planned("{}"), gkeNode("n1", "a", "r1-a"), two}, "Unknown with 2", "may change node_config"},
		"one that it removes": {
			[]string{strings.Replace(planned(oneThread), "threads_per_core: 1", "", 1), gkeNode("n1", "a", "r1-a"), two}, "Unknown with 2", "may change node_config",
		},
		"a taint that it does not know yet": {
			[]string{planned(oneThread + ", after_unknown: {node_config: [{taint: [{value: true}]}]}"), gkeNode("n1", "a", "r1-a"), two}, "Unknown with 2", "does not tell",
		},
		"a label that it removes": {
			[]string{
				planned(strings.Replace(oneThread, "machine_type", "labels: {tier: a}, machine_type", 1)),
				node("n1", "cloud.google.com/gke-nodepool: a, topology.kubernetes.io/zone: r1-a, tier: a"), workload(2, "3", "nodeSelector: {tier: a}"),
			},
			"Unknown with 2", "labels (tier)",
		},
		"a new label that it does not know yet": {
			[]string{planned(oneThread + ", after_unknown: {node_config: [{labels: {tier: true}}]}"), gkeNode("n1", "a", "r1-a"), two}, "Unknown with 2", "node_config.labels,",
		},
		"labels that an update does not know at all": {
			[]string{planned(oneThread + ", actions: [update], after_unknown: {node_config: [{labels: true}]}"), gkeNode("n1", "a", "r1-a"), two}, "Unknown with 2", "node_config.labels,",
		},
		"what the provider fills in": {
			[]string{planned(oneThread + ", after_unknown: {id: true, node_config: [{labels: true, taint: true}]}"), gkeNode("n1", "a", "r1-a"), two}, "Pass with 2", "",
		},
		"and one that it keeps":                {[]string{planned(oneThread), gkeNode("n1", "a", "r1-a"), two}, "Pass with 2", ""},
		"a later pod that only one type holds": {[]string{mixed("m6i.xlarge", "m6i.large"), cronJob}, "Unknown with 0", "m6i.large"},
		"one that all types hold":              {[]string{mixed("m6i.xlarge", "m5.xlarge"), cronJob}, "Pass with 0", ""},
		"one whose only pool is in doubt":      {[]string{gkePool("a", "maxNodeCount: 3", "flexStart: true"), cronJob}, "Unknown with 0", "flexStart"},
		"one that another pool holds too": {
			[]string{gkePool("a", "maxNodeCount: 3", "flexStart: true"), gkePool("b", "maxNodeCount: 3", ""), cronJob}, "Pass with 0", "",
		},
		"one whose only group launches nothing": {
			[]string{eksctl(strings.Replace(managed, "name: a", "name: a, asgSuspendProcesses: [Launch]", 1)), cronJob}, "Unknown with 0", "Launch",
		},
		"the command line wins over a file": {
			[]string{"{apiVersion: autoscaling.openshift.io/v1, kind: ClusterAutoscaler, metadata: {name: default}, spec: {resourceLimits: {maxNodesTotal: 1}}}",
				mixed("m6i.xlarge"), "--max-nodes-total=2", two}, "Pass with 2", "",
		},
	})
}

func TestScaleDownKeepsAPoolsTotalMinimum(t *testing.T) {
	built, err := build(t, gkePool("a", "totalMinNodeCount: 2, totalMaxNodeCount: 9", ""), "--until-stable",
		gkeNode("n1", "a", "r1-a"), gkeNode("n2", "a", "r1-a"), gkeNode("n3", "a", "r1-b"), gkeNode("n4", "a", "r1-b"))
	require.NoError(t, err)
	outcome, err := built.Outcome(t.Context(), result.Extras{})
	require.NoError(t, err)
	assert.Equal(t, 2, outcome.Settled.Sizes["a/r1-a"]+outcome.Settled.Sizes["a/r1-b"])
}

func TestMixedTypesHaveARangeOfPrices(t *testing.T) {
	built, err := build(t, mixed("m6i.xlarge", "c6i.xlarge", "r6i.xlarge"))
	require.NoError(t, err)
	price := built.Found.Groups[0].Price
	assert.InDeltaSlice(t, []float64{0.17, 0.192, 0.252}, []float64{price.PerHour - price.Below, price.PerHour, price.PerHour + price.Above}, 1e-9)
}

func TestWhatAKubeletLeaves(t *testing.T) {
	for want, input := range map[string]string{
		"3920m, 14296Mi, 58 pods":  eksctl("nodeGroups: [{name: a, instanceType: m6i.xlarge, kubeletExtraConfig: {evictionHard: {memory.available: 130Mi}}}]"),
		"3520m, 13192Mi, 111 pods": "{name: a, maxPodsConstraint: {maxPodsPerNode: '111'}, config: {machineType: n2-standard-4, gcfsConfig: {enabled: true}}}",
	} {
		assert.Equal(t, want, sizeOf(infoOf(t, "a", input).RealNode.Node))
	}
}

func TestALiveNodeOfAnotherPodLimitIsCorrected(t *testing.T) {
	const live = `{apiVersion: v1, kind: Node, metadata: {name: n1, labels: {node.kubernetes.io/instance-type: %s}},
	  status: {capacity: {cpu: 4, memory: 16000Mi, pods: 110}, allocatable: {cpu: 3900m, memory: 13000Mi, pods: 110}}}`
	for _, c := range []struct{ instanceType, pool, want string }{
		{"n2-standard-4", "{name: a, maxPodsConstraint: {maxPodsPerNode: '256'}, config: {machineType: n2-standard-4}}", "3500m, 13000Mi, 256 pods"},
		{"Standard_D4s_v5", "{name: a, vmSize: Standard_D4s_v5, maxPods: 160}", "3900m, 12000Mi, 160 pods"},
	} {
		assert.Equal(t, c.want, sizeOf(infoOf(t, "a", c.pool, fmt.Sprintf(live, c.instanceType)).RealNode.Node))
	}
}

func TestAKSChoosesByChanceUnlessAnExpanderIsKnown(t *testing.T) {
	const pool = "{name: %s, vmSize: Standard_D4s_v5, enableAutoScaling: true, maxCount: 3}"
	for flag, want := range map[string]int{"--seed=0": 1, "--expander=least-waste": 0} {
		built, err := build(t, fmt.Sprintf(pool, "a"), fmt.Sprintf(pool, "b"), flag)
		require.NoError(t, err)
		assert.Len(t, built.Diagnostics.Where(func(kind *diag.Kind) bool { return kind == diag.CloudsChoice }), want, flag)
	}
}

func TestAnInstanceTemplatesOptions(t *testing.T) {
	const template = `{name: gke-c-a-1, properties: {machineType: e2-medium, metadata: {items: [{key: kube-env,
	  value: "AUTOSCALER_ENV_VARS: node_labels=cloud.google.com/gke-nodepool=a;autoscaling_options=scaledownunneededtime=1h,other=x;os=linux"}]}}}`
	options := infoOf(t, "a/r1-b", gkePool("a", "maxNodeCount: 3", ""), template).ScaleDown
	assert.Equal(t, new(time.Hour), options.UnneededTime)
}

func TestALikelyPoolLabelIsNamed(t *testing.T) {
	nodes := []string{"--autoscaler-namespace=kube-system"}
	for i, pool := range []string{"web", "web", "batch", "batch"} {
		nodes = append(nodes, node(fmt.Sprint("n", i), fmt.Sprintf("acme.io/pool: %s, acme.io/serial: s%d, env: prod, kubernetes.io/os: linux", pool, i)))
	}
	simulate(t, nodes...).warnsOnlyOf(t, "by acme.io/pool, env: try --node-group-label=acme.io/pool")
}
