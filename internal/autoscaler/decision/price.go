package decision

import (
	"math"

	"github.com/scaleupsim/scaleupsim/internal/diag"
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
func (l *loop) priceScore(c *Candidate) (float64, bool) {
	if c.Group.Info.PricePerHour == nil {
		l.record.Diagnostics.AddNew(diag.UnknownChoice.New(diag.NodeGroup(c.Group.ID),
			"node group %s has no pricePerHour, so the price expander never picks it", c.Group.ID))
		return 0, false
	}
	// A small pod on both sides keeps tiny requests from swinging the ratio.
	stabilizer := usage{milliCPU: 500, memory: 500 << 20}.price()
	ratio := (*c.Group.Info.PricePerHour*float64(c.NodeCount) + stabilizer) / (c.requested.price() + stabilizer)

	node := c.Group.Template.Node
	gpus := l.view.gpus
	if _, accelerated := gpus.typeOf(node); accelerated || gpus.count(node.Status.Allocatable) > 0 {
		return gpuUnfitness * ratio, true
	}
	cores := float64(max(1, node.Status.Capacity.Cpu().MilliValue())) / 1000
	preferred := preferredCores(l.view.nodes.schedulable)
	unfitness := max(cores/preferred, preferred/cores)
	// The larger the scale-up, the less the size of each node matters.
	return (1 + (unfitness-1)*(1-math.Tanh(float64(c.NodeCount-1)/15))) * ratio, true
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
