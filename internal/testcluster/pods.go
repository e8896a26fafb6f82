package testcluster

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

var topologyKeys = []string{v1.LabelHostname, v1.LabelHostname, v1.LabelTopologyZone, v1.LabelTopologyZone, "disk"}

func (g *generator) addWorkload() {
	name := g.name("workload")
	shape := g.podShape()
	if g.chance(0.8) {
		kind := pick(g, "ReplicaSet", "ReplicaSet", "ReplicaSet", "Job", "Job", "Job", "Job", "DaemonSet")
		shape.OwnerReferences = []metav1.OwnerReference{{Kind: kind, Name: name, UID: types.UID(name), Controller: new(true)}}
	}
	if g.chance(0.03) {
		shape.Spec.SchedulingGates = []v1.PodSchedulingGate{{Name: "wait"}}
	}
	variations := []func(*v1.Pod){}
	if g.chance(0.3) { // As in a StatefulSet.
		variations = append(variations, func(pod *v1.Pod) {
			pod.Labels["revision"] = pick(g, "1", "2")
			pod.Labels["name"] = pod.Name
		})
	}
	if g.constrained() {
		variations = append(variations, g.volumes(shape.Namespace))
	}
	if g.constrained() {
		variations = append(variations, g.claims(shape.Namespace))
	}
	for i := range pick(g, 1, 2, 5, 9, 14) {
		pod := shape.DeepCopy()
		pod.Name = fmt.Sprintf("%s-%d", name, i)
		pod.UID = types.UID(pod.Name)
		for _, vary := range variations {
			vary(pod)
		}
		g.input.Cluster.Pods = append(g.input.Cluster.Pods, pod)
	}
}

func (g *generator) podShape() *v1.Pod {
	pod := &v1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: pick(g, namespaces...), Labels: map[string]string{"app": pick(g, apps...), "revision": pick(g, "1", "2")},
	}}
	spec := &pod.Spec
	spec.Priority = new(pick(g, int32(0), 0, 0, 0, 0, 0, 0, 100, 100, -20))
	spec.Containers = []v1.Container{{Name: "main", Resources: v1.ResourceRequirements{Requests: g.requests()}}}
	if g.constrained() {
		spec.InitContainers = []v1.Container{{Name: "init", Resources: v1.ResourceRequirements{Requests: g.requests()}}}
		spec.InitContainers[0].RestartPolicy = pick(g, nil, new(v1.ContainerRestartPolicyAlways))
		spec.Overhead = pick(g, nil, v1.ResourceList{v1.ResourceCPU: resource.MustParse("50m")})
	}
	if g.chance(g.density / 2) {
		spec.Containers[0].Ports = []v1.ContainerPort{{HostPort: pick(g, int32(80), 443), Protocol: v1.ProtocolTCP, HostIP: pick(g, "", "192.0.2.1")}}
	}
	if g.chance(g.density / 4) {
		spec.Containers[0].RestartPolicyRules = []v1.ContainerRestartRule{{Action: v1.ContainerRestartRuleActionRestartAllContainers}}
	}
	if g.chance(0.4) {
		spec.Tolerations = []v1.Toleration{{Key: pick(g, "batch", ""), Operator: v1.TolerationOpExists}}
	}
	if g.constrained() {
		spec.NodeSelector = pick(g, map[string]string{"disk": "ssd"}, map[string]string{v1.LabelTopologyZone: pick(g, zones...)})
	}
	g.addAffinity(pod)
	for g.constrained() {
		spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, g.spread(pod))
	}
	if g.binding {
		g.addPreferences(pod)
	}
	return pod
}

func (g *generator) requests() v1.ResourceList {
	requests := v1.ResourceList{
		v1.ResourceCPU:    resource.MustParse(pick(g, "0", "100m", "250m", "500m", "900m", "1500m", "3")),
		v1.ResourceMemory: resource.MustParse(pick(g, "0", "256Mi", "1Gi", "1.5Gi", "5Gi", "9Gi")),
	}
	for g.chance(g.density / 2) {
		requests[pick[v1.ResourceName](g, gpu, gpu, "example.com/fpga", backedByDevices)] = resource.MustParse("1")
	}
	if g.constrained() {
		requests[v1.ResourceEphemeralStorage] = resource.MustParse("4Gi")
	}
	return requests
}

func (g *generator) addAffinity(pod *v1.Pod) {
	var affinity v1.Affinity
	if g.constrained() {
		affinity.NodeAffinity = &v1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &v1.NodeSelector{
			NodeSelectorTerms: []v1.NodeSelectorTerm{g.nodeTerm(), g.nodeTerm()}[:1+g.IntN(2)],
		}}
	}
	if g.constrained() {
		affinity.PodAffinity = &v1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: g.podTerms(pod)}
	}
	if g.constrained() {
		affinity.PodAntiAffinity = &v1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: g.podTerms(pod)}
	}
	if affinity != (v1.Affinity{}) {
		pod.Spec.Affinity = &affinity
	}
}

func (g *generator) nodeTerm() v1.NodeSelectorTerm {
	operator := pick(g, v1.NodeSelectorOpIn, v1.NodeSelectorOpNotIn)
	host := []string{"node0"}
	if nodes := g.input.Cluster.Nodes; len(nodes) > 0 {
		host[0] = pick(g, nodes...).Name
	}
	return pick(g,
		v1.NodeSelectorTerm{MatchExpressions: []v1.NodeSelectorRequirement{{Key: v1.LabelTopologyZone, Operator: operator, Values: zones[:1+g.IntN(2)]}}},
		v1.NodeSelectorTerm{MatchExpressions: []v1.NodeSelectorRequirement{{Key: "accelerator", Operator: v1.NodeSelectorOpDoesNotExist}}},
		v1.NodeSelectorTerm{MatchExpressions: []v1.NodeSelectorRequirement{{Key: v1.LabelHostname, Operator: operator, Values: host}}},
		v1.NodeSelectorTerm{MatchFields: []v1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: operator, Values: host}}},
	)
}

func (g *generator) selector(pod *v1.Pod) *metav1.LabelSelector {
	own := &metav1.LabelSelector{MatchLabels: map[string]string{"app": pod.Labels["app"]}}
	other := &metav1.LabelSelector{MatchLabels: map[string]string{"app": pick(g, apps...)}}
	listed := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: "app", Operator: pick(g, metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn), Values: apps[:2]},
	}}
	revision := &metav1.LabelSelector{MatchLabels: map[string]string{"revision": "1"}}
	return pick(g, own, own, own, own, own, revision, other, other, listed, listed, &metav1.LabelSelector{}, nil)
}

func (g *generator) podTerms(pod *v1.Pod) []v1.PodAffinityTerm {
	terms := make([]v1.PodAffinityTerm, pick(g, 1, 1, 1, 2))
	for i := range terms {
		terms[i] = v1.PodAffinityTerm{
			LabelSelector: g.selector(pod), TopologyKey: pick(g, topologyKeys...), Namespaces: pick(g, nil, nil, nil, []string{"team"}),
			NamespaceSelector: pick(g, nil, nil, nil, &metav1.LabelSelector{}, &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "gold"}},
				&metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "tier", Operator: metav1.LabelSelectorOpDoesNotExist}}}),
		}
	}
	return terms
}

func (g *generator) spread(pod *v1.Pod) v1.TopologySpreadConstraint {
	policy := func() *v1.NodeInclusionPolicy {
		return pick(g, nil, nil, new(v1.NodeInclusionPolicyHonor), new(v1.NodeInclusionPolicyIgnore))
	}
	return v1.TopologySpreadConstraint{
		MaxSkew: pick(g, int32(1), 1, 2, 4), TopologyKey: pick(g, topologyKeys...), LabelSelector: g.selector(pod),
		WhenUnsatisfiable: pick(g, v1.DoNotSchedule, v1.DoNotSchedule, v1.DoNotSchedule, v1.ScheduleAnyway),
		MinDomains:        pick(g, nil, nil, new(int32(3)), new(int32(6))), MatchLabelKeys: pick(g, nil, nil, []string{"revision", "absent"}),
		NodeAffinityPolicy: policy(), NodeTaintsPolicy: policy(),
	}
}
