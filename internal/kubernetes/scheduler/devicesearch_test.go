package scheduler_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/structured"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/dynamicresources"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/feature"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

const (
	gpuDriver = "gpu.example.com"
	gpuIndex  = `device.attributes["gpu.example.com"].index`
)

// withGPUs has a pod with one claim, and a node whose devices have an index and are in one of two halves.
func withGPUs(count int64, claim resourceapi.DeviceClaim) kube.Cluster {
	slice := &resourceapi.ResourceSlice{ObjectMeta: metav1.ObjectMeta{Name: "gpus"}, Spec: resourceapi.ResourceSliceSpec{
		Driver: gpuDriver, NodeName: new("a1"), Pool: resourceapi.ResourcePool{Name: "a1", ResourceSliceCount: 1},
	}}
	for i := range count {
		slice.Spec.Devices = append(slice.Spec.Devices, resourceapi.Device{
			Name:       fmt.Sprint("gpu-", i),
			Attributes: map[resourceapi.QualifiedName]resourceapi.DeviceAttribute{"index": {IntValue: new(i)}, "half": {IntValue: new(2 * i / count)}},
		})
	}
	for i := range claim.Requests {
		claim.Requests[i].Name = fmt.Sprint("request-", i)
	}
	trainer := pod("trainer", "1", 0)
	trainer.Spec.ResourceClaims = []v1.PodResourceClaim{{Name: "gpus", ResourceClaimName: new("gpus")}}
	return kube.Cluster{
		Nodes:          nodes{node("a1")},
		Pods:           pods{trainer},
		DeviceClasses:  []*resourceapi.DeviceClass{{ObjectMeta: metav1.ObjectMeta{Name: "gpu"}}},
		ResourceSlices: []*resourceapi.ResourceSlice{slice},
		ResourceClaims: []*resourceapi.ResourceClaim{{ObjectMeta: meta("gpus"), Spec: resourceapi.ResourceClaimSpec{Devices: claim}}},
	}
}

func exactly(count int64, selector string) resourceapi.DeviceRequest {
	return resourceapi.DeviceRequest{Exactly: &resourceapi.ExactDeviceRequest{
		DeviceClassName: "gpu", AllocationMode: resourceapi.DeviceAllocationModeExactCount, Count: count,
		Selectors: []resourceapi.DeviceSelector{{CEL: &resourceapi.CELDeviceSelector{Expression: selector}}},
	}}
}

func firstOf(counts ...int64) (request resourceapi.DeviceRequest) {
	for _, count := range counts {
		request.FirstAvailable = append(request.FirstAvailable, resourceapi.DeviceSubRequest{
			Name: fmt.Sprint("of-", count), DeviceClassName: "gpu", AllocationMode: resourceapi.DeviceAllocationModeExactCount, Count: count,
		})
	}
	return request
}

func claimOf(requests ...resourceapi.DeviceRequest) resourceapi.DeviceClaim {
	return resourceapi.DeviceClaim{Requests: requests}
}

func inOneHalf(claim resourceapi.DeviceClaim) resourceapi.DeviceClaim {
	claim.Constraints = []resourceapi.DeviceConstraint{{MatchAttribute: new(resourceapi.FullyQualifiedName(gpuDriver + "/half"))}}
	return claim
}

func TestClaimsForTooManyDevicesDoNotFit(t *testing.T) {
	extended := withGPUs(28, claimOf())
	extended.DeviceClasses[0].Spec.ExtendedResourceName = new("example.com/gpu")
	extended.Pods[0].Spec.Containers[0].Resources.Requests["example.com/gpu"] = resource.MustParse("29")

	shared := schedulerWith(t, nil)
	for name, cluster := range map[string]kube.Cluster{
		"one request":          withGPUs(28, claimOf(exactly(29, "true"))),
		"two requests":         withGPUs(28, claimOf(exactly(15, "true"), exactly(14, "true"))),
		"a selector":           withGPUs(60, claimOf(exactly(29, gpuIndex+" < 28"))),
		"alternatives":         withGPUs(28, claimOf(firstOf(30, 29))),
		"a constraint":         withGPUs(56, inOneHalf(claimOf(exactly(29, "true")))),
		"an extended resource": extended,
	} {
		t.Run(name, func(t *testing.T) {
			onBothEngines(t, shared, cluster, scheduler.BinderOptions{}, func(t *testing.T, b *binder) { requireBinds(t, b) })
		})
	}
}

func TestAlternativesThatCannotFitAreSkipped(t *testing.T) {
	inOneHalfIfMany := inOneHalf(claimOf(firstOf(29, 4)))
	inOneHalfIfMany.Constraints[0].Requests = []string{"request-0/of-29"}

	shared := schedulerWith(t, nil)
	for name, cluster := range map[string]kube.Cluster{
		"alone":                    withGPUs(28, claimOf(firstOf(29, 4))),
		"before another request":   withGPUs(28, claimOf(firstOf(20, 4), exactly(9, "true"))),
		"after another request":    withGPUs(28, claimOf(exactly(2, "true"), firstOf(27, 4))),
		"a constraint":             withGPUs(56, inOneHalf(claimOf(firstOf(29, 4)))),
		"a constraint on it alone": withGPUs(56, inOneHalfIfMany),
	} {
		t.Run(name, func(t *testing.T) {
			onBothEngines(t, shared, cluster, scheduler.BinderOptions{}, func(t *testing.T, b *binder) {
				bindings, err := b.Bind(t.Context())
				require.NoError(t, err)
				require.Len(t, bindings, 1)

				claim := b.Objects().ResourceClaims[0]
				assert.Contains(t, fmt.Sprint(claim.Status.Allocation.Devices.Results), "/of-4")
				assert.Equal(t, cluster.ResourceClaims[0].Spec, claim.Spec)
			})
		})
	}
}

func TestAnAlternativeIsSkippedOnlyOnNodesWhereItCannotFit(t *testing.T) {
	cluster := withGPUs(28, claimOf(firstOf(29, 4)))
	larger := withGPUs(29, claimOf()).ResourceSlices[0]
	larger.Name = "more-gpus"
	larger.Spec.NodeName = new("a2")
	larger.Spec.Pool.Name = "a2"
	cluster.Nodes = append(cluster.Nodes, node("a2"))
	cluster.ResourceSlices = append(cluster.ResourceSlices, larger)

	onBothEngines(t, schedulerWith(t, nil), cluster, scheduler.BinderOptions{}, func(t *testing.T, b *binder) {
		_, err := b.Bind(t.Context())
		require.NoError(t, err)
		assert.Len(t, b.Objects().ResourceClaims[0].Status.Allocation.Devices.Results, 29)
	})
}

func TestCostlyDeviceSearchesAreRefused(t *testing.T) {
	nested := strings.Repeat("[0,1,2,3,4,5,6,7,8,9].all(a, ", 3) + "true)))"
	interlocked := claimOf(firstOf(3, 1), firstOf(26, 1)) // Each alternative fits beside the other request's second.
	shared := schedulerWith(t, nil)
	for want, claim := range map[string]resourceapi.DeviceClaim{
		"pod default/trainer: the search for its devices on one node passes the limit of 100000 steps": interlocked,
		"passes the limit of 2000 for its CEL cost on one device":                                      claimOf(exactly(1, nested)),
	} {
		onBothEngines(t, shared, withGPUs(28, claim), scheduler.BinderOptions{}, func(t *testing.T, b *binder) {
			_, err := b.Bind(t.Context())
			assert.ErrorContains(t, err, want)
		})
	}
}

// randomClaim has selectors with a high estimate of their cost, for which the devices are counted before any search.
func randomClaim(random *rand.Rand) resourceapi.DeviceClaim {
	const seemsCostly = " && device.attributes.all(domain, device.attributes[domain].all(name, name != ''))"
	randomExact := func(most int64) *resourceapi.ExactDeviceRequest {
		selector := fmt.Sprint(gpuIndex, []string{" <= 7 - ", " >= "}[random.IntN(2)], random.IntN(5), seemsCostly)
		exact := exactly(1+random.Int64N(most), selector).Exactly
		if random.IntN(3) == 0 {
			exact.Tolerations = []resourceapi.DeviceToleration{{Key: "broken", Operator: resourceapi.DeviceTolerationOpExists}}
		}
		if random.IntN(10) == 0 {
			exact.AllocationMode = resourceapi.DeviceAllocationModeAll
			exact.Count = 0
		}
		return exact
	}

	var claim resourceapi.DeviceClaim
	for range 1 + random.IntN(3) {
		var request resourceapi.DeviceRequest
		if random.IntN(2) == 0 {
			request.Exactly = randomExact(3)
			if random.IntN(3) == 0 {
				request.Exactly.AdminAccess = new(true)
			}
		} else {
			for i, most := range []int64{6, 4, 2} {
				exact := randomExact(most)
				request.FirstAvailable = append(request.FirstAvailable, resourceapi.DeviceSubRequest{
					Name: fmt.Sprint("way-", i), DeviceClassName: "gpu", AllocationMode: exact.AllocationMode, Count: exact.Count,
					Selectors: exact.Selectors, Tolerations: exact.Tolerations,
				})
			}
		}
		claim.Requests = append(claim.Requests, request)
	}

	half := new(resourceapi.FullyQualifiedName(gpuDriver + "/half"))
	claim.Constraints = [][]resourceapi.DeviceConstraint{
		nil,
		nil,
		{{MatchAttribute: half}},
		{{MatchAttribute: half, Requests: []string{"request-0"}}},
		{{MatchAttribute: half, Requests: []string{"request-0/way-0", "request-1"}}},
		{{DistinctAttribute: half}},
		{{DistinctAttribute: half, Requests: []string{"request-0/way-1"}}},
	}[random.IntN(7)]
	return claim
}

// withRandomGPUs has devices that are shareable, tainted, taken, or watched through admin access. It also returns the taken ones.
func withRandomGPUs(random *rand.Rand) (kube.Cluster, sets.Set[structured.DeviceID]) {
	cluster := withGPUs(8, randomClaim(random))
	taken := sets.New[structured.DeviceID]()
	var held []resourceapi.DeviceRequestAllocationResult
	for i := range cluster.ResourceSlices[0].Spec.Devices {
		device := &cluster.ResourceSlices[0].Spec.Devices[i]
		result := resourceapi.DeviceRequestAllocationResult{Request: "held", Driver: gpuDriver, Pool: "a1", Device: device.Name}
		switch random.IntN(8) {
		case 0:
			device.AllowMultipleAllocations = new(true)
		case 1:
			held = append(held, result)
			taken.Insert(structured.MakeDeviceID(gpuDriver, "a1", device.Name))
		case 2:
			result.AdminAccess = new(true)
			held = append(held, result)
		}
		if random.IntN(4) == 0 {
			effects := []resourceapi.DeviceTaintEffect{resourceapi.DeviceTaintEffectNoSchedule, resourceapi.DeviceTaintEffectNoExecute, resourceapi.DeviceTaintEffectNone}
			device.Taints = []resourceapi.DeviceTaint{{Key: "broken", Effect: effects[random.IntN(3)]}}
		}
	}

	other := &resourceapi.ResourceClaim{ObjectMeta: meta("other")}
	other.Status.Allocation = &resourceapi.AllocationResult{Devices: resourceapi.DeviceAllocationResult{Results: held}}
	cluster.ResourceClaims = append(cluster.ResourceClaims, other)
	return cluster, taken
}

type oneClass struct{ class *resourceapi.DeviceClass }

func (c oneClass) Get(string) (*resourceapi.DeviceClass, error) { return c.class, nil }

func (c oneClass) List() ([]*resourceapi.DeviceClass, error) {
	return []*resourceapi.DeviceClass{c.class}, nil
}

func devicesIn(allocation *resourceapi.AllocationResult) (devices []string) {
	if allocation == nil {
		return nil
	}
	for _, result := range allocation.Devices.Results {
		devices = append(devices, result.Request+"="+result.Device)
	}
	return devices
}

func TestCountingDevicesAgreesWithTheAllocator(t *testing.T) {
	shared := schedulerWith(t, nil)
	features := dynamicresources.AllocatorFeatures(feature.NewSchedulerFeaturesFromGates(utilfeature.DefaultFeatureGate))
	selectors := cel.NewCache(20, cel.Features{EnableConsumableCapacity: features.ConsumableCapacity})

	fits := map[bool]int{}
	for seed := range uint64(500) {
		cluster, taken := withRandomGPUs(rand.New(rand.NewPCG(seed, 0)))
		state := structured.AllocatedState{AllocatedDevices: taken}
		allocator, err := structured.NewAllocator(t.Context(), features, state, oneClass{cluster.DeviceClasses[0]}, cluster.ResourceSlices, selectors)
		require.NoError(t, err)
		allocations, err := allocator.Allocate(t.Context(), cluster.Nodes[0], cluster.ResourceClaims[:1])
		if err != nil { // A request for all devices has broken a constraint, so the pod gets none.
			require.ErrorContains(t, err, "constraint would not be satisfied", "seed %d", seed)
		}
		var want []string
		if len(allocations) > 0 {
			want = devicesIn(&allocations[0])
		}
		fits[want != nil]++

		for _, engine := range []scheduler.Engine{scheduler.Fast, scheduler.Reference} {
			b := newBinder(t, shared, cluster, scheduler.BinderOptions{Engine: engine})
			_, err := b.Bind(t.Context())
			require.NoError(t, err, "seed %d", seed)
			assert.Equal(t, want, devicesIn(b.Objects().ResourceClaims[0].Status.Allocation), "seed %d, %s", seed, engine)
		}
	}
	assert.Greater(t, fits[true], 100)
	assert.Greater(t, fits[false], 100)
}
