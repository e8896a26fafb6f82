package controllers

import (
	"slices"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/controller/daemon"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"
)

// checkNodes looks at the nodes where something has changed, and keeps those whose pod is refused for another try.
func (m *Manager) checkNodes(c *controller) {
	names := c.nodesToCheck
	seen := map[string]bool{}
	c.nodesToCheck = nil
	for _, name := range names {
		if !seen[name] && !m.checkNode(c, name) {
			c.nodesToCheck = append(c.nodesToCheck, name)
		}
		seen[name] = true
	}
}

// checkNode gives a node its pod, or deletes one that may not stay. It is false if the pod could not be created.
func (m *Manager) checkNode(c *controller, name string) bool {
	shouldRun, mayStay := m.shouldRun(c, name)
	if !mayStay {
		m.deletePods(c.onNode[name]...)
	}
	switch {
	case len(c.onNode[name]) > 0:
	case shouldRun:
		c.onNode[name] = nil
		return m.createOn(c, name)
	default:
		delete(c.onNode, name)
	}
	return true
}

func (m *Manager) shouldRun(c *controller, name string) (shouldRun, mayStay bool) {
	set, _ := c.object().(*appsv1.DaemonSet)
	node := m.cluster.Nodes.Named(name)
	if node == nil || set == nil {
		return false, node != nil
	}
	return daemon.NodeShouldRunDaemonPod(logr.Discard(), node, set)
}

func (m *Manager) createOn(c *controller, node string) bool {
	model := m.modelOf(c, false)
	return model != nil && m.create(c, forNode(model, node), "")
}

func forNode(model *v1.Pod, node string) *v1.Pod {
	pod := new(*model)
	pod.Spec.NodeName = ""
	pod.Spec.Affinity = daemonutil.ReplaceDaemonSetPodNodeNameNodeAffinity(pod.Spec.Affinity.DeepCopy(), node)
	return pod
}

func (m *Manager) rollDaemonSet(c *controller, set *appsv1.DaemonSet) {
	if !c.rolls() || c.old == 0 {
		return
	}
	// The strategy was checked when it was read.
	surge, _ := daemonutil.SurgeCount(set, len(c.onNode))
	unavailable, _ := daemonutil.UnavailableCount(set, len(c.onNode))
	var obsolete []*podState
	if surge > 0 {
		obsolete = m.surgeDaemonSet(c, surge)
	} else {
		allowance := max(1, unavailable) - max(0, len(c.onNode)-c.ready) - c.leftBehind
		for _, p := range c.pods {
			if p.old && (!p.ready || allowance > 0) {
				obsolete = append(obsolete, p)
				if p.ready {
					allowance--
				}
			}
		}
	}
	before := len(c.pods)
	m.deletePods(obsolete...)
	if len(c.pods) < before {
		m.enqueue(c) // Their nodes need new pods.
	}
}

// surgeDaemonSet starts new pods beside old ones, and returns the old ones that are no longer needed.
func (m *Manager) surgeDaemonSet(c *controller, allowance int) (obsolete []*podState) {
	var alone []*podState
	for _, p := range c.pods {
		if !p.old {
			continue
		}
		pods := c.onNode[p.node]
		if at := slices.IndexFunc(pods, func(other *podState) bool { return !other.old }); at < 0 {
			alone = append(alone, p)
		} else if pods[at].ready {
			obsolete = append(obsolete, p)
		} else {
			allowance--
		}
	}
	for _, p := range alone {
		if p.ready && allowance <= 0 {
			continue
		}
		if shouldRun, _ := m.shouldRun(c, p.node); !shouldRun {
			obsolete = append(obsolete, p)
			continue
		}
		m.createOn(c, p.node)
		if p.ready {
			allowance--
		}
	}
	return obsolete
}
