package explain

import (
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

func (p *pendingPod) volumes(objection *scheduler.Rejection, node *NewNode) []Obstacle {
	var found []Obstacle
	if objection.Plugin == names.NodeVolumeLimits {
		found = p.attachLimits(objection, node)
	}
	claims := claimNames(p.Pod)
	for _, name := range claims {
		switch claim := p.loop.volumeClaims.get(p.Namespace, name); {
		case claim == nil:
			found = append(found, fact("its claim %s is not in the input", name)...)
		case claim.DeletionTimestamp != nil:
			found = append(found, fact("its claim %s is being deleted", name)...)
		case objection.Plugin == names.VolumeRestrictions:
			found = append(found, p.otherUserOf(claim)...)
		case objection.Plugin == names.NodeVolumeLimits:
		case claim.Spec.VolumeName != "":
			found = append(found, p.boundVolume(objection.Plugin, claim, node)...)
		case objection.Plugin == names.VolumeBinding:
			found = append(found, p.unboundClaim(claim, node)...)
		}
	}
	if len(found) == 0 && len(claims) > 0 {
		return fact("a new node cannot take its claims (%s): %s", words.Some(claims, 4), strings.Join(objection.Messages, ", "))
	}
	return found
}

func claimNames(pod *v1.Pod) []string {
	var claims []string
	for i := range pod.Spec.Volumes {
		if v := &pod.Spec.Volumes[i]; v.PersistentVolumeClaim != nil {
			claims = append(claims, v.PersistentVolumeClaim.ClaimName)
		} else if v.Ephemeral != nil {
			claims = append(claims, ephemeral.VolumeClaimName(pod, v))
		}
	}
	return claims
}

func (p *pendingPod) otherUserOf(claim *v1.PersistentVolumeClaim) []Obstacle {
	if !slices.Contains(claim.Spec.AccessModes, v1.ReadWriteOncePod) {
		return nil
	}
	for _, other := range p.loop.boundPods().byNamespace[p.Namespace] {
		if slices.Contains(claimNames(other.pod), claim.Name) {
			return fact("its claim %s is ReadWriteOncePod, and pod %s has it", claim.Name, kube.Key(other.pod))
		}
	}
	return nil
}

var zoneLabels = []string{v1.LabelTopologyZone, v1.LabelTopologyRegion, v1.LabelFailureDomainBetaZone, v1.LabelFailureDomainBetaRegion}

func (p *pendingPod) boundVolume(plugin string, claim *v1.PersistentVolumeClaim, node *NewNode) []Obstacle {
	bound := p.loop.volumes.get("", claim.Spec.VolumeName)
	if bound == nil {
		return fact("its claim %s names the volume %s, which is not in the input", claim.Name, claim.Spec.VolumeName)
	}
	var required terms
	if plugin == names.VolumeZone {
		required = terms{nil}
		for _, key := range zoneLabels {
			if zones, has := bound.Labels[key]; has {
				required[0] = append(required[0], oneOf(key, strings.Split(zones, "__")...))
			}
		}
	} else if bound.Spec.NodeAffinity != nil {
		required = termsOf(bound.Spec.NodeAffinity.Required)
	}
	return node.mismatches(fmt.Sprintf("its volume %s (claim %s) needs", bound.Name, claim.Name), required)
}

func (p *pendingPod) unboundClaim(claim *v1.PersistentVolumeClaim, node *NewNode) []Obstacle {
	name := volume.GetPersistentVolumeClaimClass(claim)
	class := p.loop.storageClasses.get("", name)
	selected := claim.Annotations[volume.AnnSelectedNode]
	switch {
	case selected != "":
		return p.selectedNode(claim, selected)
	case name == "":
		found := fact("its claim %s is unbound and has no storage class", claim.Name)
		if like := p.loop.delayingClass(); like != "" && claim.Spec.StorageClassName == nil { // An empty name asks for no class.
			found[0].Remedies = []change.Change{{Action: change.SetStorageClass, Namespace: claim.Namespace, Value: like}}
		}
		return found
	case class == nil:
		found := fact("its claim %s is unbound, and its StorageClass %s is not in the input", claim.Name, name)
		if like := p.loop.delayingClass(); like != "" {
			found[0].Remedies = []change.Change{{Action: change.AddStorageClass, Key: name, Value: like}}
		}
		return found
	case !delays(class):
		return remediable(change.Change{Action: change.DelayBinding, Key: name},
			"its claim %s is unbound, and StorageClass %s binds at once instead of WaitForFirstConsumer", claim.Name, name)
	case class.Provisioner == volume.NotSupportedProvisioner:
		return fact("its claim %s finds no free volume for a new node, and StorageClass %s makes none", claim.Name, name)
	}
	allowed := make(terms, len(class.AllowedTopologies))
	for i, topology := range class.AllowedTopologies {
		for _, expression := range topology.MatchLabelExpressions {
			allowed[i] = append(allowed[i], oneOf(expression.Key, expression.Values...))
		}
	}
	return node.mismatches(fmt.Sprintf("StorageClass %s (claim %s) needs", name, claim.Name), allowed)
}

func (p *pendingPod) selectedNode(claim *v1.PersistentVolumeClaim, node string) []Obstacle {
	effect := "which allows no other node"
	if p.loop.record.Cluster.Nodes.Named(node) == nil {
		effect = "and that node is gone"
	}
	return remediable(change.Change{Action: change.UnselectNode, Namespace: claim.Namespace, Key: claim.Name},
		"its claim %s has the annotation %s: %s, %s", claim.Name, volume.AnnSelectedNode, node, effect)
}

func delays(class *storagev1.StorageClass) bool {
	return ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
}

// delayingClass names a StorageClass that makes a volume wherever the pod goes, if there is one.
func (l *loop) delayingClass() string {
	for _, class := range l.record.Cluster.StorageClasses.All() {
		if delays(class) && class.Provisioner != volume.NotSupportedProvisioner {
			return class.Name
		}
	}
	return ""
}

func (n *NewNode) mismatches(whoNeeds string, required terms) []Obstacle {
	var found []Obstacle
	for _, r := range required.unmet(n.Node) {
		found = append(found, n.mismatch(whoNeeds, r))
	}
	return found
}
