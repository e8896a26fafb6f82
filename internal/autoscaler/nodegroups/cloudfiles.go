package nodegroups

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// cloudFiles is the source that reads the clouds' own files. Their templates are built last, in shapes.go.
type cloudFiles struct{}

func (cloudFiles) list(f *finder) error {
	var pools []cloudfiles.Pool
	var empty []string
	complete := false
	for file, entry := range objects.Each[*cloudfiles.File](f.store) {
		pools = append(pools, file.Pools...)
		complete = complete || file.Complete
		f.launchTemplates = append(f.launchTemplates, file.LaunchTemplates...)
		maps.Copy(f.subnetZones, file.SubnetZones)
		if len(file.Types)+len(file.LaunchTemplates)+len(file.SubnetZones) == 0 {
			empty = append(empty, entry.At.File)
		}
		if file.CutShort != "" {
			f.diagnostics.Add(diag.InputCutShort.New(diag.File(entry.At.File),
				"%s has a NextToken, so it lacks the next page; run %s without --max-items or --no-paginate", entry.At.File, file.CutShort))
		}
	}
	if len(pools) == 0 && len(empty) > 0 {
		files := slices.Compact(empty)
		f.diagnostics.Add(diag.NoEffect.About(diag.Each(diag.File, files), "there is no node group in %s", some(files)))
	}
	f.discover(pools)
	f.complete = f.complete || complete
	clusters := map[string]bool{}
	// Those with ids come first, so that those with only a name can join them.
	for _, hasID := range []bool{true, false} {
		for _, pool := range pools {
			if (pool.ID != "") != hasID || f.Undiscovered[pool.ID] {
				continue
			}
			clusters[pool.Cluster] = true
			for _, group := range f.groupsFor(pool) {
				f.addPool(group, pool)
			}
		}
	}
	delete(clusters, "")
	if len(clusters) > 1 {
		names := slices.Sorted(maps.Keys(clusters))
		cluster := func(name string) diag.Subject { return diag.Subject{Kind: "Cluster", Name: name} }
		f.diagnostics.Add(diag.AutoscalerDiffers.About(diag.Each(cluster, names), "the input has node groups of several clusters, which are simulated as one: %s; "+
			"give one cluster's files, or on AWS its --node-group-auto-discovery", some(names)))
	}
	return nil
}

const enabledTag = "k8s.io/cluster-autoscaler/enabled"

// discover sets aside the auto scaling groups that are not the autoscaler's. A region's list has those of every cluster.
func (f *finder) discover(pools []cloudfiles.Pool) {
	groups := filter(pools, func(pool cloudfiles.Pool) bool { return pool.Platform == cloudfiles.ASG && pool.ID != "" })
	wanted := []string(nil)
	hasTag := func(pool cloudfiles.Pool, tag string) bool {
		key, value, _ := strings.Cut(tag, "=")
		own, has := pool.Tags[key]
		return has && (value == "" || value == own)
	}
	for _, spec := range f.settings.AutoDiscovery {
		if tags, is := strings.CutPrefix(spec, "asg:tag="); is {
			wanted = append(wanted, strings.Split(tags, ",")...)
		}
	}
	if len(wanted) == 0 && slices.ContainsFunc(groups, func(pool cloudfiles.Pool) bool { return hasTag(pool, enabledTag) }) {
		wanted = []string{enabledTag}
	}
	onlyNamed := len(f.settings.Nodes) > 0 && len(f.settings.AutoDiscovery) == 0
	for _, pool := range groups {
		named := f.lookup(pool.ID) != nil || slices.ContainsFunc(f.settings.Nodes, func(bounds flags.GroupBounds) bool {
			return slices.Contains([]string{pool.ID, pool.Name, parseID(pool.ID).pool}, bounds.ID)
		})
		untagged := slices.ContainsFunc(wanted, func(tag string) bool { return !hasTag(pool, tag) })
		// The autoscaler would have listed a group that exists, but not one that is only planned.
		if !named && (untagged || onlyNamed || f.complete && pool.TargetSize != nil) {
			f.Undiscovered[pool.ID] = true
		}
	}
	f.warnOf(diag.Simulated, slices.Sorted(maps.Keys(f.Undiscovered)), "these auto scaling groups are left out, since the autoscaler's discovery tags or its list of groups do not include them: %s")
}

// groupsFor finds the groups that a pool describes, or adds them.
func (f *finder) groupsFor(pool cloudfiles.Pool) (groups []*Group) {
	if pool.ID != "" {
		return []*Group{f.group(pool.ID)}
	}
	id := pool.Name
	zone := ""
	if pool.Zonal && len(pool.Zones) > 0 {
		id += "/" + pool.Zones[0]
		zone = pool.Zones[0]
	}
	groups = f.groupsOfPool(pool.Name)
	if len(groups) == 0 && pool.Platform == cloudfiles.GKE {
		groups = gkeGroups(f.groups, pool.Name, "")
	}
	groups = filter(groups, func(group *Group) bool { return zone == "" || cmp.Or(group.parsed.zone, zone) == zone })
	if len(groups) > 0 {
		return groups
	}
	inPool := filter(f.nodes().byPool[pool.Name], func(node *v1.Node) bool { return len(pool.Zones) == 0 && node.Labels[gkePoolLabel] == pool.Name })
	for _, zonal := range splitByZone(id, inPool) {
		group := f.group(zonal.ID)
		groups = append(groups, group)
		group.parsed.zone = zone
	}
	return groups
}

// addPool lays a pool over what earlier files said of the group. An auto scaling group only adds to what runs it.
func (f *finder) addPool(group *Group, pool cloudfiles.Pool) {
	if group.pool != nil {
		under := *group.pool
		if pool.Platform == cloudfiles.ASG && under.Platform != cloudfiles.ASG {
			pool, under = under, pool
		}
		if under.Platform == cloudfiles.ASG && pool.Platform != cloudfiles.ASG {
			pool.Tags = merged(under.Tags, pool.Tags)
		}
		if len(pool.InstanceTypes) == 0 && under.Platform != pool.Platform {
			pool.InstanceTypes = under.InstanceTypes
		}
		if len(pool.Zones) == 0 {
			pool.Zones = under.Zones
		}
		pool.Region = cmp.Or(pool.Region, under.Region)
		pool.RunningType = cmp.Or(pool.RunningType, under.RunningType)
		pool.TargetSize = cmp.Or(pool.TargetSize, under.TargetSize)
	}
	group.pool = &pool
	group.parsed.pool = cmp.Or(pool.Name, group.parsed.pool)
	if pool.MaxSize != nil {
		group.MinSize = int(pool.MinSize)
		group.MaxSize = int(*pool.MaxSize)
		group.sized = true
	}
	if group.target == nil && pool.TargetSize != nil {
		group.target = new(int(*pool.TargetSize))
	}
	for _, id := range pool.InstanceIDs {
		f.byInstance[id] = group
	}
}

// regroup reads each group's options, and settles the sizes that depend on whether a group has nodes in the input.
func (cloudFiles) regroup(f *finder) {
	var fixed, shared []string
	for _, group := range f.groups {
		if group.pool == nil {
			continue
		}
		f.readTagOptions(group)
		if group.target == nil && len(group.Members) == 0 {
			group.target = new(int(group.pool.InitialSize))
		}
		if group.pool.Fixed && !group.sizedByFlag {
			group.MinSize = group.TargetSize()
			group.MaxSize = group.TargetSize()
			group.sized = true
			fixed = append(fixed, group.ID)
		}
		if group.pool.SharedLimit {
			shared = append(shared, group.ID)
		}
	}
	f.warnOf(diag.Simulated, fixed, "autoscaling is off for these groups, so they keep their size: %s")
	f.warnOf(diag.MayHoldMore, shared, "a pool's total size limits are shared evenly among its zones, though GKE lets one zone take more: %s")
}

// merged is a new map, in which a later layer wins.
func merged[M ~map[K]V, K comparable, V any](layers ...M) M {
	all := M{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}
