package cloudfiles

import (
	"slices"

	"k8s.io/utils/ptr"
)

// markSwaps finds the pools to which a plan gives another launch template. That may be new or unchanged, so its own change tells nothing.
func (c plannedChanges) markSwaps(file *File) {
	for i := range file.Pools {
		pool := &file.Pools[i]
		if pool.formerTemplate == nil {
			continue
		}
		pool.followReplacedTemplate(file.LaunchTemplates)
		is, isInPlan := resolve(pool.LaunchTemplate, file.LaunchTemplates)
		if keepsTemplate(*pool.formerTemplate, is) {
			continue
		}

		was, wasInPlan := resolve(*pool.formerTemplate, c.before.LaunchTemplates)
		change := ChangedRoom(was.asPool(), is.asPool()).ofTemplateUnder(*pool)
		if !wasInPlan || !isInPlan {
			change = &RoomChange{Before: was.asPool().reservations(), Type: true, PodLimit: true, Disk: true, OutsidePlan: true}
		}
		pool.SwapsTemplate = true
		pool.Unsimulated = append(pool.Unsimulated, NodeChanges(was.asPool(), is.asPool())...)
		pool.RoomChange = change.With(pool.RoomChange)
	}
}

// followReplacedTemplate is for a pool whose reference is unknown because the plan replaces its template, perhaps in another module.
func (p *Pool) followReplacedTemplate(templates []LaunchTemplate) {
	isReplaced := func(t LaunchTemplate) bool { return t.ID == "" && t.former != nil && p.formerTemplate.Names(*t.former) }
	if at := slices.IndexFunc(templates, isReplaced); at >= 0 && p.LaunchTemplate.isAbsent() {
		p.LaunchTemplate = templates[at]
	}
}

// isAbsent is false for a template that a plan has joined to its pool without a name.
func (t LaunchTemplate) isAbsent() bool {
	return !t.isNamed() && t.DiskGiB == 0 && len(t.Unsimulated) == 0
}

// RoomChangeWith joins a pool's change to its launch template's. Unsimulated must include the template's settings already.
func (p Pool) RoomChangeWith(launch LaunchTemplate) *RoomChange {
	own := p.RoomChange
	if own != nil && p.Fixed && p.Size() < ptr.Deref(own.FormerSize, 0) { // No autoscaler brings those nodes back.
		own = (&RoomChange{MostNodes: new(p.Size())}).With(own)
	}
	if !p.SwapsTemplate {
		return launch.RoomChange.ofTemplateUnder(p).With(own).orNil()
	}
	if own == nil || !own.OutsidePlan {
		return own.orNil()
	}
	change := *own
	change.After = p.reservations()
	change.Reserved = !change.Before.reservesAs(change.After)
	return &change
}

// ofTemplateUnder leaves out the type of a launch template, if an auto scaling group overrides that.
func (c *RoomChange) ofTemplateUnder(pool Pool) *RoomChange {
	overrides := len(pool.InstanceTypes) > 0 || pool.Requirements != nil
	if c == nil || pool.Platform != ASG || !overrides {
		return c
	}
	change := *c
	change.Type = false
	change.FormerRequirements = nil
	change.FormerTypes = nil
	return &change
}

// keepsTemplate is also true if the plan replaces the template, and if the pool has none on either side.
func keepsTemplate(reference, is LaunchTemplate) bool {
	if !reference.isNamed() {
		return is.isAbsent()
	}
	return reference.Names(is) || is.former != nil && reference.Names(*is.former)
}

// resolve is false, with the reference itself, if that has a name which none of the templates has.
func resolve(reference LaunchTemplate, templates []LaunchTemplate) (LaunchTemplate, bool) {
	if at := slices.IndexFunc(templates, reference.Names); at >= 0 {
		return templates[at], true
	}
	return reference, !reference.isNamed()
}
