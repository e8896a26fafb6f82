package cloudfiles

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// aksCluster is az aks show, and Terraform's azurerm_kubernetes_cluster.
type aksCluster struct {
	Name, Location                     string
	KubernetesVersion                  scalar
	AgentPoolProfiles, DefaultNodePool []aksPool
}

func (c *aksCluster) addTo(file *File) {
	for _, profile := range either(c.AgentPoolProfiles, c.DefaultNodePool) {
		pool := profile.pool()
		pool.Cluster = c.Name
		pool.Region = strings.ToLower(strings.ReplaceAll(c.Location, " ", ""))
		pool.Version = cmp.Or(pool.Version, string(c.KubernetesVersion))
		file.Pools = append(file.Pools, pool)
	}
}

// aksPool is an item of az aks nodepool list, and Terraform's azurerm_kubernetes_cluster_node_pool.
type aksPool struct {
	Name, VMSize, OSType, Mode            string
	ScaleSetPriority, Priority            string
	OrchestratorVersion                   scalar
	EnableAutoScaling, AutoScalingEnabled bool
	OnlyCriticalAddonsEnabled             bool
	MinCount, MaxPods, OSDiskSizeGB       int32
	MaxCount                              *int32
	Count, NodeCount                      *int32
	AvailabilityZones, Zones              []scalar
	NodeLabels, Tags                      scalars
	NodeTaints                            taintList
}

func (p *aksPool) addTo(file *File) { file.Pools = append(file.Pools, p.pool()) }

// A tag on Azure cannot hold a slash.
var azureTagKey = strings.NewReplacer("_", "/", "~2", "/")

func (p *aksPool) pool() Pool {
	pool := Pool{
		Platform: AKS, Name: p.Name, MinSize: p.MinCount, MaxSize: p.MaxCount, TargetSize: cmp.Or(p.Count, p.NodeCount),
		Fixed: !p.EnableAutoScaling && !p.AutoScalingEnabled, InstanceTypes: listOf(p.VMSize), Spot: cmp.Or(p.ScaleSetPriority, p.Priority) == "Spot",
		Windows: isWindows(p.OSType), DiskGiB: p.OSDiskSizeGB, MaxPods: p.MaxPods, Version: string(p.OrchestratorVersion),
		Labels: p.NodeLabels.texts(), Taints: p.NodeTaints,
	}
	for _, zone := range either(p.AvailabilityZones, p.Zones) {
		pool.Zones = append(pool.Zones, string(zone))
	}
	for key, value := range p.Tags {
		key = azureTagKey.Replace(key)
		if strings.HasPrefix(key, TemplateTag+"resources/") || slices.Contains(scaleDownTags, key) {
			pool.Tags = with(pool.Tags, key, string(value))
		}
	}
	pool.label("agentpool", p.Name)
	pool.label("kubernetes.azure.com/agentpool", p.Name)
	pool.label("kubernetes.azure.com/mode", strings.ToLower(p.Mode))
	if pool.Spot {
		pool.label("kubernetes.azure.com/scalesetpriority", "spot")
		pool.taint("kubernetes.azure.com/scalesetpriority=spot:NoSchedule")
	}
	if p.OnlyCriticalAddonsEnabled {
		pool.taint("CriticalAddonsOnly=true:NoSchedule")
	}
	return pool
}

// taint adds one that the platform sets, unless the file lists it too.
func (p *Pool) taint(text string) {
	if t := ParseTaint(text); !slices.Contains(p.Taints, t) {
		p.Taints = append(p.Taints, t)
	}
}

// azureSKU is an item of az vm list-skus, which lists disks and other things too.
type azureSKU struct {
	Name, ResourceType string
	Capabilities       []struct{ Name, Value string }
}

func (s *azureSKU) addTo(file *File) {
	values := map[string]string{}
	for _, capability := range s.Capabilities {
		values[capability.Name] = capability.Value
	}
	amount := func(text string) float64 {
		n, _ := strconv.ParseFloat(text, 64) // What is not a number counts as missing.
		return n
	}
	t := instances.Type{
		Cloud: instances.Azure, Name: s.Name, CPUs: int64(amount(cmp.Or(values["vCPUsAvailable"], values["vCPUs"]))),
		MemoryMiB: int64(amount(values["MemoryGB"]) * 1024), GPUs: int64(amount(values["GPUs"])), Arm: values["CpuArchitectureType"] == "Arm64",
	}
	if s.ResourceType == "virtualMachines" && t.CPUs > 0 {
		file.Types = append(file.Types, t)
	}
}
