// Package shareable lists what may leave of the input in a capture or a result, since both get
// attached to bug reports and pull requests. A field that is not in fields.yaml is private.
package shareable

import (
	_ "embed"
	"sync"

	"go.yaml.in/yaml/v3"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Fields are those of a map that may leave. They are nil for a plain value, which has none.
type Fields map[string]Fields

// AnyKey stands for each key of a map whose keys are data, such as labels.
const AnyKey = "*"

//go:embed fields.yaml
var table []byte

// Kinds has the Fields of each kind, by KIND.GROUP.
var Kinds = sync.OnceValue(func() map[string]Fields {
	var file struct {
		// Without these, the parser would find nearly nothing but aliases, and refuse the file.
		Parts []Fields
		Kinds map[string]Fields
	}
	utilruntime.Must(yaml.Unmarshal(table, &file))
	return file.Kinds
})

// Keep returns a copy of an unstructured object with only these fields, and without nulls.
func (f Fields) Keep(object map[string]any) map[string]any {
	kept := map[string]any{}
	for key, value := range object {
		fields, listed := f[key]
		if !listed {
			fields, listed = f[AnyKey]
		}
		if !listed {
			continue
		}
		if value := fields.keepValue(value); value != nil {
			kept[key] = value
		}
	}
	return kept
}

// keepValue is nil for a map where a plain value is listed, and the other way round.
func (f Fields) keepValue(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = f.keepValue(item)
		}
		return items
	case map[string]any:
		if f != nil {
			return f.Keep(value)
		}
	default:
		if f == nil {
			return value
		}
	}
	return nil
}
