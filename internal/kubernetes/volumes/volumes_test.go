package volumes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/volumes"
)

func node(zone string) *v1.Node {
	return &v1.Node{ObjectMeta: metav1.ObjectMeta{Name: zone, Labels: map[string]string{v1.LabelTopologyZone: zone}}}
}

// withClaim has nodes in the zones a and b, and the unbound claim data of an Immediate class.
func withClaim() kube.Cluster {
	claim := &v1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "data"}}
	claim.Spec = v1.PersistentVolumeClaimSpec{StorageClassName: new("disk"), AccessModes: []v1.PersistentVolumeAccessMode{v1.ReadWriteOnce}}
	return kube.Cluster{
		Nodes:                  []*v1.Node{node("a"), node("b")},
		StorageClasses:         []*storagev1.StorageClass{{ObjectMeta: metav1.ObjectMeta{Name: "disk"}, Provisioner: "disk.example.com"}},
		PersistentVolumeClaims: []*v1.PersistentVolumeClaim{claim},
	}
}

func freeVolume(mode v1.PersistentVolumeAccessMode) []*v1.PersistentVolume {
	return []*v1.PersistentVolume{{
		ObjectMeta: metav1.ObjectMeta{Name: "free"},
		Spec:       v1.PersistentVolumeSpec{StorageClassName: "disk", AccessModes: []v1.PersistentVolumeAccessMode{mode}},
		Status:     v1.PersistentVolumeStatus{Phase: v1.VolumeAvailable},
	}}
}

func TestWhichVolumeAClaimGetsAtOnce(t *testing.T) {
	const made = "pvc.default.data"
	for name, c := range map[string]struct {
		change func(*kube.Cluster)
		volume string
		drawn  int
	}{
		"a new one, in any zone":   {func(*kube.Cluster) {}, made, 2},
		"no chance with one zone":  {func(c *kube.Cluster) { c.Nodes = c.Nodes[:1] }, made, 0},
		"a free one first":         {func(c *kube.Cluster) { c.PersistentVolumes = freeVolume(v1.ReadWriteOnce) }, "free", 0},
		"not one of another mode":  {func(c *kube.Cluster) { c.PersistentVolumes = freeVolume(v1.ReadOnlyMany) }, made, 2},
		"none with no provisioner": {func(c *kube.Cluster) { c.StorageClasses[0].Provisioner = volume.NotSupportedProvisioner }, "", 0},
		"none with no class":       {func(c *kube.Cluster) { c.StorageClasses = nil }, "", 0},
		"none if the dump has it":  {func(c *kube.Cluster) { c.PersistentVolumeClaims[0].UID = "dumped" }, "", 0},
		"none before its first pod": {func(c *kube.Cluster) {
			c.StorageClasses[0].VolumeBindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer)
		}, "", 0},
		"in the one zone that its class allows": {func(c *kube.Cluster) {
			zones := []v1.TopologySelectorLabelRequirement{{Key: v1.LabelTopologyZone, Values: []string{"c"}}}
			c.StorageClasses[0].AllowedTopologies = []v1.TopologySelectorTerm{{MatchLabelExpressions: zones}}
		}, made, 0},
	} {
		t.Run(name, func(t *testing.T) {
			objects := withClaim()
			c.change(&objects)
			state := cluster.New(objects)
			controller := volumes.NewController(state, volumes.Options{Dumped: func(claim *v1.PersistentVolumeClaim) bool { return claim.UID != "" }})
			controller.Step()

			claim := state.PersistentVolumeClaims.All()[0]
			assert.Equal(t, c.volume, claim.Spec.VolumeName)
			assert.Len(t, controller.Drawn()[kube.NameOf(claim)], c.drawn)
		})
	}
}

func TestAReadWriteOnceVolumeIsOnOneNode(t *testing.T) {
	user := func(name, node string) *v1.Pod {
		source := v1.VolumeSource{PersistentVolumeClaim: &v1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}
		return &v1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, Spec: v1.PodSpec{NodeName: node, Volumes: []v1.Volume{{VolumeSource: source}}}}
	}
	first := user("first", "a")
	beside := user("beside", "a")
	apart := user("apart", "b")
	objects := withClaim()
	objects.Pods = []*v1.Pod{first, beside, apart}
	state := cluster.New(objects)
	holderFor := func(pod *v1.Pod) *v1.Pod {
		_, holder := volumes.HeldElsewhere(state, pod)
		return holder
	}

	assert.Nil(t, holderFor(beside))
	assert.Same(t, first, holderFor(apart))
	state.RemovePods(first, beside)
	assert.Nil(t, holderFor(apart))
}
