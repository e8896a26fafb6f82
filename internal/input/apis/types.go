// Package apis defines our input kinds, in the format scaleupsim/v1.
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
	// MinSize defaults to 0.
	MinSize int32 `json:"minSize,omitzero"`
	// MaxSize is the most nodes that the group may have. Without it, the NodeGroup only adds a type, a price or scaleDown to the group of its name.
	MaxSize *int32 `json:"maxSize,omitempty"`
	// TargetSize defaults to the number of members. The excess is nodes on their way.
	TargetSize *int32 `json:"targetSize,omitempty"`
	// State defaults to Ready. A group in another state does not grow.
	State string `json:"state,omitempty" enum:"Ready,Backoff,Unhealthy"`
	// ZeroOrMax groups grow only to their maximum, in one step.
	ZeroOrMax bool `json:"zeroOrMax,omitzero"`
	// PricePerHour is the price of one node.
	PricePerHour *float64 `json:"pricePerHour,omitempty"`
	// BootTime is how long a new node takes to arrive, such as 2m. It wins over --node-boot-time.
	BootTime *metav1.Duration `json:"bootTime,omitempty"`
	// ScaleDown wins over the autoscaler's flags, and over the group's tags or annotations.
	ScaleDown *ScaleDown `json:"scaleDown,omitempty"`
	// NodeSelector says which Nodes are members. Without it, they are those whose pool label has the group's name.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// InstanceType is a type of AWS, Google Cloud or Azure, such as m6i.2xlarge.
	InstanceType string `json:"instanceType,omitempty"`
	// Zone is where the nodes of an instanceType start.
	Zone string `json:"zone,omitempty"`
	// Template is a new node, or what is laid over the instanceType's. It is used when no member is fit to copy.
	Template *NodeTemplate `json:"template,omitempty"`
}

// ScaleDown is a group's own options for scale-down.
type ScaleDown struct {
	// UtilizationThreshold is from 0 to 1. A node with a larger share requested stays.
	UtilizationThreshold *float64 `json:"utilizationThreshold,omitempty"`
	// GPUUtilizationThreshold is the same for a node's GPUs.
	GPUUtilizationThreshold *float64 `json:"gpuUtilizationThreshold,omitempty"`
	// UnneededTime is how long a node is unneeded before it goes, such as 10m.
	UnneededTime *metav1.Duration `json:"unneededTime,omitempty"`
	// UnreadyTime is the same for an unready node.
	UnreadyTime *metav1.Duration `json:"unreadyTime,omitempty"`
	// IgnoreDaemonSetsUtilization leaves DaemonSet pods out of a node's utilisation.
	IgnoreDaemonSetsUtilization *bool `json:"ignoreDaemonSetsUtilization,omitempty"`
}

// NodeTemplate is a new node.
type NodeTemplate struct {
	// Labels get the hostname, linux and amd64 where those are missing.
	Labels map[string]string `json:"labels,omitempty"`
	Taints []v1.Taint        `json:"taints,omitempty"`
	// Capacity gets 110 pods unless it says otherwise.
	Capacity v1.ResourceList `json:"capacity,omitempty"`
	// Allocatable defaults to the capacity, resource by resource.
	Allocatable v1.ResourceList `json:"allocatable,omitempty"`
	// ResourceSlices are the node's devices. The node name and pool are filled in for each node.
	ResourceSlices []resourceapi.ResourceSliceSpec `json:"resourceSlices,omitempty"`
	// AttachLimits names the node's CSI drivers, each with the number of volumes that it can attach, or 0 for any number.
	AttachLimits map[string]int32 `json:"attachLimits,omitempty"`
}

// PriceList gives the prices of instance types.
type PriceList struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              PriceListSpec `json:"spec"`
}

// PriceListSpec is what one node costs an hour, by instance type.
type PriceListSpec struct {
	// Region is where the prices apply. Without it, they apply everywhere.
	Region string `json:"region,omitempty"`
	// Currency is an ISO 4217 code. It holds for every price of the input, and defaults to USD.
	Currency string `json:"currency,omitempty"`
	// Date is shown beside the costs.
	Date string `json:"date,omitempty"`
	// OnDemand is one node's price an hour, by instance type.
	OnDemand map[string]float64 `json:"onDemand,omitempty"`
	// Spot is the same for spot nodes.
	Spot map[string]float64 `json:"spot,omitempty"`
}

// Autoscaler holds the autoscaler's flags.
type Autoscaler struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`
	Spec              AutoscalerSpec `json:"spec,omitzero"`
}

// AutoscalerSpec is its command line.
type AutoscalerSpec struct {
	// Args are flags such as --expander=priority. The command line wins over them.
	Args []string `json:"args,omitempty"`
	// SchedulerConfig is a KubeSchedulerConfiguration, for a scenario that must not depend on another file.
	SchedulerConfig *runtime.RawExtension `json:"schedulerConfig,omitempty"`
}
