package controllers

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// podState is what a Manager knows of a pod.
type podState struct {
	pod *v1.Pod
	// owner is nil if nothing would replace the pod. index is its place in the owner's pods.
	owner *controller
	index int
	// sequence is higher for a pod that was seen later.
	sequence int
	// node is the one that a DaemonSet's pod is for.
	node string
	// charged means that its namespace's quotas have counted it.
	old, ready, gone, charged bool
	// deletedBefore means that it was terminating at the start.
	deletedBefore bool
	// timed means that nothing keeps it from starting, and readyAt is set. startedEarlier is the time that it had before the run.
	timed                   bool
	readyAt, startedEarlier time.Duration
	budgets                 knownBudgets
}

// count adds the pod to its owner's totals, or takes it away.
func (p *podState) count(delta int) {
	if p.old {
		p.owner.old += delta
	}
	if p.ready && p.owner != nil {
		p.owner.ready += delta
	}
	if p.old && p.ready {
		p.owner.oldReady += delta
	}
}

func (m *Manager) track(p *podState, c *controller) {
	m.revision++
	m.pods[kube.NameOf(p.pod)] = p
	p.sequence = m.revision
	if ns := m.namespaces[p.pod.Namespace]; ns != nil {
		ns.pods = append(ns.pods, p)
	}
	if c == nil {
		return
	}
	p.owner = c
	p.index = len(c.pods)
	p.old = c.oldPod != nil && slices.Contains(c.oldRevisions, revisionOf(p.pod))
	c.pods = append(c.pods, p)
	p.count(1)
	if c.onNode != nil {
		p.node, _ = daemonutil.GetTargetNodeName(p.pod) // A pod that names no node is on none of ours.
		c.onNode[p.node] = append(c.onNode[p.node], p)
	}
}

// isIdle reports whether a pod is a pending one of the input that no controller, quota or budget counts.
func (m *Manager) isIdle(pod *v1.Pod) bool {
	return len(pod.OwnerReferences) == 0 && pod.Spec.NodeName == "" && pod.DeletionTimestamp == nil &&
		m.namespaces[pod.Namespace] == nil && m.store.Find("", "Pod", pod.Namespace, pod.Name) != nil
}

// find is nil for a pod that is not tracked, or whose name another has taken.
func (m *Manager) find(pod *v1.Pod) *podState {
	if p := m.named(kube.NameOf(pod)); p != nil && p.pod.UID == pod.UID {
		return p
	}
	return nil
}

// named is nil if there is no such pod. It first moves the idle pods into m.pods. Until
// then m.pods lacks them, which is harmless to readers of bound or counted pods.
func (m *Manager) named(name types.NamespacedName) *podState {
	states := make([]podState, len(m.idle))
	for i, pod := range m.idle {
		m.pods[kube.NameOf(pod)] = &states[i]
		states[i].pod = pod
	}
	m.idle = nil
	return m.pods[name]
}

func (m *Manager) untrack(p *podState) {
	m.revision++
	delete(m.pods, kube.NameOf(p.pod))
	p.gone = true
	m.removed[kube.NameOf(p.pod)] = p.pod.UID
	m.releaseClaims(p.pod)
	m.releaseQuota(p)
	c := p.owner
	if c == nil {
		return
	}
	last := c.pods[len(c.pods)-1]
	c.pods[p.index] = last
	last.index = p.index
	c.pods = c.pods[:len(c.pods)-1]
	p.count(-1)
	if c.onNode != nil {
		c.onNode[p.node] = slices.DeleteFunc(slices.Clone(c.onNode[p.node]), func(other *podState) bool { return other == p })
		c.nodesToCheck = append(c.nodesToCheck, p.node)
	}
}

func (m *Manager) deletePods(pods ...*podState) {
	for _, p := range pods {
		if m.staysTerminating(p.pod) {
			m.deleteUnreachable(p)
			continue
		}
		m.untrack(p)
		m.deleted = append(m.deleted, p.pod)
	}
}

// modelOf returns the pod to copy for a new one of the old or the current revision. It is nil after an error.
func (m *Manager) modelOf(c *controller, old bool) *v1.Pod {
	if m.err != nil {
		return nil
	}
	if old {
		return unboundCopy(c.oldPod)
	}
	if c.admitted == nil {
		var err error
		c.admitted, err = m.lateModel(c.workload)
		if err != nil {
			m.err = cmp.Or(m.err, err)
			return nil
		}
	}
	if set := c.admitted.replicaSet; set != nil && m.take("ReplicaSet", set.Namespace, set.Name) {
		m.made.ReplicaSets = append(m.made.ReplicaSets, set)
	}
	model := c.admitted.pod
	if model.Spec.NodeName != "" && c.onNode == nil && (c.oldPod != nil || c.replacing) {
		return forKubelet(model)
	}
	return model
}

// create adds a copy of the model under the given name, or else the next free one. The copies share all that they can.
// It is false if admission refuses the pod, which is then counted as not created.
func (m *Manager) create(c *controller, model *v1.Pod, name string) bool {
	if model == nil || !m.withinClaimLimit(c) || !m.admit(c, model) {
		return false
	}
	if model.Spec.NodeName != "" && !m.kubeletAdmits(model) {
		model = forKubelet(model)
	}
	pod := new(*model)
	pod.Name = name
	if name == "" {
		pod.Name = m.freeName(c)
	}
	pod.UID = types.UID(pod.Namespace + "/" + pod.Name)
	if earlier, reused := m.removed[kube.NameOf(pod)]; reused {
		pod.UID = earlier + "+"
	}
	p := &podState{pod: m.addPod(pod), charged: true}
	m.positions = append(m.positions, c.position)
	m.track(p, c)
	if pod.Spec.NodeName != "" { // The template names its node, so no scheduler will bind it.
		m.starting = append(m.starting, p)
	}
	return true
}

// freeName is NAME-0, NAME-1 and so on. It may be that of a finished pod, which is in no list of the result.
func (m *Manager) freeName(c *controller) string {
	for {
		name := types.NamespacedName{Namespace: c.namespace, Name: c.name + "-" + strconv.Itoa(c.nextSuffix)}
		c.nextSuffix++
		_, removed := m.removed[name]
		given := m.store.Find("", "Pod", name.Namespace, name.Name) // This covers the idle pods too.
		if !removed && m.pods[name] == nil && (given == nil || kube.Finished(given.Object.(*v1.Pod))) {
			return name.Name
		}
	}
}

// replaceLost makes a copy of each lost pod.
func (m *Manager) replaceLost(c *controller) {
	c.lost = slices.DeleteFunc(c.lost, func(pod *v1.Pod) bool {
		model := unboundCopy(pod)
		name := ""
		if c.onNode != nil {
			node, _ := daemonutil.GetTargetNodeName(pod)
			if target := m.cluster.Nodes.Named(node); target == nil || !toleratesNoExecute(pod, target) {
				return true
			}
			model = forNode(model, node)
		} else if c.kind == "StatefulSet" && m.named(kube.NameOf(pod)) == nil {
			name = pod.Name
		}
		return m.create(c, model, name)
	})
}
