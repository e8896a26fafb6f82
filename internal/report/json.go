package report

import (
	"bytes"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSON writes any value as it goes, with equal bytes for equal values and no null lists.
func JSON(w io.Writer, value any) error {
	encoder := jsontext.NewEncoder(escaper{w}, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return json.MarshalEncode(encoder, value, json.Deterministic(true))
}

// escaper needs whole characters, which an encoder writes.
type escaper struct{ w io.Writer }

func (e escaper) Write(text []byte) (int, error) {
	if _, err := e.w.Write(PlainJSON(text)); err != nil {
		return 0, err
	}
	return len(text), nil
}

// PlainJSON escapes what Plain would, and JSON allows in a string as it is.
func PlainJSON(text []byte) []byte {
	var plain []byte
	for {
		at := bytes.IndexFunc(text, func(r rune) bool { return r > '~' && !unicode.IsGraphic(r) })
		if at < 0 && plain == nil {
			return text
		} else if at < 0 {
			return append(plain, text...)
		}
		r, size := utf8.DecodeRune(text[at:])
		plain = append(plain, text[:at]...)
		text = text[at+size:]
		for _, unit := range utf16.AppendRune(nil, r) {
			plain = fmt.Appendf(plain, `\u%04x`, unit)
		}
	}
}
