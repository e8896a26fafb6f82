package shareable_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/podsets"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
)

func TestKeep(t *testing.T) {
	fields := shareable.Fields{"name": nil, "labels": {"*": nil}, "items": {"key": nil}}
	for given, want := range map[string]string{
		`{name: a, other: b}`:                      `{"name": "a"}`,
		`{name: [a, 1], labels: null}`:             `{"name": ["a", 1]}`,
		`{labels: {a: b, c: {d: e}}}`:              `{"labels": {"a": "b"}}`,
		`{items: [{key: a, other: b}, {more: c}]}`: `{"items": [{"key": "a"}, {}]}`,
		`{name: {a: b}, items: text}`:              `{}`,
	} {
		var object map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(given), &object))
		assert.JSONEq(t, want, string(marshal(t, fields.Keep(object))), given)
	}
}

// compare lists the fields of a type that are not listed, and those that are listed and that it does not have.
func compare(goType reflect.Type, at place) (private, unknown []string) {
	shape := shapeOf(goType)
	types := map[string]reflect.Type{}
	switch {
	case !at.listed:
		return []string{at.path}, nil
	case shape == untyped:
		return nil, nil
	case shape == nil:
	case shape.Kind() == reflect.Slice:
		return compare(shape.Elem(), at)
	case shape.Kind() == reflect.Struct:
		types = jsonFields(shape)
	case shape.Kind() == reflect.Map:
		for key := range at.fields {
			types[key] = shape.Elem()
		}
	}
	for key := range at.fields {
		if types[key] == nil {
			unknown = append(unknown, at.path+"."+key)
		}
	}
	for key, child := range types {
		morePrivate, moreUnknown := compare(child, at.child(key))
		private = append(private, morePrivate...)
		unknown = append(unknown, moreUnknown...)
	}
	return private, unknown
}

func TestEachListedFieldExists(t *testing.T) {
	for _, s := range samples(t) {
		if s.goType != nil && s.kind != "custom" {
			_, unknown := compare(s.goType, place{s.kind, shareable.Kinds()[s.kind], true})
			assert.Empty(t, unknown)
		}
	}
}

// A replay would go wrong without any of these.
func TestWhatIsReadWholeIsListedWhole(t *testing.T) {
	for _, s := range samples(t) {
		if fields := shareable.Kinds()[s.kind]; fields != nil && strings.HasSuffix(s.kind, ".scaleupsim") {
			private, _ := compare(jsonFields(s.goType.Elem())["spec"], place{s.kind, fields["spec"], true})
			assert.Empty(t, private)
		}
	}

	private, _ := compare(reflect.TypeFor[podsets.Workload](), place{"", shareable.Kinds()["custom"][objects.CapturedField], true})
	for _, path := range private {
		assert.Regexp(t, `\.podSets\.(template|withAdditions)\.`, path)
	}
}

// fill sets all that it can reach, to values that are not zero.
func fill(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		value.SetString("a")
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Int32, reflect.Int64:
		value.SetInt(1)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem())
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0))
	case reflect.Map:
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(reflect.ValueOf("a").Convert(value.Type().Key()), reflect.Zero(value.Type().Elem()))
	case reflect.Struct:
		if shapeOf(value.Type()) != nil {
			for _, field := range value.Fields() {
				fill(field)
			}
		}
	}
}

// A new field under one that scheduling reads, such as affinity, must be listed, or a capture's workloads would roll.
func TestATemplateKeepsAllThatSchedulingReads(t *testing.T) {
	var full v1.PodTemplateSpec
	fill(reflect.ValueOf(&full.Spec).Elem())
	want := objects.SlimSpec(&full.Spec)
	want.Containers[0].ImagePullPolicy = ""
	want.InitContainers[0].ImagePullPolicy = ""
	assert.JSONEq(t, string(marshal(t, want)), string(marshal(t, shareable.Template(&full).Spec)))
}
