package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/volume"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

var oneGiB = v1.ResourceList{v1.ResourceStorage: resource.MustParse("1Gi")}

// withDisks has a class, a claim for each name, and a pod of that name that mounts it.
func withDisks(provisioner string, names ...string) kube.Cluster {
	cluster := kube.Cluster{StorageClasses: []*storagev1.StorageClass{
		{ObjectMeta: metav1.ObjectMeta{Name: "disk"}, Provisioner: provisioner, VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer)},
	}}
	for _, name := range names {
		cluster.PersistentVolumeClaims = append(cluster.PersistentVolumeClaims, &v1.PersistentVolumeClaim{
			ObjectMeta: meta(name), Spec: v1.PersistentVolumeClaimSpec{StorageClassName: new("disk"), Resources: v1.VolumeResourceRequirements{Requests: oneGiB}},
		})
		cluster.Pods = append(cluster.Pods, with(pod(name, "1", 0), func(p *v1.Pod) {
			p.Spec.Volumes = []v1.Volume{{Name: "data", VolumeSource: v1.VolumeSource{PersistentVolumeClaim: &v1.PersistentVolumeClaimVolumeSource{ClaimName: name}}}}
		}))
	}
	return cluster
}

func TestAProvisionedVolumePinsItsPodToTheNodesTopology(t *testing.T) {
	const driver = "disk.example.com"
	for name, c := range map[string]struct {
		driverKeys []string
		want       []string
	}{
		"the zone by default":   {nil, []string{"db a2"}},
		"the driver's own keys": {[]string{v1.LabelHostname}, nil},
	} {
		db := withDisks(driver, "db")
		cluster := db
		cluster.Nodes = nodes{node("a1")}
		cluster.CSINodes = []*storagev1.CSINode{
			{ObjectMeta: metav1.ObjectMeta{Name: "a1"}, Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{{Name: driver, TopologyKeys: c.driverKeys}}}},
		}
		t.Run(name, func(t *testing.T) {
			onBothEngines(t, schedulerWith(t, nil), cluster, scheduler.BinderOptions{}, func(t *testing.T, b *binder) {
				requireBinds(t, b, "db a1")
				b.RemoveNodes(node("a1"))
				b.Add(kube.Cluster{Nodes: nodes{node("b1")}, Pods: db.Pods})
				requireBinds(t, b)
				b.Add(kube.Cluster{Nodes: nodes{node("a2")}})
				requireBinds(t, b, c.want...)
			})
		})
	}
}

func TestAStaticVolumeServesOneClaim(t *testing.T) {
	cluster := withDisks(volume.NotSupportedProvisioner, "db1", "db2")
	cluster.Nodes = nodes{node("a")}
	cluster.PersistentVolumes = []*v1.PersistentVolume{{
		ObjectMeta: metav1.ObjectMeta{Name: "local"}, Spec: v1.PersistentVolumeSpec{StorageClassName: "disk", Capacity: oneGiB},
		Status: v1.PersistentVolumeStatus{Phase: v1.VolumeAvailable},
	}}
	onBothEngines(t, schedulerWith(t, nil), cluster, scheduler.BinderOptions{}, func(t *testing.T, b *binder) {
		requireBinds(t, b, "db1 a")
		b.RemovePods(cluster.Pods[0])
		requireBinds(t, b)
		require.Equal(t, "local", b.Objects().PersistentVolumeClaims[0].Spec.VolumeName)
		require.Equal(t, "db1", b.Objects().PersistentVolumes[0].Spec.ClaimRef.Name)
	})
}

const extended = "example.com/gpu"

// withOneDevice has the node a, and the claims first and second.
func withOneDevice(pending ...*v1.Pod) kube.Cluster {
	claim := func(name string) *resourceapi.ResourceClaim {
		return &resourceapi.ResourceClaim{ObjectMeta: meta(name), Spec: resourceapi.ResourceClaimSpec{Devices: resourceapi.DeviceClaim{Requests: []resourceapi.DeviceRequest{
			{Name: "gpu", Exactly: &resourceapi.ExactDeviceRequest{DeviceClassName: "gpu", AllocationMode: resourceapi.DeviceAllocationModeExactCount, Count: 1}},
		}}}}
	}
	return kube.Cluster{
		Nodes: nodes{node("a")}, Pods: pending, ResourceClaims: []*resourceapi.ResourceClaim{claim("first"), claim("second")},
		DeviceClasses: []*resourceapi.DeviceClass{
			{ObjectMeta: metav1.ObjectMeta{Name: "gpu"}, Spec: resourceapi.DeviceClassSpec{ExtendedResourceName: new(extended)}},
		},
		ResourceSlices: []*resourceapi.ResourceSlice{{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Spec: resourceapi.ResourceSliceSpec{
			Driver: "gpu.example.com", NodeName: new("a"), Pool: resourceapi.ResourcePool{Name: "a", ResourceSliceCount: 1}, Devices: []resourceapi.Device{{Name: "gpu-0"}},
		}}},
	}
}

func claiming(name, claim string) *v1.Pod {
	return with(pod(name, "1", 0), func(p *v1.Pod) {
		p.Spec.ResourceClaims = []v1.PodResourceClaim{{Name: "gpu", ResourceClaimName: &claim}}
	})
}

func TestAPodFollowsItsOwnClaimWhenAnotherPodHasAllocatedIt(t *testing.T) {
	cluster := withOneDevice(claiming("borrower", "second"))
	for _, claim := range cluster.ResourceClaims {
		owner := pod(claim.Name, "1", 0)
		owner.UID = types.UID(owner.Name)
		owner.Spec.ResourceClaims = []v1.PodResourceClaim{{Name: "gpu", ResourceClaimTemplateName: new("one")}}
		owner.Status.ResourceClaimStatuses = []v1.PodResourceClaimStatus{{Name: "gpu", ResourceClaimName: &claim.Name}}
		claim.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, v1.SchemeGroupVersion.WithKind("Pod"))}
		cluster.Pods = append(cluster.Pods, owner)
	}
	onBothEngines(t, schedulerWith(t, nil), cluster, scheduler.BinderOptions{}, func(t *testing.T, b *binder) {
		requireBinds(t, b, "borrower a", "second a")
	})
}

func TestADeviceIsHeldUntilItsLastPodGoes(t *testing.T) {
	requesting := with(pod("train", "1", 0), func(p *v1.Pod) { p.Spec.Containers[0].Resources.Requests[extended] = resource.MustParse("1") })
	for name, holders := range map[string]pods{
		"own claim":         {claiming("train", "first")},
		"shared claim":      {claiming("train1", "first"), claiming("train2", "first")},
		"extended resource": {requesting},
	} {
		cluster := withOneDevice(append(holders, claiming("next", "second"))...)
		t.Run(name, func(t *testing.T) {
			onBothEngines(t, schedulerWith(t, nil), cluster, scheduler.BinderOptions{}, func(t *testing.T, b *binder) {
				var want []string
				for _, holder := range holders {
					want = append(want, holder.Name+" a")
				}
				requireBinds(t, b, want...)
				for _, holder := range holders {
					requireBinds(t, b)
					b.RemovePods(holder)
				}
				requireBinds(t, b, "next a")
				claims := b.Objects().ResourceClaims
				require.Nil(t, claims[0].Status.Allocation)
				require.Equal(t, "gpu-0", claims[1].Status.Allocation.Devices.Results[0].Device)
			})
		})
	}
}
