package cloudfiles

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

// Shareable leaves out the tags that serve only to discover groups, and keeps what they decided. undiscovered has ids, and names of pools without one.
func (f *File) Shareable(undiscovered map[string]bool) *File {
	kept := *f
	kept.APIVersion = apis.Group + "/" + apis.Version
	kept.Kind = Kind
	kept.ObjectMeta = metav1.ObjectMeta{GenerateName: "cloud-file-"}
	kept.Pools = slices.DeleteFunc(slices.Clone(f.Pools), func(pool Pool) bool { return undiscovered[pool.ID] })
	for i := range kept.Pools {
		pool := &kept.Pools[i]
		pool.Tags = shareableTags(pool.Tags)
		if pool.Platform == Eksctl && undiscovered[pool.Name] {
			pool.Fixed = true
			pool.Cause = Undiscovered
		}
	}

	kept.GroupTags = map[string]map[string]string{}
	for id, tags := range f.GroupTags {
		if shareable := shareableTags(tags); len(shareable) > 0 && !undiscovered[id] {
			kept.GroupTags[id] = shareable
		}
	}

	if f.Autoscaler != nil { // A capture has the flags of all sources in one place.
		kept.Autoscaler = new(*f.Autoscaler)
		kept.Autoscaler.Flags = nil
		kept.Autoscaler.Unsets = nil
	}
	return &kept
}

func shareableTags(tags map[string]string) map[string]string {
	kept := withPrefix(tags, TemplateTag+"label/", TemplateTag+"taint/", TemplateTag+"resources/")
	for _, key := range scaleDownTags {
		if value, has := tags[key]; has {
			kept[key] = value
		}
	}
	return kept
}

func withPrefix(tags map[string]string, prefixes ...string) map[string]string {
	tags = maps.Clone(tags)
	maps.DeleteFunc(tags, func(key, _ string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	return tags
}
