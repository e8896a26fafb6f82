package scheduler

import (
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

func emptyNodeInfo(object *v1.Node) *framework.NodeInfo {
	info := framework.NewNodeInfo()
	info.SetNode(object)
	return info
}

func (c *Cache) newNodeInfo(object *v1.Node, pods []*v1.Pod) *framework.NodeInfo {
	info := emptyNodeInfo(object)
	for _, pod := range pods {
		info.AddPodInfo(c.newPodInfo(pod))
	}
	return info
}

func (c *Cache) lazyNodeInfo(object *v1.Node, pods []*v1.Pod) *lazyInfo {
	return &lazyInfo{cache: c, object: object, pods: pods}
}

// lazyInfo is a sync.OnceValue in one allocation, since every change to a node makes one and few are ever asked.
type lazyInfo struct {
	cache  *Cache
	object *v1.Node
	pods   []*v1.Pod

	once sync.Once
	info *framework.NodeInfo
}

func (l *lazyInfo) get() *framework.NodeInfo {
	l.once.Do(func() { l.info = l.cache.newNodeInfo(l.object, l.pods) })
	return l.info
}

// newPodInfo ignores affinity terms that do not parse, as the scheduler does.
//
// Summing a pod's requests is most of the cost of a NodeInfo. A PodInfo caches
// that sum in a private field, so the fast engine copies one with equal requests.
func (c *Cache) newPodInfo(pod *v1.Pod) *framework.PodInfo {
	info, _ := framework.NewPodInfo(pod)
	if !c.fast {
		return info
	}
	summed := *c.summedLike(pod)
	summed.Pod = pod
	summed.RequiredAffinityTerms = info.RequiredAffinityTerms
	summed.RequiredAntiAffinityTerms = info.RequiredAntiAffinityTerms
	summed.PreferredAffinityTerms = info.PreferredAffinityTerms
	summed.PreferredAntiAffinityTerms = info.PreferredAntiAffinityTerms
	return &summed
}

// summedLike is read-only. It is of some pod with the same requests.
func (c *Cache) summedLike(pod *v1.Pod) *framework.PodInfo {
	key := string(fingerprint.Containers(make([]byte, 0, 128), pod))
	if known, found := c.podInfos.Load(key); found {
		return known.(*framework.PodInfo)
	}
	info := &framework.PodInfo{Pod: pod}
	info.CalculateResource()
	c.podInfos.Store(key, info)
	return info
}
