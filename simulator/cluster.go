package simulator

import (
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
)

// Cluster lists the objects that scheduling reads, as an API server would serve them: defaulted and admitted.
type Cluster struct {
	Nodes []*v1.Node
	// Pods occupy the node that they are bound or nominated to. The others are pending.
	Pods       []*v1.Pod
	Namespaces []*v1.Namespace

	PersistentVolumes      []*v1.PersistentVolume
	PersistentVolumeClaims []*v1.PersistentVolumeClaim
	StorageClasses         []*storagev1.StorageClass
	CSINodes               []*storagev1.CSINode
	CSIDrivers             []*storagev1.CSIDriver
	CSIStorageCapacities   []*storagev1.CSIStorageCapacity
	VolumeAttachments      []*storagev1.VolumeAttachment

	DeviceClasses  []*resourceapi.DeviceClass
	ResourceSlices []*resourceapi.ResourceSlice
	ResourceClaims []*resourceapi.ResourceClaim

	// These matter only to default spread constraints.
	Services     []*v1.Service
	ReplicaSets  []*appsv1.ReplicaSet
	StatefulSets []*appsv1.StatefulSet
}

// Template is a new node of a node group. Each copy gets its own name, hostname
// label and device pools. A Template must not change once a Snapshot has seen it.
type Template struct {
	Node *v1.Node
	// Pods are there from the start: DaemonSet and mirror pods.
	Pods []*v1.Pod
	// ResourceSlices are the node's own devices.
	ResourceSlices []*resourceapi.ResourceSlice
	// ResourceClaims are the allocated claims by which Pods hold some of those devices.
	ResourceClaims []*resourceapi.ResourceClaim
	// CSINode has the node's CSI drivers and their attach limits. Without it, a copy has no limit.
	CSINode *storagev1.CSINode
}
