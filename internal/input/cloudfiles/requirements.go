package cloudfiles

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
)

// Requirements are the least that a node has, in a group whose types the cloud picks.
type Requirements struct {
	CPUs      int32 `json:"cpus"`
	MemoryMiB int32 `json:"memoryMiB"`
	GPUs      int32 `json:"gpus,omitzero"`
	// With neither Arm nor X86, the image decides the architecture.
	Arm bool `json:"arm,omitzero"`
	X86 bool `json:"x86,omitzero"`
	// Allowed and Excluded are patterns of types. Only a change to them counts.
	Allowed  string `json:"allowed,omitzero"`
	Excluded string `json:"excluded,omitzero"`
}

// orNil is for requirements that leave the node's size open.
func (r Requirements) orNil() *Requirements {
	if r.CPUs <= 0 || r.MemoryMiB <= 0 {
		return nil
	}
	return &r
}

type instanceRequirements struct {
	VCPUCount, MemoryMiB, AcceleratorCount                       block[struct{ Min int32 }]
	AcceleratorTypes, AcceleratorManufacturers, CPUManufacturers []string
	AllowedInstanceTypes, ExcludedInstanceTypes                  []string
}

func (r instanceRequirements) asGiven() Requirements {
	const armMaker = "amazon-web-services"
	given := Requirements{
		CPUs:      r.VCPUCount.value.Min,
		MemoryMiB: r.MemoryMiB.value.Min,
		Arm:       slices.Equal(r.CPUManufacturers, []string{armMaker}),
		X86:       len(r.CPUManufacturers) > 0 && !slices.Contains(r.CPUManufacturers, armMaker),
		Allowed:   strings.Join(slices.Sorted(slices.Values(r.AllowedInstanceTypes)), " "),
		Excluded:  strings.Join(slices.Sorted(slices.Values(r.ExcludedInstanceTypes)), " "),
	}
	if slices.Contains(r.AcceleratorManufacturers, "nvidia") && slices.Contains(r.AcceleratorTypes, "gpu") {
		given.GPUs = r.AcceleratorCount.value.Min
	}
	return given
}

func (r instanceRequirements) least() *Requirements { return r.asGiven().orNil() }

// unsimulated has a setting if the requirements leave the node's size open.
func (r instanceRequirements) unsimulated() []Setting {
	given := r.asGiven()
	if given == (Requirements{}) || given.orNil() != nil {
		return nil
	}
	return []Setting{{Field: "InstanceRequirements with a minimum of 0", Bearing: OnGrowth, unread: maphash.String(digestSeed, fmt.Sprint(given))}}
}
