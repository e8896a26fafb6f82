package scheduler

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/dynamic-resource-allocation/deviceclass/extendedresourcecache"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

type (
	poolID     struct{ driver, name string }
	allocation = []resourceapi.DeviceRequestAllocationResult
)

func poolOf(slice *resourceapi.ResourceSlice) poolID {
	return poolID{slice.Spec.Driver, slice.Spec.Pool.Name}
}

func allocationOf(claim *resourceapi.ResourceClaim) allocation {
	if claim.Status.Allocation == nil {
		return nil
	}
	return claim.Status.Allocation.Devices.Results
}

// deviceCatalog is the cluster's dynamic resource allocation.
type deviceCatalog struct {
	classes      map[string]*resourceapi.DeviceClass
	extended     *extendedresourcecache.ExtendedResourceCache
	claims       map[types.NamespacedName]*resourceapi.ResourceClaim
	held         map[poolID]allocation
	slicesByNode map[string][]*resourceapi.ResourceSlice
	nodeOfPool   map[poolID]string
	// nodeLocal means that every pool belongs to one node, so nodes fill up independently.
	nodeLocal bool
}

// nodeDevices are a node's own slices and, for a new node, what its DaemonSets hold of them.
type nodeDevices struct {
	slices []*resourceapi.ResourceSlice
	held   allocation
}

func newDeviceCatalog(state *cluster.State, withClasses bool) *deviceCatalog {
	d := &deviceCatalog{
		classes:      map[string]*resourceapi.DeviceClass{},
		extended:     extendedresourcecache.NewExtendedResourceCache(logr.Discard()),
		claims:       make(map[types.NamespacedName]*resourceapi.ResourceClaim, state.ResourceClaims.Len()),
		held:         map[poolID]allocation{},
		slicesByNode: map[string][]*resourceapi.ResourceSlice{},
		nodeOfPool:   map[poolID]string{},
		nodeLocal:    true,
	}
	if withClasses {
		for _, class := range state.DeviceClasses.Each() {
			d.setClass(class)
		}
	}
	for _, claim := range state.ResourceClaims.Each() {
		d.setClaim(claim)
	}
	for _, slice := range state.ResourceSlices.Each() {
		d.sliceChanged(nil, slice)
	}
	return d
}

func (d *deviceCatalog) setClass(class *resourceapi.DeviceClass) {
	if old := d.classes[class.Name]; old != nil {
		d.extended.OnUpdate(old, class)
	} else {
		d.extended.OnAdd(class, true)
	}
	d.classes[class.Name] = class
}

func (d *deviceCatalog) sliceChanged(before, after *resourceapi.ResourceSlice) {
	if before != nil {
		nodeName := ptr.Deref(before.Spec.NodeName, "")
		d.slicesByNode[nodeName] = slices.DeleteFunc(d.slicesByNode[nodeName], func(slice *resourceapi.ResourceSlice) bool { return slice == before })
	}
	if after != nil {
		nodeName := ptr.Deref(after.Spec.NodeName, "")
		d.nodeLocal = d.nodeLocal && nodeName != "" && cmp.Or(d.nodeOfPool[poolOf(after)], nodeName) == nodeName
		d.nodeOfPool[poolOf(after)] = nodeName
		d.slicesByNode[nodeName] = append(d.slicesByNode[nodeName], after)
	}
}

// setClaim adds a claim, or replaces the one of its name.
func (d *deviceCatalog) setClaim(claim *resourceapi.ResourceClaim) {
	if old := d.claims[kube.NameOf(claim)]; old != nil {
		for _, freed := range allocationOf(old) {
			pool := poolID{freed.Driver, freed.Pool}
			at := slices.IndexFunc(d.held[pool], func(held resourceapi.DeviceRequestAllocationResult) bool { return reflect.DeepEqual(held, freed) })
			d.held[pool] = slices.Delete(d.held[pool], at, at+1)
		}
	}
	d.claims[kube.NameOf(claim)] = claim
	addHeldDevices(d.held, claim)
}

func addHeldDevices(held map[poolID]allocation, claim *resourceapi.ResourceClaim) {
	for _, result := range allocationOf(claim) {
		pool := poolID{result.Driver, result.Pool}
		held[pool] = append(slices.Clip(held[pool]), result) // Forks share these lists.
	}
}

// backsAny reports whether a DeviceClass stands behind one of these extended resources.
func (d *deviceCatalog) backsAny(requested map[v1.ResourceName]int64) bool {
	for name := range requested {
		if d.extended.GetDeviceClass(name) != nil {
			return true
		}
	}
	return false
}

// deviceAllocations is what a snapshot has allocated beyond the catalog.
type deviceAllocations struct {
	claims map[types.NamespacedName]*resourceapi.ResourceClaim
	held   map[poolID]allocation
	// takenOver are the pools of which held has the catalog's allocations too, since some were released.
	takenOver []poolID
	// outcomes and deferred belong to the fast engine; see devicestate.go.
	outcomes map[step]deviceState
	deferred map[int][]*v1.Pod
}

func (d *deviceAllocations) clone() deviceAllocations {
	deferred := maps.Clone(d.deferred)
	for node, pods := range deferred {
		deferred[node] = slices.Clip(pods) // So that the two never append to one array.
	}
	return deviceAllocations{maps.Clone(d.claims), maps.Clone(d.held), d.takenOver, maps.Clone(d.outcomes), deferred}
}

func (d *deviceAllocations) record(claim *resourceapi.ResourceClaim) {
	if d.claims == nil {
		d.claims = map[types.NamespacedName]*resourceapi.ResourceClaim{}
		d.held = map[poolID]allocation{}
	}
	d.claims[kube.NameOf(claim)] = claim
	addHeldDevices(d.held, claim)
}

// claim is nil if there is none of that name.
func (s *Snapshot) claim(namespace, name string) *resourceapi.ResourceClaim {
	key := types.NamespacedName{Namespace: namespace, Name: name}
	return cmp.Or(s.devices.claims[key], s.cache.devices.claims[key])
}

// reserve has the plugin hand over the devices that its Filter has just chosen on this node.
func (s *session) reserve(c *cycle, index int) {
	status := s.runner.RunReservePluginsReserve(s.ctx, c.state, c.pod, s.nodeName(index))
	if !status.IsSuccess() && s.err == nil {
		s.err = fmt.Errorf("allocating devices for pod %s/%s: %w", c.pod.Namespace, c.pod.Name, status.AsError())
	}
}
