package cloudfiles

import (
	"cmp"
	"slices"
	"strings"
)

// RoomChange is what a change does to the room that a pool's nodes have for pods. The later pool has the new sizes.
type RoomChange struct {
	// Unread is cleared in both if the reservations stay.
	Before Reservations `json:"before"`
	After  Reservations `json:"after"`

	// These tell what changes. A disk that can only grow does not count.
	Reserved bool `json:"reserved,omitzero"`
	PodLimit bool `json:"podLimit,omitzero"`
	GPUs     bool `json:"gpus,omitzero"`
	Disk     bool `json:"disk,omitzero"`
	OS       bool `json:"os,omitzero"`

	// OutsidePlan means that a plan swaps two launch templates, and lacks one of them. Another file may have the later one.
	OutsidePlan bool `json:"outsidePlan,omitzero"`
}

// ChangedRoom is nil if it stays, or if the files are of two formats.
func ChangedRoom(before, after Pool) *RoomChange {
	was := before.reservations()
	is := after.reservations()
	if slices.ContainsFunc(after.Unsimulated, isUnknownScript) { // It is not gone, only yet to be computed.
		is = was
	}
	c := &RoomChange{
		Before:   was,
		After:    is,
		Reserved: !was.reservesAs(is),
		PodLimit: !was.limitsAs(is),
		GPUs:     gpusMayFall(&before, &after),
		Disk:     diskMayShrink(&before, &after) || before.LocalSSDs != after.LocalSSDs,
		OS:       before.Windows != after.Windows,
	}
	if !before.hasFormatOf(after) || !cmp.Or(c.Reserved, c.PodLimit, c.GPUs, c.Disk, c.OS) {
		return nil
	}
	if !c.Reserved {
		c.Before.Unread = false
		c.After.Unread = false
	}
	return c
}

// With joins a launch template's change to its pool's. Either may be nil. A pool that has a template sets nothing for the kubelet itself.
func (c *RoomChange) With(pool *RoomChange) *RoomChange {
	if c == nil || pool == nil {
		return cmp.Or(c, pool)
	}
	both := *c
	both.Disk = c.Disk || pool.Disk
	both.GPUs = pool.GPUs
	both.OS = pool.OS
	return &both
}

// gpusMayFall takes a count of 0 for that of the type.
func gpusMayFall(before, after *Pool) bool {
	return after.GPUs < before.GPUs || before.GPUs == 0 && after.GPUs > 0
}

func isUnknownScript(setting Setting) bool {
	return setting.Bearing == OnNewNode && strings.HasPrefix(setting.Field, "user_data")
}
