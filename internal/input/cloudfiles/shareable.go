package cloudfiles

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

// Discovery is what the autoscaler's tags decided.
type Discovery struct {
	// Undiscovered has the ids of the groups that are not the autoscaler's, or for eksctl's their names.
	Undiscovered map[string]bool
	// FoundByTag has, in the same way, the groups that have the EnabledTag where the autoscaler asks for it.
	FoundByTag map[string]bool
	// Outsiders has the ids of the undiscovered groups that have nodes of the cluster, or of which a plan may reshape some.
	Outsiders map[string]bool
	// Undecided has the names of the Untagged groups of which nothing tells whether they are.
	Undecided map[string]bool
	// Unrelated has the ids of the groups that a plan removes, and that nothing ties to the cluster.
	Unrelated map[string]bool
}

// Shareable leaves out the tags that serve only to discover groups, and keeps what they decided.
func (f *File) Shareable(discovery Discovery) *File {
	undiscovered := discovery.Undiscovered
	kept := *f
	kept.APIVersion = apis.Group + "/" + apis.Version
	kept.Kind = Kind
	kept.ObjectMeta = metav1.ObjectMeta{GenerateName: "cloud-file-"}
	kept.Pools = slices.DeleteFunc(slices.Clone(f.Pools), func(pool Pool) bool { return undiscovered[pool.ID] && !discovery.Outsiders[pool.ID] })
	for i := range kept.Pools {
		pool := &kept.Pools[i]
		pool.Unlisted = pool.IsUnlisted()
		pool.Undiscovered = undiscovered[pool.ID]
		pool.FoundByTag = discovery.FoundByTag[cmp.Or(pool.ID, pool.Name)]
		pool.Tags = shareableTags(pool.Tags)
		pool.Untagged = pool.Untagged && discovery.Undecided[pool.Name]
		if pool.Platform == Eksctl && undiscovered[pool.Name] {
			pool.Fixed = true
			pool.Cause = Undiscovered
		}
	}

	kept.Removals = slices.DeleteFunc(slices.Clone(f.Removals), func(removal Removal) bool { return discovery.Unrelated[removal.ID] })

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
