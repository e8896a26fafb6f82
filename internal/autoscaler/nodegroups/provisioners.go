package nodegroups

import (
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// provisioner adds nodes beside the autoscaler, for pods that fit none of its groups too.
type provisioner struct {
	name string
	// label is on its nodes, with a value that starts with valuePrefix.
	label, valuePrefix string
	// apiGroup is that of its own kinds, if it has any.
	apiGroup string
	// deployment is the usual name of its controller, which shows it before it has made a node.
	deployment string
}

// provisioners has first those that would also match a later row.
var provisioners = []provisioner{
	{name: "EKS Auto Mode", label: "eks.amazonaws.com/compute-type", valuePrefix: "auto"},
	{name: "Fargate", label: "eks.amazonaws.com/compute-type", valuePrefix: "fargate"},
	{name: "Karpenter", label: "karpenter.sh/nodepool", apiGroup: "karpenter.sh", deployment: "karpenter"},
	{name: "Karpenter", label: "karpenter.sh/provisioner-name"},
	{name: "GKE's node auto-provisioning", label: "cloud.google.com/gke-nodepool", valuePrefix: "nap-"},
}

func (p provisioner) owns(entry *objects.Entry) bool {
	if entry.Kind == "Deployment" {
		return entry.Object.GetName() == p.deployment
	}
	node, isNode := entry.Object.(*v1.Node)
	if !isNode {
		return p.apiGroup != "" && entry.Group == p.apiGroup
	}
	value, labelled := node.Labels[p.label]
	return labelled && strings.HasPrefix(value, p.valuePrefix)
}

// findOtherProvisioners stops at the first, since one is enough to leave a stuck pod in doubt.
func (f *finder) findOtherProvisioners() {
	for _, entry := range f.store.Entries {
		if entry.Kind == "Pod" {
			continue
		}
		for _, p := range provisioners {
			if p.owns(entry) {
				subject := diag.Subject{Kind: "Provisioner", Name: p.name}
				f.diagnostics.Add(diag.OtherProvisioner.New(subject, "%s may add a node for pods that no node group takes, and is not simulated", p.name))
				return
			}
		}
	}
}
