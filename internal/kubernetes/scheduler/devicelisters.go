package scheduler

import (
	"errors"
	"maps"
	"slices"

	resourceapi "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/dynamic-resource-allocation/structured"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/utils/ptr"
)

func (l *listers) ResourceClaims() fwk.ResourceClaimTracker { return claimLister{l} }
func (l *listers) ResourceSlices() fwk.ResourceSliceLister  { return l }
func (l *listers) DeviceClasses() fwk.DeviceClassLister     { return classLister{l} }

func (l *listers) DeviceClassResolver() fwk.DeviceClassResolver {
	return l.session.cache.devices.extended
}

func (l *listers) ListWithDeviceTaintRules() ([]*resourceapi.ResourceSlice, error) {
	return l.session.visibleDevices().slices, nil
}

func (s *session) visibleDevices() nodeDevices {
	if s.focus != wholeCluster {
		if n := &s.nodes[s.focus]; n.template == nil {
			return nodeDevices{slices: s.cache.devices.slicesByNode[n.object.Name]}
		}
		return s.viewOf(s.focus).devices
	}
	all := nodeDevices{slices: slices.Clone(s.cache.cluster.ResourceSlices.All())}
	for index := s.ownNodes(); index < len(s.nodes); index++ {
		own := s.viewOf(index).devices
		all.slices = append(all.slices, own.slices...)
		all.held = append(all.held, own.held...)
	}
	return all
}

type classLister struct{ *listers }

func (l classLister) List() ([]*resourceapi.DeviceClass, error) {
	classes := l.session.cache.devices.classes
	list := make([]*resourceapi.DeviceClass, 0, len(classes))
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		list = append(list, classes[name])
	}
	return list, nil
}

func (l classLister) Get(name string) (*resourceapi.DeviceClass, error) {
	if class := l.session.cache.devices.classes[name]; class != nil {
		return class, nil
	}
	return nil, apierrors.NewNotFound(resourceapi.Resource("deviceclass"), name)
}

type claimLister struct{ *listers }

func (l claimLister) List() ([]*resourceapi.ResourceClaim, error) {
	claims := maps.Clone(l.session.cache.devices.claims)
	maps.Copy(claims, l.session.devices.claims)
	return slices.Collect(maps.Values(claims)), nil
}

func (l claimLister) Get(namespace, name string) (*resourceapi.ResourceClaim, error) {
	claim := l.session.claim(namespace, name)
	if claim == nil {
		return nil, apierrors.NewNotFound(resourceapi.Resource("resourceclaim"), name)
	}
	if copied := l.claimCopies[&claim.Spec.Devices]; copied != nil {
		return copied, nil
	}
	return claim, nil
}

func (l claimLister) ListAllAllocatedDevices() (sets.Set[structured.DeviceID], error) {
	state, err := l.GatherAllocatedState()
	if err != nil {
		return nil, err
	}
	return state.AllocatedDevices, nil
}

func (l claimLister) GatherAllocatedState() (*structured.AllocatedState, error) {
	state := &structured.AllocatedState{
		AllocatedDevices:         sets.New[structured.DeviceID](),
		AllocatedSharedDeviceIDs: sets.New[structured.SharedDeviceID](),
		AggregatedCapacity:       structured.NewConsumedCapacityCollection(),
	}
	visible := l.session.visibleDevices()
	markAllocated(state, visible.held)
	seen := make(map[poolID]bool, len(visible.slices))
	for _, slice := range visible.slices {
		if pool := poolOf(slice); !seen[pool] {
			seen[pool] = true
			markAllocated(state, l.session.devices.givenIn(pool, l.session.cache.devices))
			markAllocated(state, l.session.devices.held[pool])
		}
	}
	return state, nil
}

func markAllocated(state *structured.AllocatedState, results allocation) {
	for i := range results {
		result := &results[i]
		device := structured.MakeDeviceID(result.Driver, result.Pool, result.Device)
		switch {
		case ptr.Deref(result.AdminAccess, false): // Watching a device does not use it up.
		case result.ShareID == nil:
			state.AllocatedDevices.Insert(device)
		default:
			state.AllocatedSharedDeviceIDs.Insert(structured.MakeSharedDeviceID(device, result.ShareID))
			if result.ConsumedCapacity != nil {
				state.AggregatedCapacity.Insert(structured.NewDeviceConsumedCapacity(device, result.ConsumedCapacity))
			}
		}
	}
}

// SignalClaimPendingAllocation is final here: no API call follows.
func (l claimLister) SignalClaimPendingAllocation(_ types.UID, claim *resourceapi.ResourceClaim) error {
	l.session.devices.record(claim)
	return nil
}

func (claimLister) GetPendingAllocation(types.UID) *resourceapi.AllocationResult { return nil }
func (claimLister) MaybeRemoveClaimPendingAllocation(types.UID, bool) bool       { return false }
func (claimLister) AssumedClaimRestore(_, _ string)                              {}

func (claimLister) AssumeClaimAfterAPICall(*resourceapi.ResourceClaim) error {
	return errors.New("a simulation makes no API calls")
}
