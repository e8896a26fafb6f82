package objects

import (
	"maps"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// upgradeDevices moves the fields of resource.k8s.io/v1beta1 to where later versions have them.
// It leaves alone what it cannot read, for the decoder to report.
func upgradeDevices(source *manifest.Object) {
	t := source.Type()
	if t.APIVersion != "resource.k8s.io/v1beta1" {
		return
	}
	var object map[string]any
	if json.Unmarshal(source.JSON, &object) != nil {
		return
	}
	switch spec := mapAt(object, "spec"); t.Kind {
	case "ResourceSlice":
		for _, device := range mapsAt(spec, "devices") {
			maps.Copy(device, mapAt(device, "basic"))
			delete(device, "basic")
		}
	case "ResourceClaim":
		upgradeRequests(spec)
	case "ResourceClaimTemplate":
		upgradeRequests(mapAt(spec, "spec"))
	}
	if text, err := json.Marshal(object); err == nil {
		source.JSON = text
	}
}

func upgradeRequests(claimSpec map[string]any) {
	for _, request := range mapsAt(mapAt(claimSpec, "devices"), "requests") {
		if request["firstAvailable"] != nil || request["exactly"] != nil {
			continue
		}
		name := request["name"]
		exactly := maps.Clone(request)
		delete(exactly, "name")
		clear(request)
		request["name"] = name
		request["exactly"] = exactly
	}
}

func mapAt(object map[string]any, key string) map[string]any {
	child, _ := object[key].(map[string]any)
	return child
}

func mapsAt(object map[string]any, key string) (children []map[string]any) {
	items, _ := object[key].([]any)
	for _, item := range items {
		if child, isMap := item.(map[string]any); isMap {
			children = append(children, child)
		}
	}
	return children
}
