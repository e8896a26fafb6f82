//go:build !kubernetes1.36

package scheduler

import (
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-base/featuregate"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/features"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	"k8s.io/kubernetes/pkg/scheduler/framework/preemption"
)

// What is particular to Kubernetes 1.37, the version in go.mod.
var (
	leadingFilters     = []string{names.NodeName, names.NodeUnschedulable, names.TaintToleration}
	standardPreFilters = standardFilters
	// newerGates must be off, like those of standardGates that are.
	newerGates = []featuregate.Feature{features.InterPodAffinityHostnameFastPath, features.InPlacePodVerticalScalingSchedulerPreemption}
)

// keepsAllDevicesDistinct means that under a distinctAttribute, no two devices share a value.
const keepsAllDevicesDistinct = true

func (l nodeLister) HavePodsWithRequiredNonHostScopedAntiAffinityList() ([]fwk.NodeInfo, error) {
	return l.having(fwk.NodeInfo.GetPodsWithRequiredNonHostScopedAntiAffinity), nil
}

func (*listers) CompositePodGroups() fwk.CompositePodGroupLister {
	return noGangsLike(fwk.CompositePodGroupLister.Get)
}

func (*listers) CompositePodGroupStates() fwk.CompositePodGroupStateLister {
	return noGangs[fwk.CompositePodGroupState]{}
}

func reachesEveryNamespace(selector labels.Selector) bool { return selector.Empty() }

func (s *bindState) selectVictims(c *cycle, node fwk.NodeInfo, lower []fwk.PodInfo, budgets []*policyv1.PodDisruptionBudget) ([]*v1.Pod, int, *fwk.Status) {
	victims := make([]*preemption.DomainVictim, len(lower))
	for i, pod := range lower {
		victims[i] = &preemption.DomainVictim{Victim: preemption.NewPodVictim(pod, nil, nil)}
	}
	return s.preemptionPlugin().SelectVictimsOnNode(s.ctx, c.state.Clone(), c.pod, node, victims, budgets)
}
