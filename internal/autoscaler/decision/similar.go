package decision

import (
	"iter"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// Labels that differ between groups that are meant to be balanced.
var placementLabels = []string{
	v1.LabelHostname, v1.LabelTopologyZone, v1.LabelTopologyRegion, v1.LabelFailureDomainBetaZone, v1.LabelFailureDomainBetaRegion,
	"kops.k8s.io/instancegroup", "beta.kubernetes.io/fluentd-ds-ready",
	"cluster-autoscaler.kubernetes.io/template-node", // Upstream has it on every template, and we only on those from a snapshot.
}

// Mismatch is a label or a resource in which two templates differ too much to balance.
type Mismatch struct {
	// What is "label", "capacity", "allocatable" or "free".
	What, Name string
	// InA and InB are a string for a label and a resource.Quantity otherwise, or nil where it is missing.
	InA, InB any
}

func (o *Options) areSimilar(a, b *scheduler.Template) bool {
	for range Mismatches(o, a, b) {
		return false
	}
	return true
}

// Mismatches yields all that keeps two templates from balancing.
func Mismatches(o *Options, a, b *scheduler.Template) iter.Seq[Mismatch] {
	return func(yield func(Mismatch) bool) {
		if len(o.BalancingLabels) > 0 {
			compareLabels(a.Node.Labels, b.Node.Labels, o.BalancingLabels, yield)
			return
		}
		provider := o.provider()
		if slices.ContainsFunc(provider.PoolLabels, func(key string) bool { return a.Node.Labels[key] != "" && a.Node.Labels[key] == b.Node.Labels[key] }) {
			return
		}
		mayDiffer := func(key string) bool {
			return slices.Contains(placementLabels, key) || slices.Contains(provider.IgnoredLabels, key) || slices.Contains(o.BalancingIgnoredLabels, key)
		}
		allocatable := *o.AllocatableDifferenceRatio
		free := *o.FreeDifferenceRatio
		if compareResources("capacity", a.Node.Status.Capacity, b.Node.Status.Capacity, *o.MemoryDifferenceRatio, 0, yield) &&
			compareResources("allocatable", a.Node.Status.Allocatable, b.Node.Status.Allocatable, allocatable, allocatable, yield) &&
			compareResources("free", freeOn(a), freeOn(b), free, free, yield) {
			compareLabels(a.Node.Labels, b.Node.Labels, slices.DeleteFunc(kube.KeysOfBoth(a.Node.Labels, b.Node.Labels), mayDiffer), yield)
		}
	}
}

func compareLabels(a, b map[string]string, keys []string, yield func(Mismatch) bool) {
	for _, key := range keys {
		inA, hasA := a[key]
		inB, hasB := b[key]
		if (!hasA || !hasB || inA != inB) && !yield(Mismatch{"label", key, orNil(inA, hasA), orNil(inB, hasB)}) {
			return
		}
	}
}

// compareResources returns false once yield has.
func compareResources(what string, a, b v1.ResourceList, memoryRatio, otherRatio float64, yield func(Mismatch) bool) bool {
	for _, name := range kube.KeysOfBoth(a, b) {
		inA, hasA := a[name]
		inB, hasB := b[name]
		x := float64(inA.MilliValue())
		y := float64(inB.MilliValue())
		ratio := otherRatio
		if name == v1.ResourceMemory {
			ratio = memoryRatio
		}
		differ := !hasA || !hasB || max(x, y)-min(x, y) > max(x, y)*ratio
		if differ && !yield(Mismatch{what, string(name), orNil(inA, hasA), orNil(inB, hasB)}) {
			return false
		}
	}
	return true
}

func orNil[T any](value T, present bool) any {
	if !present {
		return nil
	}
	return value
}

// freeOn covers the three standard resources, and any other that the template's pods ask for.
func freeOn(template *scheduler.Template) v1.ResourceList {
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
