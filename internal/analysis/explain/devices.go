package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/dynamic-resource-allocation/resourceclaim"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/words"
)

// devices lists what the pod asks for and what the node has, since the allocator does not say which selector failed.
func (p *pendingPod) devices(node *NewNode) []Obstacle {
	var found []Obstacle
	var asked []string
	var requests []resourceapi.DeviceRequest
	for i := range p.Spec.ResourceClaims {
		wanted := &p.Spec.ResourceClaims[i]
		var claim *resourceapi.ResourceClaim
		if name, _, err := resourceclaim.Name(p.Pod, wanted); err == nil && name != nil {
			claim = p.loop.deviceClaims.get(p.Namespace, *name)
		}
		switch {
		case claim == nil:
			found = append(found, fact("its device claim %s has no ResourceClaim or template in the input", wanted.Name)...)
		case claim.Status.Allocation != nil:
			found = append(found, node.mismatches("its allocated claim "+claim.Name+" needs", termsOf(claim.Status.Allocation.NodeSelector))...)
		default:
			requests = append(requests, claim.Spec.Devices.Requests...)
			for _, request := range claim.Spec.Devices.Requests {
				asked = append(asked, p.loop.describeRequest(request)+" (claim "+wanted.Name+")")
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.requests)) {
		if p.loop.isDeviceBacked(name) && node.resource(name) == nil {
			asked = append(asked, words.Amount(name, p.requests[name])+" "+string(name)+" (by way of a DeviceClass)")
		}
	}
	if len(found) > 0 || len(asked) == 0 {
		return found
	}
	found = fact("needs %s; %s", strings.Join(asked, " and "), node.describeDevices())
	found[0].Remedies = p.loop.deviceRemedies(requests, node)
	return found
}

func (l *loop) isDeviceBacked(name v1.ResourceName) bool {
	for _, class := range l.deviceClasses {
		if string(name) == ptr.Deref(class.Spec.ExtendedResourceName, "") || string(name) == resourceapi.ResourceDeviceClassPrefix+class.Name {
			return true
		}
	}
	return false
}

func (l *loop) describeRequest(request resourceapi.DeviceRequest) string {
	describe := func(class string, mode resourceapi.DeviceAllocationMode, count int64, selectors []resourceapi.DeviceSelector) string {
		text := words.Count(int(max(1, count)), "device")
		if mode == resourceapi.DeviceAllocationModeAll {
			text = "all devices"
		}
		text += " of class " + class
		if l.deviceClasses.get("", class) == nil {
			text += ", which is not in the input"
		}
		for _, selector := range selectors {
			if selector.CEL != nil {
				text += " where " + strings.Join(strings.Fields(selector.CEL.Expression), " ")
			}
		}
		return text
	}
	if exact := request.Exactly; exact != nil {
		return describe(exact.DeviceClassName, exact.AllocationMode, exact.Count, exact.Selectors)
	}
	var alternatives []string
	for _, sub := range request.FirstAvailable {
		alternatives = append(alternatives, describe(sub.DeviceClassName, sub.AllocationMode, sub.Count, sub.Selectors))
	}
	return strings.Join(alternatives, " or ")
}

// Devices counts a new node's devices by driver.
func (n *NewNode) Devices() []string {
	counts := map[string]int{}
	for _, slice := range n.ResourceSlices {
		counts[slice.Spec.Driver] += len(slice.Spec.Devices)
	}
	var list []string
	for _, driver := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, fmt.Sprintf("%s of %s", words.Count(counts[driver], "device"), driver))
	}
	return list
}

func (n *NewNode) describeDevices() string {
	if len(n.ResourceSlices) == 0 {
		return n.subject() + " has no resource slices"
	}
	text := "a new node has " + strings.Join(n.Devices(), " and ")
	if held := len(n.ResourceClaims); held > 0 {
		text += ", less what its DaemonSets hold by " + words.Count(held, "claim")
	}
	return text
}
