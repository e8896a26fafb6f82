package cloudfiles

import (
	"slices"

	"k8s.io/utils/ptr"
)

// Removal is a pool that a change takes away, with its nodes.
type Removal struct {
	// Name, ID and InstanceIDs are as the Pool's.
	Name        string   `json:"name,omitzero"`
	ID          string   `json:"id,omitzero"`
	InstanceIDs []string `json:"instanceIDs,omitempty"`
	// Zones are set if the pool stays, and loses only these.
	Zones []string `json:"zones,omitempty"`
	// Unlabelled is a cluster's auto scaling group that has instances, whose nodes may not name it.
	Unlabelled bool `json:"unlabelled,omitzero"`
}

// Removals are the earlier pools, and zones of pools, that the later ones lack.
func Removals(before, after []Pool) (removals []Removal) {
	for _, pool := range before {
		later := slices.DeleteFunc(slices.Clone(after), func(other Pool) bool { return !pool.isSameAs(other) })
		zones := lostZones(pool, later)
		if len(later) > 0 && len(zones) == 0 {
			continue
		}
		removals = append(removals, Removal{
			Name:        pool.Name,
			ID:          pool.ID,
			InstanceIDs: pool.InstanceIDs,
			Zones:       zones,
			Unlabelled:  pool.hasUnlabelledNodes(),
		})
	}
	return removals
}

func (p Pool) isSameAs(other Pool) bool {
	sameName := p.Name != "" && p.Name == other.Name
	sameID := p.ID != "" && p.ID == other.ID
	otherCluster := p.Cluster != "" && other.Cluster != "" && p.Cluster != other.Cluster
	return (sameName || sameID) && !otherCluster
}

// lostZones is empty if a later version of the pool does not tell its zones, or if there is none.
func lostZones(pool Pool, later []Pool) []string {
	if len(later) == 0 {
		return nil
	}
	lost := slices.Clone(pool.Zones)
	for _, other := range later {
		if len(other.Zones) == 0 {
			return nil
		}
		lost = slices.DeleteFunc(lost, func(zone string) bool { return slices.Contains(other.Zones, zone) })
	}
	return either(lost)
}

func (p Pool) hasUnlabelledNodes() bool {
	isOfCluster := len(withPrefix(p.Tags, "k8s.io/", "kubernetes.io/")) > 0
	return p.Platform == ASG && isOfCluster && ptr.Deref(p.TargetSize, p.InitialSize) > 0
}
