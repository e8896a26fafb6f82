//go:build kubernetes1.36

package scheduler

import (
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-base/featuregate"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
)

// What is particular to Kubernetes 1.36. kubernetes137.go says what each is for.
var (
	leadingFilters     = []string{names.NodeUnschedulable, names.NodeName, names.TaintToleration}
	standardPreFilters = laterFilters
	newerGates         []featuregate.Feature
)

// keepsAllDevicesDistinct follows a fault of this allocator: it compares a device with only the last of each request, so counting proves nothing.
const keepsAllDevicesDistinct = false

// reachesEveryNamespace follows a fault of this InterPodAffinity: it also tries a pod's own namespace selectors on no labels at all.
func reachesEveryNamespace(selector labels.Selector) bool { return selector.Matches(labels.Set(nil)) }

func (s *bindState) selectVictims(c *cycle, node fwk.NodeInfo, _ []fwk.PodInfo, budgets []*policyv1.PodDisruptionBudget) ([]*v1.Pod, int, *fwk.Status) {
	return s.preemptionPlugin().SelectVictimsOnNode(s.ctx, c.state.Clone(), c.pod, node, budgets)
}
