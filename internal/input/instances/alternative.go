package instances

import (
	"maps"

	v1 "k8s.io/api/core/v1"
)

// Alternative is a node of another type, which the cloud may start in a group.
type Alternative struct {
	Title string
	Node  *v1.Node
	// Price is nil if it is unknown.
	Price *Price
}

// WithHardware is a copy of a node, with the type and the resources of another.
func WithHardware(original, hardware *v1.Node) *v1.Node {
	node := original.DeepCopy()
	delete(node.Status.Allocatable, GPUResource)
	maps.Copy(node.Status.Allocatable, hardware.Status.Allocatable)
	for _, key := range []string{v1.LabelInstanceTypeStable, v1.LabelInstanceType} {
		node.Labels[key] = hardware.Labels[v1.LabelInstanceTypeStable]
	}
	return node
}
