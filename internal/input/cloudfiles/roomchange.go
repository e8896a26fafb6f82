package cloudfiles

import "cmp"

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
	// OtherTemplate means that a plan gives the pool another launch template, which may itself be unchanged.
	OtherTemplate bool `json:"otherTemplate,omitzero"`
}

// ChangedRoom is nil if it stays, or if the files are of two formats.
func ChangedRoom(before, after Pool) *RoomChange {
	was := before.reservations()
	is := after.reservations()
	c := &RoomChange{
		Before:   was,
		After:    is,
		Reserved: !was.reservesAs(is),
		PodLimit: !was.limitsAs(is),
		GPUs:     before.GPUs != after.GPUs && (before.GPUs == 0 || after.GPUs < before.GPUs), // A count of 0 is that of the type.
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

// RoomChangeWith joins a pool's change to its launch template's. The pool must have the template's settings.
// A pool that has a template sets nothing for the kubelet itself.
func (p Pool) RoomChangeWith(launch LaunchTemplate) *RoomChange {
	own := p.RoomChange
	if own == nil {
		return launch.RoomChange
	}

	both := *cmp.Or(launch.RoomChange, own)
	both.Disk = both.Disk || own.Disk
	both.GPUs = own.GPUs
	both.OS = own.OS
	if own.OtherTemplate {
		both.After = p.reservations()
		both.Reserved = !both.Before.reservesAs(both.After)
		both.PodLimit = true
	}
	return &both
}
