package benchmarks_test

import (
	"fmt"
	"maps"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// clusterBuilder makes every object separately, as an informer's cache would hold them.
type clusterBuilder struct {
	orchestrator.Input
	groups []*groupSpec
}

type groupSpec struct {
	id    string
	cores int
	orchestrator.NodeGroupInfo
}

func (c *clusterBuilder) group(id string, cores, gib int, labels map[string]string) *groupSpec {
	size := v1.ResourceList{
		v1.ResourceCPU:    *resource.NewQuantity(int64(cores), resource.DecimalSI),
		v1.ResourceMemory: *resource.NewQuantity(int64(gib)<<30, resource.BinarySI),
		v1.ResourcePods:   resource.MustParse("110"),
	}
	node := &v1.Node{ObjectMeta: metav1.ObjectMeta{Name: id, Labels: map[string]string{"pool": id}}, Status: v1.NodeStatus{Capacity: size, Allocatable: size}}
	maps.Copy(node.Labels, labels)
	group := &groupSpec{id: id, cores: cores, NodeGroupInfo: orchestrator.NodeGroupInfo{Template: &simulator.Template{Node: node}}}
	c.groups = append(c.groups, group)
	return group
}

// fleet adds machine types in three zones. Every fifth type is in backoff.
func (c *clusterBuilder) fleet(machineTypes int) {
	for t := range machineTypes {
		for z, zone := range []string{"a", "b", "c"} {
			cores := 4 << (t % 4)
			group := c.group(fmt.Sprint("t", t, zone), cores, cores*(2+t/4*2)+z, map[string]string{v1.LabelTopologyZone: zone, "disk": disks[t%2]})
			if t%5 == 4 {
				group.State = orchestrator.StateBackoff
			}
		}
	}
}

var disks = []string{"ssd", "hdd"}

func (c *clusterBuilder) member(group *groupSpec, number int) *v1.Node {
	node := group.Template.Node.DeepCopy()
	node.Name = fmt.Sprint("node-", number)
	node.Labels[v1.LabelHostname] = node.Name
	c.Cluster.Nodes = append(c.Cluster.Nodes, node)
	group.Members = append(group.Members, node.Name)
	return node
}

// busyNodes deals nodes over the groups, each with 30 pods that take nearly all of its cpu.
func (c *clusterBuilder) busyNodes(count int) {
	for i := range count {
		group := c.groups[i%len(c.groups)]
		node := c.member(group, i)
		for j := range 30 {
			pod := c.pod(fmt.Sprintf("run-%d-%d", i, j), group.cores*1000/30, 64)
			pod.Labels = map[string]string{"app": fmt.Sprint("svc", (i+j)%400)}
			pod.Spec.NodeName = node.Name
		}
	}
}

func podSpec(milliCPU, mib int) v1.PodSpec {
	return v1.PodSpec{Containers: []v1.Container{{Name: "main", Resources: v1.ResourceRequirements{Requests: v1.ResourceList{
		v1.ResourceCPU:    *resource.NewMilliQuantity(int64(milliCPU), resource.DecimalSI),
		v1.ResourceMemory: *resource.NewQuantity(int64(mib)<<20, resource.BinarySI),
	}}}}}
}

func (c *clusterBuilder) pod(name string, milliCPU, mib int) *v1.Pod {
	pod := &v1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, UID: types.UID(name)}, Spec: podSpec(milliCPU, mib)}
	c.Cluster.Pods = append(c.Cluster.Pods, pod)
	return pod
}

func (c *clusterBuilder) deployment(name string, replicas, milliCPU, mib int, dress func(*v1.Pod)) {
	for i := range replicas {
		pod := c.pod(fmt.Sprint(name, "-", i), milliCPU, mib)
		pod.Labels = map[string]string{"app": name}
		pod.OwnerReferences = []metav1.OwnerReference{{Kind: "ReplicaSet", Name: name, UID: types.UID(name), Controller: new(true)}}
		dress(pod)
	}
}

func keepApart(pod *v1.Pod) {
	term := v1.PodAffinityTerm{LabelSelector: &metav1.LabelSelector{MatchLabels: pod.Labels}, TopologyKey: v1.LabelHostname}
	pod.Spec.Affinity = &v1.Affinity{PodAntiAffinity: &v1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []v1.PodAffinityTerm{term}}}
}

func controlledBy(pod *v1.Pod) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(pod, v1.SchemeGroupVersion.WithKind("Pod"))}
}

// accelerators adds a group whose nodes have 8 devices.
func (c *clusterBuilder) accelerators() {
	slice := &resourceapi.ResourceSlice{Spec: resourceapi.ResourceSliceSpec{
		Driver: "gpu.example.com", Pool: resourceapi.ResourcePool{Name: "gpus", ResourceSliceCount: 1},
	}}
	for i := range 8 {
		slice.Spec.Devices = append(slice.Spec.Devices, resourceapi.Device{Name: fmt.Sprint("gpu-", i)})
	}
	c.group("accel", 64, 256, nil).Template.ResourceSlices = []*resourceapi.ResourceSlice{slice}
	c.Cluster.DeviceClasses = []*resourceapi.DeviceClass{{ObjectMeta: metav1.ObjectMeta{Name: "gpu"}, Spec: resourceapi.DeviceClassSpec{
		Selectors: []resourceapi.DeviceSelector{{CEL: &resourceapi.CELDeviceSelector{Expression: `device.driver == "gpu.example.com"`}}},
	}}}
}

func (c *clusterBuilder) deviceClaim(name string) *resourceapi.ResourceClaim {
	claim := &resourceapi.ResourceClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, UID: types.UID(name)}}
	claim.Spec.Devices.Requests = []resourceapi.DeviceRequest{{Name: "gpu", Exactly: &resourceapi.ExactDeviceRequest{
		DeviceClassName: "gpu", AllocationMode: resourceapi.DeviceAllocationModeExactCount, Count: 1,
	}}}
	c.Cluster.ResourceClaims = append(c.Cluster.ResourceClaims, claim)
	return claim
}

func (c *clusterBuilder) build() orchestrator.Input {
	c.NodeGroupInfos = map[string]orchestrator.NodeGroupInfo{}
	for _, group := range c.groups {
		c.NodeGroups = append(c.NodeGroups, orchestrator.NewNodeGroup(group.id, 0, 100_000, len(group.Members)))
		c.NodeGroupInfos[group.id] = group.NodeGroupInfo
	}
	return c.Input
}
