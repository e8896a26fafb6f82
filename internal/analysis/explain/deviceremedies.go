package explain

import (
	"regexp"
	"slices"

	resourceapi "k8s.io/api/resource/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
)

var driverSelector = regexp.MustCompile(`device\.driver\s*==\s*["']([^"']+)["']`)

// deviceRemedies declare the devices that a template lacks: those of a real node, or else as many plain ones as are asked for.
func (l *loop) deviceRemedies(requests []resourceapi.DeviceRequest, node *NewNode) []change.Change {
	if node.copiedFrom != "" { // A real node has what it has.
		return nil
	}
	declare := change.Change{Action: change.DeclareDevices, NodeGroup: node.group}
	for _, request := range requests {
		var class string
		var count int64
		if exact := request.Exactly; exact != nil {
			class = exact.DeviceClassName
			count = exact.Count
		} else if len(request.FirstAvailable) > 0 {
			class = request.FirstAvailable[0].DeviceClassName
			count = request.FirstAvailable[0].Count
		}
		driver := l.driverOf(class)
		declared := slices.ContainsFunc(node.ResourceSlices, func(slice *resourceapi.ResourceSlice) bool { return slice.Spec.Driver == driver })
		if driver != "" && !declared && (declare.Key == "" || declare.Key == driver) {
			declare.Key = driver
			declare.To += int(min(max(1, count), resourceapi.ResourceSliceMaxDevices))
		}
	}
	if declare.Key == "" {
		return nil
	}
	if example := l.nodeWithDriver()[declare.Key]; example != "" {
		return []change.Change{{Action: change.CopyDevices, NodeGroup: node.group, Key: example}}
	}
	return []change.Change{declare}
}

// driverOf is empty for a class that is not in the input. One that names no driver is taken to be called after it, as is the custom.
func (l *loop) driverOf(name string) string {
	class := l.deviceClasses.get("", name)
	if class == nil {
		return ""
	}
	for _, selector := range class.Spec.Selectors {
		if selector.CEL == nil {
			continue
		}
		if match := driverSelector.FindStringSubmatch(selector.CEL.Expression); match != nil {
			return match[1]
		}
	}
	return name
}

func nodesByDriver(all []*resourceapi.ResourceSlice) map[string]string {
	nodes := map[string]string{}
	for _, slice := range all {
		if slice.Spec.NodeName != nil && nodes[slice.Spec.Driver] == "" {
			nodes[slice.Spec.Driver] = *slice.Spec.NodeName
		}
	}
	return nodes
}
