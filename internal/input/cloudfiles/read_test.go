package cloudfiles_test

import (
	"os"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
)

func toJSON(t *testing.T, text string) []byte {
	t.Helper()
	converted, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err)
	return converted
}

func state(kind, values string) string {
	return `{format_version: "1.0", values: {root_module: {resources: [{mode: managed, name: x, type: ` + kind + `, values: ` + values + `}]}}}`
}

const (
	gkeLabels = "cloud.google.com/gke-nodepool: a, cloud.google.com/gke-provisioning: standard, cloud.google.com/gke-os-distribution: cos"
	aksLabels = "labels: {agentpool: a, kubernetes.azure.com/agentpool: a}"
)

func TestFormats(t *testing.T) {
	for name, c := range map[string]struct{ apiVersion, kind, text, want string }{
		"auto scaling groups": {
			text: `{NextToken: more, AutoScalingGroups: [{AutoScalingGroupName: a, MinSize: 1, MaxSize: 3, DesiredCapacity: 2, AvailabilityZones: [z],
			  LaunchTemplate: {LaunchTemplateId: lt-1, Version: $Latest}, Instances: [{InstanceId: i-1, InstanceType: m5.large}]}]}`,
			want: `{cutShort: aws autoscaling describe-auto-scaling-groups, pools: [{platform: asg, id: a, minSize: 1, maxSize: 3, targetSize: 2, zones: [z],
			  launchTemplate: {id: lt-1, version: $Latest}, instanceIDs: [i-1], runningType: m5.large}]}`,
		},
		"launch templates": {
			text: `{LaunchTemplateVersions: [{LaunchTemplateId: lt-1, VersionNumber: 2, DefaultVersion: true, LaunchTemplateData: {InstanceType: m5.large, UserData: x}}]}`,
			want: `{launchTemplates: [{id: lt-1, version: "2", default: true, instanceType: m5.large}]}`,
		},
		"managed node group": {
			text: `{nodegroup: {nodegroupName: a, nodegroupArn: "arn:aws:eks:eu-west-1:1:x", capacityType: SPOT, scalingConfig: {maxSize: 9, desiredSize: 0},
			  taints: [{key: k, effect: NO_EXECUTE}], resources: {autoScalingGroups: [{name: eks-a-1}]}}}`,
			want: `{pools: [{platform: eks, name: a, id: eks-a-1, region: eu-west-1, spot: true, maxSize: 9, targetSize: 0, taints: [{key: k, effect: NoExecute}]}]}`,
		},
		"eksctl's defaults": {
			"eksctl.io/v1alpha5", "ClusterConfig", `{nodeGroups: [{name: a, labels: {gpu: true}, taints: {k: "v:NoSchedule"}}]}`,
			`{pools: [{platform: eksctl, tool: clusterFile, untagged: true, name: a, minSize: 2, maxSize: 2, initialSize: 2, instanceTypes: [m5.large], diskGiB: 80,
			  labels: {gpu: "true", alpha.eksctl.io/nodegroup-name: a}, taints: [{key: k, value: v, effect: NoSchedule}]}]}`,
		},
		"kOps": {
			"kops.k8s.io/v1alpha2", "InstanceGroup", `{metadata: {name: a, labels: {kops.k8s.io/cluster: c.io}}, spec: {role: Node, machineType: m5.large, subnets: [eu-west-1a]}}`,
			`{pools: [{platform: kops, tool: clusterFile, cluster: c.io, name: a, id: a.c.io, minSize: 2, maxSize: 2, initialSize: 2, instanceTypes: [m5.large], diskGiB: 128,
			  zones: [eu-west-1a], subnets: [eu-west-1a], labels: {kops.k8s.io/instancegroup: a, node-role.kubernetes.io/node: ""}}]}`,
		},
		"kOps' control plane": {"kops.k8s.io/v1alpha2", "InstanceGroup", `{spec: {role: Master}}`, `{}`},
		"GKE's total limits": {
			text: `{name: a, config: {machineType: ""}, maxPodsConstraint: {maxPodsPerNode: "64"}, autoscaling: {enabled: true, totalMaxNodeCount: 3},
			  instanceGroupUrls: [p/zones/r1-a/instanceGroupManagers/x]}`,
			want: `{pools: [{platform: gke, name: a, zones: [r1-a], zoneIDs: {r1-a: p/zones/r1-a/instanceGroups/x}, maxSize: 3, maxPods: 64, totalSizes: true, labels: {` + gkeLabels + `}}]}`,
		},
		"GKE in Terraform": {
			text: state("google_container_node_pool", `{name: a, location: r1-a, autoscaling: [{max_node_count: 3}], node_config: [{guest_accelerator: [{type: nvidia-l4, count: 2}]}]}`),
			want: `{pools: [{platform: gke, tool: terraform, name: a, clusterZone: r1-a, maxSize: 3, gpus: 2, taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}],
			  labels: {` + gkeLabels + `, cloud.google.com/gke-accelerator: nvidia-l4}}]}`,
		},
		"a plan that refers to one of two launch templates": {
			text: `{format_version: "1.2", planned_values: {root_module: {child_modules: [{address: 'module.m["x"]', resources: [
			  {mode: managed, type: aws_autoscaling_group, name: a, values: {name: a}},
			  {mode: managed, type: aws_launch_template, name: a, values: {instance_type: t3.nano}},
			  {mode: managed, type: aws_launch_configuration, name: b, values: {instance_type: m5.large}}]}]}},
			  configuration: {root_module: {module_calls: {m: {module: {resources: [
			  {address: aws_autoscaling_group.a, expressions: {launch_configuration: {references: [aws_launch_configuration.b.name]}}}]}}}}}}`,
			want: `{pools: [{platform: asg, tool: terraform, id: a, launchTemplate: {instanceType: m5.large}}]}`,
		},
		"GKE's own list of clusters": {
			text: `{clusters: [{name: c, currentMasterVersion: 1.33.1, nodePools: [{name: a, autoscaling: {enabled: true, maxNodeCount: 3}}]}]}`,
			want: `{clusterDefaults: [{platform: gke, cluster: c}], pools: [{platform: gke, cluster: c, name: a, maxSize: 3, labels: {` + gkeLabels + `}}]}`,
		},
		"a resource's own region": {
			text: state("aws_eks_node_group", `{node_group_name: a, region: eu-west-1}`),
			want: `{pools: [{platform: eks, tool: terraform, name: a, region: eu-west-1}]}`,
		},
		"a cluster without pools": {text: `{name: c, currentMasterVersion: 1.33.1}`, want: `{clusterDefaults: [{platform: gke, cluster: c}]}`},
		"az aks show": {
			kind: "Base", text: `{location: eastus, agentPoolProfiles: [{name: a, count: 3, enableAutoScaling: null, maxCount: null, osDiskSizeGB: 64, nodeTaints: null}]}`,
			want: `{clusterDefaults: [{platform: aks, region: eastus}], pools: [{platform: aks, name: a, targetSize: 3, fixed: true, diskGiB: 64, ` + aksLabels + `}]}`,
		},
		"AKS in Terraform": {
			text: state("azurerm_kubernetes_cluster", `{location: East US, default_node_pool: [{name: a, auto_scaling_enabled: true, max_count: 5, node_count: 2, zones: ["1"]}]}`),
			want: `{clusterDefaults: [{platform: aks, region: eastus}],
			  pools: [{platform: aks, tool: terraform, name: a, maxSize: 5, initialSize: 2, zones: ["1"],
			    labels: {agentpool: a, kubernetes.azure.com/agentpool: a, kubernetes.azure.com/mode: system}}]}`,
		},
		"EC2's types": {
			text: `{InstanceTypes: [{InstanceType: x.y, VCpuInfo: {DefaultVCpus: 2}, MemoryInfo: {SizeInMiB: 512}, GpuInfo: {Gpus: [{Manufacturer: AMD, Count: 1}]}}]}`,
			want: `{instanceTypes: [{cloud: aws, name: x.y, cpus: 2, memoryMiB: 512, otherGPUs: 1}]}`,
		},
		"GCE's types": {
			kind: "compute#machineType", text: `{name: g2-standard-4, guestCpus: 4, memoryMb: 16384, accelerators: [{guestAcceleratorType: nvidia-l4, guestAcceleratorCount: 1}]}`,
			want: `{instanceTypes: [{cloud: gce, name: g2-standard-4, cpus: 4, memoryMiB: 16384, gpus: 1, gpuType: nvidia-l4}]}`,
		},
		"Azure's types": {
			text: `{resourceType: virtualMachines, name: Standard_DS1_v2, capabilities: [{name: vCPUs, value: "1"}, {name: MemoryGB, value: "3.5"}]}`,
			want: `{instanceTypes: [{cloud: azure, name: Standard_DS1_v2, cpus: 1, memoryMiB: 3584}]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := cloudfiles.Read(c.apiVersion, c.kind, toJSON(t, c.text))
			require.NoError(t, err)
			var want cloudfiles.File
			require.NoError(t, json.Unmarshal(toJSON(t, c.want), &want, json.RejectUnknownMembers(true)))
			got.Autoscaler = nil // TestTheAutoscalersFlags has it.
			assert.Equal(t, &want, got)
		})
	}
}

func TestAPlanIsReadWithoutItsSecrets(t *testing.T) {
	text, err := os.ReadFile("testdata/plan.json")
	require.NoError(t, err)
	file, err := cloudfiles.Read("", "", text)
	require.NoError(t, err)
	require.Len(t, file.Pools, 3)
	web := file.Pools[2]
	assert.Equal(t, []string{"web", "eu-west-1"}, []string{web.Name, web.Region})
	assert.Equal(t, cloudfiles.LaunchTemplate{InstanceType: "m6i.2xlarge", DiskGiB: 50}, web.LaunchTemplate)
	assert.True(t, file.Pools[0].Spot)

	shared, err := json.Marshal(file.Shareable(cloudfiles.Discovery{}))
	require.NoError(t, err)
	assert.NotContains(t, string(shared), "PRIVATE")
}

func TestAChartsValuesAreNoCloudFile(t *testing.T) {
	for _, text := range []string{"{name: web, config: {port: 80}}", "nodePools: [{name: spot, limits: {cpu: 9}}]", "nodePools: {a: {}}", "nodegroup: web", "terraform_version: 1.9.0"} {
		file, err := cloudfiles.Read("", "", toJSON(t, text))
		require.NoError(t, err, text)
		assert.Nil(t, file, text)
	}
}

func TestNearMissesNameTheRightCommand(t *testing.T) {
	for text, want := range map[string]string{`{"version": 4, "terraform_version": "1.9.0"}`: "terraform show -json", `{"nodegroups": ["a"]}`: "describe-nodegroup"} {
		_, err := cloudfiles.Read("", "", []byte(text))
		require.ErrorContains(t, err, want)
	}
}
