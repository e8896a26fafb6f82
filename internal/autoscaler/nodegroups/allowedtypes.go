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
		isKnown := false
		for _, name := range f.catalogue.Match(pattern) {
			t := f.catalogue.Lookup(name)
			if t.Cloud != instances.AWS {
				continue
			}
			isKnown = true
			isMac := strings.HasPrefix(name, "mac") // Those run macOS, on dedicated hosts.
			if requirements.Admit(t) && !isMac && !slices.Contains(allowed, t) {
				allowed = append(allowed, t)
			}
		}
		areAll = areAll && isKnown
	}
	return allowed, areAll
}

// fewAllowedTypes is nil unless the requirements name all their types, and those are few enough to try each.
func (f *finder) fewAllowedTypes(requirements *cloudfiles.Requirements) []string {
	const mostTypes = 64
	allowed, areAll := f.allowedTypes(requirements)
	if !areAll || len(allowed) > mostTypes {
		return nil
	}
	return typeNames(allowed)
}

// smallestAllowedTypes is nil unless the requirements name all their types. Each other type has as much room as one of these.
func (f *finder) smallestAllowedTypes(pool cloudfiles.Pool) []string {
	if pool.Requirements == nil {
		return nil
	}
	allowed, areAll := f.allowedTypes(pool.Requirements)
	if !areAll {
		return nil
	}

	var smallest []instances.Type
	for _, t := range allowed {
		if slices.ContainsFunc(smallest, func(other instances.Type) bool { return isAsLarge(t, other, pool) }) {
			continue
		}
		smallest = slices.DeleteFunc(smallest, func(other instances.Type) bool { return isAsLarge(other, t, pool) })
		smallest = append(smallest, t)
	}
	return typeNames(smallest)
}

func typeNames(types []instances.Type) (names []string) {
	for _, t := range types {
		names = append(names, t.Name)
	}
	return names
}

// isAsLarge compares what the types leave to pods.
func isAsLarge(t, other instances.Type, pool cloudfiles.Pool) bool {
	_, own := machineOf(t, pool).Resources()
	_, others := machineOf(other, pool).Resources()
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
