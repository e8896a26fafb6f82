package nodegroups

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// ManagedService is EKS, GKE or AKS if a node, a NodeGroup or a cloud's file shows a pool of it, and else empty.
func ManagedService(store *objects.Store) cloudfiles.Platform {
	for _, entry := range store.Entries {
		var service cloudfiles.Platform
		switch object := entry.Object.(type) {
		case *v1.Node:
			service = serviceOfLabels(object.Labels)
		case *apis.NodeGroup:
			service = serviceOfLabels(object.Spec.NodeSelector)
			if object.Spec.Template != nil {
				service = cmp.Or(service, serviceOfLabels(object.Spec.Template.Labels))
			}
		case *cloudfiles.File:
			for _, pool := range object.Pools {
				service = cmp.Or(service, serviceOfPlatform[pool.Platform], serviceOfLabels(pool.Labels))
			}
		}
		if service != "" {
			return service
		}
	}
	return ""
}

var serviceOfPlatform = map[cloudfiles.Platform]cloudfiles.Platform{
	cloudfiles.EKS: cloudfiles.EKS, cloudfiles.Eksctl: cloudfiles.EKS, cloudfiles.GKE: cloudfiles.GKE, cloudfiles.AKS: cloudfiles.AKS,
}

func serviceOfLabels(labels map[string]string) cloudfiles.Platform {
	for _, c := range clouds {
		if c.service != "" && slices.ContainsFunc(c.poolLabels, func(label string) bool { return labels[label] != "" }) {
			return c.service
		}
	}
	return ""
}
