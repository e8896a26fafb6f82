package scaledown

import (
	"maps"
	"slices"

	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// measureDevices takes the fullest of the node's pools.
func (l *loop) measureDevices(u *usage, n *node) {
	u.byDevices = true
	allocated, known := l.allocatedDevices(n)
	u.unknown = !known

	pools := newestPools(l.record.Cluster.SlicesOn(n.object.Name))
	for _, name := range slices.Sorted(maps.Keys(pools)) {
		pool := pools[name]
		if int64(len(pool)) != max(1, pool[0].Spec.Pool.ResourceSliceCount) {
			u.unknown = true
		}
		if share := shareOfPool(pool, allocated[name]); share > u.share || u.resource == "" {
			u.share = share
			u.resource = name
		}
	}
}

func poolName(driver, pool string) string { return driver + "/" + pool }

// allocatedDevices has, by pool, those of the node's pods. It is false if one of their claims has none.
func (l *loop) allocatedDevices(n *node) (map[string]sets.Set[string], bool) {
	allocated := map[string]sets.Set[string]{}
	for _, pod := range n.pods {
		for _, name := range kube.DeviceClaims(pod) {
			claim := l.record.Snapshot.Claim(name)
			if claim == nil || claim.Status.Allocation == nil {
				return nil, false
			}
			for _, result := range claim.Status.Allocation.Devices.Results {
				pool := poolName(result.Driver, result.Pool)
				if allocated[pool] == nil {
					allocated[pool] = sets.New[string]()
				}
				if !ptr.Deref(result.AdminAccess, false) {
					allocated[pool].Insert(result.Device)
				}
			}
		}
	}
	return allocated, true
}

// newestPools has the slices of each pool's highest generation.
func newestPools(all []*resourceapi.ResourceSlice) map[string][]*resourceapi.ResourceSlice {
	pools := map[string][]*resourceapi.ResourceSlice{}
	for _, slice := range all {
		name := poolName(slice.Spec.Driver, slice.Spec.Pool.Name)
		known := pools[name]
		switch {
		case len(known) == 0 || known[0].Spec.Pool.Generation < slice.Spec.Pool.Generation:
			pools[name] = []*resourceapi.ResourceSlice{slice}
		case known[0].Spec.Pool.Generation == slice.Spec.Pool.Generation:
			pools[name] = append(known, slice)
		}
	}
	return pools
}

func shareOfPool(pool []*resourceapi.ResourceSlice, allocated sets.Set[string]) float64 {
	var devices []resourceapi.Device
	var counterSets []resourceapi.CounterSet
	for _, slice := range pool {
		devices = append(devices, slice.Spec.Devices...)
		counterSets = append(counterSets, slice.Spec.SharedCounters...)
	}
	if len(counterSets) > 0 {
		return shareOfCounters(counterSets, devices, allocated)
	}

	taken := 0
	for _, device := range devices {
		if allocated.Has(device.Name) {
			taken++
		}
	}
	return float64(taken) / float64(max(1, len(devices)))
}

// shareOfCounters is for devices that are parts of larger ones, each a set of counters. It is the mean of each set's fullest counter.
func shareOfCounters(counterSets []resourceapi.CounterSet, devices []resourceapi.Device, allocated sets.Set[string]) float64 {
	type counter struct{ set, name string }
	taken := map[counter]float64{}
	partitioned := sets.New[string]()
	for _, device := range devices {
		for _, consumption := range device.ConsumesCounters {
			partitioned.Insert(consumption.CounterSet)
			if !allocated.Has(device.Name) {
				continue
			}
			for name, amount := range consumption.Counters {
				taken[counter{consumption.CounterSet, name}] += amount.Value.AsApproximateFloat64()
			}
		}
	}

	sum := 0.0
	for _, set := range counterSets {
		fullest := 0.0
		for name, total := range set.Counters {
			if !total.Value.IsZero() {
				fullest = max(fullest, taken[counter{set.Name, name}]/total.Value.AsApproximateFloat64())
			}
		}
		sum += fullest
	}
	return sum / float64(max(1, partitioned.Len()))
}
