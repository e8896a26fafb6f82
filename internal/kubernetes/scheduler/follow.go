package scheduler

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Follow takes in the cluster's changes since the last call. Earlier snapshots can then no longer be used.
func (c *Cache) Follow() {
	changes := c.cluster.ChangesSince(c.seen)
	for _, change := range changes {
		c.followObject(change)
	}
	for _, change := range changes {
		c.start = nil
		switch change.Object().(type) {
		case *v1.Node:
			c.nodeChanged(cluster.Of[*v1.Node](change))
		case *v1.Pod:
			before, after := cluster.Of[*v1.Pod](change)
			if before != nil {
				c.removePod(before)
			}
			if after != nil {
				c.addPod(after)
			}
		}
	}
	c.seen = c.cluster.Version()
}

// followObject is for all kinds but nodes and pods. Those are followed afterwards, since their counts depend on namespaces, claims and devices.
func (c *Cache) followObject(change cluster.Change) {
	switch object := change.Object().(type) {
	case *v1.Node, *v1.Pod, *v1.Service, *appsv1.ReplicaSet, *appsv1.StatefulSet:
		return
	case *resourceapi.ResourceClaim:
		c.devices.setClaim(object)
	case *resourceapi.ResourceSlice:
		wasNodeLocal := c.devices.nodeLocal
		c.devices.sliceChanged(cluster.Of[*resourceapi.ResourceSlice](change))
		if c.devices.nodeLocal != wasNodeLocal {
			c.forgetClasses()
		}
	case *resourceapi.DeviceClass:
		if !c.WithoutDeviceClasses {
			c.devices.setClass(object)
			c.forgetClasses()
		}
	case *v1.Namespace:
		c.groups.namespaces[object.Name] = object.Labels
		c.forgetClasses()
	default:
		c.volumes.follow(change)
	}
	c.otherChanges++
}

// Generation grows when answers about new nodes may have changed even for pods that depend on no other node.
func (c *Cache) Generation() int { return c.generation }

// forgetClasses drops what was worked out for pending pods.
func (c *Cache) forgetClasses() {
	c.generation++
	c.classes.byKey = map[string]*class{}
	c.batches = map[*v1.Pod]*batch{}
	c.lastBatches = nil
	c.ruledOut = nil
	c.groups.forgetMatches()
	c.counts.forget()
}

func (c *Cache) nodeChanged(before, after *v1.Node) {
	if after == nil {
		n := c.nodeNamed(before.Name)
		c.setIndex(n, absent)
		n.object = nil
		at := slices.Index(c.existing, n)
		c.existing = slices.Delete(c.existing, at, at+1)
		return
	}

	n := c.nodeNamed(after.Name)
	if before == nil {
		c.existing = append(c.existing, n)
	}
	was := *n
	c.setObject(n, after)
	n.reopened = n.reopened || mayTakeMore(before, after)
	if n.index == absent || !c.fast {
		return
	}
	c.describe(n)
	if !c.counts.countsAlike(&was, n) {
		c.countNode(&was, -1)
		c.countNode(n, 1)
	}
}

// mayTakeMore is false for a node that has gone, or has only been tainted or cordoned.
func mayTakeMore(before, after *v1.Node) bool {
	if before == nil || after == nil {
		return after != nil
	}
	lost := func(taint v1.Taint) bool { return !slices.Contains(after.Spec.Taints, taint) }
	if slices.ContainsFunc(before.Spec.Taints, lost) || before.Spec.Unschedulable && !after.Spec.Unschedulable {
		return true
	}
	return !kube.IsCopy(&before.ObjectMeta, &after.ObjectMeta) || !kube.IsCopy(&before.Status, &after.Status)
}

func (c *Cache) addPod(pod *v1.Pod) {
	n := c.nodeUnder(pod)
	if n == nil {
		return
	}
	n.pods = append(n.pods, pod)
	c.chargeNode(n, pod, 1)
	c.pods.add(pod, n)
	terms := c.groups.addTermsOf(pod, n)
	if n.index != absent {
		c.counts.countPod(pod, terms, n, 1)
	}
}

func (c *Cache) removePod(pod *v1.Pod) {
	n := c.nodeUnder(pod)
	if n == nil {
		return
	}
	at := slices.Index(n.pods, pod)
	n.pods = slices.Delete(n.pods, at, at+1)
	c.chargeNode(n, pod, -1)
	terms := c.groups.termsOf(pod)
	c.pods.remove(pod, terms)
	if n.index != absent {
		c.counts.countPod(pod, terms, n, -1)
	}
	n.reopened = true
}

// chargeNode takes 1 for a pod that came, and -1 for one that went. A pod with claims also counts among the otherChanges.
func (c *Cache) chargeNode(n *baseNode, pod *v1.Pod, pods int) {
	if kube.HasSchedulingVolume(&pod.Spec) || len(pod.Spec.ResourceClaims) > 0 { // Those may serve a pod on any node.
		c.otherChanges++
	}
	if n.object == nil {
		return
	}
	n.info = nil
	n.departing = nil
	if c.fast {
		n.charge(pod, c.lastHeld.by(pod), pods)
	}
}
