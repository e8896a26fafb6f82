package controllers

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"
)

// availability is a controller's record of the pods that were taken from it.
type availability struct {
	// least is the fewest ready pods since it first lost one, if noted.
	least int
	noted bool
	// readied counts the pods that have become ready. awaited is what that has to reach for all that were evicted to be back.
	readied, awaited int
}

func (c *controller) noteAvailability() {
	a := &c.availability
	if c.replacing && (!a.noted || c.ready < a.least) {
		a.least = c.ready
		a.noted = true
	}
}

// Availability is the worst moment of a workload that has lost pods.
type Availability struct {
	// Workload is namespace/name.
	Workload   string `json:"workload"`
	Replicas   int    `json:"replicas"`
	LeastReady int    `json:"leastReady"`
}

// LeastAvailable has the smallest share first. It leaves out DaemonSets and Jobs, whose pods are meant to come and go.
func (m *Manager) LeastAvailable() []Availability {
	m.follow()
	var list []Availability
	for _, c := range m.controllers {
		if c.availability.noted && c.onNode == nil && c.kind != "Job" && c.desired() > 0 {
			list = append(list, Availability{Workload: c.String(), Replicas: c.desired(), LeastReady: c.availability.least})
		}
	}
	slices.SortFunc(list, func(a, b Availability) int {
		return cmp.Or(a.LeastReady*b.Replicas-b.LeastReady*a.Replicas, cmp.Compare(a.Workload, b.Workload))
	})
	return list
}

// Replacement is the wait for a pod to take the place of an evicted one. Replicas are alike, so the next that is ready ends the oldest wait.
type Replacement struct {
	owner *controller
	turn  int
}

// AwaitReplacement takes a pod that is about to be evicted. It is false for one that does not run, or that nothing replaces.
func (m *Manager) AwaitReplacement(pod *v1.Pod) (Replacement, bool) {
	m.follow()
	p := m.find(pod)
	if p == nil || p.owner == nil || !p.ready {
		return Replacement{}, false
	}
	a := &p.owner.availability
	a.awaited = max(a.awaited, a.readied) + 1
	return Replacement{owner: p.owner, turn: a.awaited}, true
}

// Runs is for controllers that have taken their step. It is also true if the workload turns out to need no other pod.
func (r Replacement) Runs() bool {
	c := r.owner
	lacksNone := c.ready == len(c.pods) && c.notCreated.Pods == 0 && c.leftBehind == 0
	return c.availability.readied >= r.turn || lacksNone
}

// Workload is namespace/name.
func (r Replacement) Workload() string { return r.owner.String() }
