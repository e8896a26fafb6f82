package cloudfiles

import (
	"slices"
	"strings"
)

// markSwaps finds the pools to which a plan gives another launch template. That may be new or unchanged, so its own change tells nothing.
func (c plannedChanges) markSwaps(file *File) {
	for i := range file.Pools {
		pool := &file.Pools[i]
		is := resolve(pool.LaunchTemplate, file.LaunchTemplates)
		if pool.formerTemplate == nil || keepsTemplate(*pool.formerTemplate, is) {
			continue
		}

		was := resolve(*pool.formerTemplate, c.templatesBefore())
		pool.SwapsTemplate = true
		pool.Unsimulated = append(pool.Unsimulated, NodeChanges(was.asPool(), is.asPool())...)
		pool.RoomChange = ChangedRoom(was.asPool(), is.asPool()).With(pool.RoomChange)
	}
}

// keepsTemplate is also true if the plan replaces the template, and if the pool has none on either side.
func keepsTemplate(reference, is LaunchTemplate) bool {
	if !reference.isNamed() {
		return !is.isNamed() && is.DiskGiB == 0 && len(is.Unsimulated) == 0
	}
	return reference.Names(is) || is.former != nil && reference.Names(*is.former)
}

// resolve is the reference itself if it names none of the templates.
func resolve(reference LaunchTemplate, templates []LaunchTemplate) LaunchTemplate {
	if at := slices.IndexFunc(templates, reference.Names); at >= 0 {
		return templates[at]
	}
	return reference
}

// templatesBefore has those that the plan destroys too.
func (c plannedChanges) templatesBefore() (templates []LaunchTemplate) {
	for _, change := range c {
		if change.Mode == "managed" && strings.HasPrefix(change.Type, "aws_launch_") {
			templates = append(templates, change.before(read[launchData]).LaunchTemplates...)
		}
	}
	return templates
}
