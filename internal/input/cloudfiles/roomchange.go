package cloudfiles

import (
	"cmp"
	"math"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// RoomChange is what a change does to the room that a pool has for pods: its nodes' size, marks and count. The later pool has the new sizes.
type RoomChange struct {
	// Unread is cleared in both if the reservations stay.
	Before Reservations `json:"before"`
	After  Reservations `json:"after"`

	// These tell what changes. A disk that can only grow does not count.
	Type     bool `json:"type,omitzero"`
	Reserved bool `json:"reserved,omitzero"`
	PodLimit bool `json:"podLimit,omitzero"`
	GPUs     bool `json:"gpus,omitzero"`
	Disk     bool `json:"disk,omitzero"`
	OS       bool `json:"os,omitzero"`

	AddedTaints []v1.Taint `json:"addedTaints,omitempty"`
	// NewLabels are those that a script or the cloud adds or alters, and LostLabels the keys that a script no longer gives.
	NewLabels  map[string]string `json:"newLabels,omitempty"`
	LostLabels []string          `json:"lostLabels,omitempty"`
	// Unsimulated are the fields that change in a way which is not read.
	Unsimulated []string `json:"unsimulated,omitempty"`
	// MostNodes is set if the change lowers the count above which the cloud removes nodes.
	MostNodes *int32 `json:"mostNodes,omitzero"`

	// FormerTypes, if those change, and the FormerSize of an auto scaling group tell which nodes may be its own.
	FormerTypes []string `json:"formerTypes,omitempty"`
	FormerSize  *int32   `json:"formerSize,omitzero"`
	// FormerRequirements are set if those change. Without Type, the later ones only narrow the cloud's choice.
	FormerRequirements *Requirements `json:"formerRequirements,omitzero"`

	// OutsidePlan means that a plan swaps two launch templates, and lacks one of them. Another file may have the later one.
	OutsidePlan bool `json:"outsidePlan,omitzero"`
}

// ChangedRoom is nil if it stays, or if the files are of two formats.
func ChangedRoom(before, after Pool) *RoomChange {
	if !before.hasFormatOf(after) {
		return nil
	}
	c := &RoomChange{
		Type:        !slices.Equal(before.InstanceTypes, after.InstanceTypes) || after.Requirements.admitMoreThan(before.Requirements),
		GPUs:        gpusMayFall(&before, &after),
		Disk:        diskMayShrink(&before, &after) || before.LocalSSDs != after.LocalSSDs,
		OS:          before.Windows != after.Windows,
		AddedTaints: without(after.Taints, before.Taints),
		Unsimulated: unreadChanges(before, after),
	}
	if !slices.ContainsFunc(after.Unsimulated, isUnknownScript) { // Otherwise it is not gone, only yet to be computed.
		c.compareKubelets(before, after)
	}
	if after.Platform == EKS && before.Spot != after.Spot {
		c.NewLabels = with(c.NewLabels, CapacityTypeLabel, after.CapacityType())
	}
	if most := after.mostNodes(); most < before.mostNodes() {
		c.MostNodes = &most
	}
	if c.Type {
		c.FormerTypes = before.InstanceTypes
	}
	if !ptr.Equal(before.Requirements, after.Requirements) {
		c.FormerRequirements = before.Requirements
	}
	if before.Platform == ASG {
		c.FormerSize = new(before.Size())
	}
	return c.orNil()
}

// orNil is nil for a change that alters nothing.
func (c *RoomChange) orNil() *RoomChange {
	if c == nil {
		return nil
	}
	lists := len(c.AddedTaints) + len(c.NewLabels) + len(c.LostLabels) + len(c.Unsimulated)
	if !cmp.Or(c.Type, c.FormerRequirements != nil, c.Reserved, c.PodLimit, c.GPUs, c.Disk, c.OS, c.MostNodes != nil, lists > 0) {
		return nil
	}
	return c
}

// StaysAs reports whether a later pool has room for all that this one has, in the same places.
func (p Pool) StaysAs(later Pool) bool {
	keepsNodes := p.hasFormatOf(later) && ChangedRoom(p, later) == nil && len(NodeChanges(p, later)) == 0
	keepsLabels := labels.SelectorFromValidatedSet(p.Labels).Matches(labels.Set(later.Labels))
	return keepsNodes && keepsLabels && moveOf(p, []Pool{later}) == nil
}

func (c *RoomChange) compareKubelets(before, after Pool) {
	c.Before = before.reservations()
	c.After = after.reservations()
	c.Reserved = !c.Before.reservesAs(c.After)
	c.PodLimit = !c.Before.limitsAs(c.After)
	if !c.Reserved {
		c.Before.Unread = false
		c.After.Unread = false
	}

	was := before.ScriptMarks()
	is := after.ScriptMarks()
	c.LostLabels = DroppedLabels(was.Labels, is.Labels)
	for key, value := range is.Labels {
		if was.Labels[key] != value {
			c.NewLabels = with(c.NewLabels, key, value)
		}
	}
	c.AddedTaints = append(c.AddedTaints, without(is.Taints, was.Taints)...)
}

// With joins two changes, such as a launch template's and its pool's. Either may be nil. Only one of them sets anything for the kubelet.
func (c *RoomChange) With(other *RoomChange) *RoomChange {
	if c == nil || other == nil {
		return cmp.Or(c, other)
	}
	kubelet := c
	if !c.Reserved && !c.PodLimit && (other.Reserved || other.PodLimit) {
		kubelet = other
	}
	return &RoomChange{
		Before:             kubelet.Before,
		After:              kubelet.After,
		Reserved:           kubelet.Reserved,
		PodLimit:           kubelet.PodLimit,
		Type:               c.Type || other.Type,
		FormerRequirements: cmp.Or(c.FormerRequirements, other.FormerRequirements),
		GPUs:               c.GPUs || other.GPUs,
		Disk:               c.Disk || other.Disk,
		OS:                 c.OS || other.OS,
		AddedTaints:        slices.Concat(c.AddedTaints, other.AddedTaints),
		NewLabels:          laidOver(c.NewLabels, other.NewLabels),
		LostLabels:         slices.Concat(c.LostLabels, other.LostLabels),
		Unsimulated:        slices.Concat(c.Unsimulated, other.Unsimulated),
		MostNodes:          cmp.Or(c.MostNodes, other.MostNodes),
		FormerTypes:        slices.Concat(c.FormerTypes, other.FormerTypes),
		FormerSize:         cmp.Or(c.FormerSize, other.FormerSize),
		OutsidePlan:        c.OutsidePlan || other.OutsidePlan,
	}
}

// gpusMayFall takes a count of 0 for that of the type.
func gpusMayFall(before, after *Pool) bool {
	return after.GPUs < before.GPUs || before.GPUs == 0 && after.GPUs > 0
}

// mostNodes is how many the cloud lets the pool keep. GKE leaves those above its autoscaler's maximum alone.
func (p Pool) mostNodes() int32 {
	switch {
	case p.Fixed:
		return p.Size()
	case p.MaxSize == nil, p.Platform == GKE:
		return math.MaxInt32
	}
	return *p.MaxSize
}

func isUnknownScript(setting Setting) bool {
	return setting.Bearing == OnNewNode && strings.HasPrefix(setting.Field, "user_data")
}
