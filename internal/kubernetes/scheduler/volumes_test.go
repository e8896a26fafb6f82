package scheduler_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/component-helpers/storage/volume"
	fwk "k8s.io/kube-scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// withBoundDisk has the pod db, whose claim is bound to the volume local.
func withBoundDisk() kube.Cluster {
	cluster := withDisks(volume.NotSupportedProvisioner, "db")
	claim := cluster.PersistentVolumeClaims[0]
	claim.Spec.VolumeName = "local"
	claim.Annotations = map[string]string{volume.AnnBindCompleted: "yes"}
	cluster.Nodes = nodes{node("a")}
	cluster.PersistentVolumes = []*v1.PersistentVolume{{
		ObjectMeta: metav1.ObjectMeta{Name: "local"},
		Spec:       v1.PersistentVolumeSpec{StorageClassName: "disk", Capacity: oneGiB, ClaimRef: &v1.ObjectReference{Namespace: "default", Name: "db"}},
	}}
	return cluster
}

// withAvailableDisk is withBoundDisk before the binding.
func withAvailableDisk() kube.Cluster {
	cluster := withBoundDisk()
	cluster.PersistentVolumeClaims = withDisks("", "db").PersistentVolumeClaims
	cluster.PersistentVolumes[0].Spec.ClaimRef = nil
	cluster.PersistentVolumes[0].Status.Phase = v1.VolumeAvailable
	return cluster
}

func TestAClaimThatIsMadeAgainFindsItsVolume(t *testing.T) {
	again := withDisks("", "db")
	again.PersistentVolumeClaims[0].OwnerReferences = []metav1.OwnerReference{{Kind: "Pod", Name: "db"}}
	for _, cluster := range []kube.Cluster{withBoundDisk(), withAvailableDisk()} {
		onBothEngines(t, schedulerWith(t, nil), cluster, scheduler.BinderOptions{}, func(t *testing.T, b *binder) {
			requireBinds(t, b, "db a")
			b.RemovePods(cluster.Pods...)
			b.Add(kube.Cluster{Pods: again.Pods, PersistentVolumeClaims: again.PersistentVolumeClaims})
			requireBinds(t, b, "db a")
			require.Equal(t, "local", b.Objects().PersistentVolumeClaims[0].Spec.VolumeName)
		})
	}
}

// tellsClass refuses every node, with the class of the volume local, once that is bound.
type tellsClass struct {
	volumes corelisters.PersistentVolumeLister
}

func (tellsClass) Name() string { return "TellsClass" }

func (p tellsClass) Filter(context.Context, fwk.CycleState, *v1.Pod, fwk.NodeInfo) *fwk.Status {
	local, err := p.volumes.Get("local")
	if err != nil {
		return fwk.AsStatus(err)
	}
	if local.Spec.ClaimRef == nil {
		return nil
	}
	return fwk.NewStatus(fwk.Unschedulable, local.Spec.StorageClassName)
}

func TestACallersPluginSeesVolumesAsGiven(t *testing.T) {
	shared := newScheduler(t, scheduler.Options{Plugins: frameworkruntime.Registry{
		"TellsClass": func(_ context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
			return tellsClass{handle.SharedInformerFactory().Core().V1().PersistentVolumes().Lister()}, nil
		},
	}})
	cluster := withBoundDisk()
	snapshot, err := shared.NewSnapshot(t.Context(), cluster, scheduler.Fast)
	require.NoError(t, err)
	rejections, err := snapshot.Check(t.Context(), &scheduler.Template{Node: node("t")}, equivalence.BuildPodGroups(cluster.Pods))
	require.NoError(t, err)
	require.Equal(t, []string{"disk"}, rejections[0].Messages)

	b := newBinder(t, shared, withAvailableDisk(), scheduler.BinderOptions{})
	requireBinds(t, b, "db a")
	rejection, err := b.Explain(t.Context(), pod("next", "1", 0), "a")
	require.NoError(t, err)
	require.Equal(t, []string{"disk"}, rejection.Messages)
}

func TestAVolumeThatAProvisionedOneReplacedServesNoClaim(t *testing.T) {
	cluster := withDisks("disk.example.com", "large", "small")
	cluster.PersistentVolumeClaims[0].Spec.Resources.Requests = v1.ResourceList{v1.ResourceStorage: resource.MustParse("2Gi")}
	cluster.Nodes = nodes{node("a")}
	cluster.PersistentVolumes = withAvailableDisk().PersistentVolumes
	cluster.PersistentVolumes[0].Name = "pvc.default.large"
	onBothEngines(t, schedulerWith(t, nil), cluster, scheduler.BinderOptions{}, func(t *testing.T, b *binder) {
		requireBinds(t, b, "large a", "small a")
		require.Equal(t, "pvc.default.small", b.Objects().PersistentVolumeClaims[1].Spec.VolumeName)
	})
}
