package queueing

import (
	"errors"
	"reflect"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/resource"
	strictjson "sigs.k8s.io/json"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

var (
	lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.WithUnmarshalers(json.UnmarshalFunc(unmarshalQuota)))
	strict  = json.JoinOptions(lenient, json.RejectUnknownMembers(true))
	// The parser takes minutes over a long exponent.
	longExponent = regexp.MustCompile(`[eE][-+]?\d{3}`)
)

// unmarshalQuota, unlike the loader, takes the huge amounts by which people say "no limit".
func unmarshalQuota(text []byte, quantity *resource.Quantity) error {
	if len(text) > 64 || longExponent.Match(text) || quantity.UnmarshalJSON(text) != nil {
		return objects.ErrNoQuantity
	}
	return nil
}

func (in *inspection) decode(object any) bool {
	err := json.Unmarshal(in.raw.JSON, object, strict)
	if errors.Is(err, json.ErrUnknownName) {
		reflect.ValueOf(object).Elem().SetZero()
		err = json.Unmarshal(in.raw.JSON, object, lenient)
		if err == nil {
			in.warnOfUnknownFields(reflect.New(reflect.TypeOf(object).Elem()).Interface())
		}
	}
	if err != nil {
		field, message := objects.DescribeError(err)
		in.refuse(field, "%s", message)
	}
	return err == nil
}

func (in *inspection) warnOfUnknownFields(empty any) {
	kind := diag.InvalidManifest
	if in.entry.FromCluster {
		kind = diag.NoEffect
	}
	unknown, _ := strictjson.UnmarshalStrict(in.raw.JSON, empty, strictjson.DisallowUnknownFields)
	for _, err := range unknown {
		if named, ok := errors.AsType[strictjson.FieldError](err); ok {
			in.diagnostics.Add(in.entry.Diagnose(kind, named.FieldPath(), "unknown field, ignored"))
		}
	}
}
