package cloudfiles

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// GKEPoolLabel names a node's pool.
const GKEPoolLabel = gkeLabel + "gke-nodepool"

const gkeLabel = "cloud.google.com/"

type gkeNodeConfig struct {
	MachineType, ImageType         string
	DiskSizeGB                     int32
	BootDisk                       block[struct{ SizeGB number }]
	Spot, Preemptible              bool
	Labels                         scalars
	Taints, Taint, EffectiveTaints taintList
	TaintConfig                    block[struct{ ArchitectureTaintBehavior string }]
	WorkloadMetadataConfig         block[struct{ Mode, NodeMetadata string }]
	SandboxConfig                  block[struct{ Type, SandboxType string }]
	GCFSConfig                     block[switched]
	Accelerators, GuestAccelerator []gkeAccelerator

	LocalSSDCount                                          number
	LocalNVMeSSDBlockConfig                                block[localSSDs]
	EphemeralStorageLocalSSDConfig, EphemeralStorageConfig block[localSSDs]
}

type localSSDs struct{ LocalSSDCount number }

type gkeAccelerator struct {
	AcceleratorType, Type   string
	AcceleratorCount, Count number
	GPUPartitionSize        string
	GPUSharingConfig        block[struct {
		GPUSharingStrategy     string
		MaxSharedClientsPerGPU number
	}]
}

// describe sets what the pool's nodes are like.
func (c *gkeNodeConfig) describe(pool *Pool) {
	pool.InstanceTypes = listOf(c.MachineType)
	pool.Spot = c.Spot || c.Preemptible
	pool.Windows = isWindows(c.ImageType)
	pool.DiskGiB = cmp.Or(c.DiskSizeGB, int32(c.BootDisk.value.SizeGB))
	pool.LocalSSDs = int32(cmp.Or(c.EphemeralStorageLocalSSDConfig.value.LocalSSDCount, c.EphemeralStorageConfig.value.LocalSSDCount))
	pool.NoArmTaint = c.TaintConfig.value.ArchitectureTaintBehavior == "NONE"
	pool.Labels = c.Labels.texts()
	pool.Taints = either(c.Taints, c.Taint, c.EffectiveTaints)
	if c.GCFSConfig.given {
		pool.ImageStreaming = &c.GCFSConfig.value.Enabled
	}
	if mode := cmp.Or(c.WorkloadMetadataConfig.value.Mode, c.WorkloadMetadataConfig.value.NodeMetadata); mode != "" && !strings.HasSuffix(mode, "UNSPECIFIED") {
		pool.MetadataServer = new(strings.HasPrefix(mode, "GKE_METADATA"))
	}

	c.addLabels(pool)
	for _, accelerator := range either(c.Accelerators, c.GuestAccelerator) {
		accelerator.addTo(pool)
	}
	if pool.Windows {
		pool.taint("node.kubernetes.io/os=windows:NoSchedule")
	}
	if strings.EqualFold(cmp.Or(c.SandboxConfig.value.Type, c.SandboxConfig.value.SandboxType), "gvisor") {
		pool.label("sandbox.gke.io/runtime", "gvisor")
		pool.taint("sandbox.gke.io/runtime=gvisor:NoSchedule")
	}
}

func (c *gkeNodeConfig) addLabels(pool *Pool) {
	for name, holds := range map[string]bool{
		"gke-spot":                        c.Spot,
		"gke-preemptible":                 c.Preemptible,
		"gke-local-ssd":                   c.LocalSSDCount > 0,
		"gke-local-nvme-ssd":              c.LocalNVMeSSDBlockConfig.value.LocalSSDCount > 0,
		"gke-ephemeral-storage-local-ssd": pool.LocalSSDs > 0,
	} {
		if holds {
			pool.label(gkeLabel+name, "true")
		}
	}

	provisioning := "standard"
	if c.Spot {
		provisioning = "spot"
	} else if c.Preemptible {
		provisioning = "preemptible"
	}
	pool.label(gkeLabel+"gke-provisioning", provisioning)

	distribution := strings.TrimSuffix(strings.ToLower(c.ImageType), "_containerd")
	pool.label(gkeLabel+"gke-os-distribution", cmp.Or(distribution, "cos"))
}

// gpuPartitions is how many of each size a card has.
var gpuPartitions = map[string]int64{
	"1g.5gb 1g.10gb 1g.18gb 1g.23gb": 7, "1g.20gb 1g.24gb 1g.35gb 1g.45gb 1g.47gb": 4, "2g.10gb 2g.20gb 2g.35gb 2g.45gb 2g.47gb": 3,
	"2g.48gb 3g.20gb 3g.40gb 3g.71gb 3g.90gb 3g.93gb": 2, "4g.96gb 7g.40gb 7g.80gb 7g.141gb 7g.180gb 7g.186gb": 1,
}

// addTo counts each partition of a card once for every client that may share it, as the node does.
func (a gkeAccelerator) addTo(pool *Pool) {
	cards := cmp.Or(a.AcceleratorCount, a.Count)
	if cards <= 0 {
		return
	}
	partitions, known := rowOf(gpuPartitions, a.GPUPartitionSize)
	if !known && a.GPUPartitionSize != "" {
		pool.Unsimulated = append(pool.Unsimulated, Setting{Field: "gpuPartitionSize", Bearing: OnNode})
	}
	sharing := a.GPUSharingConfig.value
	offered := float64(cards) * float64(max(1, partitions)) * float64(max(1, sharing.MaxSharedClientsPerGPU))
	pool.GPUs = int32(min(float64(pool.GPUs)+offered, math.MaxInt32))

	pool.taint("nvidia.com/gpu=present:NoSchedule")
	pool.label(gkeLabel+"gke-accelerator", cmp.Or(a.AcceleratorType, a.Type))
	pool.label(gkeLabel+"gke-gpu-partition-size", a.GPUPartitionSize)
	if sharing.MaxSharedClientsPerGPU > 0 {
		pool.label(gkeLabel+"gke-max-shared-clients-per-gpu", fmt.Sprint(sharing.MaxSharedClientsPerGPU))
		pool.label(gkeLabel+"gke-gpu-sharing-strategy", strings.ToLower(strings.ReplaceAll(sharing.GPUSharingStrategy, "_", "-")))
	}
}
