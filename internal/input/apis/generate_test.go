package apis_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

type schema = map[string]any

// generator writes the JSON Schema of a Go type.
type generator struct {
	// closed forbids unknown fields. That suits input; a result may gain fields.
	closed bool
	// comments is keyed by TYPE.FIELD.
	comments map[string]string
}

var fixedSchemas = map[reflect.Type]schema{
	reflect.TypeFor[resource.Quantity](): {"type": []string{"string", "number"}},
	reflect.TypeFor[metav1.Duration]():   {"type": "string"},
	reflect.TypeFor[metav1.Time]():       {"type": []string{"string", "null"}},
	reflect.TypeFor[metav1.ObjectMeta](): {"type": "object", "properties": schema{"name": schema{"type": "string"}}},
}

func (g generator) of(t reflect.Type) schema {
	if fixed := fixedSchemas[t]; fixed != nil {
		return fixed
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return g.of(t.Elem())
	case t.Kind() == reflect.Interface || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()): // Someone else's object.
		return schema{"type": "object"}
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return schema{"type": "array", "items": g.of(t.Elem())}
	case t.Kind() == reflect.Map:
		return schema{"type": "object", "additionalProperties": g.of(t.Elem())}
	case t.Kind() == reflect.Struct:
		return g.ofStruct(t)
	case t.Kind() == reflect.Bool:
		return schema{"type": "boolean"}
	case zero.CanInt() || zero.CanUint():
		return schema{"type": "integer"}
	case zero.CanFloat():
		return schema{"type": "number"}
	}
	return schema{"type": "string"}
}

func (g generator) ofStruct(t reflect.Type) schema {
	properties := schema{}
	required := []string{}
	g.addFields(t, properties, &required)
	object := schema{"type": "object", "properties": properties}
	if len(required) > 0 {
		object["required"] = required
	}
	if g.closed {
		object["additionalProperties"] = false
	}
	return object
}

func (g generator) addFields(t reflect.Type, properties schema, required *[]string) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			g.addFields(field.Type, properties, required)
			continue
		} else if name == "-" || !field.IsExported() {
			continue
		}
		property := maps.Clone(g.of(field.Type))
		if comment := g.comments[t.Name()+"."+field.Name]; comment != "" {
			property["description"] = strings.Replace(comment, field.Name, name, 1)
		}
		if values := field.Tag.Get("enum"); values != "" {
			property["enum"] = strings.Split(values, ",")
		}
		// Kubernetes' types require fields that we fill in.
		properties[name] = property
		if !strings.Contains(options, "omit") && !strings.HasPrefix(t.PkgPath(), "k8s.io/") {
			*required = append(*required, name)
		}
	}
}

func fieldComments(t *testing.T, path string) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
	require.NoError(t, err)
	comments := map[string]string{}
	owner := ""
	for node := range ast.Preorder(file) {
		if spec, isType := node.(*ast.TypeSpec); isType {
			owner = spec.Name.Name
		} else if field, isField := node.(*ast.Field); isField && len(field.Names) > 0 {
			comments[owner+"."+field.Names[0].Name] = strings.TrimSpace(field.Doc.Text())
		}
	}
	return comments
}

const draft = "http://json-schema.org/draft-07/schema#"

// scenarioSchema describes one document of a scenario. It lets any Kubernetes object pass.
func scenarioSchema(t *testing.T) schema {
	g := generator{closed: true, comments: fieldComments(t, "types.go")}
	maps.Copy(g.comments, fieldComments(t, "workloadkind.go"))
	is := func(field, value string) schema {
		return schema{"required": []string{field}, "properties": schema{field: schema{"const": value}}}
	}
	ours := []any{schema{"required": []string{"kind"}, "properties": schema{"kind": schema{"enum": []string{"NodeGroup", "Autoscaler", "WorkloadKind", "PriceList", "CloudFile"}}}}}
	definitions := schema{}
	for _, kind := range []reflect.Type{reflect.TypeFor[apis.NodeGroup](), reflect.TypeFor[apis.Autoscaler](), reflect.TypeFor[apis.WorkloadKind](), reflect.TypeFor[apis.PriceList]()} {
		definitions[kind.Name()] = g.of(kind)
		ours = append(ours, schema{"if": is("kind", kind.Name()), "then": schema{"$ref": "#/definitions/" + kind.Name()}})
	}
	definitions["NodeGroup"].(schema)["properties"].(schema)["spec"].(schema)["anyOf"] = []schema{
		{"required": []string{"maxSize"}}, {"required": []string{"instanceType"}}, {"required": []string{"pricePerHour"}},
	}
	return schema{
		"$schema": draft, "title": "scaleupsim/v1 scenario", "definitions": definitions,
		"if": is("apiVersion", apis.Group+"/"+apis.Version), "then": schema{"allOf": ours},
	}
}
