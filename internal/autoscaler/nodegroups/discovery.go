package nodegroups

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
)

// discover sets aside the auto scaling groups that are not the autoscaler's. A region's list has those of every cluster.
func (f *finder) discover(pools []cloudfiles.Pool) {
	for _, spec := range f.settings.AutoDiscovery {
		if tags, is := strings.CutPrefix(spec, "asg:tag="); is {
			f.discoveryTags = append(f.discoveryTags, strings.Split(tags, ",")...)
		}
	}
	if len(f.discoveryTags) == 0 && slices.ContainsFunc(pools, func(pool cloudfiles.Pool) bool { return isTagged(pool) && hasTag(pool, cloudfiles.EnabledTag) }) {
		f.discoveryTags = []string{cloudfiles.EnabledTag}
	}

	f.noteFoundByTag(pools)

	onlyNamed := len(f.settings.Nodes) > 0 && len(f.settings.AutoDiscovery) == 0
	for _, pool := range pools {
		if pool.Platform != cloudfiles.ASG || pool.ID == "" || f.lookup(pool.ID) != nil || f.isNamedByFlag(pool) {
			continue
		}
		isItsPlan := func(other cloudfiles.Pool) bool { return other.Planned && other.ID == pool.ID }
		tagsStay := pool.Planned || !slices.ContainsFunc(pools, isItsPlan)
		isUntagged := tagsStay && (pool.Undiscovered || f.lacksATag(pool))
		isNotInList := f.complete && pool.TargetSize != nil // The autoscaler would have listed a group that exists, but not one that is only planned.
		if isUntagged || onlyNamed || isNotInList {
			f.Undiscovered[pool.ID] = true
		}
	}
	f.warnOf(diag.Simulated, slices.Sorted(maps.Keys(f.Undiscovered)),
		"these auto scaling groups are left out, since the autoscaler's discovery tags or its list of groups do not include them: %s")
}

// noteFoundByTag is for a capture, so that files which are laid over it are sorted in the same way.
func (f *finder) noteFoundByTag(pools []cloudfiles.Pool) {
	asksForIt := slices.ContainsFunc(f.discoveryTags, func(tag string) bool { return strings.HasPrefix(tag, cloudfiles.EnabledTag) })
	for _, pool := range pools {
		if asksForIt && isTagged(pool) && hasTag(pool, cloudfiles.EnabledTag) && !f.lacksATag(pool) {
			f.FoundByTag[cmp.Or(pool.ID, pool.Name)] = true
		}
	}
}

// discoverUnmanaged is for an unmanaged group of eksctl, which is in the cluster whether or not the autoscaler finds it.
func (f *finder) discoverUnmanaged(pool *cloudfiles.Pool) {
	isListed := func(group *Group) bool {
		return group.pool == nil || group.pool.Platform == cloudfiles.ASG || group.ID != pool.Name
	}
	switch {
	case pool.Platform != cloudfiles.Eksctl, f.isNamedByFlag(*pool), slices.ContainsFunc(f.groupsOfPool(pool.Name), isListed):
	case f.lacksATag(*pool):
		f.Undiscovered[pool.Name] = true
		pool.Fixed = true
		pool.Cause = cloudfiles.Undiscovered
	case pool.Untagged && len(f.discoveryTags) == 0:
		f.Undecided[pool.Name] = true
	}
}

// doubtDiscovery passes over a group that the user has declared.
func (f *finder) doubtDiscovery() {
	var ids []string
	for _, group := range f.groups {
		if pool := group.pool; pool != nil && pool.Untagged && f.Undecided[pool.Name] && group.Declared == nil && group.MaxSize > group.MinSize {
			ids = append(ids, group.ID)
		}
	}
	f.warnOf(diag.NoNodeMayCome, ids, "the autoscaler may not know these groups, which lack its discovery tags: %s; "+
		"set iam.withAddonPolicies.autoScaler, or give its --nodes or --node-group-auto-discovery")
}

// isTagged holds for the pools of which a file has all the tags.
func isTagged(pool cloudfiles.Pool) bool {
	return pool.Platform == cloudfiles.ASG && pool.ID != "" || pool.Platform == cloudfiles.Eksctl
}

func (f *finder) lacksATag(pool cloudfiles.Pool) bool {
	return !pool.MayHaveAnyTag() && slices.ContainsFunc(f.discoveryTags, func(tag string) bool { return !hasTag(pool, tag) })
}

func hasTag(pool cloudfiles.Pool, tag string) bool {
	key, value, _ := strings.Cut(tag, "=")
	if key == cloudfiles.EnabledTag && pool.FoundByTag { // A capture has dropped the tag itself.
		return true
	}
	own, has := pool.Tags[key]
	return has && (value == "" || value == own)
}

func (f *finder) isNamedByFlag(pool cloudfiles.Pool) bool {
	return slices.ContainsFunc(f.settings.Nodes, func(bounds flags.GroupBounds) bool {
		isOfPool := pool.ID == "" && parseID(bounds.ID).pool == pool.Name
		return isOfPool || slices.Contains([]string{pool.ID, pool.Name, parseID(pool.ID).pool}, bounds.ID)
	})
}
