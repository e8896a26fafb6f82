package shareable_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// sample is an object of testdata/cluster.yaml.
type sample struct {
	object map[string]any
	// kind is its key in the list of fields.
	kind   string
	goType reflect.Type
}

var untyped = reflect.TypeFor[any]()

// queueTypes are those into which package queueing decodes what the store keeps raw.
var queueTypes = map[string]reflect.Type{
	"AdmissionCheck":            reflect.TypeFor[kueue.AdmissionCheck](),
	"ClusterQueue":              reflect.TypeFor[kueue.ClusterQueue](),
	"Cohort":                    reflect.TypeFor[kueue.Cohort](),
	"LocalQueue":                reflect.TypeFor[kueue.LocalQueue](),
	"ProvisioningRequestConfig": reflect.TypeFor[kueue.ProvisioningRequestConfig](),
	"ResourceFlavor":            reflect.TypeFor[kueue.ResourceFlavor](),
	"Workload":                  reflect.TypeFor[kueue.Workload](),
	"WorkloadPriorityClass":     reflect.TypeFor[kueue.WorkloadPriorityClass](),
}

// samples takes each object's Go type from the reader.
func samples(t *testing.T) (all []sample) {
	t.Helper()
	text, err := os.ReadFile("testdata/cluster.yaml")
	require.NoError(t, err)
	var list []map[string]any
	require.NoError(t, yaml.Unmarshal(text, &list))
	for _, object := range list {
		var store objects.Store
		require.NoError(t, store.Read(t.Context(), manifest.FromBytes("sample", marshal(t, object))))
		s := sample{object: object}
		for _, entry := range store.Entries {
			s.kind = (&unstructured.Unstructured{Object: object}).GroupVersionKind().GroupKind().String()
			s.goType = reflect.TypeOf(entry.Object)
			switch entry.Object.(type) {
			case *objects.Snapshot:
				s.kind = "snapshot"
			case *objects.Custom:
				s.kind = "custom"
			case *objects.Raw:
				s.goType = untyped
			}
			if goType, known := queueTypes[entry.Kind]; known {
				s.goType = goType
			}
			if strings.HasPrefix(entry.Group, "infrastructure.") {
				s.kind = "infrastructure"
			}
		}
		all = append(all, s)
	}
	return all
}

func marshal(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return text
}

// shapeOf is a type without its pointers. It is nil for one that parses itself, such as a time or a quantity.
func shapeOf(goType reflect.Type) reflect.Type {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	switch {
	case goType == reflect.TypeFor[runtime.RawExtension]():
		return untyped
	case goType == reflect.TypeFor[[]byte](), reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return nil
	}
	return goType
}

// jsonFields are those of a struct, by their names in JSON.
func jsonFields(goType reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range goType.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(fields, jsonFields(field.Type))
		case name != "" && name != "-":
			fields[name] = field.Type
		}
	}
	return fields
}

// planter puts a marker of its own in each private string, and makes the maps and lists on the way to it.
type planter struct {
	// paths says where each marker is.
	paths map[string]string
}

var anyMarker = regexp.MustCompile(`planted(-\d+)?`)

// place is a field of an object.
type place struct {
	path   string
	fields shareable.Fields
	listed bool
}

func (p place) child(key string) place {
	fields, listed := p.fields[key]
	if !listed {
		fields, listed = p.fields[shareable.AnyKey]
	}
	return place{p.path + "." + key, fields, listed}
}

func (p *planter) plantSample(s sample) {
	metadata, _ := s.object["metadata"].(map[string]any)
	at := place{path: fmt.Sprintf("%v(%v)", s.object["kind"], metadata["name"]), fields: shareable.Kinds()[s.kind]}
	if at.fields == nil {
		at.fields = shareable.Kinds()["Namespace"] // Warnings name any object.
	}
	switch s.kind {
	case "": // It is passed over.
	case "custom":
		p.plant(s.object, reflect.TypeFor[metav1.PartialObjectMetadata](), at)
		p.plantTemplates(s.object, at.path)
	default:
		p.plant(s.object, s.goType, at)
	}
}

// plantTemplates finds the pod templates in a kind whose other fields only an expression reads.
func (p *planter) plantTemplates(value any, path string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			p.plantTemplates(item, path)
		}
	case map[string]any:
		if spec, _ := value["spec"].(map[string]any); spec["initContainers"] != nil {
			p.plant(value, reflect.TypeFor[v1.PodTemplateSpec](), place{path: path, fields: shareable.Kinds()["PodTemplate"]["template"]})
			return
		}
		for key, child := range value {
			p.plantTemplates(child, path+"."+key)
		}
	}
}

// plant returns the value with its markers. That is nil if there was none and it has no private string.
func (p *planter) plant(value any, goType reflect.Type, at place) any {
	goType = shapeOf(goType)
	if goType == nil || notPlanted.MatchString(at.path) {
		return value
	}
	switch goType.Kind() {
	case reflect.String:
		return p.plantString(value, at)
	case reflect.Slice:
		return p.plantList(value, goType.Elem(), at)
	case reflect.Struct:
		return p.plantMap(value, fieldsToPlant(value, goType), at)
	case reflect.Map:
		return p.plantMap(value, keysToPlant(value, goType.Elem(), at), at)
	case reflect.Interface:
		return p.plantUntyped(value, at)
	}
	return value
}

func (p *planter) plantString(value any, at place) any {
	if at.listed && !rewritten.MatchString(at.path) {
		return value
	}
	marker := fmt.Sprintf("planted-%d", len(p.paths))
	p.paths[marker] = at.path
	if text, given := value.(string); given {
		return text + " " + marker
	}
	return marker
}

func (p *planter) plantUntyped(value any, at place) any {
	switch value.(type) {
	case string:
		return p.plantString(value, at)
	case []any:
		return p.plantList(value, untyped, at)
	case map[string]any, nil:
		if value == nil && strings.HasSuffix(at.path, newKey) {
			return p.plantString(nil, at)
		}
		return p.plantMap(value, keysToPlant(value, untyped, at), at)
	}
	return value
}

func (p *planter) plantList(value any, itemType reflect.Type, at place) any {
	items, _ := value.([]any)
	if itemType == reflect.TypeFor[v1.Volume]() {
		items = append(items, volumeOfEachSource(fmt.Sprint("vol-", len(p.paths)), at)...)
	}
	if len(items) == 0 {
		items = []any{nil}
	}
	for i, item := range items {
		items[i] = p.plant(item, itemType, at)
	}
	if items[0] == nil {
		return value
	}
	return items
}

func (p *planter) plantMap(value any, types map[string]reflect.Type, at place) any {
	object, given := value.(map[string]any)
	if !given {
		object = map[string]any{}
	}
	for _, key := range slices.Sorted(maps.Keys(types)) {
		if child := p.plant(object[key], types[key], at.child(key)); child != nil {
			object[key] = child
		}
	}
	if len(object) == 0 {
		return value
	}
	return object
}

const newKey = "-new"

// keysToPlant are a map's own, a new one, and for annotations a new one under the prefix of each that is listed.
func keysToPlant(value any, valueType reflect.Type, at place) map[string]reflect.Type {
	keys := map[string]reflect.Type{"key" + newKey: valueType}
	object, _ := value.(map[string]any)
	for key := range object {
		keys[key] = valueType
	}
	for key := range at.fields {
		if strings.Contains(key, "/") {
			keys[key+newKey] = valueType
		}
	}
	return keys
}

// fieldsToPlant leaves a volume its one source, since one with several would be dropped as a whole.
func fieldsToPlant(value any, goType reflect.Type) map[string]reflect.Type {
	fields := jsonFields(goType)
	if goType == reflect.TypeFor[v1.Volume]() {
		maps.DeleteFunc(fields, func(name string, _ reflect.Type) bool { return value.(map[string]any)[name] == nil })
	}
	return fields
}

// volumeOfEachSource leaves claims to the samples, since they must be valid. Disks get an id, since pods that share one cannot share a node.
func volumeOfEachSource(id string, at place) (volumes []any) {
	sources := jsonFields(reflect.TypeFor[v1.VolumeSource]())
	delete(sources, "persistentVolumeClaim")
	delete(sources, "ephemeral")
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		source := map[string]any{}
		for field, goType := range jsonFields(sources[name].Elem()) {
			if goType.Kind() == reflect.String && at.child(name).child(field).listed {
				source[field] = id
			}
		}
		if name == "azureDisk" {
			source["kind"] = "Managed" // The scheduler fails on any other.
		}
		volumes = append(volumes, map[string]any{"name": strings.ToLower(name), name: source})
	}
	return volumes
}
