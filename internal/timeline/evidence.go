package timeline

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Evidence is what the input shows that bears on a run's verdict. The run itself reads only the zones of the groups that have FirstNodes.
type Evidence struct {
	Diagnostics diag.List
	// Mixes are by node group.
	Mixes map[string]Mix
	// Opaque objects are neither simulated nor harmless.
	Opaque []objects.Opaque
	// QueuedJobs compete for quota. They are named namespace/name.
	QueuedJobs []string
	// ReplicaFailures has the reason of that condition, by workload.
	ReplicaFailures map[string]string
	// SchedulerName is that of the profile in --scheduler-config, if one is given.
	SchedulerName string
	// Files are by node group.
	Files map[string]GroupFile
	// AssumedMinimums are the node groups whose minimum size the input does not give.
	AssumedMinimums []string
	FirstNodes      FirstNodes
}

// FirstNodes are what the groups that a change adds start with, less the nodes of the groups that are gone. No loop asks for them.
type FirstNodes struct {
	// Count and HourlyCost may be negative, which leaves room for a scale-up.
	Count      int
	HourlyCost float64
	// Uncounted names the removed pools, and zones of pools, whose nodes the input does not show.
	Uncounted []string
	// Groups are ids, and Unpriced those of them that HourlyCost lacks.
	Groups, Unpriced []string
}

// Mix is what the cloud may start in a group of several types. Price is that of its real node, or nil.
type Mix struct {
	Price      *instances.Price
	OtherTypes []instances.Alternative
}

// GroupFile is what a cloud's file says of a node group's nodes, and its members may not show.
type GroupFile struct {
	Zones  []string
	Labels map[string]string
	// DroppedLabels are the keys that a change takes out of the file, and AddedTaints those that it puts in.
	DroppedLabels []string
	AddedTaints   []v1.Taint
	// PossibleMembers are the nodes that a change may reach, and that the run does not count as the group's.
	PossibleMembers []string
}
