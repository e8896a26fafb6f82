// Package instances knows the clouds' instance types: their hardware, their prices, and what is left of them for pods.
package instances

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// Cloud is named as in --cloud-provider.
type Cloud string

// The clouds.
const (
	AWS   Cloud = "aws"
	GCE   Cloud = "gce"
	Azure Cloud = "azure"
)

// listCommands print a cloud's instance types.
var listCommands = map[Cloud]string{
	AWS:   "aws ec2 describe-instance-types",
	GCE:   "gcloud compute machine-types list --zones ZONE --format json",
	Azure: "az vm list-skus --location LOCATION",
}

// Type is an instance type's nominal hardware.
type Type struct {
	Cloud     Cloud  `json:"cloud"`
	Name      string `json:"name"`
	CPUs      int64  `json:"cpus"`
	MemoryMiB int64  `json:"memoryMiB"`
	Arm       bool   `json:"arm,omitzero"`
	// GPUs are NVIDIA's. GPUType is GKE's name for them.
	GPUs      int64  `json:"gpus,omitzero"`
	GPUType   string `json:"gpuType,omitzero"`
	OtherGPUs int64  `json:"otherGPUs,omitzero"`
	// Interfaces, each with so many IPv4 Addresses, limit the pods on AWS.
	Interfaces int64 `json:"interfaces,omitzero"`
	Addresses  int64 `json:"addresses,omitzero"`
}

// Catalogue is the built-in types, and the user's, which win. The zero value has the built-in ones.
type Catalogue struct{ added map[string]Type }

var builtIn = sync.OnceValue(func() map[string]Type {
	aws, _ := awsTable()
	types := map[string]Type{}
	for _, t := range slices.Concat(aws, gceTypes(), azureTypes()) {
		types[Key(t.Name)] = t
	}
	return types
})

// Key is the same for all spellings of a type's name.
func Key(name string) string { return strings.TrimSuffix(strings.ToLower(name), "_promo") }

// CloudOf goes by the form of a type's name.
func CloudOf(name string) Cloud {
	switch {
	case strings.Contains(name, "_"):
		return Azure
	case strings.Contains(name, ".") || !strings.Contains(name, "-"):
		return AWS
	}
	return GCE
}

// Add takes a type from the user's list.
func (c *Catalogue) Add(t Type) {
	if c.added == nil {
		c.added = map[string]Type{}
	}
	c.added[Key(t.Name)] = t
}

// Lookup is zero for an unknown name.
func (c *Catalogue) Lookup(name string) Type {
	return cmp.Or(c.added[Key(name)], builtIn()[Key(name)], gceCustomType(name))
}

// Find fails with the nearest names, and with the command that lists the cloud's types.
func (c *Catalogue) Find(name string) (Type, error) {
	if t := c.Lookup(name); t.Name != "" {
		return t, nil
	}
	names := c.Match("*")
	distances := map[string]int{}
	for _, known := range names {
		distances[known] = editDistance(Key(name), Key(known))
	}
	slices.SortStableFunc(names, func(a, b string) int { return distances[a] - distances[b] })
	return Type{}, fmt.Errorf("unknown instance type %q; the nearest are %s. If it exists, add the output of %s with -f",
		name, strings.Join(names[:3], ", "), listCommands[CloudOf(name)])
}

// Least is a type of AWS without a name, of just this size. It has the fewest addresses among the smallest types that are as large.
func Least(cpus, memoryMiB int64) Type {
	all, _ := awsTable()
	large := slices.DeleteFunc(slices.Clone(all), func(t Type) bool { return t.CPUs < cpus || t.MemoryMiB < memoryMiB })
	least := Type{Cloud: AWS, CPUs: cpus, MemoryMiB: memoryMiB}
	if len(large) == 0 {
		return least
	}
	smallest := slices.MinFunc(large, func(a, b Type) int {
		return cmp.Or(cmp.Compare(a.CPUs, b.CPUs), cmp.Compare(a.MemoryMiB, b.MemoryMiB), cmp.Compare(a.addressedPods(), b.addressedPods()))
	})
	least.Interfaces = smallest.Interfaces
	least.Addresses = smallest.Addresses
	return least
}

// Match lists the names that fit a pattern such as m6*, in order.
func (c *Catalogue) Match(pattern string) (names []string) {
	all := maps.Clone(builtIn())
	maps.Copy(all, c.added)
	for key, t := range all {
		if fits, _ := path.Match(Key(pattern), key); fits { // A bad pattern fits nothing.
			names = append(names, t.Name)
		}
	}
	slices.Sort(names)
	return names
}

// editDistance reads no more of a than any type's name has.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range min(len(a), 64) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			above := row[j+1]
			row[j+1] = min(diagonal, row[j]+1, above+1)
			diagonal = above
		}
	}
	return row[len(b)]
}
