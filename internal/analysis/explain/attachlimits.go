package explain

import (
	"maps"
	"slices"
	"strings"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// attachLimits explains NodeVolumeLimits: a driver that a new node lacks, or more volumes than it can attach.
func (p *pendingPod) attachLimits(objection *scheduler.Rejection, node *NewNode) (found []Obstacle) {
	source := "its template"
	if node.copiedFrom != "" {
		source = "the CSINode of " + node.copiedFrom
	}
	if driver, missing := strings.CutSuffix(Said(objection), " CSI driver is not installed on the node"); missing {
		return p.missingDriver(driver, source, node)
	}
	counts := p.volumesByDriver()
	for _, driver := range slices.Sorted(maps.Keys(counts)) {
		if limit, limited := kube.AttachLimit(node.CSINode, driver); limited && counts[driver] > limit {
			found = append(found, remediable(change.Change{Action: change.RaiseAttachLimit, NodeGroup: node.group, Key: driver, To: counts[driver]},
				"it needs %s of %s; a new node attaches %d, says %s", words.Count(counts[driver], "volume"), driver, limit, source)...)
		}
	}
	return found
}

func (p *pendingPod) missingDriver(driver, source string, node *NewNode) []Obstacle {
	const needs = "CSIDriver %s has preventPodSchedulingIfMissing, and "
	remedy := change.Change{Action: change.DeclareCSIDriver, NodeGroup: node.group, Key: driver}
	aware := change.Change{Action: change.AwareOfCSINodes}
	var csiNode *storagev1.CSINode
	if node.copiedFrom != "" {
		remedy.Action = change.InstallCSIDriver
		csiNode = p.loop.csiNodes.get("", node.copiedFrom)
	} else if declared := p.loop.groups[node.group].Info.Template; declared != nil {
		csiNode = declared.CSINode
	}
	if p.loop.record.Flags.CSINodeAwareScheduling {
		return remediable(remedy, needs+"%s lacks that driver", driver, source)
	}
	found := remediable(aware, needs+"without --enable-csi-node-aware-scheduling no new node has a driver", driver)
	if kube.CSIDriverOf(csiNode, driver) == nil {
		found[0].Prerequisites = found[0].Remedies
		found[0].Remedies = []change.Change{remedy}
	}
	return found
}

// volumesByDriver counts the pod's claims. It leaves out in-tree volumes.
func (p *pendingPod) volumesByDriver() map[string]int {
	counts := map[string]int{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(claimNames(p.Pod)))) {
		claim := p.loop.volumeClaims.get(p.Namespace, name)
		if claim == nil {
			continue
		}
		if bound := p.loop.volumes.get("", claim.Spec.VolumeName); bound != nil && bound.Spec.CSI != nil {
			counts[bound.Spec.CSI.Driver]++
		} else if class := p.loop.storageClasses.get("", volume.GetPersistentVolumeClaimClass(claim)); bound == nil && class != nil {
			counts[class.Provisioner]++
		}
	}
	return counts
}
