package nodegroups_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/capture"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

func eksctl(groups string) string {
	return "{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: c, region: us-east-1}, availabilityZones: [us-east-1a], " + groups + "}"
}

func autoScalingGroup(name, more string) string {
	return "{AutoScalingGroups: [{AutoScalingGroupName: " + name + ", MaxSize: 5, DesiredCapacity: 0, AvailabilityZones: [us-east-1a], " + more + "}]}"
}

const (
	m5Large = "MixedInstancesPolicy: {LaunchTemplate: {Overrides: [{InstanceType: m5.large}]}}, "
	webNode = "eks.amazonaws.com/nodegroup: web, node.kubernetes.io/instance-type: m5.xlarge, topology.kubernetes.io/zone: us-east-1b, team: shop"
)

func infoOf(t *testing.T, id string, inputs ...string) decision.NodeGroupInfo {
	t.Helper()
	built, err := build(t, inputs...)
	require.NoError(t, err)
	require.Contains(t, built.Input.NodeGroupInfos, id)
	return built.Input.NodeGroupInfos[id]
}

func sizeOf(node *v1.Node) string {
	left := node.Status.Allocatable
	return fmt.Sprintf("%s, %dMi, %s pods", left.Cpu(), left.Memory().Value()>>20, left.Pods())
}

func TestAnInstanceTypeHasTwoShapes(t *testing.T) {
	info := infoOf(t, "a", nodeGroup("a", "instanceType: m6i.2xlarge, zone: us-east-1c, template: {labels: {team: ml}, capacity: {example.com/fpga: 1}}"))
	assert.Equal(t, "8, 32768Mi, 110 pods", sizeOf(info.Template.Node))
	assert.Equal(t, "7910m, 30464Mi, 58 pods", sizeOf(info.RealNode.Node))
	assert.InDelta(t, 0.384, *info.PricePerHour, 1e-9)
	for _, node := range []*v1.Node{info.Template.Node, info.RealNode.Node} {
		assert.Subset(t, node.Labels, map[string]string{"team": "ml", v1.LabelTopologyRegion: "us-east-1", v1.LabelTopologyZone: "us-east-1c"})
		assert.Contains(t, node.Status.Allocatable, v1.ResourceName("example.com/fpga"))
	}
	assert.Nil(t, infoOf(t, "a", nodeGroup("a", "instanceType: m6i.2xlarge, zone: eu-west-1a")).PricePerHour)
}

func TestALiveNodeBeatsTheEstimate(t *testing.T) {
	info := infoOf(t, "a", node("n1", webNode), nodeGroup("a", "maxSize: 3, instanceType: m5.xlarge"))
	assert.Equal(t, "4, 16384Mi, 110 pods", sizeOf(info.RealNode.Node))
	info = infoOf(t, "a", node("n1", "node.kubernetes.io/instance-type: Standard_X9"), nodeGroup("a", "maxSize: 3, instanceType: Standard_X9"))
	assert.Equal(t, "4, 16384Mi, 110 pods", sizeOf(info.Template.Node))
}

func TestWhatTheAutoscalerSeesOfLabelsAndTaints(t *testing.T) {
	const group = `[{name: a, minSize: 0, labels: {team: ml}, taints: [{key: k, value: v, effect: NoSchedule}, {key: bare, effect: NoSchedule}]`
	for groups, want := range map[string]string{
		"managedNodeGroups: " + group + "}]":                  `"ml" and 1 taints`,
		"nodeGroups: " + group + "}]":                         `"" and 0 taints`,
		"nodeGroups: " + group + ", propagateASGTags: true}]": `"ml" and 0 taints`,
	} {
		info := infoOf(t, "a", eksctl(groups))
		assert.Equal(t, want, fmt.Sprintf("%q and %d taints", info.Template.Node.Labels["team"], len(info.Template.Node.Spec.Taints)))
		assert.Len(t, info.RealNode.Node.Spec.Taints, 2)
	}
}

func TestFilesJoinNodesAndKeepTheAutoscalersIDs(t *testing.T) {
	const id = "eks-web-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f"
	listed := autoScalingGroup(id, "Instances: [{InstanceId: i-1}]")
	unlabelled := `{apiVersion: v1, kind: Node, metadata: {name: m1}, spec: {providerID: "aws:///us-east-1a/i-1"}, status: {capacity: {cpu: 4}}}`
	got := simulate(t, eksctl("managedNodeGroups: [{name: web, instanceType: m5.xlarge, minSize: 1, maxSize: 7}]"), node("n1", webNode), unlabelled, listed)
	assert.Equal(t, []string{id + " 1..7, 2 of 0, Ready, Node"}, got.groups)

	assert.InDelta(t, 2, *infoOf(t, id, listed, nodeGroup("web", "pricePerHour: 2")).PricePerHour, 0)
	retyped := infoOf(t, "web", node("n1", webNode), nodeGroup("web", "instanceType: m6g.large"))
	assert.Subset(t, retyped.RealNode.Node.Labels, map[string]string{"team": "shop", v1.LabelTopologyZone: "us-east-1b", v1.LabelArchStable: "arm64"})
	_, err := build(t, nodeGroup("nowhere", "pricePerHour: 2"))
	require.ErrorContains(t, err, "no other source has a group")
}

func TestDiscovery(t *testing.T) {
	inputs := []string{
		autoScalingGroup("a", m5Large+"Tags: [{Key: k8s.io/cluster-autoscaler/enabled}, {Key: cluster, Value: one}]"),
		autoScalingGroup("b", m5Large+"Tags: [{Key: cluster, Value: two}]"),
	}
	for flag, want := range map[string]string{"--expander=random": "a", "--node-group-auto-discovery=asg:tag=cluster=two": "b", "--nodes=0:5:b": "b"} {
		assert.Equal(t, []string{want + " 0..5, 0 of 0, Ready, Declared"}, simulate(t, append(inputs, flag)...).groups, flag)
	}
}

func TestWhatAFileLacksIsNamed(t *testing.T) {
	plain := autoScalingGroup("a", "LaunchTemplate: {LaunchTemplateId: lt-1, Version: $Latest}")
	simulate(t, plain).warnsOnlyOf(t, "aws ec2 describe-launch-template-versions --launch-template-id lt-1")
	versions := `{LaunchTemplateVersions: [{LaunchTemplateId: lt-1, VersionNumber: 10, LaunchTemplateData: {InstanceType: c5.large}},
	  {LaunchTemplateId: lt-1, VersionNumber: 9, DefaultVersion: true, LaunchTemplateData: {InstanceType: m5.large}}]}`
	assert.Equal(t, "2, 4096Mi, 110 pods", sizeOf(infoOf(t, "a", plain, versions).Template.Node))

	simulate(t, `{name: a, vmSize: Standard_D2s_v5, enableAutoScaling: true, maxCount: 2, availabilityZones: ["1"]}`).warnsOnlyOf(t, "az aks show")
	simulate(t, `{name: a, vmSize: Standard_M8ms, enableAutoScaling: true, maxCount: 2}`).warnsOnlyOf(t, "az vm list-skus")
	managed := func(cluster string) string {
		return autoScalingGroup(cluster, m5Large+"Tags: [{Key: 'eks:cluster-name', Value: "+cluster+"}, {Key: 'eks:nodegroup-name', Value: ml}]")
	}
	simulate(t, managed("prod")).warnsOnlyOf(t, "aws eks describe-nodegroup --cluster-name prod --nodegroup-name ml")
	simulate(t, managed("prod"), "{nodegroup: {nodegroupName: ml, clusterName: prod}}").warnsOnlyOf(t)
	simulate(t, managed("prod"), managed("test")).warnsOnlyOf(t, "several clusters", "describe-nodegroup")
	built, err := build(t, "{AutoScalingGroups: [], NextToken: x}")
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(built.Diagnostics.Incomplete()), "next page")
}

func TestAPlannedAKSPoolIsWhereItsClusterIs(t *testing.T) {
	const plan = `{format_version: "1.2", planned_values: {root_module: {resources: [
	  {mode: managed, type: azurerm_kubernetes_cluster_node_pool, values: {name: a, vm_size: Standard_D2s_v5, auto_scaling_enabled: true, max_count: 2, zones: ["2"]}},
	  {mode: managed, type: azurerm_kubernetes_cluster, values: {location: westus3,
	   default_node_pool: [{name: b, vm_size: Standard_DS2_v2, auto_scaling_enabled: true, max_count: 2, max_pods: 30}]}}]}}}`
	assert.Equal(t, "westus3-2", infoOf(t, "a", plan).Template.Node.Labels[v1.LabelTopologyZone])
	simulate(t, plan).warnsOnlyOf(t, "node group a: the input lacks its pod limit")
}

func TestACaptureHasTheSameGroupsAndNoSecrets(t *testing.T) {
	prepare := func(args []flags.Arg, sources ...manifest.Source) *run.Prepared {
		var store objects.Store
		require.NoError(t, store.Read(t.Context(), sources...))
		built, err := run.Prepare(t.Context(), &store, args)
		require.NoError(t, err)
		return built
	}
	sources, err := manifest.FromPath("../../input/cloudfiles/testdata/plan.json")
	require.NoError(t, err)
	prices := "{apiVersion: scaleupsim/v1, kind: PriceList, metadata: {name: p}, spec: {spot: {c6i.xlarge: 0.07}}}"
	built := prepare([]flags.Arg{{Name: "node-group-auto-discovery", Value: "asg:tag=owner"}}, append(sources, manifest.FromBytes("prices", []byte(prices)))...)
	var captured bytes.Buffer
	require.NoError(t, capture.Write(t.Context(), &captured, capture.YAML, &built.Scenario))
	assert.NotContains(t, captured.String()+fmt.Sprint(built.Diagnostics.Warnings()), "PRIVATE")

	replayed := prepare(nil, manifest.FromBytes("capture", captured.Bytes()))
	assert.Len(t, built.Input.NodeGroups, 2)
	assert.Equal(t, built.Input.NodeGroups, replayed.Input.NodeGroups)
	assert.Equal(t, built.Input.NodeGroupInfos, replayed.Input.NodeGroupInfos)
}
