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
			t := f.catalogue.Lookup(name)
			if t.Cloud == instances.AWS && !strings.HasPrefix(name, "mac") { // Those run macOS, on dedicated hosts.
				known = append(known, t)
			}
		}
		areAll = areAll && len(known) > 0
		allowed = append(allowed, filter(known, requirements.Admit)...)
	}
	return allowed, areAll
}

// smallestAllowedTypes is nil unless the requirements name all their types. Each other type, but the excepted, has as much room as one of these.
func (f *finder) smallestAllowedTypes(requirements *cloudfiles.Requirements, except string) (names []string) {
	if requirements == nil {
		return nil
	}
	allowed, areAll := f.allowedTypes(requirements)
	if !areAll {
		return nil
	}

	var smallest []instances.Type
	for _, t := range allowed {
		if t.Name == except || slices.ContainsFunc(smallest, func(other instances.Type) bool { return isAsLarge(t, other) }) {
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
