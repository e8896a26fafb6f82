package decision

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// Record is what one loop saw and decided. Nothing writes to it, or to what can be read through it.
// In a salvo it is the last scale-up, for which the earlier ones are upcoming nodes.
type Record struct {
	// Cluster is as the loop saw it, and the Snapshot and the Layout can be used, until that Cluster changes or the Autoscaler takes another View.
	Cluster  *cluster.State
	Injected []InjectedPods
	// Flags are the options, with their defaults filled in.
	Flags *Options

	Result   ScaleUpResult
	ScaleUps []ScaleUp
	// Options are those that the expander saw.
	Options     []Option
	Diagnostics diag.List
	// Next is the state for the loop after this one.
	Next State

	Groups []*Group
	// Placements number the nodes as Layout does.
	Placements []Placement
	// newNodes are the upcoming ones, and then those that this loop adds.
	newNodes []Node
	// NodeCount is how many nodes the Snapshot has.
	NodeCount, UnreadyNodes int
	// CountedNodes is how much of NodeCount counts toward --max-nodes-total.
	CountedNodes int
	// Snapshot has the upcoming nodes, and the pods that fit without a scale-up.
	Snapshot *scheduler.Snapshot
	// Quotas is how much of each the Snapshot's nodes use.
	Quotas []QuotaUsage

	Pending *PendingPods
	// PodGroups hold the pods that fit no node of the Snapshot, PodCount in all, and each candidate's verdict on them.
	PodGroups []*equivalence.PodGroup
	PodCount  int

	// Halted is set if the loop stopped before it looked at any pod.
	Halted     DeferReason
	Candidates []*Candidate
	// Chosen is the expander's choice. It grows unless the scale-up is Withdrawn.
	Chosen    *Candidate
	Withdrawn Withdrawal
	// Deferred are the pods that fit the chosen group, and still got no node.
	Deferred []Deferred
	// SalvoCutShort means that a salvo ended because the chosen pods did not all find room on their new nodes.
	SalvoCutShort bool

	view *View
	// first and earlier are set after the first scale-up of a salvo.
	first   *Record
	earlier []Round
}

// Deferred is pods that schedule alike, and were deferred for one reason.
type Deferred struct {
	Pods   []*v1.Pod
	Reason DeferReason
}

// Winner is the chosen candidate, or nil if none was chosen or the scale-up was withdrawn.
func (r *Record) Winner() *Candidate {
	if r.Withdrawn != "" {
		return nil
	}
	return r.Chosen
}

// ScaleUp is one node group's growth.
type ScaleUp struct {
	NodeGroup   string `json:"nodeGroup"`
	CurrentSize int    `json:"currentSize"`
	NewSize     int    `json:"newSize"`
	MaxSize     int    `json:"maxSize"`
}

// Option is a way to grow that the expander saw.
type Option struct {
	NodeGroup string `json:"nodeGroup"`
	NodeCount int    `json:"nodeCount"`
	PodCount  int    `json:"podCount"`
	// Scores has an entry for each expander of the chain that scored this option.
	Scores map[string]float64 `json:"scores"`
	Chosen bool               `json:"chosen"`
	// EliminatedBy names the expander that dropped it.
	EliminatedBy string `json:"eliminatedBy,omitempty"`
	// Tied marks the options among which the autoscaler picks at random, and we by the seed.
	Tied bool `json:"tied,omitzero"`
}

// GrownGroups are the input's node groups at their new sizes.
func (r *Record) GrownGroups() []NodeGroup {
	groups := make([]NodeGroup, len(r.Groups))
	for i, group := range r.Groups {
		groups[i] = Resize(group.Source, group.MaxSize, group.NewSize)
	}
	return groups
}

// Group is nil for an unknown id.
func (r *Record) Group(id string) *Group {
	if at := slices.IndexFunc(r.Groups, func(group *Group) bool { return group.ID == id }); at >= 0 {
		return r.Groups[at]
	}
	return nil
}
