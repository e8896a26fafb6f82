// Package quota is Kueue's scheduler: the tree of quotas, the choice of flavors
// and the rounds of admission. Real nodes play no part in it.
//
// It imports only Kubernetes' API types and helpers, so that test/kueue can
// build it beside the real Kueue, whose Kubernetes is older than ours.
package quota

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// People write "no limit" as a huge quota. Capping amounts keeps every sum within 64 bits.
const (
	maxAmount = 1 << 53
	maxTotal  = 1 << 60
	unlimited = 1 << 61
)

// Amount is a quantity as quota counts it: CPU in millicores, the rest in whole units.
func Amount(name v1.ResourceName, quantity resource.Quantity) int64 {
	switch {
	case quantity.CmpInt64(maxAmount) > 0:
		return maxAmount
	case name == v1.ResourceCPU:
		return min(quantity.MilliValue(), maxAmount)
	}
	return quantity.Value()
}

// Quantity undoes Amount, in the units that people use for the resource.
func Quantity(name v1.ResourceName, amount int64) *resource.Quantity {
	switch {
	case name == v1.ResourceCPU:
		return resource.NewMilliQuantity(amount, resource.DecimalSI)
	case amount%1024 == 0 && amount%1_000_000 != 0 && amount >= 1<<20, amount > 0 && amount%(1<<20) == 0:
		return resource.NewQuantity(amount, resource.BinarySI)
	}
	return resource.NewQuantity(amount, resource.DecimalSI)
}

func times(amount int64, count int32) int64 {
	if count > 0 && amount > unlimited/int64(count) {
		return unlimited
	}
	return amount * int64(count)
}
