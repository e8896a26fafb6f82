package cloudfiles_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
)

func readAll(t *testing.T, texts ...string) (files []*cloudfiles.File) {
	t.Helper()
	for _, text := range texts {
		var apiVersion, kind string
		if header, rest, found := strings.Cut(text, " | "); found {
			apiVersion, kind, _ = strings.Cut(header, " ")
			text = rest
		}
		file, err := cloudfiles.Read(apiVersion, kind, toJSON(t, text))
		require.NoError(t, err)
		require.NotNil(t, file, text)
		files = append(files, file)
	}
	return files
}

const (
	kopsCluster = "kops.k8s.io/v1alpha2 Cluster | "
	kopsGroup   = "kops.k8s.io/v1alpha2 InstanceGroup | "
	openShift   = "autoscaling.openshift.io/v1 ClusterAutoscaler | "
	eksctl      = "eksctl.io/v1alpha5 ClusterConfig | "
)

func plan(resources, configuration string) string {
	return `{format_version: "1.2", planned_values: {root_module: {resources: [` + resources + `]}}, configuration: {root_module: {resources: [` + configuration + `]}}}`
}

func TestPools(t *testing.T) {
	zones := func(p cloudfiles.Pool) string { return fmt.Sprint(p.ID, p.Zones, p.MinSize, *p.MaxSize, p.InitialSize) }
	tags := func(p cloudfiles.Pool) string { return fmt.Sprint(p.Name, " ", len(p.Tags), " ", len(p.Unsimulated)) }
	const (
		twoGroups = `{mode: managed, type: aws_eks_node_group, name: a, values: {node_group_name: a}}, {mode: managed, type: aws_eks_node_group, name: b, values: {node_group_name: b}}, `
		tag       = `{mode: managed, type: aws_autoscaling_group_tag, name: t, values: {tag: [{key: k8s.io/cluster-autoscaler/node-template/label/k, value: v}]}}`
	)
	for name, c := range map[string]struct {
		files    []string
		describe func(cloudfiles.Pool) string
		want     []string
	}{
		"a zonal cluster has its own zone too, in another state": {
			[]string{
				state("google_container_node_pool", `{name: a, cluster: projects/p/locations/r1-a/clusters/c, location: r1-a, autoscaling: [{max_node_count: 2}]}`),
				state("google_container_cluster", `{name: c, location: r1-a, node_locations: [r1-b]}`),
				state("google_container_cluster", `{name: other, location: r1-c}`),
			},
			zones, []string{"[r1-a] 0 2 0", "[r1-b] 0 2 0"},
		},
		"a pool without its cluster": {
			[]string{state("google_container_node_pool", `{name: a, location: r1-a, autoscaling: [{max_node_count: 2}]}`)}, zones, []string{"[r1-a] 0 2 0"},
		},
		"total limits hold for each zone, and the first nodes are shared": {
			[]string{`{name: a, config: {machineType: e2-medium}, autoscaling: {enabled: true, totalMinNodeCount: 3, totalMaxNodeCount: 7},
			  instanceGroupUrls: [p/zones/r1-a/instanceGroupManagers/x, p/zones/r1-b/instanceGroupManagers/y]}`},
			zones, []string{"p/zones/r1-a/instanceGroups/x[r1-a] 3 7 2", "p/zones/r1-b/instanceGroups/y[r1-b] 3 7 1"},
		},
		"kOps lays a group's kubelet over the cluster's": {
			[]string{
				kopsGroup + `{metadata: {name: a}, spec: {role: Node, kubelet: {kubeReserved: {cpu: "1"}}}}`,
				kopsCluster + `{metadata: {name: c}, spec: {networking: {cilium: {ipam: eni}},
				  kubelet: {maxPods: 30, kubeReserved: {cpu: 100m, memory: 1Gi}, evictionHard: "memory.available<5%,nodefs.available<1Gi"}}}`,
			},
			func(p cloudfiles.Pool) string {
				return fmt.Sprint(p.MaxPods, p.KubeReserved, p.EvictionHard, p.PodsByInterfaces)
			},
			[]string{"30 map[cpu:1 memory:1Gi] map[memory.available:5% nodefs.available:1Gi] true"},
		},
		"but takes its thresholds whole": {
			[]string{
				kopsGroup + `{metadata: {name: a}, spec: {role: Node, kubelet: {evictionHard: "nodefs.available<5%"}}}`,
				kopsCluster + `{metadata: {name: c}, spec: {kubelet: {evictionHard: "memory.available<8Gi"}}}`,
			},
			func(p cloudfiles.Pool) string { return fmt.Sprint(p.EvictionHard) }, []string{"map[nodefs.available:5%]"},
		},
		"a plan's cluster still lists a pool that is destroyed, and the old size of another": {
			[]string{`{format_version: "1.2", planned_values: {root_module: {
			    resources: [{mode: managed, type: google_container_node_pool, values: {name: a, cluster: c, autoscaling: [{max_node_count: 2}]}}],
			    child_modules: [{resources: [{mode: managed, type: google_container_cluster, values: {name: c, location: r1-a,
			      node_pool: [{name: a, autoscaling: [{max_node_count: 9}]}, {name: b}, {name: inline, autoscaling: [{max_node_count: 4}]}]}}]}]}},
			  resource_changes: [{address: a, mode: managed, type: google_container_node_pool, change: {before: {name: a, cluster: c}}},
			    {address: b, mode: managed, type: google_container_node_pool, change: {before: {name: b, cluster: projects/p/clusters/c}}}]}`},
			zones, []string{"[r1-a] 0 2 0", "[r1-a] 0 4 0"},
		},
		"GPUs are cards, partitions and clients": {
			[]string{state("google_container_node_pool", `{name: a, node_config: [{guest_accelerator: [
			  {type: nvidia-tesla-a100, count: 2, gpu_partition_size: 2g.10gb, gpu_sharing_config: [{max_shared_clients_per_gpu: 4}]}]}]}`)},
			func(p cloudfiles.Pool) string { return fmt.Sprint(p.GPUs) }, []string{"24"},
		},
		"requirements": {
			[]string{
				eksctl + `{nodeGroups: [{name: a, instanceSelector: {vCPUs: 2, memory: 4GiB}}]}`,
				kopsGroup + `{metadata: {name: b}, spec: {role: Node, mixedInstancesPolicy: {instanceRequirements: {cpu: {min: "4"}, memory: {min: 8Gi}}}}}`,
				state("aws_autoscaling_group", `{name: c, mixed_instances_policy: [{launch_template: [{override: [{instance_requirements: [{vcpu_count: [{min: 8}],
				  memory_mib: [{min: 1024}], accelerator_count: [{min: 1}], accelerator_types: [gpu], accelerator_manufacturers: [nvidia]}]}]}]}]}`),
			},
			func(p cloudfiles.Pool) string {
				return fmt.Sprint(p.Requirements.CPUs, p.Requirements.MemoryMiB, p.Requirements.GPUs)
			}, []string{"2 4096 0", "4 8192 0", "8 1024 1"},
		},
		"Launch is suspended": {
			[]string{
				eksctl + `{nodeGroups: [{name: a, asgSuspendProcesses: [Launch]}, {name: b, asgSuspendProcesses: [AZRebalance]}]}`,
				kopsGroup + `{metadata: {name: c}, spec: {role: Node, suspendProcesses: [Launch]}}`,
				state("aws_autoscaling_group", `{name: d, suspended_processes: [Launch]}`),
			},
			func(p cloudfiles.Pool) string { return fmt.Sprint(p.LaunchSuspended) }, []string{"true", "false", "true", "true"},
		},
		"a planned tag goes to the group that it refers to": {
			[]string{plan(twoGroups+tag, `{address: aws_autoscaling_group_tag.t, expressions: {autoscaling_group_name: {references: ["aws_eks_node_group.b.resources[0]"]}}}`)},
			tags, []string{"a 0 0", "b 1 0"},
		},
		"a planned tag of an unknown group is a doubt": {[]string{plan(twoGroups+tag, "")}, tags, []string{"a 0 1", "b 0 1"}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, pool := range cloudfiles.Pools(readAll(t, c.files...)) {
				got = append(got, c.describe(pool))
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestAnEarlierCapturesSharesBecomeTotals(t *testing.T) {
	zone := func(name string, most int32) cloudfiles.Pool {
		return cloudfiles.Pool{Platform: cloudfiles.GKE, Name: "a", Zones: []string{name}, Zonal: true, SharedLimit: true, MaxSize: &most}
	}
	pools := cloudfiles.Pools([]*cloudfiles.File{{Pools: []cloudfiles.Pool{zone("r1-a", 2), zone("r1-b", 1)}}})
	require.Len(t, pools, 2)
	for _, pool := range pools {
		assert.True(t, pool.TotalSizes)
		assert.EqualValues(t, 3, *pool.MaxSize)
	}
}

func TestTheAutoscalersFlags(t *testing.T) {
	for text, want := range map[string]string{
		`{agentPoolProfiles: [], autoScalerProfile: null}`: "--cloud-provider=azure --expander=random --skip-nodes-with-local-storage=false",
		state("azurerm_kubernetes_cluster", `{auto_scaler_profile: [{expander: priority, scale_down_unneeded: 1m, max_unready_nodes: 5, skip_nodes_with_system_pods: false}]}`): `
			--expander=priority --scale-down-unneeded-time=1m --ok-total-unready-count=5 --skip-nodes-with-system-pods=false`,
		kopsCluster + `{spec: {clusterAutoscaler: {enabled: true, scaleDownUtilizationThreshold: "0.7"}}}`: "--expander=random --scale-down-utilization-threshold=0.7",
		openShift + `{metadata: {name: default}, spec: {expanders: [Priority, LeastWaste], scaleDown: {enabled: false}, podPriorityThreshold: -5,
		  resourceLimits: {cores: {min: 8, max: 64}, memory: {max: 256}, gpus: [{type: t4, max: 2}]}}}`: `
			--expander=priority,least-waste --scale-down-enabled=false --expendable-pods-priority-cutoff=-5 --cores-total=8:64 --memory-total=0:256 --gpu-total=t4:0:2`,
		state("google_container_cluster", `{cluster_autoscaling: [{enabled: true, resource_limits: [{resource_type: cpu, minimum: 0, maximum: 40}]}]}`): "--cores-total=0:40",
	} {
		autoscaler := readAll(t, text)[0].Autoscaler
		require.NotNil(t, autoscaler, text)
		assert.Subset(t, autoscaler.Flags, strings.Fields(want))
	}
	for _, text := range []string{kopsCluster + `{spec: {clusterAutoscaler: {enabled: false}}}`, openShift + `{metadata: {name: other}, spec: {}}`} {
		assert.Nil(t, readAll(t, text)[0].Autoscaler, text)
	}
}

func TestProvisioners(t *testing.T) {
	for text, want := range map[string]string{
		`{fargateProfile: {fargateProfileName: a, selectors: [{namespace: shop}]}}`:   cloudfiles.Fargate,
		state("aws_eks_fargate_profile", `{selector: [{namespace: shop}]}`):           cloudfiles.Fargate,
		`{cluster: {resourcesVpcConfig: {}, computeConfig: {enabled: true}}}`:         cloudfiles.AutoMode,
		state("aws_eks_cluster", `{compute_config: [{enabled: true}]}`):               cloudfiles.AutoMode,
		state("aws_eks_cluster", `{compute_config: [{enabled: false}]}`):              "",
		state("helm_release", `{chart: "oci://public.ecr.aws/karpenter/karpenter"}`):  cloudfiles.Karpenter,
		state("helm_release", `{chart: nginx}`):                                       "",
		`{agentPoolProfiles: [], nodeProvisioningProfile: {mode: Auto}}`:              cloudfiles.Karpenter,
		state("google_container_cluster", `{cluster_autoscaling: [{enabled: true}]}`): cloudfiles.AutoProvisioning,
		state("google_container_cluster", `{enable_autopilot: true}`):                 cloudfiles.AutoProvisioning,
	} {
		var got string
		for _, provisioner := range readAll(t, text)[0].Provisioners {
			got += provisioner.Name
		}
		assert.Equal(t, want, got, text)
	}
}
