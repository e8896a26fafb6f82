package nodegroups

import (
	"cmp"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// cloudFiles is the source that reads the clouds' own files. Their templates are built last, in shapes.go.
type cloudFiles struct{}

func (cloudFiles) list(f *finder) error {
	pools := f.pools
	var empty []string
	complete := false
	for file, entry := range objects.Each[*cloudfiles.File](f.store) {
		complete = complete || file.Complete
		f.launchTemplates = append(f.launchTemplates, file.LaunchTemplates...)
		f.instanceTemplates = append(f.instanceTemplates, file.InstanceTemplates...)
		maps.Copy(f.subnetZones, file.SubnetZones)
		if !file.AddsToOthers() {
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
			if (pool.ID != "") != hasID || f.Undiscovered[pool.ID] || f.provisionedPools[pool.Name] != "" {
				continue
			}
			f.discoverUnmanaged(&pool)
			clusters[pool.Cluster] = true
			for _, group := range f.groupsFor(pool) {
				f.addPool(group, pool)
				for _, id := range pool.InstanceIDs {
					f.byInstance[id] = group
				}
			}
		}
	}
	f.warnOfSharedNames()
	delete(clusters, "")
	if len(clusters) > 1 {
		names := slices.Sorted(maps.Keys(clusters))
		cluster := func(name string) diag.Subject { return diag.Subject{Kind: "Cluster", Name: name} }
		f.diagnostics.Add(diag.AutoscalerDiffers.About(diag.Each(cluster, names), "the input has node groups of several clusters, which are simulated as one: %s; "+
			"give one cluster's files, or on AWS its --node-group-auto-discovery", some(names)))
	}
	return nil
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

// addPool lays a pool over what earlier files said of the group. An auto scaling group only adds to what runs it, and a live pool to its plan.
func (f *finder) addPool(group *Group, pool cloudfiles.Pool) {
	if group.pool != nil {
		under := *group.pool
		describesThePast := under.Planned && pool.Tool == cloudfiles.CloudCLI && under.Platform == pool.Platform
		if describesThePast || pool.Platform == cloudfiles.ASG && under.Platform != cloudfiles.ASG {
			pool, under = under, pool
		}
		if under.Platform == cloudfiles.ASG && pool.Platform != cloudfiles.ASG {
			pool.Tags = merged(under.Tags, pool.Tags)
			pool.LaunchSuspended = pool.LaunchSuspended || under.LaunchSuspended
			pool.Unsimulated = slices.Concat(pool.Unsimulated, under.Unsimulated)
		}
		namesItsType := len(pool.InstanceTypes) > 0 || f.launchTemplate(pool.LaunchTemplate).InstanceType != ""
		if !namesItsType && under.Platform != pool.Platform {
			pool.InstanceTypes = under.InstanceTypes
			pool.Requirements = cmp.Or(pool.Requirements, under.Requirements)
		}
		if len(pool.Zones) == 0 && (!pool.Planned || f.subnetZones[first(pool.Subnets)] == "") {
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
}

// fixedWords are by the cause.
var fixedWords = []struct {
	cause cloudfiles.Cause
	words string
}{
	{cloudfiles.AutoscalingOff, "autoscaling is off for these groups, so they keep their size: %s"},
	{cloudfiles.Stopped, "these groups are stopped, so they have no nodes and do not grow: %s"},
	{cloudfiles.Undiscovered, "these groups lack the autoscaler's discovery tags, which iam.withAddonPolicies.autoScaler would give, so they keep their size: %s"},
}

// regroup reads each group's options, and settles the sizes that depend on whether a group has nodes in the input.
func (cloudFiles) regroup(f *finder) {
	fixed := map[cloudfiles.Cause][]string{}
	var suspended []string
	for _, group := range f.groups {
		pool := group.pool
		if pool == nil {
			continue
		}
		f.readTagOptions(group)
		if group.target == nil && len(group.Members) == 0 && !f.hasNodesInOtherZones(group) {
			group.target = new(int(pool.InitialSize))
		}
		if pool.Fixed && (!group.sizedByFlag || pool.Cause == cloudfiles.Stopped) {
			group.MinSize = group.TargetSize()
			group.MaxSize = group.TargetSize()
			group.sized = true
			fixed[pool.Cause] = append(fixed[pool.Cause], group.ID)
		}
		if pool.LaunchSuspended {
			suspended = append(suspended, group.ID)
		}
		if pool.LaunchSuspended && group.onlyHasAssumedNodes() { // Those have started, and no more will.
			group.MaxSize = min(group.MaxSize, group.TargetSize())
		}
	}
	for _, row := range fixedWords {
		f.warnOf(diag.Simulated, fixed[row.cause], row.words)
	}
	f.warnOf(diag.Simulated, suspended, "the process Launch is suspended for these groups, so no node that the autoscaler asks of them comes: %s")
}

// hasNodesInOtherZones is for a pool with total sizes, whose minimum may all be in one zone.
func (f *finder) hasNodesInOtherZones(group *Group) bool {
	return group.pool.TotalSizes && len(f.nodes().byPool[group.pool.Name]) > 0
}

func (g *Group) onlyHasAssumedNodes() bool { return len(g.Members) == 0 && g.TargetSize() > 0 }

// Suspended reports whether the nodes that the group is asked for never come.
func (g *Group) Suspended() bool {
	return g.pool != nil && g.pool.LaunchSuspended && !g.onlyHasAssumedNodes()
}

// merged is a new map, in which a later layer wins.
func merged[M ~map[K]V, K comparable, V any](layers ...M) M {
	all := M{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}
