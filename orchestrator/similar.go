package orchestrator

import (
	"cmp"
	"iter"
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

// mismatch is a label or a resource in which two templates differ too much to balance.
type mismatch struct {
	// what is "label", "capacity", "allocatable" or "free".
	what, name string
	// inA and inB are a string for a label and a resource.Quantity otherwise, or nil where it is missing.
	inA, inB any
}

// difference names the first label or resource that keeps two templates from balancing. It is empty if they are similar.
func (o *Options) difference(a, b *simulator.Template) string {
	for m := range o.mismatches(a, b) {
		return m.what + " " + m.name
	}
	return ""
}

func (o *Options) mismatches(a, b *simulator.Template) iter.Seq[mismatch] {
	return func(yield func(mismatch) bool) {
		if len(o.BalancingLabels) > 0 {
			compareLabels(a.Node.Labels, b.Node.Labels, o.BalancingLabels, yield)
			return
		}
		capacityRatio := func(name v1.ResourceName) float64 {
			if name == v1.ResourceMemory {
				return o.memoryRatio()
			}
			return 0
		}
		allocatableRatio := func(v1.ResourceName) float64 { return o.allocatableRatio() }
		freeRatio := func(v1.ResourceName) float64 { return o.freeRatio() }
		if compareResources("capacity", a.Node.Status.Capacity, b.Node.Status.Capacity, capacityRatio, yield) &&
			compareResources("allocatable", a.Node.Status.Allocatable, b.Node.Status.Allocatable, allocatableRatio, yield) &&
			compareResources("free", freeOn(a), freeOn(b), freeRatio, yield) {
			compareLabels(a.Node.Labels, b.Node.Labels, slices.DeleteFunc(keysOfBoth(a.Node.Labels, b.Node.Labels), o.mayDiffer), yield)
		}
	}
}

func (o *Options) mayDiffer(label string) bool {
	return slices.Contains(placementLabels, label) || slices.Contains(o.BalancingIgnoredLabels, label)
}

func compareLabels(a, b map[string]string, keys []string, yield func(mismatch) bool) {
	for _, key := range keys {
		inA, hasA := a[key]
		inB, hasB := b[key]
		if (!hasA || !hasB || inA != inB) && !yield(mismatch{"label", key, orNil(inA, hasA), orNil(inB, hasB)}) {
			return
		}
	}
}

// compareResources returns false once yield has.
func compareResources(what string, a, b v1.ResourceList, tolerance func(v1.ResourceName) float64, yield func(mismatch) bool) bool {
	for _, name := range keysOfBoth(a, b) {
		inA, hasA := a[name]
		inB, hasB := b[name]
		x, y := float64(inA.MilliValue()), float64(inB.MilliValue())
		differ := !hasA || !hasB || max(x, y)-min(x, y) > max(x, y)*tolerance(name)
		if differ && !yield(mismatch{what, string(name), orNil(inA, hasA), orNil(inB, hasB)}) {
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
