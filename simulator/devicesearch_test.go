package simulator_test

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

	"github.com/scaleupsim/scaleupsim/simulator"
)

const (
	gpuDriver = "gpu.example.com"
	gpuIndex  = `device.attributes["gpu.example.com"].index`
)

// withGPUs has a pod with one claim, and a node whose devices have an index and are in one of two halves.
func withGPUs(count int64, claim resourceapi.DeviceClaim) simulator.Cluster {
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
	return simulator.Cluster{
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

	scheduler := schedulerWith(t, nil)
	for name, cluster := range map[string]simulator.Cluster{
		"one request":          withGPUs(28, claimOf(exactly(29, "true"))),
		"two requests":         withGPUs(28, claimOf(exactly(15, "true"), exactly(14, "true"))),
		"a selector":           withGPUs(60, claimOf(exactly(29, gpuIndex+" < 28"))),
		"alternatives":         withGPUs(28, claimOf(firstOf(30, 29))),
		"a constraint":         withGPUs(56, inOneHalf(claimOf(exactly(29, "true")))),
		"an extended resource": extended,
	} {
		t.Run(name, func(t *testing.T) {
			onBothEngines(t, scheduler, cluster, simulator.BinderOptions{}, func(t *testing.T, b *simulator.Binder) { requireBinds(t, b) })
		})
	}
}

func TestCostlyDeviceSearchesAreRefused(t *testing.T) {
	nested := strings.Repeat("[0,1,2,3,4,5,6,7,8,9].all(a, ", 3) + "true)))"
	scheduler := schedulerWith(t, nil)
	for want, claim := range map[string]resourceapi.DeviceClaim{
		"pod default/trainer: the search for its devices on one node passes the limit of 100000 steps": claimOf(firstOf(29, 4)),
		"passes the limit of 2000 for its CEL cost on one device":                                      claimOf(exactly(1, nested)),
	} {
		onBothEngines(t, scheduler, withGPUs(28, claim), simulator.BinderOptions{}, func(t *testing.T, b *simulator.Binder) {
			_, err := b.Bind(t.Context())
			assert.ErrorContains(t, err, want)
		})
	}
}

// A selector with a high estimate of its cost has the devices counted first, where a plain one leaves a short search to the allocator.
func TestCountingDevicesAgreesWithTheAllocator(t *testing.T) {
	const seemsCostly = " && device.attributes.all(domain, device.attributes[domain].all(name, name != ''))"
	scheduler := schedulerWith(t, nil)
	fits := func(seed uint64, suffix string) bool {
		random := rand.New(rand.NewPCG(seed, 0))
		var claim resourceapi.DeviceClaim
		for range 1 + random.IntN(3) {
			selector := fmt.Sprint(gpuIndex, []string{" <= ", " >= "}[random.IntN(2)], random.IntN(6), suffix)
			claim.Requests = append(claim.Requests, exactly(1+random.Int64N(2), selector))
		}
		name := new(resourceapi.FullyQualifiedName(gpuDriver + "/half"))
		claim.Constraints = [][]resourceapi.DeviceConstraint{
			nil,
			{{MatchAttribute: name}},
			{{MatchAttribute: name, Requests: []string{"request-0"}}},
			{{DistinctAttribute: name}},
		}[random.IntN(4)]
		cluster := withGPUs(6, claim)
		for i := range random.IntN(3) {
			cluster.ResourceSlices[0].Spec.Devices[i].AllowMultipleAllocations = new(true)
		}

		binder, err := scheduler.NewBinder(t.Context(), cluster, simulator.BinderOptions{})
		require.NoError(t, err)
		bindings, err := binder.Bind(t.Context())
		require.NoError(t, err)
		return len(bindings) > 0
	}

	answers := map[bool]int{}
	for seed := range uint64(200) {
		want := fits(seed, "")
		answers[want]++
		assert.Equal(t, want, fits(seed, seemsCostly), "seed %d", seed)
	}
	assert.Len(t, answers, 2)
}
