package report

import (
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v2"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// A list is converted this many bytes of JSON at a time.
const stretchBytes = 32 << 10

var asJSON = jsontext.AllowInvalidUTF8(true)

// YAML writes the same fields of a struct as JSON. Its lists are the bulk, and are written a few items at a time:
// one call of sigs.k8s.io/yaml takes over ten times the memory on a large result, and leaves some of what Plain escapes.
func YAML(w io.Writer, value any) error {
	lists := map[string]reflect.Value{}
	setAside := json.MarshalToFunc(func(encoder *jsontext.Encoder, field any) error {
		list := reflect.Indirect(reflect.ValueOf(field))
		if encoder.StackDepth() != 1 || list.Kind() != reflect.Slice || list.Len() == 0 {
			return errors.ErrUnsupported
		}
		lists[encoder.StackPointer().LastToken()] = list.Slice(0, list.Len())
		return encoder.WriteToken(jsontext.True) // Not an empty value, which could take its name away.
	})
	text, err := json.Marshal(value, asJSON, json.WithMarshalers(setAside))
	if err != nil {
		return err
	}
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if list, isList := lists[name]; isList {
			err = writeYAMLList(w, name, list)
		} else {
			err = writeYAML(w, map[string]jsontext.Value{name: fields[name]})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeYAMLList(w io.Writer, name string, list reflect.Value) error {
	_, err := io.WriteString(w, name+":\n")
	for next := 0; next < list.Len() && err == nil; {
		var stretch []jsontext.Value
		for size := 0; size < stretchBytes && next < list.Len(); next++ {
			item, err := json.Marshal(list.Index(next).Interface(), asJSON)
			if err != nil {
				return err
			}
			stretch = append(stretch, item)
			size += len(item)
		}
		err = writeYAML(w, stretch)
	}
	return err
}

func writeYAML(w io.Writer, value any) error {
	text, err := json.Marshal(value)
	if err == nil {
		text, err = PlainYAML(text)
	}
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

// PlainYAML turns JSON into YAML as kubectl would, and escapes what Plain would.
func PlainYAML(text []byte) ([]byte, error) {
	var value any
	if err := kubejson.Unmarshal(text, &value); err != nil {
		return nil, err
	}
	text, err := yaml.Marshal(withStandIns(value))
	return standIn.ReplaceAllFunc(text, func(found []byte) []byte {
		original, _ := hex.DecodeString(string(found[len(standInMark):])) // withStandIns encoded it.
		return strconv.AppendQuoteToGraphic(nil, string(original))        // Go's escapes are all YAML's too.
	}), err
}

// The YAML library cannot be told to escape a character, so a stand-in holds the place of a string that has one.
// The mark is such a character itself, so none of the input's reaches the library.
const standInMark = "\ue000"

var standIn = regexp.MustCompile(standInMark + "[0-9a-f]+")

func withStandIns(value any) any {
	switch value := value.(type) {
	case string:
		if strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			return standInMark + hex.EncodeToString([]byte(value))
		}
	case []any:
		for i, item := range value {
			value[i] = withStandIns(item)
		}
	case map[string]any:
		replaced := make(map[any]any, len(value))
		for key, item := range value {
			replaced[withStandIns(key)] = withStandIns(item)
		}
		return replaced
	}
	return value
}
