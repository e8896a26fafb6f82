package testcluster

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/simulator"
)

const (
	deviceDriver    = "device.example.com"
	backedByDevices = "example.com/device"
)

func (g *generator) addDeviceClasses() {
	large := &resourceapi.CELDeviceSelector{Expression: `device.attributes["` + deviceDriver + `"].large`}
	cluster := &g.input.Cluster
	cluster.DeviceClasses = []*resourceapi.DeviceClass{
		{ObjectMeta: metav1.ObjectMeta{Name: "any"}, Spec: resourceapi.DeviceClassSpec{ExtendedResourceName: new(backedByDevices)}},
		{ObjectMeta: metav1.ObjectMeta{Name: "large"}, Spec: resourceapi.DeviceClassSpec{Selectors: []resourceapi.DeviceSelector{{CEL: large}}}},
	}
	if g.chance(0.15) {
		overNetwork := g.slice("network")
		overNetwork.Spec.AllNodes = new(true)
		cluster.ResourceSlices = append(cluster.ResourceSlices, overNetwork)
	}
}

func (g *generator) slice(pool string) *resourceapi.ResourceSlice {
	slice := &resourceapi.ResourceSlice{
		ObjectMeta: metav1.ObjectMeta{Name: pool},
		Spec:       resourceapi.ResourceSliceSpec{Driver: deviceDriver, Pool: resourceapi.ResourcePool{Name: pool, ResourceSliceCount: 1}},
	}
	for i := range 1 + g.IntN(5) {
		slice.Spec.Devices = append(slice.Spec.Devices, resourceapi.Device{
			Name:       fmt.Sprintf("device-%d", i),
			Attributes: map[resourceapi.QualifiedName]resourceapi.DeviceAttribute{"large": {BoolValue: new(g.chance(0.6))}},
		})
	}
	return slice
}

func (g *generator) slices(node string) []*resourceapi.ResourceSlice {
	var slices []*resourceapi.ResourceSlice
	for i := range pick(g, 0, 1, 1, 2) {
		slices = append(slices, g.slice(fmt.Sprintf("pool%d", i)))
		slices[i].Spec.NodeName = &node
	}
	return slices
}

// addSlicesOf gives a real node its template's devices, and may hand one out.
func (g *generator) addSlicesOf(node string, template *simulator.Template) {
	for _, original := range template.ResourceSlices {
		slice := original.DeepCopy()
		slice.Name = node + "-" + slice.Name
		slice.Spec.NodeName = &node
		slice.Spec.Pool.Name = slice.Name
		g.input.Cluster.ResourceSlices = append(g.input.Cluster.ResourceSlices, slice)
		if g.chance(0.3) {
			g.addClaim("default", g.claimSpec()).Status.Allocation = &resourceapi.AllocationResult{Devices: resourceapi.DeviceAllocationResult{
				Results: []resourceapi.DeviceRequestAllocationResult{{Request: "device", Driver: deviceDriver, Pool: slice.Name, Device: "device-0"}},
			}, NodeSelector: &v1.NodeSelector{NodeSelectorTerms: []v1.NodeSelectorTerm{{
				MatchFields: []v1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: v1.NodeSelectorOpIn, Values: []string{node}}},
			}}}}
		}
	}
}

func (g *generator) claimSpec() resourceapi.ResourceClaimSpec {
	return resourceapi.ResourceClaimSpec{Devices: resourceapi.DeviceClaim{Requests: []resourceapi.DeviceRequest{{
		Name: "device",
		Exactly: &resourceapi.ExactDeviceRequest{
			DeviceClassName: pick(g, "any", "any", "any", "any", "large", "large", "large", "missing"),
			AllocationMode:  resourceapi.DeviceAllocationModeExactCount, Count: pick(g, int64(1), 1, 2),
		},
	}}}}
}

func (g *generator) addClaim(namespace string, spec resourceapi.ResourceClaimSpec) *resourceapi.ResourceClaim {
	name := g.name("claim")
	claim := &resourceapi.ResourceClaim{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(name)}, Spec: spec}
	g.input.Cluster.ResourceClaims = append(g.input.Cluster.ResourceClaims, claim)
	return claim
}

// claims returns what gives each pod of a workload its device claim.
func (g *generator) claims(namespace string) func(*v1.Pod) {
	spec := g.claimSpec()
	if share := g.Float64(); share < 0.35 {
		shared := g.addClaim(namespace, spec)
		if all := g.input.Cluster.ResourceClaims; share < 0.12 { // It may be allocated, another pod's, or in another namespace.
			shared = all[int(share*1000)%len(all)]
		}
		return func(pod *v1.Pod) {
			pod.Spec.ResourceClaims = []v1.PodResourceClaim{{Name: "device", ResourceClaimName: &shared.Name}}
		}
	}
	return func(pod *v1.Pod) {
		if g.chance(0.1) { // The template was edited between two replicas.
			spec = g.claimSpec()
		}
		claim := g.addClaim(namespace, spec)
		claim.OwnerReferences = controlledBy(pod)
		pod.Spec.ResourceClaims = []v1.PodResourceClaim{{Name: "device", ResourceClaimTemplateName: new("template")}}
		pod.Status.ResourceClaimStatuses = []v1.PodResourceClaimStatus{{Name: "device", ResourceClaimName: &claim.Name}}
	}
}
