package cloudfiles

import (
	"cmp"
	"maps"
	"math"

	"k8s.io/apimachinery/pkg/util/sets"
)

// nodeFields are read, and shape a node. Where a group has live nodes its new ones are copies of those, so a change to one is not simulated.
var nodeFields = []struct {
	name    string
	bearing Bearing
	changed func(before, after *Pool) bool
}{
	{"its disk's size", SmallerDisk, diskMayShrink},
	{"its local SSDs", SmallerDisk, func(before, after *Pool) bool { return before.LocalSSDs != after.LocalSSDs }},
	{"its GPUs", Changed, func(before, after *Pool) bool { return before.GPUs != after.GPUs }},
	{"its operating system", Changed, func(before, after *Pool) bool { return before.Windows != after.Windows }},
	{"its pod limit", Changed, podLimitMayFall},
	{"kubeReserved", Changed, func(before, after *Pool) bool { return !maps.Equal(before.KubeReserved, after.KubeReserved) }},
	{"systemReserved", Changed, func(before, after *Pool) bool { return !maps.Equal(before.SystemReserved, after.SystemReserved) }},
	{"evictionHard", Changed, func(before, after *Pool) bool { return !maps.Equal(before.EvictionHard, after.EvictionHard) }},
}

// defaultDisks are the largest in GiB. The empty platform is a launch template's. That of AKS goes by the machine's size.
var defaultDisks = map[Platform]int32{EKS: 80, Eksctl: 80, GKE: 100, Kops: 128, ASG: 128, "": 128}

// diskMayShrink takes a size of 0 for the default, or for that of a launch template which the input lacks.
func diskMayShrink(before, after *Pool) bool {
	if after.DiskGiB == before.DiskGiB {
		return after.DiskGiB == 0 && namesOtherTemplate(before, after)
	}
	most := cmp.Or(defaultDisks[before.Platform], math.MaxInt32)
	if before.LaunchTemplate.isNamed() {
		most = math.MaxInt32
	}
	return after.DiskGiB < cmp.Or(before.DiskGiB, most)
}

// namesOtherTemplate is false if a plan does not know the later name yet.
func namesOtherTemplate(before, after *Pool) bool {
	return before.LaunchTemplate.isNamed() && after.LaunchTemplate.isNamed() && !before.LaunchTemplate.Names(after.LaunchTemplate)
}

// podLimitMayFall is for one that goes back to the default. One that is given is compared with the live nodes'.
func podLimitMayFall(before, after *Pool) bool {
	const gkeDefault = 110
	if before.Platform == GKE && before.MaxPods <= gkeDefault {
		return false
	}
	return before.MaxPods > 0 && after.MaxPods == 0
}

// NodeChanges are the fields by which the nodes of a pool may differ from those of its earlier version.
func NodeChanges(before, after Pool) (changes []Setting) {
	if !before.hasFormatOf(after) {
		return nil
	}
	for _, field := range nodeFields {
		if field.changed(&before, &after) {
			changes = append(changes, Setting{Field: field.name, Bearing: field.bearing})
		}
	}
	fields := sets.New[string]()
	for setting := range nodeSettingsOf(before).SymmetricDifference(nodeSettingsOf(after)) {
		fields.Insert(setting.Field)
	}
	for _, field := range sets.List(fields) {
		changes = append(changes, Setting{Field: field, Bearing: Changed})
	}
	return changes
}

// hasFormatOf must hold for a comparison, since files of two formats show different fields.
func (p Pool) hasFormatOf(other Pool) bool {
	return p.Tool == other.Tool && p.Platform == other.Platform
}

func nodeSettingsOf(pool Pool) sets.Set[Setting] {
	settings := sets.New[Setting]()
	for _, setting := range pool.Unsimulated {
		if setting.Bearing == OnNode || setting.Bearing == OnLabels {
			settings.Insert(Setting{Field: setting.Field, Bearing: setting.Bearing, digest: setting.digest})
		}
	}
	return settings
}

// DroppedLabels are the keys that the earlier labels have, and the later ones lack.
func DroppedLabels(before, after map[string]string) []string {
	return either(sets.List(sets.KeySet(before).Difference(sets.KeySet(after))))
}
