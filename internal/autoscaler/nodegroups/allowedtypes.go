package nodegroups

import (
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// allowedTypes are the known ones that requirements allow by name. They are not all if a name is unknown.
func (f *finder) allowedTypes(requirements *cloudfiles.Requirements) (allowed []instances.Type, areAll bool) {
	areAll = true
	for pattern := range strings.FieldsSeq(requirements.Allowed) {
		var known []instances.Type
		for _, name := range f.catalogue.Match(pattern) {
			if t := f.catalogue.Lookup(name); t.Cloud == instances.AWS {
				known = append(known, t)
			}
		}
		areAll = areAll && len(known) > 0
		allowed = append(allowed, filter(known, requirements.Admit)...)
	}
	return allowed, areAll
}

// smallestAllowedTypes is nil unless the requirements name all their types. A larger one holds whatever one of these does.
func (f *finder) smallestAllowedTypes(requirements *cloudfiles.Requirements) (names []string) {
	if requirements == nil {
		return nil
	}
	allowed, areAll := f.allowedTypes(requirements)
	if !areAll {
		return nil
	}

	var smallest []instances.Type
	for _, t := range allowed {
		if slices.ContainsFunc(smallest, func(other instances.Type) bool { return isAsLarge(t, other) }) {
			continue
		}
		smallest = slices.DeleteFunc(smallest, func(other instances.Type) bool { return isAsLarge(other, t) })
		smallest = append(smallest, t)
	}
	for _, t := range smallest {
		names = append(names, t.Name)
	}
	return names
}

// isAsLarge compares what the types leave to pods.
func isAsLarge(t, other instances.Type) bool {
	_, own := instances.Machine{Type: t}.Resources()
	_, others := instances.Machine{Type: other}.Resources()
	for name, amount := range others {
		if amount.Cmp(own[name]) > 0 {
			return false
		}
	}
	return true
}

// requiredArchitecture is empty where the requirements leave it to the image.
func (f *finder) requiredArchitecture(requirements *cloudfiles.Requirements) string {
	if requirements.Arm || requirements.X86 {
		return architecture(requirements.Arm)
	}
	allowed, _ := f.allowedTypes(requirements)
	differs := func(t instances.Type) bool { return t.Arm != allowed[0].Arm }
	if len(allowed) == 0 || slices.ContainsFunc(allowed, differs) {
		return ""
	}
	return architecture(allowed[0].Arm)
}
