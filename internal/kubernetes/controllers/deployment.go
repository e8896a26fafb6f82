package controllers

import (
	"cmp"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corehelper "k8s.io/kubernetes/pkg/apis/core/helper"
	deploymentutil "k8s.io/kubernetes/pkg/controller/deployment/util"
)

// oldReplicas is the size of a Deployment's old ReplicaSets at the start.
func (c *controller) oldReplicas() int {
	deployment, _ := c.object().(*appsv1.Deployment)
	if deployment == nil || c.old == 0 {
		return c.old
	}
	if c.old < len(c.pods) {
		return cmp.Or(c.oldShare, c.old)
	}
	if c.isBlueGreen() { // Argo keeps the stable ReplicaSet at the full count.
		return c.replicas
	}
	// Kubernetes first applies a change of replicas to the one active ReplicaSet. It tells such a change by this annotation.
	if set := c.replicaSetOf(c.oldPod); deployment.Spec.Paused || set != nil && set.Annotations[deploymentutil.DesiredReplicasAnnotation] != "" {
		return c.replicas
	}
	return c.old
}

// oldShareOf is the size of the old ReplicaSets once Kubernetes has shared a change of replicas among all that have pods.
// It is zero unless a rolling update is under way in the dump, and the replicas change.
func (l *loader) oldShareOf(w *workload) int {
	given, is := w.object().(*appsv1.Deployment)
	pods := l.running[w]
	if !is || w.oldPod == nil || w.currentPod == nil || !w.deployed().FromCluster || !deploymentutil.IsRollingUpdate(given) {
		return 0
	}
	deployed := w.deployed().Object.(*appsv1.Deployment)
	before := int(*deployed.Spec.Replicas + deploymentutil.MaxSurge(*deployed))
	if w.replicas == int(*deployed.Spec.Replicas) || before == 0 {
		return 0
	}

	scaled := *given
	scaled.Spec.Replicas = new(int32(w.replicas))
	allowed := w.replicas + int(deploymentutil.MaxSurge(scaled))
	share := func(size int) int { return int(math.Round(float64(size*allowed) / float64(before))) }
	current := pods.byRevision[revisionOf(w.currentPod)]
	old := pods.active - current
	if old > current { // The larger one takes what rounding leaves.
		return max(0, allowed-share(current))
	}
	return share(old)
}

// syncDeployment goes at once to where Kubernetes' alternate scaling up and down would stop: it keeps
// the old pods that the least availability needs, and makes the new ones that the surge allows.
func (m *Manager) syncDeployment(c *controller, given *appsv1.Deployment) {
	deployment := *given
	deployment.Spec.Replicas = new(int32(c.replicas))
	current := len(c.pods) - c.old
	surge := int(deploymentutil.MaxSurge(deployment))
	switch {
	case deployment.Spec.Paused && !c.deployed().FromCluster && len(c.replicaSets) == 0 && c.oldPod == nil && c.currentPod == nil:
		return // It has no ReplicaSet, and makes none.
	case deployment.Spec.Paused:
		c.oldWanted = min(c.oldWanted, c.replicas)
		surge = 0
	case c.isBlueGreen() && c.ready-c.oldReady < c.replicas:
		surge = c.oldWanted
	case deploymentutil.IsRollingUpdate(&deployment):
		available := int(deploymentutil.MinAvailable(&deployment))
		if slices.Contains(m.workloads.oneUnavailable, c.String()) {
			available = c.replicas - 1
		}
		c.oldWanted = min(c.oldWanted, max(0, available-(c.ready-c.oldReady)))
	default:
		c.oldWanted = 0
	}
	m.resize(c, oldPods, c.oldWanted)
	if c.leftBehind > 0 && current == 0 && c.rolls() && deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return // It waits until all old pods are gone.
	}
	allowedBySurge := max(current, c.replicas+surge-c.oldWanted)
	m.resize(c, currentPods, min(c.replicas, allowedBySurge))
}

// These say which pods resize acts on.
const (
	oldPods     = true
	currentPods = false
)

// resize does a ReplicaSet's work, for the old pods or the current ones.
func (m *Manager) resize(c *controller, old bool, wanted int) {
	missing := wanted - c.old
	if !old {
		missing = wanted - (len(c.pods) - c.old)
	}
	if missing < 0 && (old || !c.keepsSurplus) {
		m.deletePods(c.inDeletionOrder(old)[:-missing]...)
	} else if missing > 0 {
		for model := m.modelOf(c, old); missing > 0; missing-- {
			if !m.create(c, c.inFirstShortShard(model), "") {
				c.notCreated.Pods += missing - 1
				return
			}
		}
	}
}

// inDeletionOrder follows Kubernetes' ActivePodsWithRanks, which needs statuses that the store does not keep.
func (c *controller) inDeletionOrder(old bool) []*podState {
	type candidate struct {
		*podState
		revision, onSameNode int
		cost                 int32
	}
	onNode := make(map[string]int, len(c.pods))
	for _, p := range c.pods {
		onNode[p.pod.Spec.NodeName]++
	}
	candidates := make([]candidate, 0, len(c.pods))
	for _, p := range c.pods {
		if p.old != old {
			continue
		}
		next := candidate{podState: p, onSameNode: onNode[p.pod.Spec.NodeName], revision: slices.Index(c.oldRevisions, revisionOf(p.pod))}
		next.cost, _ = corehelper.GetDeletionCostFromPodAnnotations(p.pod.Annotations) // A bad value counts as 0.
		candidates = append(candidates, next)
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		if order := cmp.Or(a.stage()-b.stage(), b.revision-a.revision, cmp.Compare(a.cost, b.cost), b.onSameNode-a.onSameNode); order != 0 {
			return order
		}
		return leastFarFirst(a.podState, b.podState)
	})
	pods := make([]*podState, len(candidates))
	for i := range candidates {
		pods[i] = candidates[i].podState
	}
	return pods
}

// stage is 0 for a pending pod, 1 for a bound one and 2 for a ready one.
func (p *podState) stage() int {
	switch {
	case p.ready:
		return 2
	case p.pod.Spec.NodeName != "":
		return 1
	}
	return 0
}

// leastFarFirst follows Kubernetes' ActivePods.
func leastFarFirst(a, b *podState) int {
	return cmp.Or(a.stage()-b.stage(), newerFirst(a, b), b.sequence-a.sequence)
}

// newerFirst takes a pod with no creation time, such as one that a step made, for the newest.
func newerFirst(a, b *podState) int {
	first := a.pod.CreationTimestamp.Time
	second := b.pod.CreationTimestamp.Time
	if first.IsZero() || second.IsZero() {
		return first.Compare(second)
	}
	return second.Compare(first)
}
