package scheduler

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// requestedInfos has, by node, a view with the sums of its pods' requests and without the pods.
// That is all that a node's own scores read, and unlike a whole view it can lose a pod.
type requestedInfos []*framework.NodeInfo

func (r *requestedInfos) on(s *Snapshot, node int) *framework.NodeInfo {
	*r = withIndex(*r, node)
	if (*r)[node] == nil {
		(*r)[node] = emptyNodeInfo(s.nodes[node].object)
		for _, pod := range s.nodes[node].pods {
			r.add(s.cache, node, pod, 1)
		}
	}
	return (*r)[node]
}

// add takes 1 for a pod that came, and -1 for one that went.
func (r *requestedInfos) add(c *Cache, node int, pod *v1.Pod, change int64) {
	if node >= len(*r) || (*r)[node] == nil {
		return
	}
	info := (*r)[node]
	held, nonZero := c.scoredRequests(pod)
	info.Requested.MilliCPU += change * held.MilliCPU
	info.Requested.Memory += change * held.Memory
	info.Requested.EphemeralStorage += change * held.EphemeralStorage
	for name, value := range held.ScalarResources {
		info.Requested.AddScalar(name, change*value)
	}
	info.NonZeroRequested.MilliCPU += change * nonZero.MilliCPU
	info.NonZeroRequested.Memory += change * nonZero.Memory
}

// scoredRequests are what a pod holds, and its CPU and memory with the scheduler's defaults for a container that asks for none.
func (c *Cache) scoredRequests(pod *v1.Pod) (held, nonZero framework.Resource) {
	if kube.HasPlainRequests(pod) {
		held = *c.lastHeld.by(pod)
		if held.MilliCPU > 0 && held.Memory > 0 {
			return held, held
		}
	}
	summed := c.summedLike(pod).CalculateResource()
	held = framework.Resource{
		MilliCPU:         summed.Resource.GetMilliCPU(),
		Memory:           summed.Resource.GetMemory(),
		EphemeralStorage: summed.Resource.GetEphemeralStorage(),
		ScalarResources:  summed.Resource.GetScalarResources(),
	}
	return held, framework.Resource{MilliCPU: summed.Non0CPU, Memory: summed.Non0Mem}
}

func (r *requestedInfos) forget(node int) {
	if node < len(*r) {
		(*r)[node] = nil
	}
}
