package nodegroups

import (
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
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

const computeTypeLabel = "eks.amazonaws.com/compute-type"

// provisioners has first those that would also match a later row.
var provisioners = []provisioner{
	{name: cloudfiles.AutoMode, label: computeTypeLabel, valuePrefix: "auto"},
	{name: cloudfiles.Fargate, label: computeTypeLabel, valuePrefix: "fargate"},
	{name: cloudfiles.Karpenter, label: "karpenter.sh/nodepool", apiGroup: "karpenter.sh", deployment: "karpenter"},
	{name: cloudfiles.Karpenter, label: "karpenter.sh/provisioner-name"},
	{name: cloudfiles.AutoProvisioning, label: gkePoolLabel, valuePrefix: "nap-"},
}

// provisionerOf is empty for a node that may be the autoscaler's.
func (f *finder) provisionerOf(node *v1.Node) string {
	for _, p := range provisioners {
		if value, labelled := node.Labels[p.label]; labelled && strings.HasPrefix(value, p.valuePrefix) {
			return p.name
		}
	}
	if len(f.provisionedPools) == 0 {
		return ""
	}
	return f.provisionedPools[first(f.poolsInLabels(node))]
}

// readProvisionedPools comes before any node is matched.
func (f *finder) readProvisionedPools() {
	f.provisionedPools = map[string]string{}
	for _, pool := range f.pools {
		if pool.Provisioner == "" {
			delete(f.provisionedPools, pool.Name) // A later file may take a pool back.
		} else {
			f.provisionedPools[pool.Name] = pool.Provisioner
		}
	}
	for _, node := range f.cluster.Nodes {
		if f.provisionerOf(node) == "" {
			f.ownNodes = append(f.ownNodes, node)
		} else {
			f.provisionedNodes = append(f.provisionedNodes, node)
		}
	}
}

// dropProvisionedGroups takes out those that stand for a provisioner's nodes, whose sizes would otherwise count as nodes on their way.
// A group that only shares a label with those nodes stays.
func (f *finder) dropProvisionedGroups() {
	m := f.newMatcher()
	dropped := map[*Group]bool{}
	for _, node := range f.provisionedNodes {
		group := m.groupOf(node)
		if group != nil && len(group.Members) == 0 && (group.parsed.nodePrefix != "" || group.pool != nil && group.pool.Fixed) {
			dropped[group] = true
		}
	}
	f.groups = slices.DeleteFunc(f.groups, func(group *Group) bool { return dropped[group] })
	maps.DeleteFunc(f.byKey, func(_ string, group *Group) bool { return dropped[group] })
}

// nameProvisioners leaves in doubt the stuck pods that one of them may serve.
func (f *finder) nameProvisioners() {
	names := slices.Collect(maps.Values(f.provisionedPools))
	for _, node := range f.provisionedNodes {
		names = append(names, f.provisionerOf(node))
	}
	inFiles := f.provisionersInFiles()
	profiles := cloudfiles.SelectorsOf(inFiles)
	for _, entry := range f.store.Entries {
		names = append(names, provisionersIn(entry)...)
	}
	for _, p := range inFiles {
		names = append(names, p.Name)
	}

	slices.Sort(names)
	names = slices.Compact(names)
	if slices.Contains(names, cloudfiles.AutoMode) { // It has Karpenter's kinds.
		names = slices.DeleteFunc(names, func(name string) bool { return name == cloudfiles.Karpenter })
	}
	for _, name := range names {
		if name == cloudfiles.Fargate {
			f.nameFargateWorkloads(profiles)
		}
		if name != cloudfiles.Fargate || len(profiles) == 0 {
			f.diagnostics.Add(diag.OtherProvisioner.New(provisionerSubject(name), "%s may add a node for pods that no node group takes, and is not simulated", name))
		}
	}
}

func (f *finder) provisionersInFiles() (all []cloudfiles.Provisioner) {
	for file := range objects.Each[*cloudfiles.File](f.store) {
		all = append(all, file.Provisioners...)
	}
	return all
}

func provisionerSubject(name string) diag.Subject {
	return diag.Subject{Kind: "Provisioner", Name: name}
}

// provisionersIn knows a controller, and an object of its own kinds.
func provisionersIn(entry *objects.Entry) (names []string) {
	for _, p := range provisioners {
		if p.apiGroup != "" && (entry.Group == p.apiGroup || entry.Kind == "Deployment" && entry.Object.GetName() == p.deployment) {
			names = append(names, p.name)
		}
	}
	return names
}
