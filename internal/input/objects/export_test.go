package objects

import "k8s.io/apimachinery/pkg/runtime/schema"

// TypedKinds lists the table of kinds, each as KIND.GROUP.
func TypedKinds() (names []string) {
	for _, k := range kinds {
		names = append(names, schema.GroupKind{Group: k.group, Kind: k.name}.String())
	}
	return names
}
