// Package testcluster makes small random clusters, with every kind of constraint, for property tests.
package testcluster

import (
	"fmt"
	"math/rand/v2"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/mirror"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

const gpu = "nvidia.com/gpu"

var (
	zones      = []string{"a", "b", "c"}
	namespaces = []string{"default", "default", "team", "unlisted"}
	apps       = []string{"web", "db", "cache"}
)

type generator struct {
	*rand.Rand
	input orchestrator.Input
	// density is the chance of each constraint, so that some clusters are plain and some are dense with them.
	density float64
	// binding adds what only scoring and preemption read.
	binding bool
	serial  int
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.density = pick(g, 0.05, 0.15, 0.3)
	g.input.NodeGroupInfos = map[string]orchestrator.NodeGroupInfo{}
	g.input.Cluster.Namespaces = []*v1.Namespace{
		{ObjectMeta: metav1.ObjectMeta{Name: "default"}},
		{ObjectMeta: metav1.ObjectMeta{Name: "team", Labels: map[string]string{"tier": "gold"}}},
	}
	g.addStorageClasses()
	g.addDeviceClasses()
	return g
}

// Random returns the same cluster and options for the same seed.
func Random(seed uint64) (orchestrator.Input, orchestrator.Options) {
	g := newGenerator(seed)
	for i := range 1 + g.IntN(4) {
		g.addNodeGroup(fmt.Sprintf("group%d", i))
	}
	for range g.IntN(3) {
		g.addDaemonSet()
	}
	for range 1 + g.IntN(7) {
		g.addWorkload()
	}
	if pods := g.input.Cluster.Pods; g.chance(0.3) {
		g.Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
	}
	return g.input, g.options()
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(p float64) bool { return g.Float64() < p }
func (g *generator) constrained() bool     { return g.chance(g.density) }

func (g *generator) name(prefix string) string {
	g.serial++
	return fmt.Sprintf("%s%d", prefix, g.serial)
}

func (g *generator) options() orchestrator.Options {
	options := orchestrator.Options{
		Expanders:                pick(g, nil, []string{"most-pods", "least-waste"}, []string{"least-nodes"}, []string{"price"}, []string{"random"}),
		BalanceSimilarNodeGroups: g.chance(0.4),
		ForceDaemonSets:          g.chance(0.3),
		AllOrNothing:             g.chance(0.1),
		UntilStable:              g.chance(0.3),
		Seed:                     g.Int64(),
	}
	options.CSINodeAwareScheduling = options.Seed%2 == 0
	options.SalvoScaleUp = options.Seed%3 == 0
	if g.chance(0.2) {
		options.BalancingLabels = []string{v1.LabelOSStable}
	}
	if g.chance(0.2) {
		options.MaxNodesTotal = 1 + g.IntN(20)
	}
	if g.chance(0.2) {
		options.MaxNodesPerScaleUp = new(1 + g.IntN(5))
	}
	if g.chance(0.2) {
		options.MaxCores = new(g.Int64N(100))
	}
	if g.chance(0.1) {
		options.MaxMemoryGiB = new(g.Int64N(400))
		options.MaxGPUs = map[string]int64{"t4": g.Int64N(8)}
	}
	return options
}

func (g *generator) addNodeGroup(id string) {
	template := g.template(id)
	info := orchestrator.NodeGroupInfo{
		Template: template, ZeroOrMax: g.chance(0.05), PricePerHour: new(float64(1+g.IntN(9)) / 10),
		State: pick(g, "", "", "", "", "", "", orchestrator.StateBackoff, orchestrator.StateUnhealthy),
	}
	for range pick(g, 0, 0, 1, 2, 4) {
		info.Members = append(info.Members, g.addNode(template))
	}
	target := len(info.Members) + pick(g, 0, 0, 0, 1, 3)
	g.input.NodeGroups = append(g.input.NodeGroups, orchestrator.NewNodeGroup(id, 0, target+pick(g, 0, 2, 10, 30), target))
	g.input.NodeGroupInfos[id] = info
}

func (g *generator) template(id string) *simulator.Template {
	cores := pick(g, int64(2), 4, 4, 8)
	capacity := v1.ResourceList{
		v1.ResourceCPU: *resource.NewQuantity(cores, resource.DecimalSI), v1.ResourceMemory: *resource.NewQuantity(cores<<32, resource.BinarySI),
		v1.ResourcePods: resource.MustParse(pick(g, "5", "110", "110")), v1.ResourceEphemeralStorage: resource.MustParse("10Gi"),
	}
	node := &v1.Node{ObjectMeta: metav1.ObjectMeta{Name: id, Labels: map[string]string{v1.LabelOSStable: "linux", "disk": pick(g, "ssd", "hdd")}}}
	if g.chance(0.9) {
		node.Labels[v1.LabelTopologyZone] = pick(g, zones...)
	}
	if g.chance(0.25) {
		node.Labels["accelerator"] = "t4"
		capacity[gpu] = resource.MustParse("2")
		capacity["example.com/fpga"] = resource.MustParse("1")
	}
	if g.constrained() {
		node.Spec.Taints = []v1.Taint{{Key: "batch", Value: "true", Effect: pick(g, v1.TaintEffectNoSchedule, v1.TaintEffectPreferNoSchedule)}}
	}
	if g.chance(0.5) {
		node.Status.DeclaredFeatures = []string{"RestartAllContainersOnContainerExits"}
	}
	node.Status.Capacity = capacity
	node.Status.Allocatable = capacity
	return &simulator.Template{Node: node, ResourceSlices: g.slices(id), CSINode: csiNode(id, int32(cores/4))}
}

func (g *generator) addNode(template *simulator.Template) string {
	node := template.Node.DeepCopy()
	cluster := &g.input.Cluster
	node.Name = g.name("node")
	node.Labels = labels.Merge(node.Labels, labels.Set{v1.LabelHostname: node.Name})
	node.Spec.Unschedulable = g.chance(0.1)
	if g.chance(0.1) {
		node.Status.Conditions = []v1.NodeCondition{{Type: v1.NodeReady, Status: v1.ConditionFalse}}
	}
	cluster.Nodes = append(cluster.Nodes, node)
	cluster.CSINodes = append(cluster.CSINodes, csiNode(node.Name, pick(g, int32(1), 2, 9)))
	g.addSlicesOf(node.Name, template)
	for range g.IntN(3) {
		pod := g.podShape()
		pod.Name = g.name("running")
		pod.Spec.NodeName = node.Name
		if g.chance(0.1) {
			pod.DeletionTimestamp = &metav1.Time{}
		}
		if g.chance(0.1) { // In the middle of a resize.
			held := v1.ResourceList{v1.ResourceCPU: resource.MustParse("1500m")}
			pod.Status.ContainerStatuses = []v1.ContainerStatus{{Name: "main", AllocatedResources: held, Resources: &v1.ResourceRequirements{Requests: held}}}
		}
		cluster.Pods = append(cluster.Pods, pod)
	}
	return node.Name
}

func (g *generator) addDaemonSet() {
	pod := g.podShape()
	pod.Spec.Containers[0].Resources.Requests = v1.ResourceList{v1.ResourceCPU: resource.MustParse("100m")}
	pod.Spec.InitContainers = nil
	g.input.DaemonSets = append(g.input.DaemonSets, &appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Name: g.name("daemon"), Namespace: pod.Namespace},
		Spec:       appsv1.DaemonSetSpec{Template: v1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}},
	})
}

// RandomInside is Random in the types that the packages of internal/ take.
func RandomInside(seed uint64) (decision.Input, decision.Options) {
	input, options := Random(seed)
	return Inside(input), mirror.As[decision.Options](options)
}

// Inside converts an input that has no Workloads.
func Inside(input orchestrator.Input) decision.Input {
	return decision.Input{
		Cluster: kube.Cluster(input.Cluster), DaemonSets: input.DaemonSets, Priorities: input.Priorities, Now: input.Now,
		NodeGroups:     mirror.As[[]decision.NodeGroup](input.NodeGroups),
		NodeGroupInfos: mirror.As[map[string]decision.NodeGroupInfo](input.NodeGroupInfos),
	}
}
