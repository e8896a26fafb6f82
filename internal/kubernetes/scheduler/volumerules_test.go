package scheduler

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/volumes"
)

// storage has the claim "bound", whose volume is in zone a, and the claim "new", whose class allows a and b.
type storage struct {
	kube.Cluster
	class           *storagev1.StorageClass
	driver          *storagev1.CSIDriver
	bound, newClaim *v1.PersistentVolumeClaim
	disk            *v1.PersistentVolume
}

func newStorage() *storage {
	zones := []v1.TopologySelectorLabelRequirement{{Key: v1.LabelTopologyZone, Values: []string{"a", "b"}}}
	s := &storage{
		class: &storagev1.StorageClass{
			ObjectMeta: metav1.ObjectMeta{Name: "disk"}, Provisioner: "disks", VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
			AllowedTopologies: []v1.TopologySelectorTerm{{MatchLabelExpressions: zones}},
		},
		driver:   &storagev1.CSIDriver{ObjectMeta: metav1.ObjectMeta{Name: "disks"}},
		newClaim: &v1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "new"}, Spec: v1.PersistentVolumeClaimSpec{StorageClassName: new("disk")}},
	}
	unbound := s.newClaim.DeepCopy()
	unbound.Name = "bound"
	state := cluster.New(kube.Cluster{StorageClasses: []*storagev1.StorageClass{s.class}, CSIDrivers: []*storagev1.CSIDriver{s.driver}})
	state.PersistentVolumeClaims.Put(s.newClaim)
	s.disk = volumes.Provision(state, unbound, nodeIn("a"))
	volumes.Bind(state, unbound, s.disk)
	s.bound = state.PersistentVolumeClaims.Named("bound")
	s.Cluster = state.Objects()
	return s
}

func nodeIn(zone string) *v1.Node {
	return &v1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{v1.LabelTopologyZone: zone}}}
}

func mounting(claims ...string) *v1.Pod {
	pod := &v1.Pod{}
	for _, claim := range claims {
		source := v1.VolumeSource{PersistentVolumeClaim: &v1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
		pod.Spec.Volumes = append(pod.Spec.Volumes, v1.Volume{VolumeSource: source})
	}
	return pod
}

func zonesOf(rule *volumeRule) (zones string) {
	for _, zone := range []string{"a", "b", "c"} {
		if rule.meetsBound(nodeIn(zone)) && rule.meetsProvisioned(nodeIn(zone)) {
			zones += zone
		}
	}
	return zones
}

func TestAVolumeRuleReachesTheZonesOfAllItsClaims(t *testing.T) {
	rules := &volumeRules{cluster: cluster.New(newStorage().Cluster)}
	for _, c := range []struct {
		claims []string
		zones  string
	}{{nil, "abc"}, {[]string{"bound"}, "a"}, {[]string{"new"}, "ab"}, {[]string{"new", "bound"}, "a"}} {
		rule := rules.of(mounting(c.claims...))
		require.NotNil(t, rule, c.claims)
		assert.Equal(t, c.zones, zonesOf(rule), c.claims)
		assert.Equal(t, len(c.claims), rule.claims, c.claims)
	}
}

func TestAVolumeRuleFollowsItsClaim(t *testing.T) {
	s := newStorage()
	state := cluster.New(s.Cluster)
	rules := &volumeRules{cluster: state}
	require.Equal(t, "ab", zonesOf(rules.of(mounting("new"))))

	volumes.Bind(state, s.newClaim, volumes.Provision(state, s.newClaim, nodeIn("a")))
	for _, change := range state.ChangesSince(0) {
		rules.follow(change)
	}
	assert.Same(t, rules.of(mounting("bound")), rules.of(mounting("new")))
}

func TestOtherVolumesAreLeftToThePlugins(t *testing.T) {
	for name, c := range map[string]struct {
		claim  string
		change func(*storage)
	}{
		"a missing claim":          {"missing", func(*storage) {}},
		"a claim being deleted":    {"bound", func(s *storage) { s.bound.DeletionTimestamp = &metav1.Time{} }},
		"a lost claim":             {"bound", func(s *storage) { s.bound.Status.Phase = v1.ClaimLost }},
		"an incomplete binding":    {"bound", func(s *storage) { s.bound.Annotations = nil }},
		"a missing volume":         {"bound", func(s *storage) { s.PersistentVolumes = nil }},
		"a volume's zone label":    {"bound", func(s *storage) { s.disk.Labels = nodeIn("a").Labels }},
		"an in-tree disk":          {"bound", func(s *storage) { s.disk.Spec.CSI = nil }},
		"a driver that is needed":  {"bound", func(s *storage) { s.driver.Spec.PreventPodSchedulingIfMissing = new(true) }},
		"an immediate class":       {"new", func(s *storage) { s.class.VolumeBindingMode = new(storagev1.VolumeBindingImmediate) }},
		"no provisioner":           {"new", func(s *storage) { s.class.Provisioner = volume.NotSupportedProvisioner }},
		"a driver with capacities": {"new", func(s *storage) { s.driver.Spec.StorageCapacity = new(true) }},
		"a selected node":          {"new", func(s *storage) { s.newClaim.Annotations = map[string]string{volume.AnnSelectedNode: "n"} }},
		"a free volume":            {"new", func(s *storage) { s.disk.Spec.ClaimRef = nil }},
		"a promised volume":        {"new", func(s *storage) { s.disk.Spec.ClaimRef.Name = "new" }},
	} {
		s := newStorage()
		c.change(s)
		rules := &volumeRules{cluster: cluster.New(s.Cluster)}
		assert.Nil(t, rules.of(mounting(c.claim)), name)
	}
}
