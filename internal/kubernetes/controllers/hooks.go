package controllers

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Finished reports whether the pod is a hook's, and has run to its end.
func (m *Manager) Finished(pod *v1.Pod) bool { return m.finishedHooks[pod.UID] }

// finishHookPods is for a Job. Its later completions would only take the room of these again, so they are left out.
func (m *Manager) finishHookPods(c *controller) {
	if !c.entry.RunsAgain || !c.entry.IsHook() {
		return
	}
	for _, p := range slices.Clone(c.pods) {
		if p.ready {
			m.finish(p)
			c.job.finished++
		}
	}
}

func (m *Manager) finishBareHooks() {
	for _, name := range m.workloads.bareHooks {
		if p := m.pods[name]; p != nil && p.ready {
			m.finish(p)
		}
	}
}

func (m *Manager) finish(p *podState) {
	if m.finishedHooks == nil {
		m.finishedHooks = map[types.UID]bool{}
	}
	m.finishedHooks[p.pod.UID] = true
	m.deletePods(p)
}
