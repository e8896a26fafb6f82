package kube

import (
	"slices"

	storagev1 "k8s.io/api/storage/v1"
)

// CSIDriverOf is nil if there is no CSINode, or if it lacks the driver.
func CSIDriverOf(csiNode *storagev1.CSINode, name string) *storagev1.CSINodeDriver {
	for i := 0; csiNode != nil && i < len(csiNode.Spec.Drivers); i++ {
		if csiNode.Spec.Drivers[i].Name == name {
			return &csiNode.Spec.Drivers[i]
		}
	}
	return nil
}

// AttachLimit is how many of a driver's volumes a node can attach, if it has a limit.
func AttachLimit(csiNode *storagev1.CSINode, name string) (limit int, limited bool) {
	if driver := CSIDriverOf(csiNode, name); driver != nil && driver.Allocatable != nil && driver.Allocatable.Count != nil {
		return int(*driver.Allocatable.Count), true
	}
	return 0, false
}

// WithCSIDriver returns a copy of a CSINode, which may be nil, that has the driver. A limit of zero is none.
func WithCSIDriver(csiNode *storagev1.CSINode, name string, limit int) *storagev1.CSINode {
	var changed storagev1.CSINode
	if csiNode != nil {
		changed = *csiNode
	}
	changed.Spec.Drivers = slices.Clone(changed.Spec.Drivers)
	if CSIDriverOf(&changed, name) == nil {
		changed.Spec.Drivers = append(changed.Spec.Drivers, storagev1.CSINodeDriver{Name: name})
	}
	driver := CSIDriverOf(&changed, name)
	driver.Allocatable = nil
	if limit > 0 {
		driver.Allocatable = &storagev1.VolumeNodeResources{Count: new(int32(limit))}
	}
	return &changed
}
