package scheduler

import (
	"reflect"
	"slices"

	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Claim is a device claim with what the snapshot has allocated to it, or nil.
func (s *Snapshot) Claim(name types.NamespacedName) *resourceapi.ResourceClaim {
	return s.claim(name.Namespace, name.Name)
}

// releaseDevices frees the claims that only the pods which leave a node use.
func (m *Mover) releaseDevices(leaving []*Resident) {
	if len(m.cache.devices.slicesByNode) == 0 {
		return
	}
	staysInUse := func(user resourceapi.ResourceClaimConsumerReference) bool {
		return !slices.ContainsFunc(leaving, func(r *Resident) bool { return r.Pod.Name == user.Name })
	}
	for _, r := range leaving {
		for _, name := range kube.DeviceClaims(r.Pod) {
			claim := m.Claim(name)
			if claim == nil || claim.Status.Allocation == nil || slices.ContainsFunc(claim.Status.ReservedFor, staysInUse) {
				continue
			}
			m.devices.release(claim, m.cache.devices)
		}
	}
}

// release takes an allocated claim.
func (d *deviceAllocations) release(claim *resourceapi.ResourceClaim, catalog *deviceCatalog) {
	released := *claim
	released.Status = resourceapi.ResourceClaimStatus{}
	d.record(&released)

	for _, freed := range allocationOf(claim) {
		pool := poolID{freed.Driver, freed.Pool}
		held := slices.Concat(d.givenIn(pool, catalog), d.held[pool])
		if at := slices.IndexFunc(held, func(other resourceapi.DeviceRequestAllocationResult) bool { return reflect.DeepEqual(other, freed) }); at >= 0 {
			held = slices.Delete(held, at, at+1)
		}
		d.held[pool] = held
		if !slices.Contains(d.takenOver, pool) {
			d.takenOver = append(slices.Clip(d.takenOver), pool)
		}
	}
}

// givenIn is what the cluster's own claims hold of a pool, unless the snapshot has taken over that list.
func (d *deviceAllocations) givenIn(pool poolID, catalog *deviceCatalog) allocation {
	if slices.Contains(d.takenOver, pool) {
		return nil
	}
	return catalog.held[pool]
}
