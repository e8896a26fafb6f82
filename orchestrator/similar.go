package orchestrator

import (
	"cmp"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// Labels that differ between groups that are meant to be balanced.
var placementLabels = []string{
	v1.LabelHostname, v1.LabelTopologyZone, v1.LabelTopologyRegion, v1.LabelFailureDomainBetaZone, v1.LabelFailureDomainBetaRegion,
	"kops.k8s.io/instancegroup", "beta.kubernetes.io/fluentd-ds-ready",
}

// difference names the first label or resource that keeps two templates from balancing. It is empty if they are similar.
func (o *Options) difference(a, b *simulator.Template) string {
	if len(o.BalancingLabels) > 0 {
		return labelDifference(a.Node.Labels, b.Node.Labels, o.BalancingLabels)
	}
	capacityRatio := func(name v1.ResourceName) float64 {
		if name == v1.ResourceMemory {
			return o.memoryRatio()
		}
		return 0
	}
	compared := slices.DeleteFunc(keysOfBoth(a.Node.Labels, b.Node.Labels), func(key string) bool {
		return slices.Contains(placementLabels, key) || slices.Contains(o.BalancingIgnoredLabels, key)
	})
	return cmp.Or(
		resourceDifference("capacity", a.Node.Status.Capacity, b.Node.Status.Capacity, capacityRatio),
		resourceDifference("allocatable", a.Node.Status.Allocatable, b.Node.Status.Allocatable, func(v1.ResourceName) float64 { return o.allocatableRatio() }),
		resourceDifference("free", freeOn(a), freeOn(b), func(v1.ResourceName) float64 { return o.freeRatio() }),
		labelDifference(a.Node.Labels, b.Node.Labels, compared),
	)
}

func labelDifference(a, b map[string]string, keys []string) string {
	for _, key := range keys {
		inA, hasA := a[key]
		inB, hasB := b[key]
		if !hasA || !hasB || inA != inB {
			return "label " + key
		}
	}
	return ""
}

func resourceDifference(what string, a, b v1.ResourceList, tolerance func(v1.ResourceName) float64) string {
	for _, name := range keysOfBoth(a, b) {
		inA, hasA := a[name]
		inB, hasB := b[name]
		x, y := float64(inA.MilliValue()), float64(inB.MilliValue())
		if !hasA || !hasB || max(x, y)-min(x, y) > max(x, y)*tolerance(name) {
			return what + " " + string(name)
		}
	}
	return ""
}

// freeOn covers the three standard resources, and any other that the template's pods ask for.
func freeOn(template *simulator.Template) v1.ResourceList {
	allocatable := template.Node.Status.Allocatable
	free := v1.ResourceList{}
	for _, name := range []v1.ResourceName{v1.ResourceCPU, v1.ResourceMemory, v1.ResourceEphemeralStorage} {
		free[name] = allocatable[name].DeepCopy()
	}
	for _, pod := range template.Pods {
		for name, amount := range kube.Requests(pod) {
			left, counted := free[name]
			if !counted {
				left = allocatable[name].DeepCopy()
			}
			left.Sub(amount)
			free[name] = left
		}
	}
	return free
}

func keysOfBoth[M ~map[K]V, K cmp.Ordered, V any](a, b M) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
