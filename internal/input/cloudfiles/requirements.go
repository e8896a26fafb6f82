package cloudfiles

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// Requirements are the least that a node has, in a group whose types the cloud picks.
type Requirements struct {
	CPUs      int32 `json:"cpus"`
	MemoryMiB int32 `json:"memoryMiB"`
	GPUs      int32 `json:"gpus,omitzero"`
	// MostCPUs and MostMemoryMiB are 0 without a limit.
	MostCPUs      int32 `json:"mostCPUs,omitzero"`
	MostMemoryMiB int32 `json:"mostMemoryMiB,omitzero"`
	// With neither Arm nor X86, the image decides the architecture.
	Arm bool `json:"arm,omitzero"`
	X86 bool `json:"x86,omitzero"`
	// Allowed and Excluded are patterns of types, with spaces between them.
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

// Admit reports whether the cloud may pick a type.
func (r Requirements) Admit(t instances.Type) bool {
	isLargeEnough := t.CPUs >= int64(r.CPUs) && t.MemoryMiB >= int64(r.MemoryMiB) && t.GPUs >= int64(r.GPUs)
	isSmallEnough := t.CPUs <= limit(r.MostCPUs) && t.MemoryMiB <= limit(r.MostMemoryMiB)
	hasWrongArchitecture := r.Arm && !t.Arm || r.X86 && t.Arm
	isAllowed := r.Allowed == "" || matchesAny(r.Allowed, t.Name)
	return isLargeEnough && isSmallEnough && !hasWrongArchitecture && isAllowed && !matchesAny(r.Excluded, t.Name)
}

func limit(most int32) int64 { return int64(cmp.Or(most, math.MaxInt32)) }

func matchesAny(patterns, name string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // A broken pattern matches nothing.
		return matches
	})
}

// admitMoreThan reports whether the cloud may now pick a type that it could not, other than a larger one. Either may be nil.
func (r *Requirements) admitMoreThan(before *Requirements) bool {
	if r == nil || before == nil {
		return r != before
	}
	isSmaller := r.CPUs < before.CPUs || r.MemoryMiB < before.MemoryMiB || r.GPUs < before.GPUs
	leavesArchitecture := before.Arm && !r.Arm || before.X86 && !r.X86
	allowsMore := before.Allowed != "" && (r.Allowed == "" || hasOthers(r.Allowed, before.Allowed))
	return isSmaller || leavesArchitecture || allowsMore || hasOthers(before.Excluded, r.Excluded)
}

func hasOthers(patterns, than string) bool {
	return len(without(strings.Fields(patterns), strings.Fields(than))) > 0
}

type instanceRequirements struct {
	VCPUCount, MemoryMiB, AcceleratorCount                       block[struct{ Min, Max int32 }]
	AcceleratorTypes, AcceleratorManufacturers, CPUManufacturers []string
	AllowedInstanceTypes, ExcludedInstanceTypes                  []string
}

// least takes a minimum of 0 for that of the smallest type.
func (r instanceRequirements) least() *Requirements {
	const (
		armMaker       = "amazon-web-services"
		leastMemoryMiB = 512
	)
	if !r.VCPUCount.given && !r.MemoryMiB.given {
		return nil
	}
	least := Requirements{
		CPUs:          max(1, r.VCPUCount.value.Min),
		MemoryMiB:     max(leastMemoryMiB, r.MemoryMiB.value.Min),
		MostCPUs:      r.VCPUCount.value.Max,
		MostMemoryMiB: r.MemoryMiB.value.Max,
		Arm:           slices.Equal(r.CPUManufacturers, []string{armMaker}),
		X86:           len(r.CPUManufacturers) > 0 && !slices.Contains(r.CPUManufacturers, armMaker),
		Allowed:       strings.Join(slices.Sorted(slices.Values(r.AllowedInstanceTypes)), " "),
		Excluded:      strings.Join(slices.Sorted(slices.Values(r.ExcludedInstanceTypes)), " "),
	}
	if slices.Contains(r.AcceleratorManufacturers, "nvidia") && slices.Contains(r.AcceleratorTypes, "gpu") {
		least.GPUs = r.AcceleratorCount.value.Min
	}
	return &least
}
