// Package mirror converts between a public type and the internal type that it mirrors.
//
// The public packages declare their own types, so that go doc explains them and the internal ones stay free to change.
package mirror

import (
	"fmt"
	"reflect"
	"sync"
)

// As converts a value part by part: structs by their exported fields, and functions by their arguments and results.
// Parts that need no conversion are shared. It panics on types that do not mirror each other, which any test of them finds.
func As[To, From any](from From) To {
	var to To
	converterFor(reflect.TypeFor[To](), reflect.TypeFor[From]())(reflect.ValueOf(&to).Elem(), reflect.ValueOf(&from).Elem())
	return to
}

// converter sets a zero value from another.
type converter func(to, from reflect.Value)

// converters has one for each pair of types, since comparing types takes much longer than copying a value.
var converters sync.Map

func converterFor(to, from reflect.Type) converter {
	pair := [2]reflect.Type{to, from}
	known, found := converters.Load(pair)
	if !found {
		known, _ = converters.LoadOrStore(pair, newConverter(to, from))
	}
	return known.(converter)
}

func newConverter(to, from reflect.Type) converter {
	switch kind := from.Kind(); {
	case kind != to.Kind():
	case from == to:
		return reflect.Value.Set
	case kind == reflect.Struct:
		return structConverter(to, from)
	case kind == reflect.String:
		return func(to, from reflect.Value) { to.SetString(from.String()) }
	case from.ConvertibleTo(to):
		return func(to, from reflect.Value) { to.Set(from.Convert(to.Type())) }
	case kind == reflect.Pointer:
		return unlessNil(pointerConverter(converterFor(to.Elem(), from.Elem())))
	case kind == reflect.Slice:
		return unlessNil(sliceConverter(converterFor(to.Elem(), from.Elem())))
	case kind == reflect.Map:
		return unlessNil(convertMap)
	case kind == reflect.Func:
		return unlessNil(convertFunc)
	}
	panic(fmt.Sprintf("%s does not mirror %s", to, from))
}

// structConverter wants the same exported fields in the same order. Unexported ones may follow, and are left out.
func structConverter(to, from reflect.Type) converter {
	var fields []converter
	for i := range max(to.NumField(), from.NumField()) {
		name := exportedName(to, i)
		if name != exportedName(from, i) {
			panic(fmt.Sprintf("field %d of %s does not mirror that of %s", i, to, from))
		}
		if name != "" {
			fields = append(fields, converterFor(to.Field(i).Type, from.Field(i).Type))
		}
	}
	return func(to, from reflect.Value) {
		for i, convert := range fields {
			convert(to.Field(i), from.Field(i))
		}
	}
}

func exportedName(structure reflect.Type, field int) string {
	if field >= structure.NumField() || !structure.Field(field).IsExported() {
		return ""
	}
	return structure.Field(field).Name
}

func unlessNil(convert converter) converter {
	return func(to, from reflect.Value) {
		if !from.IsNil() {
			convert(to, from)
		}
	}
}

func pointerConverter(convert converter) converter {
	return func(to, from reflect.Value) {
		to.Set(reflect.New(to.Type().Elem()))
		convert(to.Elem(), from.Elem())
	}
}

func sliceConverter(convert converter) converter {
	return func(to, from reflect.Value) {
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			convert(to.Index(i), from.Index(i))
		}
	}
}

func convertMap(to, from reflect.Value) {
	to.Set(reflect.MakeMapWithSize(to.Type(), from.Len()))
	for key, value := range from.Seq2() {
		to.SetMapIndex(key, converted(value, to.Type().Elem()))
	}
}

func convertFunc(to, from reflect.Value) {
	outer := to.Type()
	inner := reflect.ValueOf(from.Interface())
	to.Set(reflect.MakeFunc(outer, func(arguments []reflect.Value) []reflect.Value {
		results := inner.Call(convertAll(arguments, inner.Type().In))
		return convertAll(results, outer.Out)
	}))
}

func convertAll(values []reflect.Value, typeOf func(int) reflect.Type) []reflect.Value {
	results := make([]reflect.Value, len(values))
	for i, value := range values {
		results[i] = converted(value, typeOf(i))
	}
	return results
}

func converted(value reflect.Value, to reflect.Type) reflect.Value {
	result := reflect.New(to).Elem()
	converterFor(to, value.Type())(result, value)
	return result
}
