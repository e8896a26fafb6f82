package controllers

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Finished reports whether the pod is a hook's or a Job's, and has run to its end.
func (m *Manager) Finished(pod *v1.Pod) bool { return m.completed[pod.UID] }

// isHook is false for the Job of an installation that is over.
func (w *workload) isHook() bool { return w.entry != nil && w.entry.RunsAgain && w.entry.IsHook() }

func (m *Manager) isHookPod(p *podState) bool {
	if p.owner != nil {
		return p.owner.isHook()
	}
	return slices.Contains(m.workloads.bareHooks, kube.NameOf(p.pod))
}

// finishHookPods is for a Job. Its later completions would only take the room of these again, so they are left out.
func (m *Manager) finishHookPods(c *controller) {
	if !c.isHook() {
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
	if m.completed == nil {
		m.completed = map[types.UID]bool{}
	}
	m.completed[p.pod.UID] = true
	m.deletePods(p)

	for _, c := range m.behindHooks {
		m.enqueue(c)
	}
	m.behindHooks = nil
}

// waitsForHook holds back a change that deletes pods, since an early hook of its namespace or its path has to run without that room.
// A change that only adds pods goes ahead, so that a single loop shows them.
func (m *Manager) waitsForHook(c *controller) bool {
	if len(m.workloads.earlyHooks) == 0 || c.origin == nil || !c.origin.IsManifest() || c.origin.IsHook() {
		return false
	}
	if shrinks := c.onNode == nil && len(c.pods) > c.replicas; !shrinks && !c.rolls() {
		return false
	}

	store := m.workloads.store
	waits := slices.ContainsFunc(m.workloads.earlyHooks, func(hook *objects.Entry) bool {
		sameRelease := hook.Object.GetNamespace() == c.namespace || store.PathOf(hook) == store.PathOf(c.origin)
		return sameRelease && m.hasYetToRun(keyOf(hook))
	})
	if waits {
		m.behindHooks = append(m.behindHooks, c)
	}
	return waits
}

func (m *Manager) hasYetToRun(hook objectKey) bool {
	if hook.kind == "Pod" {
		pod := m.cluster.Pods.Get(types.NamespacedName{Namespace: hook.namespace, Name: hook.name})
		return pod != nil && !m.Finished(pod)
	}
	c := m.byKey[hook]
	return c != nil && c.isHook() && c.job.finished < c.replicas
}
