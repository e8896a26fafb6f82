package controllers

import (
	"strconv"

	"k8s.io/apimachinery/pkg/types"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Withheld are the pods that an OrderedReady StatefulSet has yet to make, behind one that is not ready.
type Withheld struct {
	// Workload and Pods are namespace/name.
	Workload string
	Pods     []string
	// Behind names the pod that is not ready.
	Behind types.NamespacedName
}

// KeepOrder is for a run in which pods become ready. Without it, an OrderedReady StatefulSet makes
// its missing pods together, so that a single loop sees them all.
func (m *Manager) KeepOrder() { m.keepsOrder = true }

// KeepsPending reports whether a pending pod of the dump stays when its StatefulSet gets another template.
func (ws *Workloads) KeepsPending(pod *v1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil || ws.store.Find("", "Pod", pod.Namespace, pod.Name) == nil {
		return false
	}
	w := ws.workloadOf(pod.Namespace, owner)
	if w == nil {
		return false
	}
	set, is := w.object().(*appsv1.StatefulSet)
	if !is || set.Spec.UpdateStrategy.Type == kube.RecreateStatefulSet {
		return false
	}
	return set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement || set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
}

// AheadOfTurn names the pods that the steps have made, and that KeepOrder would have withheld.
func (m *Manager) AheadOfTurn() []*v1.Pod { return m.aheadOfTurn }

// Withheld is as of the last Step.
func (m *Manager) Withheld() []Withheld {
	var list []Withheld
	for _, c := range m.controllers {
		if withheld := c.withheld; len(withheld.Pods) > 0 {
			withheld.Workload = c.String()
			list = append(list, withheld)
		}
	}
	return list
}

// createReplicas makes the missing ones. Under OrderedReady, each waits until all before it are ready.
func (m *Manager) createReplicas(c *controller, set *appsv1.StatefulSet, replicas []replica) {
	ordered := set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
	c.held = 0
	c.withheld = Withheld{}
	for _, r := range replicas {
		old := r.held && c.oldPod != nil
		missing := r.podState == nil || r.gone
		early := c.withheld.Behind.Name != ""
		switch {
		case !missing:
			if r.held && r.old {
				c.held++
			}
		case early && m.keepsOrder:
			c.withheld.Pods = append(c.withheld.Pods, c.namespace+"/"+c.replicaName(r.ordinal))
		case m.createReplica(c, set, r.ordinal, old):
			if old {
				c.held++
			}
			if early {
				m.aheadOfTurn = append(m.aheadOfTurn, c.pods[len(c.pods)-1].pod)
			}
		}
		if ordered && !early && (missing || !r.ready) {
			c.withheld.Behind = types.NamespacedName{Namespace: c.namespace, Name: c.replicaName(r.ordinal)}
			if !missing {
				c.withheld.Behind.Name = r.pod.Name
			}
		}
	}
}

func (c *controller) replicaName(ordinal int) string { return c.name + "-" + strconv.Itoa(ordinal) }

// WhyUnready says, of a cluster at rest, what keeps a pod from being ready. It is empty if nothing shows why.
func (m *Manager) WhyUnready(name types.NamespacedName) string {
	switch p := m.named(name); {
	case p == nil:
		return ""
	case p.pod.Spec.NodeName == "":
		return "it has no node"
	case m.isUnreachable(p.pod):
		return "its node is unreachable"
	case objects.Failure(p.pod) != "":
		return "it is in " + objects.Failure(p.pod)
	default:
		return m.whyNotStarting(p)
	}
}
