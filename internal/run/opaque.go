package run

import (
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
)

// readOpaque doubts the objects that a manifest adds or alters, and that are neither simulated nor harmless.
// The pods of the others are in the dump.
func (p *Prepared) readOpaque(store *objects.Store) {
	for _, entry := range store.Entries {
		if !IsOpaque(store, entry) {
			continue
		}
		object := objects.NewOpaque(entry)
		p.Source.Opaque = append(p.Source.Opaque, object)
		if object.Changed() {
			p.Diagnostics.Add(object.Doubt("new or changed"))
		}
	}
	for _, entry := range store.Deleted {
		if IsOpaque(store, entry) {
			p.Diagnostics.Add(objects.NewOpaque(entry).Doubt("removed"))
		}
	}
}

// IsOpaque also covers the API groups of the queues and of Cluster API, in which only some kinds are read.
func IsOpaque(store *objects.Store, entry *objects.Entry) bool {
	if _, isRaw := entry.Object.(*objects.Raw); !isRaw {
		return store.IsUnknown(entry)
	}
	if store.WorkloadKindOf(entry) != nil {
		return false
	}
	return !queueing.Reads(entry.Kind) && !nodegroups.IsScalable(entry) && !nodegroups.IsInfrastructure(entry)
}
