package nodegroups_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

// build reads its inputs in order: each is a flag, a file in testdata, or YAML.
func build(t *testing.T, inputs ...string) (*run.Prepared, error) {
	t.Helper()
	var store objects.Store
	var words []string
	for _, input := range inputs {
		sources := []manifest.Source{manifest.FromBytes("inline.yaml", []byte(input))}
		if strings.HasPrefix(input, "--") {
			words = append(words, input)
			continue
		} else if !strings.Contains(input, ":") {
			var err error
			sources, err = manifest.FromPath("testdata/" + input)
			require.NoError(t, err)
		}
		require.NoError(t, store.Read(t.Context(), sources...))
	}
	args, _, err := flags.Scan(words)
	require.NoError(t, err)
	return run.Prepare(t.Context(), &store, args)
}

// answer is a result in few words.
type answer struct{ groups, scaleUps, warnings []string }

func simulate(t *testing.T, inputs ...string) (got answer) {
	t.Helper()
	built, err := build(t, inputs...)
	require.NoError(t, err)
	outcome, err := built.Outcome(t.Context(), result.Extras{})
	require.NoError(t, err)
	for _, g := range outcome.NodeGroups {
		got.groups = append(got.groups, fmt.Sprintf("%s %d..%d, %d of %d, %s, %s", g.Name, g.MinSize, g.MaxSize, g.Members, g.TargetSize, g.State, g.TemplateSource))
	}
	for _, up := range outcome.ScaleUps {
		got.scaleUps = append(got.scaleUps, fmt.Sprintf("%s %d->%d", up.NodeGroup, up.CurrentSize, up.NewSize))
	}
	got.warnings = built.Diagnostics.Warnings()
	return got
}

func (a answer) warnsOnlyOf(t *testing.T, parts ...string) {
	t.Helper()
	require.Len(t, a.warnings, len(parts))
	for i, part := range parts {
		assert.Contains(t, a.warnings[i], part)
	}
}

func node(name, labels string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s}}, status: {capacity: {cpu: 4, memory: 16Gi}}}", name, labels)
}

func nodeGroup(name, spec string) string {
	return fmt.Sprintf("{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: %q}, spec: {%s}}", name, spec)
}

func status(text string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-autoscaler-status}, data: {status: %q}}", text)
}

const (
	eksWeb  = "eks-web-a4c8a2f3-0d2e-41aa-6f19-83c5e7d90b12"
	eksSpot = "eks-web-spot-1ec8a2f4-55b1-7c0d-9e3a-0b6d4f1a2c77"
)

func gke(zone, name string) string {
	return "https://www.googleapis.com/compute/v1/projects/acme/zones/us-central1-" + zone + "/instanceGroups/gke-prod-" + name + "-grp"
}

func TestEKS(t *testing.T) {
	got := simulate(t, "eks.yaml")
	assert.Equal(t, []string{eksSpot + " 0..20, 1 of 1, Backoff, Node", eksWeb + " 1..10, 2 of 2, Ready, Node"}, got.groups)
	assert.Equal(t, []string{eksWeb + " 2->5"}, got.scaleUps, "the DaemonSet leaves room for one pod a node")
	got.warnsOnlyOf(t, "so they do not grow: system", eksWeb+" spans zones us-east-1a, us-east-1b")
}

func TestGKE(t *testing.T) {
	got := simulate(t, "gke.yaml")
	empty := gke("c", "default-pool-d27e6b90")
	assert.Equal(t, []string{
		gke("a", "default-pool-3f1a9c2e") + " 0..3, 1 of 1, Ready, Node",
		gke("b", "default-pool-8b44d0a1") + " 0..3, 1 of 1, Ready, Node",
		empty + " 0..3, 0 of 0, Ready, Declared",
		gke("a", "memory-intensive-w-5c0de1f7") + " 1..5, 1 of 1, Ready, Node",
	}, got.groups)
	assert.Equal(t, []string{empty + " 0->2"}, got.scaleUps, "kube-proxy leaves room for one pod a node")
	got.warnsOnlyOf(t, "same pool in another zone for "+empty)
}

func TestAKS(t *testing.T) {
	got := simulate(t, "aks.yaml")
	assert.Equal(t, []string{
		"aks-system-31415926-vmss 1..3, 1 of 1, Ready, Node",
		"aks-user-27182818-vmss 1..8, 1 of 2, Ready, Node",
		"akswin 0..2, 1 of 1, Backoff, Node",
		"aks-gpu-16180339-vmss 0..4, 0 of 0, Ready, None",
	}, got.groups)
	assert.Equal(t, []string{"aks-user-27182818-vmss 2->4"}, got.scaleUps, "the node on its way takes one of three pods")
	got.warnsOnlyOf(t, "aks-gpu-16180339-vmss; add its /snapshotz")
}

func TestClusterAPI(t *testing.T) {
	got := simulate(t, "clusterapi.yaml")
	assert.Equal(t, []string{
		"MachineDeployment/fleet/workers 1..5, 1 of 1, Ready, Node", "MachineDeployment/fleet/workers-gpu 0..4, 0 of 0, Ready, Declared",
	}, got.groups)
	assert.Equal(t, []string{"MachineDeployment/fleet/workers-gpu 0->2"}, got.scaleUps)
	got.warnsOnlyOf(t)

	built, err := build(t, "clusterapi.yaml")
	require.NoError(t, err)
	template := built.Input.NodeGroupInfos["MachineDeployment/fleet/workers-gpu"].Template.Node
	assert.Equal(t, "gpu=true:NoSchedule", template.Spec.Taints[0].ToString())
	assert.Equal(t, "100Gi", template.Status.Allocatable.StorageEphemeral().String())
	assert.Equal(t, "30", template.Status.Allocatable.Pods().String())
}

func TestSnapshot(t *testing.T) {
	got := simulate(t, "snapshotz.json", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: big}, spec: {replicas: 2, template: "+
		"{spec: {containers: [{name: c, resources: {requests: {cpu: 8}}}]}}}}")
	assert.Equal(t, []string{"asg-1 0..1000, 1 of 2, Ready, Node", "asg-2 0..1000, 0 of 0, Ready, Declared"}, got.groups)
	assert.Equal(t, []string{"asg-2 0->2"}, got.scaleUps, "the template's DaemonSet pod leaves room for one pod a node")
	got.warnsOnlyOf(t, "maximum size of asg-1, asg-2 is unknown")
}

func TestClusterAPIAnnotationsAreChecked(t *testing.T) {
	_, err := build(t, `{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineSet, metadata: {name: a, annotations: {
  cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: few, cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "3",
  capacity.cluster-autoscaler.kubernetes.io/memory: 16GB}}}`)
	require.ErrorContains(t, err, `inline.yaml:1: MachineSet a: metadata.annotations[cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size]: "few" is not`)
	require.ErrorContains(t, err, `"16GB" is not a quantity`)
}

func TestRealNodesWithoutTheirPods(t *testing.T) {
	simulate(t, node("a, uid: a", "agentpool: web"), "--nodes=0:3:web").warnsOnlyOf(t, "dump the pods of all namespaces")
}

func TestPoolsAlone(t *testing.T) {
	got := simulate(t,
		node("a", "eks.amazonaws.com/nodegroup: web"), node("b", "eks.amazonaws.com/nodegroup: web-spot"), node("c", "role: none"),
		node("d", "cloud.google.com/gke-nodepool: wide, topology.kubernetes.io/zone: z1"),
		node("e", "cloud.google.com/gke-nodepool: wide, topology.kubernetes.io/zone: z2"))
	assert.Equal(t, []string{
		"web 0..1000, 1 of 1, Ready, Node", "web-spot 0..1000, 1 of 1, Ready, Node",
		"wide/z1 0..1000, 1 of 1, Ready, Node", "wide/z2 0..1000, 1 of 1, Ready, Node",
	}, got.groups)
	got.warnsOnlyOf(t, "the maximum size of web, web-spot, wide/z1, wide/z2 is unknown")
}

func TestOwnPoolLabel(t *testing.T) {
	nodes := node("a", "pool: batch")
	assert.Equal(t, []string{"batch 2..7, 1 of 1, Ready, Node"}, simulate(t, nodes, "--node-group-label=pool", "--nodes=2:7:batch").groups)
	simulate(t, nodes, "--node-group-label=pol").warnsOnlyOf(t, "no node has the label pol", "no node groups were found")
}

func TestMatchingPoolsToIDs(t *testing.T) {
	for _, c := range []struct{ label, own, other string }{
		{"eks.amazonaws.com/nodegroup: web", eksWeb, eksSpot},
		{"eks.amazonaws.com/nodegroup: web-spot", eksSpot, eksWeb},
		{"eks.amazonaws.com/nodegroup: spot", "spot", eksSpot},
		{"eks.amazonaws.com/nodegroup: web", eksWeb, "eks-web-2-1ec8a2f4-55b1-7c0d-9e3a-0b6d4f1a2c77"},
		{"eks.amazonaws.com/nodegroup: web", "eks-web-1a2b3c4d", "eks-web-spot-1a2b3c4d"},
		{"alpha.eksctl.io/nodegroup-name: ng-1", "eksctl-prod-nodegroup-ng-1-NodeGroup-1ABC", "eksctl-prod-nodegroup-ng-1-spot-NodeGroup-2DEF"},
		{"agentpool: web", "aks-web-12345678-vmss", "aks-webspot-12345678-vmss"},
		{"kops.k8s.io/instancegroup: nodes", "nodes.prod.example.com", "nodes-spot.prod.example.com"},
		{"cloud.google.com/gke-nodepool: spot", gke("a", "spot-0a1b2c3d"), gke("a", "web-spot-0a1b2c3d")},
		{"cloud.google.com/gke-nodepool: web, topology.kubernetes.io/zone: us-central1-b", gke("b", "web-0a1b2c3d"), gke("a", "web-1a1b2c3d")},
		{"eks.amazonaws.com/nodegroup: web", "web-2026030210000012340000000a", "web-spot-2026030210000012340000000b"},
	} {
		t.Run(c.own, func(t *testing.T) {
			built, err := build(t, node("a", c.label), "--nodes=0:9:"+c.other, status("nodeGroups: [{name: '"+c.other+"'}, {name: '"+c.own+"'}]"))
			require.NoError(t, err)
			assert.Equal(t, []string{"a"}, built.Input.NodeGroupInfos[c.own].Members)

			built, err = build(t, node("a", c.label), "--nodes=0:9:"+c.other)
			require.NoError(t, err)
			if !strings.Contains(c.other, "gke-prod-web-spot") { // That could be pool spot of cluster prod-web.
				assert.Empty(t, built.Input.NodeGroupInfos[c.other].Members, "a pool that is not autoscaled joins no other's group")
			}
		})
	}
}

func TestDeclaredGroupWins(t *testing.T) {
	for name, selector := range map[string]string{"web": "", eksWeb: "", "mine": "nodeSelector: {eks.amazonaws.com/nodegroup: web}"} {
		got := simulate(t, "eks.yaml", nodeGroup(name, "maxSize: 3, "+selector))
		assert.Equal(t, []string{name + " 0..3, 2 of 2, Ready, Node", eksSpot + " 0..20, 1 of 1, Backoff, Node"}, got.groups)
		assert.Equal(t, []string{name + " 2->3"}, got.scaleUps)
	}
}

func TestDeclaredGroupTakesWhatItLeavesUnsaid(t *testing.T) {
	assert.Contains(t, simulate(t, "eks.yaml", nodeGroup("web-spot", "maxSize: 3")).groups, "web-spot 0..3, 1 of 1, Backoff, Node")
	assert.Contains(t, simulate(t, "eks.yaml", nodeGroup("web-spot", "maxSize: 3, state: Ready")).groups, "web-spot 0..3, 1 of 1, Ready, Node")
	assert.Contains(t, simulate(t, "aks.yaml", nodeGroup("user", "maxSize: 30")).groups, "user 0..30, 1 of 2, Ready, Node")

	got := simulate(t, "aks.yaml", nodeGroup("gpu", "maxSize: 4, template: {capacity: {cpu: 1}}"))
	assert.Len(t, got.groups, 4)
	got.warnsOnlyOf(t)
}

func TestNodesFlagTakesAPoolName(t *testing.T) {
	assert.Equal(t, []string{eksWeb + " 2->4"}, simulate(t, "eks.yaml", "--nodes=0:4:web").scaleUps)
	assert.Contains(t, simulate(t, "gke.yaml", "--nodes=0:9:default-pool").groups, gke("c", "default-pool-d27e6b90")+" 0..9, 0 of 0, Ready, Declared")
}

func TestTemplateThatDiffersFromLiveNodes(t *testing.T) {
	live := node("a", "agentpool: web, disk: ssd")
	simulate(t, live, nodeGroup("web", "maxSize: 3, template: {labels: {agentpool: web, disk: ssd}, capacity: {cpu: 4, memory: 16000Mi}}")).warnsOnlyOf(t)
	simulate(t, live, nodeGroup("web", "maxSize: 3, template: {labels: {agentpool: web}, taints: [{key: k, effect: NoSchedule}], capacity: {cpu: 8, memory: 16Gi}}")).
		warnsOnlyOf(t, "differs from its live nodes, such as a: allocatable cpu is 8 and theirs is 4, they lack taint k:NoSchedule, it lacks label disk=ssd")
}

func TestStatusThatCannotBeUsed(t *testing.T) {
	for text, warning := range map[string]string{
		"not: [a status": "neither the autoscaler's YAML nor", "autoscalerStatus: Initializing": "lists no node groups",
		"nodeGroups: [{name: a, health: {maxSize: -1}}]": "negative size",
	} {
		simulate(t, node("a", "agentpool: web"), status(text)).warnsOnlyOf(t, warning, "maximum size of web is unknown")
	}
	_, err := build(t, status("nodeGroups: [{name: a, health: {maxSize: 2000000000, cloudProviderTarget: 2000000000}}]"))
	require.ErrorContains(t, err, "past the limit of 200000 nodes")
}

func TestFlagsFromTheDeployment(t *testing.T) {
	deployment := func(container string) string {
		return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: ca}, spec: {template: {spec: {containers: [{name: c, " + container + "}]}}}}"
	}
	for container, want := range map[string]int{
		`command: [/cluster-autoscaler, --max-nodes-total, "7"]`:                                           7,
		`image: "example/cluster-autoscaler:v1", args: [--max-nodes-total=7]`:                              7,
		`command: [/bin/sh, -c, "exec ./cluster-autoscaler --v=4 \\\n --max-nodes-total=7"]`:               7,
		`command: [cluster-autoscaler], args: ["--max-nodes-total=$(N)"], env: [{name: "N", value: "7"}]`:  7,
		`command: [cluster-autoscaler, --expander=newer, --max-nodes-total=7, --scheduler-config-file=/x]`: 7,
		`image: example/cluster-proportional-autoscaler, args: [--max-nodes-total=7]`:                      0,
		`image: example/cluster-autoscaler-operator, args: [--max-nodes-total=7]`:                          0,
	} {
		built, err := build(t, deployment(container))
		require.NoError(t, err, container)
		assert.Equal(t, want, built.Options.MaxNodesTotal, container)
	}

	built, err := build(t, "eks.yaml")
	require.NoError(t, err)
	assert.Equal(t, []string{"most-pods"}, built.Options.Expanders)
	assert.Equal(t, "aws", built.Options.CloudProvider)
	built, err = build(t, "eks.yaml", "--expander=random")
	require.NoError(t, err)
	assert.Equal(t, []string{"random"}, built.Options.Expanders, "the command line wins")
}

func TestUnknownMaximumIsTheOneInTheWarning(t *testing.T) {
	pool := func(name string, size int) string {
		nodes := make([]string, size)
		for i := range nodes {
			nodes[i] = node(fmt.Sprint(name, i), "agentpool: "+name)
		}
		return strings.Join(nodes, "\n---\n")
	}
	got := simulate(t, pool("small", 999), pool("full", 1000), pool("large", 1200))
	assert.Equal(t, []string{
		"full 0..2000, 1000 of 1000, Ready, Node", "large 0..2000, 1200 of 1200, Ready, Node", "small 0..1000, 999 of 999, Ready, Node",
	}, got.groups)
	got.warnsOnlyOf(t, "size of small is unknown, so 1000 is assumed;", "size of full, large is unknown, so 2000 is assumed, the next thousand above the present size;")
}
