package nodegroups

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
)

// ChangedNodes doubts the groups whose files shape their nodes otherwise than before, and whose members are of the old shape.
func (f Found) ChangedNodes(before Found) (doubts diag.List) {
	earlier := map[string]*Group{}
	for _, group := range before.Groups {
		earlier[group.ID] = group
	}
	for _, group := range f.Groups {
		old := earlier[group.ID]
		if old == nil || old.pool == nil || group.pool == nil {
			continue
		}
		was := before.finder.settledPool(old, &v1.Node{})
		is := f.finder.settledPool(group, &v1.Node{})
		doubts.Add(f.finder.doubtsOf(group, cloudfiles.NodeChanges(was, is))...)
		doubts.Add(f.finder.successors(group, is, cloudfiles.ChangedRoom(was, is))...)
	}
	return doubts
}
