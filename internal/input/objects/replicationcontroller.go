package objects

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	v1 "k8s.io/api/core/v1"
)

const replicationController = "ReplicationController"

func isReplicationController(group, kind string) bool {
	return group == "" && kind == replicationController
}

// typeReplicationController gives scale-down the replicas of a ReplicationController that was read as a Custom object.
// Its pods are not simulated, so to all else it stays an object that is not understood. One that a WorkloadKind describes is left to that.
func (s *Store) typeReplicationController(entry *Entry) {
	custom, is := entry.Object.(*Custom)
	if !is || !isReplicationController(entry.Group, entry.Kind) || s.WorkloadKindOf(entry) != nil {
		return
	}
	var written struct {
		Spec struct {
			Replicas *int32 `json:"replicas"`
		} `json:"spec"`
	}
	_ = json.Unmarshal(custom.JSON, &written, lenient) // Whatever it has is enough.

	controller := &v1.ReplicationController{ObjectMeta: custom.ObjectMeta}
	controller.Spec.Replicas = cmp.Or(written.Spec.Replicas, new(int32(1)))
	entry.Object = controller
	entry.custom = custom
}

// untypeReplicationControllers is for a WorkloadKind that comes after them.
func (s *Store) untypeReplicationControllers() {
	for _, entry := range slices.Clone(s.Entries) {
		if entry.custom != nil {
			s.Put(untyped(entry))
		}
	}
}

// untyped is a copy, since another store may share the entry.
func untyped(entry *Entry) *Entry {
	if entry == nil || entry.custom == nil {
		return entry
	}
	custom := *entry.custom
	custom.ObjectMeta = entry.Object.(*v1.ReplicationController).ObjectMeta

	restored := *entry
	restored.Object = &custom
	restored.custom = nil
	restored.Replaced = untyped(entry.Replaced)
	return &restored
}
