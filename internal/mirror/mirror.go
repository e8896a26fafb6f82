// Package mirror converts between a public type and the internal type that it mirrors.
//
// The public packages declare their own types, so that go doc explains them and the internal ones stay free to change.
package mirror

import (
	"fmt"
	"reflect"
)

// As converts a value part by part: structs by the names of their exported fields, and functions by their arguments and results.
// Parts that need no conversion are shared. It panics on types that do not mirror each other, which any test of them finds.
func As[To, From any](from From) To {
	var to To
	convert(reflect.ValueOf(&to).Elem(), reflect.ValueOf(&from).Elem())
	return to
}

func convert(to, from reflect.Value) {
	if to.Kind() != from.Kind() {
		panic(fmt.Sprintf("%s does not mirror %s", to.Type(), from.Type()))
	}
	if from.CanConvert(to.Type()) {
		to.Set(from.Convert(to.Type()))
		return
	}
	if from.Kind() != reflect.Struct && from.IsNil() {
		return
	}

	switch from.Kind() {
	case reflect.Struct:
		convertFields(to, from)
	case reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		convert(to.Elem(), from.Elem())
	case reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			convert(to.Index(i), from.Index(i))
		}
	case reflect.Map:
		to.Set(reflect.MakeMapWithSize(to.Type(), from.Len()))
		for key, value := range from.Seq2() {
			to.SetMapIndex(key, converted(value, to.Type().Elem()))
		}
	case reflect.Func:
		to.Set(reflect.MakeFunc(to.Type(), func(arguments []reflect.Value) []reflect.Value {
			return convertAll(from.Call(convertAll(arguments, from.Type().In)), to.Type().Out)
		}))
	default:
		panic(fmt.Sprintf("%s does not mirror %s", to.Type(), from.Type()))
	}
}

// convertFields wants the same exported fields in the same order. Unexported ones may follow, and are left out.
func convertFields(to, from reflect.Value) {
	for i := range max(to.NumField(), from.NumField()) {
		name := exportedName(to.Type(), i)
		if name != exportedName(from.Type(), i) {
			panic(fmt.Sprintf("field %d of %s does not mirror that of %s", i, to.Type(), from.Type()))
		}
		if name != "" {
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

func convertAll(values []reflect.Value, typeOf func(int) reflect.Type) []reflect.Value {
	results := make([]reflect.Value, len(values))
	for i, value := range values {
		results[i] = converted(value, typeOf(i))
	}
	return results
}

func converted(value reflect.Value, to reflect.Type) reflect.Value {
	result := reflect.New(to).Elem()
	convert(result, value)
	return result
}
