package orchestrator

import (
	"math"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// What a pod's requests are worth each hour. Upstream asks the cloud provider; these are our defaults.
const (
	pricePerCore = 0.033
	pricePerGiB  = 0.0045
	pricePerGPU  = 0.70
)

// gpuUnfitness keeps GPU nodes for the pods that fit nothing else.
const gpuUnfitness = 1000

func (u usage) price() float64 {
	return u.milliCPU/1000*pricePerCore + u.memory/(1<<30)*pricePerGiB + u.gpus*pricePerGPU
}

// priceScore is what the nodes cost for what the pods are worth, raised for nodes of the wrong size for this cluster.
func (s *simulation) priceScore(c *candidate) (float64, bool) {
	if c.info.PricePerHour == nil {
		s.warnf("node group %s has no pricePerHour, so the price expander never picks it", c.id)
		return 0, false
	}
	// A small pod on both sides keeps tiny requests from swinging the ratio.
	steadying := usage{milliCPU: 500, memory: 500 << 20}.price()
	ratio := (*c.info.PricePerHour*float64(c.nodeCount) + steadying) / (c.requested.price() + steadying)

	node := c.template.Node
	if _, accelerated := kube.Accelerator(node); accelerated || kube.GPUs(node.Status.Allocatable) > 0 {
		return gpuUnfitness * ratio, true
	}
	cores, preferred := float64(max(1, node.Status.Capacity.Cpu().MilliValue()))/1000, preferredCores(s.nodes.schedulable)
	unfitness := max(cores/preferred, preferred/cores)
	// The larger the scale-up, the less the size of each node matters.
	return (1 + (unfitness-1)*(1-math.Tanh(float64(c.nodeCount-1)/15))) * ratio, true
}

func preferredCores(clusterSize int) float64 {
	cores := 1.0
	for _, upTo := range []int{2, 6, 20, 60, 200} {
		if clusterSize > upTo {
			cores *= 2
		}
	}
	return cores
}
