package nodegroups

import (
	"regexp"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
)

// cloud is how a cloud, or a tool that makes clusters on one, names its pools and groups.
type cloud struct {
	// poolLabels are the node labels whose value is the pool's name.
	poolLabels []string
	// idForms capture the pool's name in a group's id. Each spans the whole id, or web-spot's group would pass for web's.
	idForms []*regexp.Regexp
	// groupsOfPool is for ids that no form can read without knowing the pool.
	groupsOfPool func(groups []*Group, pool, nodeName string) []*Group
	// Ids that end in caselessSuffix are compared without regard to case.
	caselessSuffix string
	// providerID captures the group's id in a node's provider id.
	providerID *regexp.Regexp
	// Under --cloud-provider=provider, nodesForm captures the id in what follows MIN:MAX: in --nodes.
	provider  string
	nodesForm *regexp.Regexp
	// service is set if its poolLabels are those of a managed service.
	service cloudfiles.Platform
}

// clouds are tried in order, and so are their labels and forms.
var clouds = []cloud{{
	service:    cloudfiles.EKS,
	poolLabels: []string{"eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name"},
	idForms: []*regexp.Regexp{
		regexp.MustCompile(`^eks-(.+)-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`),
		regexp.MustCompile(`^eksctl-.+?-nodegroup-(.+)-NodeGroup-\w+$`),
		regexp.MustCompile(`^eks-(.+?)-[0-9a-f]*\d[0-9a-f]*(?:-[0-9a-f]+)*$`), // A UUID that someone has shortened.
		regexp.MustCompile(`^(.+?)-?\d{18}[0-9a-f]{8}$`),                      // Terraform's name_prefix.
	},
}, {
	service:      cloudfiles.GKE,
	poolLabels:   []string{gkePoolLabel},
	groupsOfPool: gkeGroups,
}, {
	service:        cloudfiles.AKS,
	poolLabels:     []string{"kubernetes.azure.com/agentpool", "agentpool"},
	idForms:        []*regexp.Regexp{regexp.MustCompile(`(?i)^aks-(.+)-\d+-vmss$`), vmPoolID},
	caselessSuffix: "vmss",
	providerID:     regexp.MustCompile(`(?i)/virtualMachineScaleSets/([^/]+)/`),
}, {
	poolLabels:   []string{"kops.k8s.io/instancegroup"},
	groupsOfPool: kopsGroups,
}, {
	provider:   "hetzner",
	poolLabels: []string{"hcloud/node-group"},
	nodesForm:  regexp.MustCompile(`^[^:]+:[^:]+:(.+)$`), // TYPE:REGION:NAME.
}}

// vmPoolID is POOL/SIZE. An AKS pool of virtual machines is one group for each of its sizes.
var vmPoolID = regexp.MustCompile(`(?i)^([a-z0-9]+)/(standard_\w+)$`)

// idInNodesFlag takes the group's id from what follows MIN:MAX: in a provider's --nodes.
func idInNodesFlag(provider, text string) string {
	for _, c := range clouds {
		if c.nodesForm != nil && c.provider == provider {
			return c.nodesForm.ReplaceAllString(text, "$1")
		}
	}
	return text
}

// kopsGroups finds ids of the form POOL.CLUSTER.
func kopsGroups(groups []*Group, pool, _ string) []*Group {
	return filter(groups, func(group *Group) bool {
		name, _, found := strings.Cut(group.ID, ".")
		return found && name == pool
	})
}

// parsedID is what a group's id tells.
type parsedID struct {
	// key is the same for all spellings of one id.
	key, pool string
	// zone and nodePrefix are set for an instance group of Google Cloud.
	zone, nodePrefix string
	// instanceType is set for a part of an AKS pool of virtual machines.
	instanceType string
}

func parseID(id string) parsedID {
	parsed := parsedID{key: id}
	for _, c := range clouds {
		if lower := strings.ToLower(id); c.caselessSuffix != "" && strings.HasSuffix(lower, c.caselessSuffix) {
			parsed.key = lower
		}
		for _, form := range c.idForms {
			if parts := form.FindStringSubmatch(id); parts != nil && parsed.pool == "" {
				parsed.pool = parts[1]
			}
		}
	}
	if parts := instanceGroupURL.FindStringSubmatch(id); parts != nil { // The URL's host varies.
		parsed.key = parts[1] + "/" + parts[2]
		parsed.zone = parts[1]
		parsed.nodePrefix = strings.TrimSuffix(parts[2], "-grp")
	}
	if parts := vmPoolID.FindStringSubmatch(id); parts != nil {
		parsed.key = strings.ToLower(id)
		parsed.instanceType = parts[2]
	}
	return parsed
}
