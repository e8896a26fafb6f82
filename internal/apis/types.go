// Package apis defines our two input kinds, in the format scaleupsim/v1.
package apis

import (
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Group and Version make up the apiVersion of our kinds.
const (
	Group   = "scaleupsim"
	Version = "v1"
)

// NodeGroup declares a group that the autoscaler may grow.
type NodeGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              NodeGroupSpec `json:"spec"`
}

// NodeGroupSpec is a group's sizes, its members and its idea of a new node.
type NodeGroupSpec struct {
	MinSize int32  `json:"minSize"`
	MaxSize *int32 `json:"maxSize"`
	// TargetSize defaults to the number of members.
	TargetSize   *int32            `json:"targetSize,omitempty"`
	State        string            `json:"state,omitempty"`
	ZeroOrMax    bool              `json:"zeroOrMax,omitzero"`
	PricePerHour *float64          `json:"pricePerHour,omitempty"`
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	Template     *NodeTemplate     `json:"template,omitempty"`
}

// NodeTemplate is a new node.
type NodeTemplate struct {
	Labels         map[string]string               `json:"labels,omitempty"`
	Taints         []v1.Taint                      `json:"taints,omitempty"`
	Capacity       v1.ResourceList                 `json:"capacity,omitempty"`
	Allocatable    v1.ResourceList                 `json:"allocatable,omitempty"`
	ResourceSlices []resourceapi.ResourceSliceSpec `json:"resourceSlices,omitempty"`
}

// Autoscaler holds the autoscaler's flags.
type Autoscaler struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              AutoscalerSpec `json:"spec"`
}

// AutoscalerSpec is its command line.
type AutoscalerSpec struct {
	Args []string `json:"args,omitempty"`
	// SchedulerConfig is a KubeSchedulerConfiguration, for a scenario that must not depend on another file.
	SchedulerConfig *runtime.RawExtension `json:"schedulerConfig,omitempty"`
}
