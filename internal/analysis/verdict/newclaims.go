package verdict

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/volumes"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// examineNewClaims is for a pod that waits here for a volume which a real cluster makes as soon as it is claimed.
func (q *inquiry) examineNewClaims(workload string, pod *v1.Pod) {
	if q.history.End != timeline.AfterOneLoop || q.source.Workloads == nil || q.dumped(pod) != nil {
		return
	}
	for i := range pod.Spec.Volumes {
		own := claimOfVolume(pod, &pod.Spec.Volumes[i])
		if q.isProvisionedAtOnce(own) {
			q.diagnostics.Add(diag.VolumeToCome.New(diag.Workload(workload),
				"%s gets its volume at once, and one loop does not tell where; add --until-stable", own))
			return
		}
	}
}

// claimOfVolume has no name for a volume that needs no claim.
func claimOfVolume(pod *v1.Pod, volume *v1.Volume) reference {
	claim := reference{kind: "PersistentVolumeClaim", namespace: pod.Namespace}
	if volume.PersistentVolumeClaim != nil {
		claim.name = volume.PersistentVolumeClaim.ClaimName
	} else if volume.Ephemeral != nil {
		claim.name = ephemeral.VolumeClaimName(pod, volume)
	}
	return claim
}

// isProvisionedAtOnce is false for a claim of the dump, which has had its chance.
func (q *inquiry) isProvisionedAtOnce(r reference) bool {
	claim := q.claims()[r]
	if claim == nil || claim.Spec.VolumeName != "" || q.has(r) && q.find(r).Deployed().FromCluster {
		return false
	}
	state := q.history.Last.Cluster
	return volumes.BindsAtOnce(state, claim) && volumes.HasProvisioner(state, claim)
}
