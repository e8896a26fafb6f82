package nodegroups

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

const asCopies = "and its new nodes are simulated as copies of the live ones"

// bearings say what the verdict makes of a setting that is not simulated.
var bearings = []struct {
	bearing cloudfiles.Bearing
	// counts is false for a group to which the setting cannot matter.
	counts func(*finder, *Group) bool
	kind   *diag.Kind
	// verb comes before the fields, and words after them.
	verb, words string
}{
	{cloudfiles.Changed, isCopied, diag.NodeNotSimulated, "may change", asCopies},
	{cloudfiles.SmallerDisk, isCopiedAndDiskIsAskedFor, diag.NodeNotSimulated, "may change", asCopies},
	{cloudfiles.OnSizes, always, diag.GrowthNotSimulated, "sets", "so its sizes count units of weight, which the autoscaler mistakes for nodes; that is not simulated"},
	{cloudfiles.OnGrowth, always, diag.GrowthNotSimulated, "sets", "which may keep new nodes from coming or from taking pods, and is not simulated"},
	{cloudfiles.OnNode, hasNoExample, diag.NodeNotSimulated, "sets", "which may change its nodes and is not simulated; a dump with one of them shows what it does"},
	{cloudfiles.OnNewNode, always, diag.NodeNotSimulated, "sets", "whose value the plan does not tell, and which may change its nodes"},
	{cloudfiles.OnScaleDown, isResized, diag.ScaleDownUnknown, "sets", "which bears on scale-down and is not simulated"},
	{cloudfiles.Unlisted, always, diag.NodeNotSimulated, "sets", "which is not a field that we know, and is ignored"},
	{bearing: cloudfiles.OnLabels, counts: never}, // A change to it comes as Changed.
}

func (f *finder) doubtsOf(group *Group, settings []cloudfiles.Setting) (doubts diag.List) {
	for _, row := range bearings {
		fields := fieldsBearingOn(row.bearing, settings)
		if len(fields) == 0 || !row.counts(f, group) {
			continue
		}
		doubt := row.kind.New(diag.NodeGroup(group.ID), "node group %s %s %s, %s", group.ID, row.verb, some(fields), row.words)
		doubts.Add(doubt.On(some(fields)))
	}
	return doubts
}

func fieldsBearingOn(bearing cloudfiles.Bearing, settings []cloudfiles.Setting) (fields []string) {
	for _, setting := range settings {
		if setting.Bearing == bearing && !slices.Contains(fields, setting.Field) {
			fields = append(fields, setting.Field)
		}
	}
	return fields
}

func always(*finder, *Group) bool { return true }

func never(*finder, *Group) bool { return false }

func isCopied(_ *finder, group *Group) bool { return len(group.examples()) > 0 }

func hasNoExample(_ *finder, group *Group) bool { return len(group.examples()) == 0 }

func isResized(_ *finder, group *Group) bool { return group.pool == nil || !group.pool.Fixed }

func isCopiedAndDiskIsAskedFor(f *finder, group *Group) bool {
	return isCopied(f, group) && f.anyPodAsksForDisk()
}

func (f *finder) anyPodAsksForDisk() bool {
	return slices.ContainsFunc(f.cluster.Pods, func(pod *v1.Pod) bool { return asksForDisk(&pod.Spec) }) ||
		slices.ContainsFunc(f.store.Entries, func(entry *objects.Entry) bool {
			template := objects.AnyTemplateOf(entry.Object)
			return template != nil && asksForDisk(&template.Spec)
		})
}

func asksForDisk(spec *v1.PodSpec) bool {
	for container := range kube.Containers(spec) {
		if !container.Resources.Requests.StorageEphemeral().IsZero() || !container.Resources.Limits.StorageEphemeral().IsZero() {
			return true
		}
	}
	return false
}
