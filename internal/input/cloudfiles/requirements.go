package cloudfiles

import (
	"slices"
)

// Requirements are the least that a node has, in a group whose types the cloud picks.
type Requirements struct {
	CPUs      int32 `json:"cpus"`
	MemoryMiB int32 `json:"memoryMiB"`
	GPUs      int32 `json:"gpus,omitzero"`
	Arm       bool  `json:"arm,omitzero"`
}

// orNil is for requirements that leave the node's size open.
func (r Requirements) orNil() *Requirements {
	if r.CPUs <= 0 || r.MemoryMiB <= 0 {
		return nil
	}
	return &r
}

// allowMoreThan reports whether the cloud may now pick a type that it could not. Either may be nil.
func (r *Requirements) allowMoreThan(before *Requirements) bool {
	if r == nil || before == nil {
		return r != before
	}
	return r.CPUs < before.CPUs || r.MemoryMiB < before.MemoryMiB || r.GPUs < before.GPUs || r.Arm != before.Arm
}

func (r *Requirements) needArm() bool { return r != nil && r.Arm }

type instanceRequirements struct {
	VCPUCount, MemoryMiB, AcceleratorCount                       block[struct{ Min int32 }]
	AcceleratorTypes, AcceleratorManufacturers, CPUManufacturers []string
}

func (r instanceRequirements) least() *Requirements {
	least := Requirements{CPUs: r.VCPUCount.value.Min, MemoryMiB: r.MemoryMiB.value.Min}
	least.Arm = slices.Equal(r.CPUManufacturers, []string{"amazon-web-services"})
	if slices.Contains(r.AcceleratorManufacturers, "nvidia") && slices.Contains(r.AcceleratorTypes, "gpu") {
		least.GPUs = r.AcceleratorCount.value.Min
	}
	return least.orNil()
}
