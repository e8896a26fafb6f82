package testcluster

import (
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
)

const volumeDriver = "disk.example.com"

func (g *generator) addStorageClasses() {
	g.input.Cluster.StorageClasses = []*storagev1.StorageClass{
		{ObjectMeta: metav1.ObjectMeta{Name: "now"}, Provisioner: volumeDriver, VolumeBindingMode: new(storagev1.VolumeBindingImmediate)},
		{
			ObjectMeta: metav1.ObjectMeta{Name: "later"}, Provisioner: volumeDriver, VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
			AllowedTopologies: []v1.TopologySelectorTerm{{MatchLabelExpressions: []v1.TopologySelectorLabelRequirement{{Key: v1.LabelTopologyZone, Values: zones[:2]}}}},
		},
	}
}

// csiNode limits how many of the random clusters' volumes a node can attach.
func csiNode(node string, limit int32) *storagev1.CSINode {
	driver := storagev1.CSINodeDriver{Name: volumeDriver, Allocatable: &storagev1.VolumeNodeResources{Count: &limit}}
	return &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: node}, Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{driver}}}
}

// volumes returns what gives each pod of a workload its volume.
func (g *generator) volumes(namespace string) func(*v1.Pod) {
	mount := func(pod *v1.Pod, source v1.VolumeSource) {
		pod.Spec.Volumes = []v1.Volume{{Name: "data", VolumeSource: source}}
	}
	mountClaim := func(pod *v1.Pod, name string) {
		mount(pod, v1.VolumeSource{PersistentVolumeClaim: &v1.PersistentVolumeClaimVolumeSource{ClaimName: name}})
	}
	shared := g.addVolumeClaim(namespace, g.name("shared")).Name
	return pick(g,
		func(pod *v1.Pod) { mountClaim(pod, shared) },
		func(pod *v1.Pod) { mountClaim(pod, g.addVolumeClaim(namespace, g.name("own")).Name) },
		func(pod *v1.Pod) { mountClaim(pod, pick(g, shared, "missing")) },
		func(pod *v1.Pod) { mount(pod, v1.VolumeSource{ISCSI: &v1.ISCSIVolumeSource{IQN: "iqn"}}) },
		func(pod *v1.Pod) {
			mount(pod, v1.VolumeSource{Ephemeral: &v1.EphemeralVolumeSource{}})
			g.addVolumeClaim(namespace, pod.Name+"-data").OwnerReferences = controlledBy(pod)
		},
	)
}

func (g *generator) addVolumeClaim(namespace, name string) *v1.PersistentVolumeClaim {
	cluster := &g.input.Cluster
	size := v1.ResourceList{v1.ResourceStorage: resource.MustParse("1Gi")}
	claim := &v1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: v1.PersistentVolumeClaimSpec{
		AccessModes: []v1.PersistentVolumeAccessMode{pick(g, v1.ReadWriteOnce, v1.ReadWriteOnce, v1.ReadWriteOncePod)},
		Resources:   v1.VolumeResourceRequirements{Requests: size}, StorageClassName: new(pick(g, "later", "later", "later", "later", "now")),
	}}
	cluster.PersistentVolumeClaims = append(cluster.PersistentVolumeClaims, claim)
	share := g.Float64()
	if share < 0.4 {
		return claim
	}
	bound := &v1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: g.name("volume")}, Status: v1.PersistentVolumeStatus{Phase: v1.VolumeAvailable},
		Spec: v1.PersistentVolumeSpec{Capacity: size, AccessModes: claim.Spec.AccessModes, StorageClassName: *claim.Spec.StorageClassName},
	}
	if share > 0.45 { // Otherwise the volume is free for any claim.
		bound.Spec.ClaimRef = &v1.ObjectReference{Namespace: namespace, Name: name}
	}
	if share > 0.5 { // Otherwise it is only promised to this one.
		claim.Spec.VolumeName = bound.Name
		claim.Annotations = map[string]string{volume.AnnBindCompleted: "yes"}
	}
	bound.Spec.CSI = &v1.CSIPersistentVolumeSource{Driver: volumeDriver, VolumeHandle: bound.Name}
	if term := g.nodeTerm(); len(term.MatchExpressions) > 0 {
		bound.Spec.NodeAffinity = &v1.VolumeNodeAffinity{Required: &v1.NodeSelector{NodeSelectorTerms: []v1.NodeSelectorTerm{term}}}
	} else {
		bound.Labels = map[string]string{v1.LabelTopologyZone: pick(g, zones...)}
	}
	cluster.PersistentVolumes = append(cluster.PersistentVolumes, bound)
	return claim
}

func controlledBy(pod *v1.Pod) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(pod, v1.SchemeGroupVersion.WithKind("Pod"))}
}
