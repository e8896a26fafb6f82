package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/component-helpers/storage/ephemeral"
	v1helper "k8s.io/kubernetes/pkg/apis/core/v1/helper"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/volumebinding"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// volumeRule is what the four volume plugins ask of a node, for volumes of which they ask no more
// than its labels and its attach limit. Pods whose volumes ask the same share one.
type volumeRule struct {
	// id counts from 1.
	id int
	// bound has the node affinity of each bound volume, and provisioned the topologies that each new claim's class allows.
	bound       []*nodeaffinity.NodeSelector
	provisioned [][]v1.TopologySelectorTerm
	// claims is at least how many volumes would be attached.
	claims int
	// exclusive means that a claim admits one pod only.
	exclusive bool
	// namesHosts means that the copies of one template may get different verdicts.
	namesHosts bool
}

func (r *volumeRule) meetsBound(node *v1.Node) bool {
	return !slices.ContainsFunc(r.bound, func(selector *nodeaffinity.NodeSelector) bool { return !selector.Match(node) })
}

func (r *volumeRule) meetsProvisioned(node *v1.Node) bool {
	return !slices.ContainsFunc(r.provisioned, func(terms []v1.TopologySelectorTerm) bool {
		return !v1helper.MatchTopologySelectorTerms(terms, node.Labels)
	})
}

// reaches is VolumeBinding's verdict. It is true for a nil rule, which says nothing.
func (s *Snapshot) reaches(r *volumeRule, index int) bool {
	if r == nil {
		return true
	}
	node := s.labelledAs(r, index)
	return r.meetsBound(node) && r.meetsProvisioned(node)
}

var (
	boundElsewhere       = rejectionBy(names.VolumeBinding, string(volumebinding.ErrReasonNodeConflict))
	provisionedElsewhere = rejectionBy(names.VolumeBinding, string(volumebinding.ErrReasonBindConflict))
	bothElsewhere        = rejectionBy(names.VolumeBinding, slices.Concat(boundElsewhere.Messages, provisionedElsewhere.Messages)...)
)

func (s *Snapshot) volumeRejection(r *volumeRule, index int) *Rejection {
	node := s.labelledAs(r, index)
	bound := r.meetsBound(node)
	provisioned := r.meetsProvisioned(node)
	switch {
	case bound && provisioned:
		return nil
	case bound:
		return provisionedElsewhere
	case provisioned:
		return boundElsewhere
	}
	return bothElsewhere
}

// labelledAs has the labels that a rule reads of a node.
func (s *Snapshot) labelledAs(r *volumeRule, index int) *v1.Node {
	n := &s.nodes[index]
	if r.namesHosts && n.template != nil {
		return n.template.node(s.nodeName(index))
	}
	return n.object
}

// onlyRuleDecides reports whether the plugins have nothing to add for a pod on a node that is within its attach limit.
func (s *session) onlyRuleDecides(r *volumeRule, class *class, pod *v1.Pod) bool {
	if r == nil || !class.onlyVolumes {
		return false
	}
	if r.exclusive {
		for claim := range namedVolumeClaims(pod) {
			if s.volumeInUse(claim) {
				return false
			}
		}
	}
	return true
}

// surelyAttaches is false if only NodeVolumeLimits can tell. It counts the volumes of all drivers against the lowest limit.
func (s *Snapshot) surelyAttaches(claims, index int) bool {
	n := &s.nodes[index]
	var csiNode *storagev1.CSINode
	if n.template != nil {
		csiNode = n.template.CSINode
	} else {
		csiNode = s.cache.cluster.CSINodes.Named(n.object.Name)
		claims += s.cache.volumes.attachedTo(n.object.Name)
	}
	if csiNode == nil {
		return true
	}
	for _, pod := range s.PodsOn(index) {
		for i := range pod.Spec.Volumes {
			volume := &pod.Spec.Volumes[i]
			if volume.Ephemeral != nil && s.isAnotherPods(pod, volume) {
				return false // The plugin fails on it.
			}
			if kube.AffectsScheduling(volume) {
				claims++
			}
		}
	}
	return !slices.ContainsFunc(csiNode.Spec.Drivers, func(driver storagev1.CSINodeDriver) bool {
		return driver.Allocatable != nil && driver.Allocatable.Count != nil && claims > int(*driver.Allocatable.Count)
	})
}

func (s *Snapshot) isAnotherPods(pod *v1.Pod, volume *v1.Volume) bool {
	claim := s.cache.cluster.PersistentVolumeClaims.Get(claimName(pod, volume))
	return claim != nil && ephemeral.VolumeIsForPod(pod, claim) != nil
}
