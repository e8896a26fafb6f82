// Package cloudfiles reads what the clouds' commands and the tools that make clusters say of node groups.
// It decodes only the fields that a simulation uses, so no other part of a file can reach an output.
package cloudfiles

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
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
	// Complete means that the cluster has no other groups.
	Complete bool `json:"complete,omitzero"`
	// CutShort is the command whose next page is missing.
	CutShort string `json:"cutShort,omitzero"`

	// err is from a part that is decoded after the rest.
	err error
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

	MinSize int32  `json:"minSize,omitzero"`
	MaxSize *int32 `json:"maxSize,omitzero"`
	// TargetSize is the cloud's at present. InitialSize is a file's, which the autoscaler may have changed since.
	TargetSize  *int32 `json:"targetSize,omitzero"`
	InitialSize int32  `json:"initialSize,omitzero"`
	// Fixed means that autoscaling is off.
	Fixed bool `json:"fixed,omitzero"`
	// Zonal is one zone of a pool that has several. SharedLimit means that its sizes are a share of the pool's.
	Zonal       bool     `json:"zonal,omitzero"`
	SharedLimit bool     `json:"sharedLimit,omitzero"`
	InstanceIDs []string `json:"instanceIDs,omitempty"`

	Region  string   `json:"region,omitzero"`
	Zones   []string `json:"zones,omitempty"`
	Subnets []string `json:"subnets,omitempty"`

	// InstanceTypes win over the LaunchTemplate's, and that over the RunningType of its present instances.
	InstanceTypes  []string       `json:"instanceTypes,omitempty"`
	LaunchTemplate LaunchTemplate `json:"launchTemplate,omitzero"`
	RunningType    string         `json:"runningType,omitzero"`
	Spot           bool           `json:"spot,omitzero"`
	Windows        bool           `json:"windows,omitzero"`
	DiskGiB        int32          `json:"diskGiB,omitzero"`
	MaxPods        int32          `json:"maxPods,omitzero"`
	GPUs           int32          `json:"gpus,omitzero"`
	Version        string         `json:"version,omitzero"`
	// KubeReserved replaces the cloud's reservation, and SystemReserved adds to it.
	KubeReserved   map[string]string `json:"kubeReserved,omitempty"`
	SystemReserved map[string]string `json:"systemReserved,omitempty"`

	// Labels and Taints are those of its real nodes.
	Labels map[string]string `json:"labels,omitempty"`
	Taints []v1.Taint        `json:"taints,omitempty"`
	Tags   map[string]string `json:"tags,omitempty"`
}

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
}

// TemplateTag starts the tags from which the autoscaler builds a template on AWS.
const TemplateTag = "k8s.io/cluster-autoscaler/node-template/"

// Shareable leaves out the groups with these ids, and the tags that serve only to discover groups.
func (f *File) Shareable(without map[string]bool) *File {
	kept := *f
	kept.APIVersion = apis.Group + "/" + apis.Version
	kept.Kind = Kind
	kept.ObjectMeta = metav1.ObjectMeta{GenerateName: "cloud-file-"}
	kept.Pools = slices.DeleteFunc(slices.Clone(f.Pools), func(pool Pool) bool { return without[pool.ID] })
	for i := range kept.Pools {
		kept.Pools[i].Tags = shareableTags(kept.Pools[i].Tags)
	}
	return &kept
}

func shareableTags(tags map[string]string) map[string]string {
	kept := withPrefix(tags, TemplateTag+"label/", TemplateTag+"taint/", TemplateTag+"resources/")
	for _, key := range scaleDownTags {
		if value, has := tags[key]; has {
			kept[key] = value
		}
	}
	return kept
}

func withPrefix(tags map[string]string, prefixes ...string) map[string]string {
	tags = maps.Clone(tags)
	maps.DeleteFunc(tags, func(key, _ string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	return tags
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
