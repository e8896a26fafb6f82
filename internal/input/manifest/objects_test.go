package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(text string) (objects []Object, err error) {
	err = Split(FromBytes("in", []byte(text)), func(piece Piece) error {
		found, err := piece.Objects()
		objects = append(objects, found...)
		return err
	})
	return objects, err
}

const logs = "\n==== START logs for container c of pod a/b ====\n{[\n==== END logs for container c of pod a/b ====\n"

// streams maps an input to its objects, each as "LINE API-VERSION KIND JSON".
var streams = map[string][]string{
	"":                                   nil,
	"# nothing\n---\nnull\n":             nil,
	"kind: A\n---\n\nkind: B\n...\n":     {`1  A {"kind":"A"}`, `4  B {"kind":"B"}`},
	"%YAML 1.1\n---\nkind: A\n":          {`3  A {"kind":"A"}`},
	"a: |\n  ---\nb: ---\n":              {`1   {"a":"---\n","b":"---"}`},
	"a: 1\n\ufeff---\na: 2\n":            {`1   {"a":1}`, `3   {"a":2}`},
	"- kind: A\n- [{kind: B}]\n":         {`1  A {"kind":"A"}`, `2  B {"kind":"B"}`},
	"items:\n- a: 1\nkind: PodList\n":    {`2  Pod {"a":1}`},
	"kind: Menu\nitems: [tea]\n":         {`1  Menu {"kind":"Menu","items":["tea"]}`},
	"a: [yes, 'yes', Off, ~, 0x10, 1e3]": {`1   {"a":[true,"yes",false,null,16,1e3]}`},
	"a: {}\nb: []\nc: ','\na: {}\n":      {`1   {"a":{},"b":[],"c":","}`},

	"a: &a {p: 1, q: 1}\nb: {<<: [*a, {q: 2, r: 2}], p: 3}": {`1   {"a":{"p":1,"q":1},"b":{"p":3,"q":1,"r":2}}`},

	"\n\n" + `{"kind":"A"}` + "\n" + `{"kind":5}`:                         {`3  A {"kind":"A"}`, `4   {"kind":5}`},
	`[{"kind":"A"},` + "\n" + `null,{"kind":"B"}]`:                        {`1  A {"kind":"A"}`, `2  B {"kind":"B"}`},
	`{"items":[` + "\n" + `{"a":1}],"kind":"PodList","apiVersion":"v1"}`:  {`2 v1 Pod {"a":1}`},
	`{"items":[{"kind":"NodeList","apiVersion":"v1","items":[{"a":1}]}]}`: {`1 v1 Node {"a":1}`},
	`{"kind":"A"}` + logs + `{"kind":"B"}`:                                {`1  A {"kind":"A"}`, `5  B {"kind":"B"}`},
	`{"kind":"A"}` + "\n---\nkind: B":                                     {`1  A {"kind":"A"}`, `3  B {"kind":"B"}`},

	`{"NodeList":[{"Node":{"a":1},"Other":1,"Pods":[{"b":2}]}],"UnscheduledPodsCanBeScheduled":[{"c":3}],"TemplateNodes":{}}`: {
		`1 v1 Node {"a":1}`, `1 v1 Pod {"b":2}`, `1 v1 Pod {"c":3}`, `1   {"TemplateNodes":{}}`,
	},
}

func TestObjects(t *testing.T) {
	for text, want := range streams {
		objects, err := read(text)
		require.NoError(t, err, text)
		var got []string
		for _, o := range objects {
			got = append(got, fmt.Sprintf("%d %s %s %s", o.Line, o.Type().APIVersion, o.Type().Kind, o.JSON))
		}
		assert.Equal(t, want, got, text)
	}
}

func TestProblemsHaveFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\n---\njust words":                   "in:3: " + notAnObject,
		"a: 1\nb: 2\na: 3":                        `in:3: the key "a" is given twice with different values`,
		"a: {b: 1, b: 2}\na: {b: 1, b: 2}":        `in:2: the key "a" is given twice`,
		"a: 1\nb: {<<: 5}":                        "in:2: << can merge only maps",
		"a: 1\nb: {{ .Values.b }}":                "in:2: " + Unrendered,
		"a: 1\nb: &b {c: *b}":                     "in:2: an alias contains itself",
		"a: &a {<<: *a}":                          "in:1: an alias contains itself",
		"a: 1\n---\nb:\n\tc: 1":                   "in:4: invalid YAML: YAML is indented with spaces",
		"a: 1\nb: *SECRET":                        "in:2: b: invalid YAML: a value that starts with * is an alias",
		"# *SECRET\na: {b: 1, c: *SECRET}":        "in:2: c: invalid YAML: a value that starts with * is an alias",
		"a: &bc 1\nb: *bc\nc: *b":                 "in:3: c: invalid YAML: a value that starts with * is an alias",
		"a: 2*SECRET\nb: *SECRET":                 "in:2: b: invalid YAML: a value that starts with * is an alias",
		"a:\n- b\n- *SECRET":                      "in:3: invalid YAML: a value that starts with * is an alias",
		`{"password": SECRET}`:                    "in:1: invalid JSON: invalid character at start of value",
		`{"password": "\uSECRET"}`:                "in:1: invalid JSON: invalid escape sequence in string",
		"{\"a\": 1,\n\"b\": [1,]}":                "in:2: invalid JSON: there must be no comma",
		"{\"a\": 1,\n\"kind\": \"Po":              "in:2: invalid JSON: unexpected EOF",
		"{\"a\": 1,\n\"kind\": \"\\q\"}":          "in:2: invalid JSON: invalid escape sequence",
		"{\"items\": [{},\n5]}":                   "in:2: " + notAnObject,
		`{"NodeList": [5]}`:                       "in:1: " + notAnObject,
		`{"kind": "List", "items": {"kind": ""}}`: "in:1: List: items: cannot be read as a list",

		"a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a,", 200) + "]": "in:1: aliases expand this document past the limit",
	} {
		_, err := read(text)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}

func TestAPriceListIsNoList(t *testing.T) {
	const prices = `{"apiVersion": "scaleupsim/v1", "kind": "PriceList", "spec": {}}`
	for _, text := range []string{prices, `{"kind": "List", "items": [` + prices + `]}`} {
		objects, err := read(text)
		require.NoError(t, err)
		require.Len(t, objects, 1)
		assert.Equal(t, "PriceList", objects[0].Type().Kind)
	}
}

func TestLocate(t *testing.T) {
	for _, text := range []string{
		"\nkind: Pod\nlabels:\n  a.b/c: x\nports:\n- 80\n- name: web\n",
		"\n{\"kind\": \"Pod\",\n\"labels\": {\n\"a.b/c\": \"x\"},\n\"ports\": [\n80,\n{\"name\": \"web\"}]}",
	} {
		objects, err := read(text)
		require.NoError(t, err)
		for field, line := range map[string]int{"": 2, "missing": 2, "labels[a.b/c]": 4, "labels.a.b/c": 4, "ports[0]": 6, "ports[1].name": 7, "ports[2]": 5} {
			assert.Equal(t, Position{"in", line}, objects[0].Locate(field), field)
		}
	}
}
