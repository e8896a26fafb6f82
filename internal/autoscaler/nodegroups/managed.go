package nodegroups

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// OnManagedService reports whether a node, a NodeGroup or a cloud's file shows a pool of EKS, GKE or AKS.
func OnManagedService(store *objects.Store) bool {
	return slices.ContainsFunc(store.Entries, func(entry *objects.Entry) bool {
		switch object := entry.Object.(type) {
		case *v1.Node:
			return hasManagedLabel(object.Labels)
		case *apis.NodeGroup:
			return hasManagedLabel(object.Spec.NodeSelector) || object.Spec.Template != nil && hasManagedLabel(object.Spec.Template.Labels)
		case *cloudfiles.File:
			return slices.ContainsFunc(object.Pools, func(pool cloudfiles.Pool) bool {
				return slices.Contains(managedPlatforms, pool.Platform) || hasManagedLabel(pool.Labels)
			})
		}
		return false
	})
}

var managedPlatforms = []cloudfiles.Platform{cloudfiles.EKS, cloudfiles.Eksctl, cloudfiles.GKE, cloudfiles.AKS}

func hasManagedLabel(labels map[string]string) bool {
	return slices.ContainsFunc(clouds, func(c cloud) bool {
		return c.managed && slices.ContainsFunc(c.poolLabels, func(label string) bool { return labels[label] != "" })
	})
}
