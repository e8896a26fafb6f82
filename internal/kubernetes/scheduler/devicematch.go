package scheduler

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/google/cel-go/interpreter"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/resourceclaim"
	"k8s.io/dynamic-resource-allocation/structured"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/limits"
)

// maxSelectorCost is for one selector on one device, in CEL's units. A comparison of an attribute costs about five.
const maxSelectorCost = 2000

// errSelectorFailed leaves the answer to the allocator, which words the failure.
var errSelectorFailed = errors.New("a selector failed")

// device is one that a node may be able to use.
type device struct {
	*resourceapi.Device
	driver string
	taken  bool
}

// devicesOf lists the node's own devices, and all that are not tied to one node.
func (l *listers) devicesOf(node *v1.Node) ([]*device, error) {
	s := l.session
	if s.cache.devices.nodeLocal {
		defer func(focus int) { s.focus = focus }(s.focus)
		s.focus = s.indexOf(node.Name)
	}
	allocated, err := claimLister{l}.ListAllAllocatedDevices()
	if err != nil {
		return nil, err
	}

	var devices []*device
	for _, slice := range s.visibleDevices().slices {
		if owner := ptr.Deref(slice.Spec.NodeName, ""); owner != "" && owner != node.Name {
			continue
		}
		for i := range slice.Spec.Devices {
			id := structured.MakeDeviceID(slice.Spec.Driver, slice.Spec.Pool.Name, slice.Spec.Devices[i].Name)
			devices = append(devices, &device{Device: &slice.Spec.Devices[i], driver: slice.Spec.Driver, taken: allocated.Has(id)})
		}
	}
	return devices, nil
}

// needOf has as candidates at least every device that the allocator could give to one alternative of a request.
func (w wantedDevices) needOf(ctx context.Context, request *resourceapi.DeviceRequest, alternative *resourceapi.DeviceSubRequest, devices []*device) (deviceNeed, error) {
	need := deviceNeed{names: []string{request.Name}, count: leastCount(alternative), watches: hasAdminAccess(request)}
	if request.Exactly == nil {
		need.names = append(need.names, resourceclaim.CreateSubRequestRef(request.Name, alternative.Name))
	}

	selectors := w.selectorsOf(alternative)
	for _, candidate := range devices {
		selected, err := candidate.matches(ctx, selectors)
		if err != nil {
			return deviceNeed{}, err
		}
		available := !candidate.taken || need.watches
		if selected && available && candidate.toleratedBy(alternative.Tolerations) {
			need.candidates = append(need.candidates, candidate)
		}
	}
	return need, nil
}

// matches fails with errSelectorFailed, or at the limit of cost.
func (d *device) matches(ctx context.Context, selectors []resourceapi.DeviceSelector) (bool, error) {
	input := cel.Device{Driver: d.driver, AllowMultipleAllocations: d.AllowMultipleAllocations, Attributes: d.Attributes, Capacity: d.Capacity}
	for _, selector := range selectors {
		if selector.CEL == nil {
			return false, errSelectorFailed
		}
		compiled := kube.CompileDeviceSelector(selector.CEL.Expression)
		if compiled.Error != nil {
			return false, errSelectorFailed
		}

		matches, details, err := compiled.DeviceMatches(ctx, input)
		if errors.As(err, new(interpreter.EvalCancelledError)) || ptr.Deref(details.ActualCost(), 0) > maxSelectorCost {
			expression := strings.Join(strings.Fields(selector.CEL.Expression), " ")
			return false, limits.Errorf("the device selector %.80q passes the limit of %d for its CEL cost on one device", expression, maxSelectorCost)
		}
		if err != nil {
			return false, errSelectorFailed
		}
		if !matches {
			return false, nil
		}
	}
	return true, nil
}

func (d *device) toleratedBy(tolerations []resourceapi.DeviceToleration) bool {
	for _, taint := range d.Taints {
		repels := taint.Effect == resourceapi.DeviceTaintEffectNoSchedule || taint.Effect == resourceapi.DeviceTaintEffectNoExecute
		tolerates := func(toleration resourceapi.DeviceToleration) bool {
			return resourceclaim.ToleratesTaint(toleration, taint)
		}
		if repels && !slices.ContainsFunc(tolerations, tolerates) {
			return false
		}
	}
	return true
}

// attribute finds one by its full name, which a device may shorten if the domain is its driver's.
func (d *device) attribute(name resourceapi.FullyQualifiedName) (value resourceapi.DeviceAttribute, found bool) {
	if value, found := d.Attributes[resourceapi.QualifiedName(name)]; found {
		return value, true
	}
	value, found = d.Attributes[resourceapi.QualifiedName(strings.TrimPrefix(string(name), d.driver+"/"))]
	return value, found
}
