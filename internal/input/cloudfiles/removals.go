package cloudfiles

import (
	"maps"
	"slices"

	"k8s.io/utils/ptr"
)

// Removal is a pool that a change takes away with its nodes, or takes out of some zones.
type Removal struct {
	// These are as the Pool's.
	Cluster     string   `json:"cluster,omitzero"`
	Name        string   `json:"name,omitzero"`
	ID          string   `json:"id,omitzero"`
	InstanceIDs []string `json:"instanceIDs,omitempty"`
	Spot        bool     `json:"spot,omitzero"`
	Unnamed     bool     `json:"unnamed,omitzero"`
	// Unlabelled is a cluster's auto scaling group that has nodes, which neither a label nor InstanceIDs may tell.
	Unlabelled bool `json:"unlabelled,omitzero"`
	// Move is set if the pool stays.
	Move *Move `json:"move,omitzero"`
}

// Removals are the earlier pools that the later ones lack, or that may have lost a zone.
func Removals(before, after []Pool) (removals []Removal) {
	for _, pool := range before {
		removal := Removal{
			Cluster: pool.Cluster, Name: pool.Name, ID: pool.ID, InstanceIDs: pool.InstanceIDs,
			Spot: pool.Spot, Unnamed: pool.Unnamed, Unlabelled: pool.HasUnlistedNodes(),
		}
		later := slices.DeleteFunc(slices.Clone(after), func(other Pool) bool { return !pool.isSameAs(other) })
		if len(later) > 0 {
			removal.Move = moveOf(pool, later)
		}
		if len(later) == 0 || removal.Move != nil {
			removals = append(removals, removal)
		}
	}
	return removals
}

func (p Pool) isSameAs(other Pool) bool {
	sameName := p.Name != "" && p.Name == other.Name
	sameID := p.ID != "" && p.ID == other.ID
	drawn := p.MayHaveDrawn(other.Title()) || other.MayHaveDrawn(p.Title())
	otherCluster := p.Cluster != "" && other.Cluster != "" && p.Cluster != other.Cluster
	return (sameName || sameID || drawn) && !otherCluster
}

// IsUnlisted reports whether it is a cluster's auto scaling group that names none of its instances.
func (p Pool) IsUnlisted() bool {
	isOfCluster := len(withPrefix(p.Tags, "k8s.io/", "kubernetes.io/")) > 0
	return p.Unlisted || p.Platform == ASG && isOfCluster && len(p.InstanceIDs) == 0
}

// HasUnlistedNodes is IsUnlisted for a pool that is not empty.
func (p Pool) HasUnlistedNodes() bool { return p.IsUnlisted() && p.Size() > 0 }

// Size is how many nodes its file counts.
func (p Pool) Size() int32 { return ptr.Deref(p.TargetSize, p.InitialSize) }

// LostSelectors are those of the earlier Fargate profiles that no later one has.
func LostSelectors(before, after []Provisioner) []Selector {
	return SelectorsWithout(SelectorsOf(before), SelectorsOf(after))
}

// SelectorsWithout is a new list, or nil.
func SelectorsWithout(selectors, others []Selector) []Selector {
	return either(slices.DeleteFunc(slices.Clone(selectors), func(s Selector) bool {
		return slices.ContainsFunc(others, func(other Selector) bool { return s.Namespace == other.Namespace && maps.Equal(s.Labels, other.Labels) })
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
