package manifest

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// flatten opens the lists in a decoded value. It is not ok if it meets what is neither a list nor an object.
func flatten(value any) (objects []any, ok bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found, ok := flatten(item)
			objects = append(objects, found...)
			if !ok {
				return nil, false
			}
		}
		return objects, true
	case map[string]any:
		kind, _ := value["kind"].(string)
		if items, has := value["items"]; strings.HasSuffix(kind, "List") {
			_, isArray := items.([]any)
			objects, ok = flatten(items)
			return objects, ok && isArray
		} else if has { // Only the order of the keys tells whether this is a list.
			return nil, false
		}
		return []any{value}, true
	}
	return nil, value == nil
}

func decodeAll(t *testing.T, objects []Object) (values []any) {
	t.Helper()
	for _, object := range objects {
		var value any
		require.NoError(t, json.Unmarshal(object.JSON, &value))
		values = append(values, value)
	}
	return values
}

var notPlainJSON = regexp.MustCompile(`NodeList|TemplateNodes|UnscheduledPods|\[\s*\[|,\s*\[`)

// FuzzSplitJSON wants the objects that encoding/json finds in the same values.
func FuzzSplitJSON(f *testing.F) {
	for text := range streams {
		f.Add(text)
	}
	f.Add(`{"apiVersion": "v1", "items": [{"kind": "A", "b": [1, "]"]}, null, {"kind": "BList", "items": [{}]}], "kind": "List"} {"c": "}"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if !startsAsJSON.MatchString(text[:min(len(text), 512)]) || notPlainJSON.MatchString(text) {
			t.Skip()
		}
		var want []any
		for decoder := jsontext.NewDecoder(strings.NewReader(text)); ; {
			raw, err := decoder.ReadValue() // It refuses repeated keys, which encoding/json would hide.
			if errors.Is(err, io.EOF) {
				break
			}
			var value any
			if err != nil || json.Unmarshal(raw, &value) != nil {
				t.Skip()
			}
			found, ok := flatten(value)
			want = append(want, found...)
			if !ok || value == nil {
				t.Skip()
			}
		}
		objects, err := read(text)
		require.NoError(t, err)
		assert.Equal(t, want, decodeAll(t, objects))
	})
}

// FuzzSplitYAML cuts a list at every item, and wants the objects and lines that come of parsing it whole.
func FuzzSplitYAML(f *testing.F) {
	f.Add("apiVersion: v1\nitems:\n- metadata: 1\n  b: |\n    - text\n# note\n- c: [1,\n    2]\n-\n  d: 3\n- kind: B\nkind: PodList\n")
	f.Add("kind: List\nitems:\n  - a: 1\n  - b:\n    - 2\n  - c: &c 3\n  - d: *c\nmetadata:\n  - e: 4\n---\nitems:\n- f: 5\n- g: 6\n")
	f.Add("kind: Menu\nitems:\n- metadata: 1\n- b: 2\n---\nitems:\n- tea\n- milk\nkind: Menu\n")
	f.Add("kind: List\nitems:\n- a: 1\n- b: 2\n-c:\n- d: 3\n- e: 4\n")
	f.Fuzz(func(t *testing.T, text string) {
		describe := func(objects []Object) (all []any) {
			for _, object := range objects {
				all = append(all, object.Position, object.Type(), string(object.JSON))
			}
			return all
		}
		whole, err := Piece{Position: Position{"in", 1}, text: []byte(text), isYAML: true}.Objects()
		if err != nil || unusualLayout.MatchString(text) {
			t.Skip()
		}
		var cut []Object
		s := &splitter{name: "in", limit: maxObjectBytes, pieceBytes: 1, emit: func(piece Piece) error {
			found, err := piece.Objects()
			cut = append(cut, found...)
			return err
		}}
		if err := s.splitYAML(bufio.NewReader(strings.NewReader(text)), 1); err != nil {
			require.Regexp(t, "write its kind before its items|kubectl (describe|get)|the command that wrote", err.Error())
			return
		}
		assert.Equal(t, describe(whole), describe(cut))
	})
}

// unusualLayout is what a splitter that goes by lines and columns does not follow, and kubectl does not print:
// other line breaks, directives, items that are no sequence,
// and quotes or brackets that stay open at a dash or in the first column.
var unusualLayout = regexp.MustCompile(`[^\n -~]|(?m)^%|^(---|\.\.\.) *\S|^Cluster info|items: *\n(\s|#.*)*[^-\s#]|["'[{][^]}]*\n( *-|\S)`)

// FuzzConvert writes a decoded value as YAML, the way kubectl does, and wants it back.
func FuzzConvert(f *testing.F) {
	f.Add(`{"a": ["yes", true, null, "0x1f", 17, 1.5e3, "two\nlines", "---", {}, []], "b": {"on": "~", "1": "- x"}}`)
	f.Fuzz(func(t *testing.T, value string) {
		text, err := yaml.JSONToYAML([]byte(`{"kind": "A", "value": ` + value + "}"))
		var want map[string]any
		if err != nil || !json.Valid([]byte(value)) || strings.Contains(value, "<<") || yaml.Unmarshal(text, &want) != nil {
			t.Skip()
		}
		objects, err := read(string(text))
		require.NoError(t, err)
		assert.Equal(t, []any{want}, decodeAll(t, objects))
	})
}
