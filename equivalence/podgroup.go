// Package equivalence sorts pods into groups that schedule alike, so that the
// scheduler is asked about each group once.
package equivalence

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
)

// Reasons says why something cannot be scheduled. It has the shape of the Cluster Autoscaler's status.Reasons.
type Reasons interface {
	Reasons() []string
}

// PodGroup is a set of interchangeable pods, and what a simulation has learned about them.
type PodGroup struct {
	// Pods is read-only.
	Pods []*v1.Pod
	// SchedulingErrors says, by node group id, why a new node of that group cannot take these pods.
	SchedulingErrors map[string]Reasons
	// SchedulableGroups lists the node groups whose new node can take them.
	SchedulableGroups []string
	// Schedulable is set once any node group can.
	Schedulable bool
}

// Clone returns a copy that a simulation may write to without the original
// noticing. Only the read-only Pods are shared.
//
// Every field is named here, rather than copied as a whole struct, so that a
// field added later is never shared by accident.
func (g *PodGroup) Clone() *PodGroup {
	if g == nil {
		return nil
	}
	return &PodGroup{
		Pods:              g.Pods,
		SchedulingErrors:  maps.Clone(g.SchedulingErrors),
		SchedulableGroups: slices.Clone(g.SchedulableGroups),
		Schedulable:       g.Schedulable,
	}
}
