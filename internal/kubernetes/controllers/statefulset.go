package controllers

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// replica is one of a StatefulSet's numbered places. Its pod is nil if that is missing.
type replica struct {
	ordinal int
	*podState
	// held means that it is below the partition, and keeps the old revision.
	held bool
}

func (m *Manager) syncStatefulSet(c *controller, set *appsv1.StatefulSet) {
	replicas, surplus := m.replicasOf(c, set)
	unavailable := 0
	for _, r := range replicas {
		if r.podState == nil || !r.ready {
			unavailable++
		}
	}
	if c.old > 0 && set.Spec.UpdateStrategy.Type == kube.RecreateStatefulSet {
		m.deletePods(surplus...)
		m.rollStatefulSet(replicas, len(replicas))
	} else if unavailable == 0 || set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement { // OrderedReady waits for every replica.
		m.deletePods(surplus...)
		if c.rolls() {
			m.rollStatefulSet(replicas, maxUnavailableOf(set, c.replicas)-unavailable)
		}
	}
	m.createReplicas(c, set, replicas)
}

// rollStatefulSet deletes old pods from the highest ordinal down. One that is unavailable already takes nothing from the allowance.
func (m *Manager) rollStatefulSet(replicas []replica, allowance int) {
	for _, r := range slices.Backward(replicas) {
		if r.podState == nil || !r.old || r.held || r.ready && allowance <= 0 {
			continue
		}
		m.deletePods(r.podState)
		if r.ready {
			allowance--
		}
	}
}

func rollingUpdateOf(set *appsv1.StatefulSet) appsv1.RollingUpdateStatefulSetStrategy {
	return ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
}

func maxUnavailableOf(set *appsv1.StatefulSet, replicas int) int {
	most, _ := intstr.GetScaledValueFromIntOrPercent(rollingUpdateOf(set).MaxUnavailable, replicas, false) // An error means that there is none.
	return max(1, most)
}

// replicasOf lists the places in order, and the pods beyond them. An ordinal whose name another
// workload's pod has taken is passed over. A pod that is not named by an ordinal takes a place too.
func (m *Manager) replicasOf(c *controller, set *appsv1.StatefulSet) (replicas []replica, surplus []*podState) {
	byOrdinal := make(map[int]*podState, len(c.pods))
	prefix := c.name + "-"
	var unnumbered []*podState
	for _, p := range c.pods {
		if ordinal, err := strconv.Atoi(strings.TrimPrefix(p.pod.Name, prefix)); err == nil && byOrdinal[ordinal] == nil {
			byOrdinal[ordinal] = p
		} else if len(unnumbered) < c.replicas {
			unnumbered = append(unnumbered, p)
		} else {
			surplus = append(surplus, p)
		}
	}
	first := int(ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
	partition := int(ptr.Deref(rollingUpdateOf(set).Partition, 0))
	for ordinal := first; len(replicas) < c.replicas; ordinal++ {
		p := byOrdinal[ordinal]
		delete(byOrdinal, ordinal)
		if p == nil && m.named(types.NamespacedName{Namespace: c.namespace, Name: prefix + strconv.Itoa(ordinal)}) != nil {
			continue
		}
		if p == nil && len(unnumbered) > 0 {
			p = unnumbered[0]
			unnumbered = unnumbered[1:]
		}
		replicas = append(replicas, replica{ordinal, p, len(replicas) < partition})
	}
	for _, ordinal := range slices.Backward(slices.Sorted(maps.Keys(byOrdinal))) {
		surplus = append(surplus, byOrdinal[ordinal])
	}
	return replicas, append(surplus, unnumbered...)
}

// createReplica gives the pod its own labels and volumes, and makes the claims that are missing.
func (m *Manager) createReplica(c *controller, set *appsv1.StatefulSet, ordinal int, old bool) bool {
	model := m.modelOf(c, old)
	if model == nil {
		return false
	}
	name := c.replicaName(ordinal)
	pod := apiserver.WithLabels(model, labels.Set{appsv1.StatefulSetPodNameLabel: name, appsv1.PodIndexLabel: strconv.Itoa(ordinal)})
	pod.Spec.Volumes = slices.Clone(pod.Spec.Volumes)
	for _, template := range set.Spec.VolumeClaimTemplates {
		claim := template.Name + "-" + name
		pod.Spec.Volumes = append(
			slices.DeleteFunc(pod.Spec.Volumes, func(volume v1.Volume) bool { return volume.Name == template.Name }),
			v1.Volume{Name: template.Name, VolumeSource: v1.VolumeSource{PersistentVolumeClaim: &v1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}},
		)
		if !m.admitClaim(c, metav1.ObjectMeta{Namespace: pod.Namespace, Name: claim, Annotations: template.Annotations}, &template.Spec) {
			return false
		}
	}
	return m.create(c, pod, name)
}
