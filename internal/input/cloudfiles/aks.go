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
	AgentPoolProfiles, DefaultNodePool []block[aksPool]
	AutoScalerProfile                  block[struct{}]
	NodeProvisioningProfile            block[struct{ Mode string }]
	NetworkProfile                     block[struct{ NetworkPlugin, NetworkPluginMode string }]
	PowerState                         powerState
}

type powerState struct{ Code string }

// aksDefaultPods is the pod limit under each network plugin and mode. That of Azure CNI without an overlay depends on more.
var aksDefaultPods = map[string]int32{"kubenet": 110, "azure overlay": 250, "none": 250}

func (c *aksCluster) addTo(file *File, _ []byte) {
	network := c.NetworkProfile.value
	file.ClusterDefaults = append(file.ClusterDefaults, Pool{
		Platform: AKS, Cluster: c.Name, Region: strings.ToLower(strings.ReplaceAll(c.Location, " ", "")), Version: string(c.KubernetesVersion),
		MaxPods: aksDefaultPods[strings.ToLower(strings.TrimSpace(network.NetworkPlugin+" "+network.NetworkPluginMode))],
	})
	file.Autoscaler = newAutoscaler(aksAutoscalerFields, c.AutoScalerProfile.text,
		"--cloud-provider=azure", "--expander=random", "--skip-nodes-with-local-storage=false")
	file.addProvisioner(Karpenter, c.NodeProvisioningProfile.value.Mode == "Auto")

	for _, profile := range either(c.AgentPoolProfiles, c.DefaultNodePool) {
		if c.PowerState.Code == "Stopped" {
			profile.value.PowerState = c.PowerState
		}
		if len(c.AgentPoolProfiles) == 0 { // Terraform's default pool has no field for it.
			profile.value.Mode = "System"
		}
		pool := profile.value.pool(profile.text)
		pool.Cluster = c.Name
		file.Pools = append(file.Pools, pool)
	}
}

// aksPool is an item of az aks nodepool list, and Terraform's azurerm_kubernetes_cluster_node_pool.
type aksPool struct {
	Name, VMSize, OSType, OSSKU, Mode     string
	KubernetesClusterID                   string
	ScaleSetPriority, Priority            string
	OrchestratorVersion                   scalar
	EnableAutoScaling, AutoScalingEnabled bool
	EnableFIPS, FIPSEnabled               bool
	OnlyCriticalAddonsEnabled             bool
	MinCount, MaxPods, OSDiskSizeGB       int32
	MaxCount                              *int32
	Count, NodeCount                      *int32
	AvailabilityZones, Zones              []scalar
	NodeLabels, Tags                      scalars
	NodeTaints                            taintList
	PowerState                            powerState
}

func (p *aksPool) addTo(file *File, text []byte) { file.Pools = append(file.Pools, p.pool(text)) }

// A tag on Azure cannot hold a slash.
var azureTagKey = strings.NewReplacer("_", "/", "~2", "/")

func (p *aksPool) pool(text []byte) Pool {
	pool := Pool{
		Platform: AKS, Name: p.Name, MinSize: p.MinCount, MaxSize: p.MaxCount, TargetSize: cmp.Or(p.Count, p.NodeCount),
		Fixed: !p.EnableAutoScaling && !p.AutoScalingEnabled, InstanceTypes: listOf(p.VMSize), Spot: cmp.Or(p.ScaleSetPriority, p.Priority) == "Spot",
		Windows: isWindows(p.OSType), DiskGiB: p.OSDiskSizeGB, MaxPods: p.MaxPods, Version: string(p.OrchestratorVersion),
		Labels: p.NodeLabels.texts(), Taints: p.NodeTaints, Cluster: lastPart(p.KubernetesClusterID), Unsimulated: aksPoolFields.survey(text).settings,
	}
	if p.PowerState.Code == "Stopped" {
		pool.Fixed = true
		pool.Cause = Stopped
		pool.TargetSize = new(int32(0))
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
	pool.label("kubernetes.azure.com/os-sku", p.OSSKU)
	if p.EnableFIPS || p.FIPSEnabled {
		pool.label("kubernetes.azure.com/fips_enabled", "true")
	}
	if pool.Spot {
		pool.label("kubernetes.azure.com/scalesetpriority", "spot")
		pool.taint("kubernetes.azure.com/scalesetpriority=spot:NoSchedule")
	}
	if p.OnlyCriticalAddonsEnabled {
		pool.taint("CriticalAddonsOnly=true:NoSchedule")
	}
	return pool
}

// azureSKU is an item of az vm list-skus, which lists disks and other things too.
type azureSKU struct {
	Name, ResourceType string
	Capabilities       []struct{ Name, Value string }
}

func (s *azureSKU) addTo(file *File, _ []byte) {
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
