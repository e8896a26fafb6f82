package cloudfiles

import (
	"cmp"
	"maps"
	"slices"
)

// Pools lists those of all the files, with what their clusters and other resources say of them. A GKE pool becomes one for each zone.
func Pools(files []*File) []Pool {
	var clusters []Pool
	groupTags := map[string]map[string]string{}
	for _, file := range files {
		clusters = append(clusters, file.ClusterDefaults...)
		for id, tags := range file.GroupTags {
			groupTags[id] = laidOver(groupTags[id], tags)
		}
	}

	var pools []Pool
	for _, file := range files {
		for _, pool := range file.Pools {
			pool.inherit(clusterOf(pool, clusters))
			pool.Tags = laidOver(groupTags[pool.ID], pool.Tags)
			if pool.SharedLimit {
				pool.sumShares(file.Pools)
			}
			pools = append(pools, pool.inZones()...)
		}
	}
	return pools
}

// clusterOf is zero if the input lacks the pool's cluster. A pool that names none belongs to the only one.
func clusterOf(pool Pool, clusters []Pool) Pool {
	var found Pool
	for _, cluster := range clusters {
		if cluster.Platform != pool.Platform || pool.Cluster != "" && cluster.Cluster != "" && pool.Cluster != cluster.Cluster {
			continue
		}
		if found.Platform != "" && found.Cluster != cluster.Cluster {
			return Pool{}
		}
		found = cluster
	}
	return found
}

// inherit takes what the pool leaves out from its cluster, or its kubelet.
func (p *Pool) inherit(from Pool) {
	p.Region = cmp.Or(p.Region, from.Region)
	p.Version = cmp.Or(p.Version, from.Version)
	p.Zones = either(p.Zones, from.Zones)
	p.MaxPods = cmp.Or(p.MaxPods, from.MaxPods)
	p.PodsByInterfaces = p.PodsByInterfaces || from.PodsByInterfaces
	p.NoKubeProxy = p.NoKubeProxy || from.NoKubeProxy
	p.MetadataServer = cmp.Or(p.MetadataServer, from.MetadataServer)
	p.ImageStreaming = cmp.Or(p.ImageStreaming, from.ImageStreaming)

	p.KubeReserved = laidOver(from.KubeReserved, p.KubeReserved)
	p.SystemReserved = laidOver(from.SystemReserved, p.SystemReserved)
	if len(p.EvictionHard) == 0 { // kOps holds all the thresholds in one field.
		p.EvictionHard = from.EvictionHard
	}
	p.Labels = laidOver(from.Labels, p.Labels)
	p.Tags = laidOver(from.Tags, p.Tags)
	p.Taints = slices.Clip(p.Taints)
	for _, taint := range from.Taints {
		p.taint(taint.ToString())
	}
	p.Unsimulated = either(slices.Concat(p.Unsimulated, from.Unsimulated))
}

// sumShares is for an earlier capture, in which each zone has a share of the pool's total limits.
func (p *Pool) sumShares(all []Pool) {
	var least, most int32
	for _, zonal := range all {
		if zonal.SharedLimit && zonal.Name == p.Name && zonal.Cluster == p.Cluster && zonal.MaxSize != nil {
			least += zonal.MinSize
			most += *zonal.MaxSize
		}
	}
	p.MinSize = least
	p.MaxSize = &most
	p.TotalSizes = true
}

func (p Pool) inZones() []Pool {
	if p.Platform != GKE {
		return []Pool{p}
	}
	p.Zones = either(p.Zones, listOf(p.ClusterZone))
	pools := p.byZone()
	for i := range pools {
		zonal := &pools[i]
		zonal.ID = cmp.Or(zonal.ID, p.ZoneIDs[first(zonal.Zones)])
		zonal.Created = p.Created || slices.Contains(p.AddedZones, first(zonal.Zones))
		if p.TotalSizes {
			zonal.InitialSize = share(p.InitialSize, i, len(pools))
		}
	}
	return pools
}

// byZone makes a pool of each zone.
func (p Pool) byZone() []Pool {
	if len(p.Zones) < 2 {
		return []Pool{p}
	}
	var pools []Pool
	for _, zone := range p.Zones {
		zonal := p
		zonal.Zonal = true
		zonal.Zones = []string{zone}
		pools = append(pools, zonal)
	}
	return pools
}

// share is one of the even parts of a total. The first ones take what is left over.
func share(total int32, index, parts int) int32 {
	return int32((int(total) + parts - 1 - index) / parts)
}

// laidOver writes to neither map.
func laidOver(under, over map[string]string) map[string]string {
	if len(under) == 0 {
		return over
	}
	all := maps.Clone(under)
	maps.Copy(all, over)
	return all
}
