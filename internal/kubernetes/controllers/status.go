package controllers

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// RolloutState is how far a rollout has come.
type RolloutState string

// The states of a rollout.
const (
	RolloutComplete   RolloutState = "Complete"
	RolloutInProgress RolloutState = "InProgress"
	RolloutStuck      RolloutState = "Stuck"
)

// Rollout is a workload that replaces its pods.
type Rollout struct {
	// Workload is namespace/name.
	Workload string       `json:"workload"`
	Kind     string       `json:"kind"`
	State    RolloutState `json:"state"`
	// OldPods and NewPods count pending pods too.
	OldPods int `json:"oldPods"`
	NewPods int `json:"newPods"`
	// MostUnavailable is the most wanted pods that were not ready at one time.
	MostUnavailable int `json:"mostUnavailable"`
}

// NotCreated counts the pods of one workload that the API server refuses.
type NotCreated struct {
	// Workload is namespace/name.
	Workload string `json:"workload"`
	Pods     int    `json:"pods"`
	// Plugin is the admission plugin that refuses them.
	Plugin string `json:"plugin"`
	// Quota is namespace/name. It is empty unless a ResourceQuota has no room.
	Quota string `json:"quota"`
	// Detail is in the API server's words.
	Detail string `json:"detail"`
}

func notCreatedBy(denial apiserver.Denial, namespace, workload string, pods int) NotCreated {
	n := NotCreated{Workload: namespace + "/" + workload, Pods: pods, Plugin: denial.Plugin, Detail: denial.Message}
	if denial.Quota != "" {
		n.Quota = namespace + "/" + denial.Quota
	}
	return n
}

// String is the refusal without its detail.
func (n NotCreated) String() string {
	who := "ResourceQuota " + n.Quota
	if n.Quota == "" {
		who = "the admission plugin " + n.Plugin
	}
	return fmt.Sprintf("%s refuses %s of %s", who, words.Count(n.Pods, "pod"), n.Workload)
}

// progress is a controller's record of its rollout.
type progress struct {
	// held counts the old pods that a StatefulSet's partition keeps.
	held            int
	mostUnavailable int
	// complete stays set, whatever happens to the pods afterwards.
	complete bool
}

// desired is how many pods the controller wants.
func (c *controller) desired() int {
	switch {
	case c.entry == nil:
		return len(c.pods) + len(c.lost)
	case c.onNode != nil:
		return len(c.onNode)
	}
	return c.replicas
}

func (c *controller) noteProgress() {
	if c.rolls() && !c.complete {
		c.mostUnavailable = max(c.mostUnavailable, c.desired()-c.ready)
		c.complete = c.old == c.held && c.ready >= c.desired()
	}
}

// Rollouts lists the workloads that roll, as of the last Step. atRest says that nothing more will happen, so an unfinished one is Stuck.
func (m *Manager) Rollouts(atRest bool) []Rollout {
	m.follow()
	var rollouts []Rollout
	for _, c := range m.controllers {
		if !c.rolls() {
			continue
		}
		state := RolloutInProgress
		if c.complete {
			state = RolloutComplete
		} else if atRest {
			state = RolloutStuck
		}
		rollouts = append(rollouts, Rollout{
			Workload: c.String(), Kind: c.kind, State: state, OldPods: c.old, NewPods: len(c.pods) - c.old, MostUnavailable: c.mostUnavailable,
		})
	}
	return rollouts
}

// NotCreated lists the pods that the API server refuses, as of the last Step.
func (m *Manager) NotCreated() []NotCreated {
	m.follow()
	list := slices.Clone(m.workloads.refusedPods)
	for _, c := range m.controllers {
		if c.notCreated.Plugin != "" {
			list = append(list, c.notCreated)
		}
	}
	for _, status := range m.bufferStatuses() {
		if status.refused.Plugin != "" {
			list = append(list, status.refused)
		}
	}
	return list
}

// ReadyPods lists those of a Deployment. It is false if the input has none of that name.
func (m *Manager) ReadyPods(namespace, deployment string) (ready []*v1.Pod, found bool) {
	m.follow()
	c := m.byKey[objectKey{"Deployment", namespace, deployment}]
	if c == nil {
		return nil, false
	}
	for _, p := range c.pods {
		if p.ready {
			ready = append(ready, p.pod)
		}
	}
	return ready, true
}
