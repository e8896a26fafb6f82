package cloudfiles

import (
	"slices"
	"strings"
)

// The settings for what a plan does not know of an auto scaling group's tags.
var (
	unknownTagKeys  = Setting{Field: "tag", Bearing: OnNewNode}
	unknownTagValue = Setting{Field: "tag.value", Bearing: OnNewNode}
)

// unknownTags passes over the values of tags that do not shape a template, such as a Name made of other resources' ids.
func (c resourceChange) unknownTags(pool Pool) []Setting {
	isUnknown := func(field string) bool { return slices.Contains(valuesAt(c.Change.AfterUnknown, field), true) }
	switch {
	case pool.Platform != ASG:
		return nil
	case isUnknown("tag") || isUnknown("tag.key"):
		return []Setting{unknownTagKeys}
	case isUnknown("tag.value") && hasBlankTemplateTag(pool):
		return []Setting{unknownTagValue}
	}
	return nil
}

func hasBlankTemplateTag(pool Pool) bool {
	for key, value := range pool.Tags {
		if value == "" && strings.HasPrefix(key, TemplateTag) {
			return true
		}
	}
	return false
}

// MayHaveAnyTag reports whether a plan leaves the keys of the pool's tags open.
func (p Pool) MayHaveAnyTag() bool { return slices.Contains(p.Unsimulated, unknownTagKeys) }
