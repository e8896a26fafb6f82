package objects

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{3}`)

// These do not quote the value, which may be a secret in the wrong place.
var (
	// ErrNoQuantity is for a value that cannot be parsed as one.
	ErrNoQuantity    = errors.New("this is not a quantity; write it like 500m, 2 or 16Gi")
	errQuantityRange = errors.New("this is out of range for a quantity")
	errUnrendered    = errors.New(manifest.Unrendered)
)

// unmarshalQuantity keeps out what the parser, or later arithmetic, would take minutes over or overflow on.
func unmarshalQuantity(decoder *jsontext.Decoder, quantity *resource.Quantity) error {
	text, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	const largest = 9e15 // In thousandths, this just fits 64 bits.
	if len(text) > 64 || bytes.ContainsAny(text, "eE") && hugeExponent.Match(text) {
		return errQuantityRange
	}
	if bytes.Contains(text, []byte("{{")) {
		return errUnrendered
	}
	if quantity.UnmarshalJSON(text) != nil {
		return ErrNoQuantity
	}
	if math.Abs(quantity.AsApproximateFloat64()) > largest && !strings.Contains(string(decoder.StackPointer()), "/storage") {
		return errQuantityRange
	}
	return nil
}

// ParseQuantity is for a quantity that is written inside a text, with the same bounds as any other.
func ParseQuantity(text string) (quantity resource.Quantity, err error) {
	quoted, _ := jsontext.AppendQuote(nil, text) // Invalid UTF-8 is replaced, and is no quantity either way.
	err = json.Unmarshal(quoted, &quantity, lenient)
	return quantity, err
}
