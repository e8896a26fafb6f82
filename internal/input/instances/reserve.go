package instances

import (
	"cmp"
	"math"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/version"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
	// DefaultMaxPods is the kubelet's, and what the autoscaler assumes on every cloud.
	DefaultMaxPods = 110
	evictionMiB    = 100
	// GPUResource is the only extended resource that a type tells of.
	GPUResource v1.ResourceName = "nvidia.com/gpu"
)

// Machine is a type with those settings of its pool that decide what is left for pods. Zero means the cloud's default.
type Machine struct {
	Type
	DiskGiB, MaxPods int64
	// LocalSSDs take the place of the disk, and ImageStreaming reserves memory. Both are GKE's.
	LocalSSDs      int64
	ImageStreaming bool
	// PodsByInterfaces limits the pods of an Unreserved kubelet to the node's addresses.
	PodsByInterfaces bool
	// SelfManaged is a node outside EKS's managed groups, whose pod limit has no cap.
	SelfManaged bool
	// Unreserved is a kubelet that keeps nothing for itself, as kOps sets it up.
	Unreserved bool
	// Version is that of Kubernetes.
	Version string
	Windows bool
}

// layout is a node's capacity, and what the kubelet holds back of it.
type layout struct {
	memoryMiB, diskBytes, pods                       int64
	reservedMilliCPU, reservedMiB, reservedDiskBytes int64
}

var layouts = map[Cloud]func(Machine) layout{AWS: eksLayout, GCE: gkeLayout, Azure: aksLayout}

// Resources estimates what the node reports once it has started.
func (m Machine) Resources() (capacity, allocatable v1.ResourceList) {
	l := layouts[m.Cloud](m)
	if m.Unreserved {
		l.reservedMilliCPU = 0
		l.reservedMiB = 0
		l.reservedDiskBytes = 0
		l.pods = cmp.Or(m.MaxPods, DefaultMaxPods)
		if m.PodsByInterfaces && m.MaxPods == 0 {
			l.pods = min(l.pods, m.addressedPods())
		}
	}
	return m.list(m.CPUs*1000, l.memoryMiB, l.diskBytes, l.pods),
		m.list(m.CPUs*1000-l.reservedMilliCPU, l.memoryMiB-l.reservedMiB-evictionMiB, l.diskBytes*9/10-l.reservedDiskBytes, l.pods)
}

// Nominal is both the capacity and the allocatable of the autoscaler's template on AWS and Azure.
func (m Machine) Nominal() v1.ResourceList {
	m.GPUs += m.OtherGPUs
	if m.Cloud == Azure {
		return m.list(m.CPUs*1000, m.MemoryMiB/1024*1024, cmp.Or(m.DiskGiB, aksDiskGiB)*gibibyte, DefaultMaxPods)
	}
	return m.list(m.CPUs*1000, m.MemoryMiB, 0, DefaultMaxPods)
}

func (m Machine) list(milliCPU, memoryMiB, diskBytes, pods int64) v1.ResourceList {
	list := v1.ResourceList{
		v1.ResourceCPU:    *resource.NewMilliQuantity(max(0, milliCPU), resource.DecimalSI),
		v1.ResourceMemory: *resource.NewQuantity(max(0, memoryMiB)*mebibyte, resource.BinarySI),
		v1.ResourcePods:   *resource.NewQuantity(pods, resource.DecimalSI),
	}
	if diskBytes > 0 {
		list[v1.ResourceEphemeralStorage] = *resource.NewQuantity(diskBytes, resource.BinarySI)
	}
	if m.GPUs > 0 {
		list[GPUResource] = *resource.NewQuantity(m.GPUs, resource.DecimalSI)
	}
	return list
}

// tier takes a share of the amount between the tier before it and upTo.
type tier struct{ upTo, perMyriad int64 }

func tiered(amount int64, tiers ...tier) int64 {
	var sum, from int64
	for _, t := range tiers {
		sum += max(0, min(amount, t.upTo)-from) * t.perMyriad
		from = t.upTo
	}
	return sum / 10_000
}

// kubeletMilliCPU is the rule of both EKS and GKE.
func kubeletMilliCPU(cpus int64) int64 {
	return tiered(cpus*1000, tier{1000, 600}, tier{2000, 100}, tier{4000, 50}, tier{math.MaxInt64, 25})
}

// tieredMiB is the rule of GKE, whose gigabyte is 1000 MiB, and of AKS before 1.29.
func tieredMiB(memory, gigabyte int64) int64 {
	if memory < 1024 {
		return 255
	}
	return tiered(memory, tier{4 * gigabyte, 2500}, tier{8 * gigabyte, 2000}, tier{16 * gigabyte, 1000}, tier{128 * gigabyte, 600}, tier{math.MaxInt64, 200})
}

// addressedPods is how many pods get an address from the VPC, and two that use the host's.
func (t Type) addressedPods() int64 {
	if t.Interfaces <= 0 || t.Addresses <= 0 {
		return DefaultMaxPods
	}
	return t.Interfaces*(t.Addresses-1) + 2
}

func eksLayout(m Machine) layout {
	addressed := m.addressedPods()
	pods := addressed
	lost := 0.04 // What hypervisor and kernel take has no formula; the shares are fitted to real nodes.
	if m.MemoryMiB <= 16<<10 {
		lost = 0.065
	}
	if !m.SelfManaged && m.CPUs > 30 {
		pods = min(pods, 250)
	} else if !m.SelfManaged {
		pods = min(pods, DefaultMaxPods)
	}
	return layout{
		memoryMiB: int64(float64(m.MemoryMiB) * (1 - lost)), diskBytes: cmp.Or(m.DiskGiB, 20)*gibibyte - 77_844<<10, pods: cmp.Or(m.MaxPods, pods),
		// The memory follows the addresses even where the pod limit does not.
		reservedMilliCPU: kubeletMilliCPU(m.CPUs), reservedMiB: 11*addressed + 255, reservedDiskBytes: gibibyte,
	}
}

func gkeLayout(m Machine) layout {
	memory := float64(m.MemoryMiB)
	disk := float64(cmp.Or(m.DiskGiB, 100))
	kernel := memory/64 + 16 + min(0.00175*memory, 248)
	if memory > 3<<10 {
		kernel += 64
	}
	if memory <= 8<<10 {
		kernel += 8
	}
	l := layout{
		memoryMiB: int64(memory - kernel), diskBytes: int64((disk*(1-0.015635) - 4.148) * gibibyte), pods: cmp.Or(m.MaxPods, DefaultMaxPods),
		reservedMilliCPU: kubeletMilliCPU(m.CPUs), reservedMiB: tieredMiB(m.MemoryMiB, 1000), reservedDiskBytes: int64(min(disk/2, disk*35/100+6, 100)) * gibibyte,
	}
	if name := strings.Replace(m.Name, "-custom", "", 1); gceSharedCores[name] > 0 || gceSharedCores[name[:max(0, strings.LastIndexByte(name, '-'))]] > 0 {
		l.reservedMilliCPU = 1060
	}
	if l.pods > DefaultMaxPods {
		l.reservedMilliCPU += 400
	}
	if m.ImageStreaming && m.MemoryMiB >= 1024 {
		l.reservedMiB += l.reservedMiB * 4 / 100
	}
	if m.LocalSSDs > 0 {
		l.diskBytes = min(m.LocalSSDs, mostLocalSSDs) * localSSDBytes(m.Name)
		l.reservedDiskBytes = min(25+25*m.LocalSSDs, 100) * gibibyte
	}
	return l
}

// mostLocalSSDs is far above any type's, and keeps their size from overflowing.
const mostLocalSSDs = 1024

// localSSDBytes is what the file system leaves of one.
func localSSDBytes(name string) int64 {
	size := int64(375)
	if strings.HasPrefix(name, "z3-") || strings.HasPrefix(name, "a4x-") || strings.HasSuffix(name, "-lssd-metal") {
		size = 3000
	}
	return size * gibibyte * 981 / 1000
}

const aksDiskGiB = 128

func aksLayout(m Machine) layout {
	pods := cmp.Or(m.MaxPods, DefaultMaxPods)
	lost := 0.025
	if m.MemoryMiB < 16<<10 {
		lost = 0.04
	}
	l := layout{
		memoryMiB: int64(float64(m.MemoryMiB) * (1 - lost)), diskBytes: cmp.Or(m.DiskGiB, aksDiskGiB) * gibibyte * 968 / 1000, pods: pods,
		reservedMilliCPU: tiered(m.CPUs*1000, tier{1000, 600}, tier{2000, 400}, tier{4000, 200}, tier{math.MaxInt64, 100}),
		reservedMiB:      min(20*pods+50, m.MemoryMiB/4),
	}
	if release, err := version.ParseGeneric(m.Version); err == nil && release.LessThan(version.MajorMinor(1, 29)) {
		l.reservedMiB = tieredMiB(m.MemoryMiB, 1024) + 750 - evictionMiB
	}
	if m.Windows {
		l.reservedMiB += 2048
	}
	return l
}
