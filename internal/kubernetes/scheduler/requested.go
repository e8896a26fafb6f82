package scheduler

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework"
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
	held := c.summedLike(pod).CalculateResource()
	info.Requested.MilliCPU += change * held.Resource.GetMilliCPU()
	info.Requested.Memory += change * held.Resource.GetMemory()
	info.Requested.EphemeralStorage += change * held.Resource.GetEphemeralStorage()
	for name, value := range held.Resource.GetScalarResources() {
		info.Requested.AddScalar(name, change*value)
	}
	info.NonZeroRequested.MilliCPU += change * held.Non0CPU
	info.NonZeroRequested.Memory += change * held.Non0Mem
}

func (r *requestedInfos) forget(node int) {
	if node < len(*r) {
		(*r)[node] = nil
	}
}
