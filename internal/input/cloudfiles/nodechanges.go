package cloudfiles

import (
	"maps"
	"slices"
	"strings"
)

// nodeFields are read, and shape a node. Where a group has live nodes its new ones are copies of those, so a change to one is not simulated.
var nodeFields = []struct {
	name    string
	changed func(before, after *Pool) bool
}{
	// A larger disk turns no pod away.
	{"the disk's size", func(before, after *Pool) bool { return after.DiskGiB > 0 && after.DiskGiB < before.DiskGiB }},
	{"the local SSDs", func(before, after *Pool) bool { return before.LocalSSDs != after.LocalSSDs }},
	{"the GPUs", func(before, after *Pool) bool { return before.GPUs != after.GPUs }},
	{"the operating system", func(before, after *Pool) bool { return before.Windows != after.Windows }},
	{"the pod limit", func(before, after *Pool) bool { return before.MaxPods > 0 && after.MaxPods == 0 }},
	{"kubeReserved", func(before, after *Pool) bool { return !maps.Equal(before.KubeReserved, after.KubeReserved) }},
	{"systemReserved", func(before, after *Pool) bool { return !maps.Equal(before.SystemReserved, after.SystemReserved) }},
	{"evictionHard", func(before, after *Pool) bool { return !maps.Equal(before.EvictionHard, after.EvictionHard) }},
}

// NodeChanges names the fields by which the nodes of a pool may differ from those of its earlier version.
func NodeChanges(before, after Pool) (fields []string) {
	for _, field := range nodeFields {
		if field.changed(&before, &after) {
			fields = append(fields, field.name)
		}
	}
	fields = append(fields, settingsMissingFrom(before, after)...)
	fields = append(fields, settingsMissingFrom(after, before)...)
	slices.Sort(fields)
	return slices.Compact(fields)
}

// settingsMissingFrom a pool are the other's that bear on a node, and that it lacks or has with another value.
func settingsMissingFrom(pool, other Pool) (fields []string) {
	for _, setting := range other.Unsimulated {
		if setting.Bearing == OnNode && !slices.ContainsFunc(pool.Unsimulated, setting.restates) {
			fields = append(fields, setting.Field)
		}
	}
	return fields
}

func (s Setting) restates(other Setting) bool {
	sameValue := s.digest == other.digest || s.digest == 0 || other.digest == 0
	return sameValue && strings.EqualFold(separators.Replace(s.Field), separators.Replace(other.Field))
}
