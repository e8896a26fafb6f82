// Package judge holds the simulator against a real control plane. A generator makes a small cluster and a change,
// both sides carry the change out, and their outcomes are compared. Only tests use it.
package judge

import (
	"fmt"
	"slices"
	"strings"
)

// Case is a cluster and a change to it.
type Case struct {
	Seed int
	// Kind names the row of kinds that made it.
	Kind string

	// Infrastructure is the Namespace and the Nodes. NodeGroups are for the simulator alone.
	Infrastructure, NodeGroups []Manifest
	// Before is applied first, and Edits are then made on the cluster only.
	Before []Manifest
	Edits  []Edit

	// After is Before as the change leaves it. Applied is the part of it that is given to kubectl.
	After, Applied []Manifest
	// Deleted is what Before has and After lacks.
	Deleted []Manifest
	// Drain names a node, or is empty.
	Drain string
}

// Manifest is one object in YAML. No two in a run have the same Name, since kubectl's output leaves out the namespace.
type Manifest struct {
	Kind, Name, Text string
}

// Edit is a strategic merge patch, as kubectl patch, scale, set and taint send.
type Edit struct {
	Path, Patch string
}

// caseLabel is the key of the label and the taint that keep each case on its own nodes. Its value is the namespace.
const caseLabel = "example.com/case"

func (c *Case) namespace() string { return fmt.Sprint("case-", c.Seed) }

// name serves for files.
func (c *Case) name() string { return fmt.Sprintf("judge-%s-%d", c.Kind, c.Seed) }

// workloads names those of either side, in order.
func (c *Case) workloads() []string {
	var names []string
	for _, m := range slices.Concat(c.Before, c.After) {
		if m.isWorkload() {
			names = append(names, m.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var workloadKinds = []string{"Deployment", "StatefulSet", "DaemonSet", "Job"}

func (m Manifest) isWorkload() bool { return slices.Contains(workloadKinds, m.Kind) }

func joined(manifests []Manifest) string {
	var text strings.Builder
	for _, m := range manifests {
		text.WriteString("---\n" + m.Text)
	}
	return text.String()
}
