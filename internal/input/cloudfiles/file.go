// Package cloudfiles reads what the clouds' commands and the tools that make clusters say of node groups.
// It decodes only the fields that a simulation uses, so no other part of a file can reach an output.
package cloudfiles

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// Kind is that of a File in a capture.
const Kind = "CloudFile"

// File is what is kept of one document, whatever its format.
type File struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Pools           []Pool           `json:"pools,omitempty"`
	Types           []instances.Type `json:"instanceTypes,omitempty"`
	LaunchTemplates []LaunchTemplate `json:"launchTemplates,omitempty"`
	// SubnetZones is keyed by a subnet's id or name.
	SubnetZones map[string]string `json:"subnetZones,omitempty"`
	// ClusterDefaults have, for each cluster, what its pools inherit.
	ClusterDefaults []Pool `json:"clusterDefaults,omitempty"`
	// GroupTags are set apart from their auto scaling groups, and are keyed by those groups' ids.
	GroupTags         map[string]map[string]string `json:"groupTags,omitempty"`
	InstanceTemplates []InstanceTemplate           `json:"instanceTemplates,omitempty"`
	Autoscaler        *Autoscaler                  `json:"autoscaler,omitzero"`
	Provisioners      []Provisioner                `json:"provisioners,omitempty"`
	// Plan means that the file tells a change to a state. Removals and LostSelectors are what that takes away.
	Plan          bool       `json:"plan,omitzero"`
	Removals      []Removal  `json:"removals,omitempty"`
	LostSelectors []Selector `json:"lostSelectors,omitempty"`
	// Complete means that the cluster has no other groups.
	Complete bool `json:"complete,omitzero"`
	// CutShort is the command whose next page is missing.
	CutShort string `json:"cutShort,omitzero"`

	// err is from a part that is decoded after the rest.
	err error
}

// AddsToOthers reports whether the file says more than its own pools.
func (f *File) AddsToOthers() bool {
	lists := len(f.Types) + len(f.LaunchTemplates) + len(f.SubnetZones) + len(f.GroupTags) + len(f.InstanceTemplates) + len(f.Provisioners)
	return lists > 0 || f.Autoscaler != nil || len(f.Removals)+len(f.LostSelectors) > 0
}

// Platform is what runs a pool. It decides what the autoscaler can see of it.
type Platform string

// The platforms. EKS is a managed node group, and Eksctl one that is not managed.
const (
	ASG    Platform = "asg"
	EKS    Platform = "eks"
	Eksctl Platform = "eksctl"
	Kops   Platform = "kops"
	GKE    Platform = "gke"
	AKS    Platform = "aks"
)

// Tool is what wrote a file, or reads it.
type Tool string

// The tools. A ClusterFile is eksctl's or kOps'.
const (
	CloudCLI    Tool = ""
	ClusterFile Tool = "clusterFile"
	Terraform   Tool = "terraform"
)

// Pool is one group of like nodes. All but Platform, and one of Name and ID, may be unknown.
type Pool struct {
	Platform Platform `json:"platform"`
	Tool     Tool     `json:"tool,omitzero"`
	Cluster  string   `json:"cluster,omitzero"`
	// Name is the value of its nodes' pool label, and ID the autoscaler's.
	Name string `json:"name,omitzero"`
	ID   string `json:"id,omitzero"`
	// Unnamed means that a plan without a state lacks its name. Name is then its name_prefix if Prefixed, or else from its address.
	Unnamed  bool `json:"unnamed,omitzero"`
	Prefixed bool `json:"prefixed,omitzero"`

	MinSize int32  `json:"minSize,omitzero"`
	MaxSize *int32 `json:"maxSize,omitzero"`
	// TargetSize is the cloud's at present. InitialSize is a file's, which the autoscaler may have changed since.
	TargetSize  *int32 `json:"targetSize,omitzero"`
	InitialSize int32  `json:"initialSize,omitzero"`
	// Fixed means that it keeps its size. Without a Cause, that is because autoscaling is off.
	Fixed bool  `json:"fixed,omitzero"`
	Cause Cause `json:"cause,omitzero"`
	// Untagged is an unmanaged group of eksctl without the EnabledTag, which the autoscaler may not know.
	Untagged bool `json:"untagged,omitzero"`
	// Unlisted keeps IsUnlisted in a capture, which lacks the tags that tell it.
	Unlisted bool `json:"unlisted,omitzero"`
	// Undiscovered keeps in a capture that the autoscaler does not know an auto scaling group, and FoundByTag that it needed and had the EnabledTag.
	Undiscovered bool `json:"undiscovered,omitzero"`
	FoundByTag   bool `json:"foundByTag,omitzero"`
	// LaunchSuspended means that no instance starts, whatever the autoscaler asks for.
	LaunchSuspended bool `json:"launchSuspended,omitzero"`
	// Provisioner is set if that runs the pool, and the autoscaler does not.
	Provisioner string `json:"provisioner,omitzero"`
	// Priority is its rank for the priority expander.
	Priority *int32 `json:"priority,omitzero"`
	// Zonal is one zone of a pool that has several. TotalSizes means that MinSize and MaxSize count the nodes of them all.
	Zonal      bool `json:"zonal,omitzero"`
	TotalSizes bool `json:"totalSizes,omitzero"`
	// SharedLimit is only in earlier captures, whose sizes are a share of the totals.
	SharedLimit bool     `json:"sharedLimit,omitzero"`
	InstanceIDs []string `json:"instanceIDs,omitempty"`

	Region  string   `json:"region,omitzero"`
	Zones   []string `json:"zones,omitempty"`
	Subnets []string `json:"subnets,omitempty"`
	// ClusterZone is that of a zonal GKE cluster, and ZoneIDs has the ID of the pool's group in each zone.
	ClusterZone string            `json:"clusterZone,omitzero"`
	ZoneIDs     map[string]string `json:"zoneIDs,omitempty"`
	// AnyZone means that new nodes go to the zones where the cloud has capacity.
	AnyZone bool `json:"anyZone,omitzero"`

	// InstanceTypes or Requirements win over the LaunchTemplate's, and that over the RunningType of its present instances.
	InstanceTypes  []string       `json:"instanceTypes,omitempty"`
	Requirements   *Requirements  `json:"requirements,omitzero"`
	LaunchTemplate LaunchTemplate `json:"launchTemplate,omitzero"`
	RunningType    string         `json:"runningType,omitzero"`
	// Spot holds if any new node may be a spot instance, and PartlyOnDemand if another may not.
	Spot           bool `json:"spot,omitzero"`
	PartlyOnDemand bool `json:"partlyOnDemand,omitzero"`

	Windows bool  `json:"windows,omitzero"`
	DiskGiB int32 `json:"diskGiB,omitzero"`
	// LocalSSDs take the place of the disk for pods.
	LocalSSDs int32 `json:"localSSDs,omitzero"`
	MaxPods   int32 `json:"maxPods,omitzero"`
	// PodsByInterfaces means that without MaxPods, a node holds as many pods as it has addresses.
	PodsByInterfaces bool `json:"podsByInterfaces,omitzero"`
	// GPUs is how many a node offers, which may be more than it has.
	GPUs    int32  `json:"gpus,omitzero"`
	Version string `json:"version,omitzero"`
	// KubeReserved replaces the cloud's reservation, and SystemReserved adds to it. EvictionHard is keyed by signal.
	KubeReserved   map[string]string `json:"kubeReserved,omitempty"`
	SystemReserved map[string]string `json:"systemReserved,omitempty"`
	EvictionHard   map[string]string `json:"evictionHard,omitempty"`

	// These are GKE's. What is nil is left to the cluster.
	NoArmTaint     bool  `json:"noArmTaint,omitzero"`
	NoKubeProxy    bool  `json:"noKubeProxy,omitzero"`
	MetadataServer *bool `json:"metadataServer,omitzero"`
	ImageStreaming *bool `json:"imageStreaming,omitzero"`

	// Labels and Taints are those of its real nodes.
	Labels map[string]string `json:"labels,omitempty"`
	Taints []v1.Taint        `json:"taints,omitempty"`
	Tags   map[string]string `json:"tags,omitempty"`
	// DroppedLabels are the keys that a plan takes out of Labels, or leaves out until it knows their values.
	DroppedLabels []string `json:"droppedLabels,omitempty"`
	// Planned means that a plan makes or alters the pool.
	Planned bool `json:"planned,omitzero"`
	// Created means that a plan makes the pool, or this zone of it, so no node of it runs yet.
	Created bool `json:"created,omitzero"`
	// AddedZones are those to which a plan extends a GKE pool.
	AddedZones []string `json:"addedZones,omitempty"`
	// RoomChange is a plan's.
	RoomChange *RoomChange `json:"roomChange,omitzero"`
	// SwapsTemplate means that a plan gives it another launch template. RoomChange then covers the difference between the two.
	SwapsTemplate bool `json:"swapsTemplate,omitzero"`

	Unsimulated []Setting `json:"unsimulated,omitempty"`

	// formerTemplate is the reference that it had before a plan. It is nil for a new pool, and outside a plan.
	formerTemplate *LaunchTemplate
}

// Cause is why a pool is Fixed.
type Cause string

// The causes. An Undiscovered pool lacks the tags by which the autoscaler finds its groups.
const (
	AutoscalingOff Cause = ""
	Stopped        Cause = "stopped"
	Undiscovered   Cause = "undiscovered"
)

// Title is what a message calls the pool.
func (p Pool) Title() string { return cmp.Or(p.Name, p.ID) }

// LaunchTemplate is one version of a launch template, a launch configuration, or a reference to either.
type LaunchTemplate struct {
	ID           string `json:"id,omitzero"`
	Name         string `json:"name,omitzero"`
	Version      string `json:"version,omitzero"`
	Default      bool   `json:"default,omitzero"`
	InstanceType string `json:"instanceType,omitzero"`
	DiskGiB      int32  `json:"diskGiB,omitzero"`
	Spot         bool   `json:"spot,omitzero"`

	Requirements *Requirements `json:"requirements,omitzero"`
	Unsimulated  []Setting     `json:"unsimulated,omitempty"`
	// RoomChange is a plan's.
	RoomChange *RoomChange `json:"roomChange,omitzero"`

	// former is the same resource before a plan, if there was one.
	former *LaunchTemplate
}

// EnabledTag is the one by which the autoscaler customarily finds its groups on AWS.
const EnabledTag = "k8s.io/cluster-autoscaler/enabled"

// TemplateTag starts the tags from which the autoscaler builds a template on AWS.
const TemplateTag = "k8s.io/cluster-autoscaler/node-template/"

// taint adds one that the platform sets, unless the file lists it too.
func (p *Pool) taint(text string) {
	if t := ParseTaint(text); !slices.Contains(p.Taints, t) {
		p.Taints = append(p.Taints, t)
	}
}

// label sets one, unless the value is empty.
func (p *Pool) label(key, value string) {
	if value != "" {
		p.Labels = with(p.Labels, key, value)
	}
}

func with(m map[string]string, key, value string) map[string]string {
	if m == nil {
		m = map[string]string{}
	}
	m[key] = value
	return m
}
