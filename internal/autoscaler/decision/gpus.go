package decision

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// laterGPUs are the resources that older releases do not take for GPUs.
var laterGPUs = map[v1.ResourceName]releases.Feature{
	"amd.com/gpu": releases.AMDAndGaudiGPUs, "habana.ai/gaudi": releases.AMDAndGaudiGPUs, "gpu.intel.com/xe": releases.IntelGPUs,
}

// gpuRules is how one release on one provider recognises GPUs.
type gpuRules struct {
	provider releases.Provider
	unknown  []v1.ResourceName
}

func newGPURules(provider releases.Provider, release releases.Release) *gpuRules {
	rules := &gpuRules{provider: provider}
	for name, feature := range laterGPUs {
		if !release.Has(feature) {
			rules.unknown = append(rules.unknown, name)
		}
	}
	return rules
}

func (g *gpuRules) typeOf(node *v1.Node) (string, bool) { return g.provider.GPUType(node.Labels) }

func (g *gpuRules) count(list v1.ResourceList) int64 { return kube.GPUs(list, g.unknown...) }

// areDevices reports whether the provider knows the node's GPUs to be no extended resource.
func (g *gpuRules) areDevices(node *v1.Node) bool {
	return node.Labels[g.provider.DriverLabel] == "true"
}

// awaited reports whether the node is labelled as having GPUs, and offers none yet.
// Under an unknown provider, a node that has published devices is taken to offer them that way.
func (g *gpuRules) awaited(node *v1.Node, hasDevices bool) bool {
	_, accelerated := g.typeOf(node)
	return accelerated && g.count(node.Status.Allocatable) == 0 && !g.areDevices(node) && (g.provider.Known || !hasDevices)
}
