package objects

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// valueless are the causes that are known not to quote a value. Those of a type's own parser mostly do.
var valueless = []error{ErrNoQuantity, errQuantityRange, errUnrendered, json.ErrUnknownName}

// expected says what to write for the types that have a parser of their own.
var expected = map[reflect.Type]string{
	reflect.TypeFor[time.Time]():          mustBeTime,
	reflect.TypeFor[metav1.Time]():        mustBeTime,
	reflect.TypeFor[metav1.MicroTime]():   mustBeTime,
	reflect.TypeFor[metav1.Duration]():    "must be a duration such as 90s or 2m",
	reflect.TypeFor[intstr.IntOrString](): "must be a whole number or text",
}

const mustBeTime = "must be a time such as 2026-01-05T10:00:00Z"

// DescribeError turns a JSON decoding error into a field and words for a person. They never quote the value, which may be a secret.
func DescribeError(err error) (field, message string) {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fieldAt(syntax.JSONPointer), manifest.SyntaxCause(syntax)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return "", err.Error()
	}
	return fieldAt(semantic.JSONPointer), whatIsWrong(semantic)
}

func whatIsWrong(semantic *json.SemanticError) string {
	if slices.Contains(valueless, semantic.Err) {
		return semantic.Err.Error()
	}
	goType := semantic.GoType
	if goType == nil {
		return "cannot be read"
	}
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if message, known := expected[goType]; known {
		return message
	}
	found := map[jsontext.Kind]string{'"': "text", '0': "a number", 't': "a boolean", 'f': "a boolean", '{': "a map", '[': "a list"}[semantic.JSONKind]
	switch kind := goType.Kind(); {
	case found == "": // The type's own parser refused it.
		return "cannot be read"
	case kind == reflect.String && semantic.JSONKind != '{' && semantic.JSONKind != '[':
		return "must be text, but reads as " + found + "; put the value in quotes"
	case kind == reflect.String:
		return "must be text, not " + found
	case kind == reflect.Bool:
		return "must be true or false, not " + found
	case kind == reflect.Slice:
		return "must be a list, not " + found
	case kind == reflect.Map || kind == reflect.Struct:
		return "must be a map, not " + found
	case semantic.JSONKind == '0':
		return "must be a whole number within the range of " + kind.String()
	default:
		return "must be a number, not " + found
	}
}

// isFraction reports whether a number such as 3.0 stood where a whole one belongs.
func isFraction(err error) bool {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	return ok && semantic.JSONKind == '0' && bytes.ContainsAny(semantic.JSONValue, ".eE")
}

func fieldAt(pointer jsontext.Pointer) string {
	var field strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil || strings.ContainsAny(token, "./") {
			field.WriteString("[" + token + "]")
		} else {
			field.WriteString("." + token)
		}
	}
	return strings.TrimPrefix(field.String(), ".")
}
