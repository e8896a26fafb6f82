package controllers

import (
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// follow takes in the cluster's changes since the last call. Those that a Step asked for change nothing here.
func (m *Manager) follow() {
	for _, change := range m.cluster.ChangesSince(m.seen) {
		switch object := change.Object().(type) {
		case *v1.Pod:
			switch {
			case change.After == nil:
				m.podRemoved(object)
			case object.DeletionTimestamp != nil:
				m.podTerminating(object)
			case object.Spec.NodeName != "":
				m.podBound(object)
			}
		case *v1.Node:
			if change.After == nil {
				m.nodeRemoved(object)
			}
		}
	}
	m.seen = m.cluster.Version()
}

// podBound leaves the pod unready until MarkReady.
func (m *Manager) podBound(pod *v1.Pod) {
	if p := m.find(pod); p != nil && p.pod.Spec.NodeName == "" {
		m.starting = append(m.starting, p)
		p.pod = pod
	}
}

// MarkReady lets a moment pass: bound pods that have had their time become ready, and those that were being
// deleted in the input go, which the next Step reports. It is false if there were neither.
func (m *Manager) MarkReady(now time.Duration) (changed bool) {
	m.follow()
	for _, p := range m.terminating {
		if !p.gone && !m.staysTerminating(p.pod) {
			m.deleted = append(m.deleted, p.pod)
			changed = true
			m.podRemoved(p.pod)
		}
	}
	m.terminating = nil
	changed = m.finishJobPods(now) || changed
	return m.startPods(now) || changed
}

// podRemoved takes a pod that was preempted, evicted or lost with its node. The next Step replaces it.
func (m *Manager) podRemoved(pod *v1.Pod) {
	p := m.find(pod)
	if p == nil {
		return
	}
	m.untrack(p)
	if c := p.owner; c != nil {
		c.replacing = true
		c.noteAvailability()
		m.enqueue(c)
		if !p.deletedBefore { // Otherwise the Job's status has counted it.
			c.countFailure(p.pod)
		}
		if c.entry == nil || c.ownsClaim(p) {
			c.lost = append(c.lost, p.pod)
		}
	}
}

// DaemonPodsFor takes a node that has just joined the cluster. It returns a pending pod of each of the input's
// DaemonSets that matches it, with what those pods need, for the caller to add before any other pod takes the room.
func (m *Manager) DaemonPodsFor(node *v1.Node) kube.Cluster {
	m.follow()
	for _, c := range m.daemons {
		if c.entry != nil && c.object().GetDeletionTimestamp() == nil && !m.checkNode(c, node.Name) {
			c.nodesToCheck = append(c.nodesToCheck, node.Name)
		}
	}
	made := m.made
	m.made = kube.Cluster{}
	m.positions = nil
	return made
}

// nodeRemoved has the next Step delete any DaemonSet pod that waits for the node.
func (m *Manager) nodeRemoved(node *v1.Node) {
	for _, c := range m.daemons {
		c.nodesToCheck = append(c.nodesToCheck, node.Name)
		m.enqueue(c)
	}
}
