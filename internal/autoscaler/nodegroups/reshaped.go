package nodegroups

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// ChangedNodes doubts the groups whose files shape their nodes otherwise than before, and whose members are of the old shape.
func (f Found) ChangedNodes(before Found) (doubts diag.List) {
	earlier := map[string]*Group{}
	for _, group := range before.Groups {
		earlier[group.ID] = group
	}
	for _, group := range f.Groups {
		was := earlier[group.ID]
		if was == nil || was.pool == nil || group.pool == nil || len(group.examples()) == 0 {
			continue
		}
		changes := cloudfiles.NodeChanges(before.finder.settledPool(was, &v1.Node{}), f.finder.settledPool(group, &v1.Node{}))
		doubts.Add(f.finder.doubtsOfChanges(group, changes)...)
	}
	return doubts
}

// doubtsOfChanges is for a group with live nodes.
func (f *finder) doubtsOfChanges(group *Group, settings []cloudfiles.Setting) diag.List {
	fields := fieldsBearingOn(cloudfiles.Changed, settings)
	if ofDisk := fieldsBearingOn(cloudfiles.SmallerDisk, settings); len(ofDisk) > 0 && f.anyPodAsksForDisk() {
		fields = append(fields, ofDisk...)
	}
	if len(fields) == 0 {
		return nil
	}
	doubt := diag.NodeNotSimulated.New(diag.NodeGroup(group.ID),
		"node group %s may change %s, and its new nodes are simulated as copies of the live ones", group.ID, some(fields))
	return diag.List{doubt.On(some(fields))}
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
