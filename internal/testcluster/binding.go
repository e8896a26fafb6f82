package testcluster

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// RandomForBinding returns a cluster with more nodes than Random's, and with what only
// binding reads: preferences, default spread, static volumes and disruption budgets.
func RandomForBinding(seed uint64) (kube.Cluster, []*policyv1.PodDisruptionBudget) {
	g := newGenerator(seed)
	g.binding = true
	for i := range 2 + g.IntN(3) {
		template := g.template(fmt.Sprintf("group%d", i))
		for range 1 + g.IntN(3) {
			g.addNode(template)
		}
	}
	for range 3 + g.IntN(6) {
		g.addWorkload()
	}
	cluster := &g.input.Cluster
	for _, pod := range cluster.Pods {
		g.addSelectorOf(pod)
		if pod.Spec.NodeName == "" && g.chance(0.03) {
			pod.Status.NominatedNodeName = pick(g, cluster.Nodes...).Name
		}
		if kube.IsDaemon(pod) {
			pod.Spec.Affinity = daemonutil.ReplaceDaemonSetPodNodeNameNodeAffinity(pod.Spec.Affinity, pick(g, cluster.Nodes...).Name)
		}
	}
	for range g.IntN(4) {
		g.addStaticVolume()
	}
	var budgets []*policyv1.PodDisruptionBudget
	for range g.IntN(3) {
		pod := pick(g, cluster.Pods...)
		budgets = append(budgets, &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: g.name("budget")},
			Spec:       policyv1.PodDisruptionBudgetSpec{Selector: g.selector(pod)},
			Status:     policyv1.PodDisruptionBudgetStatus{DisruptionsAllowed: g.Int32N(2)},
		})
	}
	return kube.Cluster(*cluster), budgets
}

func (g *generator) addPreferences(pod *v1.Pod) {
	spec := &pod.Spec
	spec.Priority = new(pick(g, int32(-20), 0, 0, 0, 50, 100))
	if g.chance(0.1) {
		spec.PreemptionPolicy = new(v1.PreemptNever)
	}
	for g.chance(0.2) {
		soft := g.spread(pod)
		soft.WhenUnsatisfiable = v1.ScheduleAnyway
		soft.MinDomains = nil
		spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, soft)
	}
	for g.chance(0.4) {
		affinity := orNew(&spec.Affinity)
		weight := pick(g, int32(1), 30, 100)
		term := v1.WeightedPodAffinityTerm{Weight: weight, PodAffinityTerm: g.podTerms(pod)[0]}
		switch g.IntN(3) {
		case 0:
			list := &orNew(&affinity.NodeAffinity).PreferredDuringSchedulingIgnoredDuringExecution
			*list = append(*list, v1.PreferredSchedulingTerm{Weight: weight, Preference: g.nodeTerm()})
		case 1:
			list := &orNew(&affinity.PodAffinity).PreferredDuringSchedulingIgnoredDuringExecution
			*list = append(*list, term)
		default:
			list := &orNew(&affinity.PodAntiAffinity).PreferredDuringSchedulingIgnoredDuringExecution
			*list = append(*list, term)
		}
	}
}

func orNew[T any](field **T) *T {
	if *field == nil {
		*field = new(T)
	}
	return *field
}

// addSelectorOf adds the pod's ReplicaSet, and now and then a Service: default spread counts the pods that they select.
func (g *generator) addSelectorOf(pod *v1.Pod) {
	cluster := &g.input.Cluster
	own := map[string]string{"app": pod.Labels["app"]}
	if g.chance(0.03) {
		cluster.Services = append(cluster.Services, &v1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: g.name("service")}, Spec: v1.ServiceSpec{Selector: own},
		})
	}
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil || owner.Kind != "ReplicaSet" {
		return
	}
	owner.APIVersion = appsv1.SchemeGroupVersion.String()
	if !slices.ContainsFunc(cluster.ReplicaSets, func(set *appsv1.ReplicaSet) bool { return set.Name == owner.Name }) {
		cluster.ReplicaSets = append(cluster.ReplicaSets, &appsv1.ReplicaSet{
			ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: owner.Name},
			Spec:       appsv1.ReplicaSetSpec{Selector: &metav1.LabelSelector{MatchLabels: own}},
		})
	}
}

func (g *generator) addStaticVolume() {
	zone := v1.NodeSelectorRequirement{Key: v1.LabelTopologyZone, Operator: v1.NodeSelectorOpIn, Values: []string{pick(g, zones...)}}
	g.input.Cluster.PersistentVolumes = append(g.input.Cluster.PersistentVolumes, &v1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: g.name("static")},
		Spec: v1.PersistentVolumeSpec{
			Capacity:    v1.ResourceList{v1.ResourceStorage: resource.MustParse(pick(g, "1Gi", "2Gi", "9Gi"))},
			AccessModes: []v1.PersistentVolumeAccessMode{v1.ReadWriteOnce}, StorageClassName: "later",
			NodeAffinity: &v1.VolumeNodeAffinity{Required: &v1.NodeSelector{NodeSelectorTerms: []v1.NodeSelectorTerm{{MatchExpressions: []v1.NodeSelectorRequirement{zone}}}}},
		},
		Status: v1.PersistentVolumeStatus{Phase: v1.VolumeAvailable},
	})
}
