package change

import (
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
)

// File is where a node group is written down.
type File struct {
	cloudfiles.Pool
	// SetsSizes is false if a NodeGroup or a flag overrides the file's.
	SetsSizes bool
}

// vocabulary is how one format sets a group's labels, the resources of its template, and its maximum size.
type vocabulary struct{ label, resource, maxSize string }

const (
	labelTag    = cloudfiles.TemplateTag + "label/{key}"
	resourceTag = cloudfiles.TemplateTag + "resources/{key}"
	azureTag    = "k8s.io_cluster-autoscaler_node-template_resources_{azureKey}"
)

type format struct {
	tool     cloudfiles.Tool
	platform cloudfiles.Platform
}

var vocabularies = map[format]vocabulary{
	{cloudfiles.CloudCLI, cloudfiles.ASG}: {
		"add the tag " + labelTag + "={value} to {group}, and that label to the kubelet's --node-labels if its nodes lack it",
		"add the tag " + resourceTag + "={value} to {group}", "MaxSize of {group}",
	},
	{cloudfiles.CloudCLI, cloudfiles.EKS}: {
		"add {key}={value} to the labels of {pool}, with aws eks update-nodegroup-config",
		"add the tag " + resourceTag + "={value} to {pool}", "scalingConfig.maxSize of {pool}",
	},
	{cloudfiles.CloudCLI, cloudfiles.GKE}: {
		"add {key}={value} to the --node-labels of {pool}, with gcloud container node-pools update", "", "--max-nodes of {pool}",
	},
	{cloudfiles.CloudCLI, cloudfiles.AKS}: {
		"add {key}={value} to the --labels of {pool}, with az aks nodepool update", "add the tag " + azureTag + "={value} to {pool}", "--max-count of {pool}",
	},
	{cloudfiles.ClusterFile, cloudfiles.EKS}: {
		"add {key}: {value} to the labels of {pool} in the eksctl file",
		"add " + resourceTag + ": {value} to the tags of {pool} in the eksctl file", "maxSize of {pool}",
	},
	{cloudfiles.ClusterFile, cloudfiles.Eksctl}: {
		"give {pool} both the label {key}: {value} and the tag " + labelTag + ": {value} in the eksctl file",
		"add " + resourceTag + ": {value} to the tags of {pool} in the eksctl file", "maxSize of {pool}",
	},
	{cloudfiles.ClusterFile, cloudfiles.Kops}: {
		"add {key}: {value} to the nodeLabels of InstanceGroup {pool}",
		"add " + resourceTag + ": {value} to the cloudLabels of InstanceGroup {pool}", "maxSize of {pool}",
	},
	{cloudfiles.Terraform, cloudfiles.ASG}: {
		"add the tag " + labelTag + "={value} to the aws_autoscaling_group {pool}, and that label to the kubelet's --node-labels if its nodes lack it",
		"add the tag " + resourceTag + "={value} to the aws_autoscaling_group {pool}", "max_size of {pool}",
	},
	{cloudfiles.Terraform, cloudfiles.EKS}: {
		`add "{key}" = "{value}" to the labels of the aws_eks_node_group {pool}`,
		`add "` + resourceTag + `" = "{value}" to the tags of the aws_eks_node_group {pool}`, "scaling_config.max_size of {pool}",
	},
	{cloudfiles.Terraform, cloudfiles.GKE}: {`add "{key}" = "{value}" to the node_config.labels of {pool}`, "", "autoscaling.max_node_count of {pool}"},
	{cloudfiles.Terraform, cloudfiles.AKS}: {
		`add "{key}" = "{value}" to the node_labels of {pool}`, `add "` + azureTag + `" = "{value}" to the tags of {pool}`, "max_count of {pool}",
	},
}

// In words the change as an edit of the group's file. Without a file, or words for it there, it is String.
func (c Change) In(file File) string {
	own := vocabularies[format{file.Tool, file.Platform}]
	text := ""
	switch {
	case own == vocabulary{}:
	case c.Action == LabelNodes, c.Action == DeclareLabel && !strings.HasSuffix(c.Key, "zone"): // The cloud sets the zone.
		text = own.label
	case c.Action == DeclareResource && own.resource != "":
		text = own.resource + ", if its nodes have that"
	case c.Action != RaiseMaxSize || !file.SetsSizes:
	case file.Cause == cloudfiles.Stopped:
		text = "start {pool}, with a maximum of at least {to}"
	case file.Cause == cloudfiles.Undiscovered:
		text = "set iam.withAddonPolicies.autoScaler for {pool}, with a maxSize of at least {to}"
	case file.Fixed:
		text = "turn on autoscaling for {pool}, with a maximum of {to}"
	case file.TotalSizes:
		text = "raise the total maximum of {pool} from {from} to {to}"
	default:
		text = "raise the " + own.maxSize + " from {from} to {to}"
	}
	if text == "" {
		return c.String()
	}
	return c.fill(strings.NewReplacer("{pool}", file.Title(), "{azureKey}", strings.ReplaceAll(c.Key, "/", "_")).Replace(text))
}
