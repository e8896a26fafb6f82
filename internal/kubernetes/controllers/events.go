package controllers

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/simulator"
)

// PodBound takes a copy of a pod with its node's name. The pod is not ready until MarkReady.
func (m *Manager) PodBound(pod *v1.Pod) {
	if p := m.find(nameOf(pod)); p != nil {
		m.starting = append(m.starting, p)
		p.pod = pod
	}
}

// MarkReady lets a moment pass: pods bound since the last call become ready, and those that were being
// deleted in the input go, which the next Step reports. It is false if there were neither.
func (m *Manager) MarkReady() (changed bool) {
	for _, p := range m.terminating {
		if !p.gone {
			m.deleted = append(m.deleted, p.pod)
			changed = true
			m.PodRemoved(p.pod)
		}
	}
	for _, p := range m.starting {
		if p.gone || p.ready {
			continue
		}
		m.revision++
		p.count(-1)
		p.ready = true
		changed = true
		p.count(1)
		if p.owner != nil {
			m.enqueue(p.owner)
		}
	}
	m.starting = nil
	m.terminating = nil
	return changed
}

// PodRemoved takes a pod that was preempted, evicted or lost with its node. The next Step replaces it.
func (m *Manager) PodRemoved(pod *v1.Pod) {
	p := m.find(nameOf(pod))
	if p == nil {
		return
	}
	m.untrack(p)
	if c := p.owner; c != nil {
		c.replacing = true
		m.enqueue(c)
		if c.entry == nil {
			c.lost = append(c.lost, p.pod)
		}
	}
}

// NodeAdded returns a pending pod of each of the input's DaemonSets that matches the node, with what those pods need.
func (m *Manager) NodeAdded(node *v1.Node) simulator.Cluster {
	m.nodes[node.Name] = node
	for _, c := range m.daemons {
		if c.entry != nil && c.object().GetDeletionTimestamp() == nil && !m.checkNode(c, node.Name) {
			c.nodesToCheck = append(c.nodesToCheck, node.Name)
		}
	}
	made := m.made
	m.made = simulator.Cluster{}
	m.positions = nil
	return made
}

// NodeRemoved takes a node that is gone. The next Step deletes any DaemonSet pod that is still on it or waits for it.
func (m *Manager) NodeRemoved(node *v1.Node) {
	delete(m.nodes, node.Name)
	for _, c := range m.daemons {
		c.nodesToCheck = append(c.nodesToCheck, node.Name)
		m.enqueue(c)
	}
}
