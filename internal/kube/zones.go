package kube

import (
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// MovedTo sets every label that names the node's zone, since CSI drivers have their own.
func MovedTo(zone string, node *v1.Node) *v1.Node {
	moved := *node
	moved.Labels = labels.Merge(node.Labels, labels.Set{v1.LabelTopologyZone: zone})
	for key, value := range node.Labels {
		if strings.HasSuffix(key, "/zone") && value == node.Labels[v1.LabelTopologyZone] {
			moved.Labels[key] = zone
		}
	}
	return &moved
}
