package cloudfiles

import (
	"maps"
	"slices"

	"k8s.io/utils/ptr"
)

// Removal is a pool that a change takes away, with its nodes.
type Removal struct {
	// These four are as the Pool's.
	Cluster     string   `json:"cluster,omitzero"`
	Name        string   `json:"name,omitzero"`
	ID          string   `json:"id,omitzero"`
	InstanceIDs []string `json:"instanceIDs,omitempty"`
	// Zones are set if the pool stays, and loses only these. SomeZone is set if it stays, and may lose one that the files do not tell.
	Zones    []string `json:"zones,omitempty"`
	SomeZone bool     `json:"someZone,omitzero"`
	// Unlabelled is a cluster's auto scaling group that has nodes, which neither a label nor InstanceIDs may tell.
	Unlabelled bool `json:"unlabelled,omitzero"`
}

// Removals are the earlier pools, and zones of pools, that the later ones lack. The zones of subnets serve both.
func Removals(before, after []Pool, subnetZones map[string]string) (removals []Removal) {
	for _, pool := range before {
		removal := Removal{Cluster: pool.Cluster, Name: pool.Name, ID: pool.ID, InstanceIDs: pool.InstanceIDs, Unlabelled: pool.hasUnlabelledNodes()}
		later := slices.DeleteFunc(slices.Clone(after), func(other Pool) bool { return !pool.isSameAs(other) })
		if len(later) > 0 {
			removal.Zones, removal.SomeZone = lostZones(pool, later, subnetZones)
		}
		if len(later) == 0 || len(removal.Zones) > 0 || removal.SomeZone {
			removals = append(removals, removal)
		}
	}
	return removals
}

func (p Pool) isSameAs(other Pool) bool {
	sameName := p.Name != "" && p.Name == other.Name
	sameID := p.ID != "" && p.ID == other.ID
	otherCluster := p.Cluster != "" && other.Cluster != "" && p.Cluster != other.Cluster
	return (sameName || sameID) && !otherCluster
}

// lostZones compares a pool with its later versions. If one side does not tell its zones, it says only whether there may be some.
func lostZones(pool Pool, later []Pool, subnetZones map[string]string) (zones []string, maybe bool) {
	zones = pool.toldZones(subnetZones)
	areTold := len(zones) > 0
	subnets := pool.Subnets
	for _, other := range later {
		kept := other.toldZones(subnetZones)
		areTold = areTold && len(kept) > 0
		zones = without(zones, kept)
		subnets = without(subnets, other.Subnets)
	}
	if areTold {
		return zones, false
	}
	return nil, len(subnets) > 0 || pool.Platform == AKS && len(zones) > 0
}

// toldZones is empty unless all are known.
func (p Pool) toldZones(subnetZones map[string]string) (zones []string) {
	if len(p.Zones) > 0 {
		return p.Zones
	}
	for _, subnet := range p.Subnets {
		zone := subnetZones[subnet]
		if zone == "" {
			return nil
		}
		if !slices.Contains(zones, zone) {
			zones = append(zones, zone)
		}
	}
	return zones
}

func (p Pool) hasUnlabelledNodes() bool {
	isOfCluster := len(withPrefix(p.Tags, "k8s.io/", "kubernetes.io/")) > 0
	return p.Platform == ASG && isOfCluster && len(p.InstanceIDs) == 0 && ptr.Deref(p.TargetSize, p.InitialSize) > 0
}

// LostSelectors are those of the earlier Fargate profiles that no later one has.
func LostSelectors(before, after []Provisioner) []Selector {
	kept := SelectorsOf(after)
	return either(slices.DeleteFunc(SelectorsOf(before), func(s Selector) bool {
		return slices.ContainsFunc(kept, func(other Selector) bool { return s.Namespace == other.Namespace && maps.Equal(s.Labels, other.Labels) })
	}))
}

// SelectorsOf lists those of all the provisioners.
func SelectorsOf(provisioners []Provisioner) (selectors []Selector) {
	for _, p := range provisioners {
		selectors = append(selectors, p.Selectors...)
	}
	return selectors
}

// without is a new list, or nil.
func without[T comparable](list, others []T) []T {
	return either(slices.DeleteFunc(slices.Clone(list), func(item T) bool { return slices.Contains(others, item) }))
}
