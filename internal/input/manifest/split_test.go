package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func splitAll(t *testing.T, text string) (pieces int, objects []Object) {
	t.Helper()
	require.NoError(t, Split(FromBytes("in", []byte(text)), func(piece Piece) error {
		found, err := piece.Objects()
		pieces++
		objects = append(objects, found...)
		return err
	}))
	return pieces, objects
}

func TestLargeListsAreStreamedAndKeepTheirLines(t *testing.T) {
	const items = 9000
	formats := map[string]struct {
		head, item, separator, tail string
		firstLine, linesEach        int
	}{
		"kubectl YAML":  {"apiVersion: v1\nitems:\n", "- metadata:\n    name: a-rather-long-name-%d\n", "", "kind: PodList\n", 3, 2},
		"indented YAML": {"apiVersion: v1\nkind: PodList\nitems:\n", "  - metadata:\n      name: a-rather-long-name-%d\n", "", "", 4, 2},
		"JSON":          {"{\"apiVersion\": \"v1\", \"items\": [\n", "{\"metadata\":{\"name\":\"a-rather-long-name-%d\"}}", ",\n", "], \"kind\": \"PodList\"}", 2, 1},
	}
	for name, format := range formats {
		t.Run(name, func(t *testing.T) {
			list := make([]string, items)
			for i := range list {
				list[i] = fmt.Sprintf(format.item, i)
			}
			pieces, objects := splitAll(t, format.head+strings.Join(list, format.separator)+format.tail)
			assert.Greater(t, pieces, 2)
			require.Len(t, objects, items)
			for i, object := range objects {
				require.JSONEq(t, fmt.Sprintf(`{"metadata":{"name":"a-rather-long-name-%d"}}`, i), string(object.JSON))
				require.Equal(t, TypeMeta{"v1", "Pod"}, object.Type())
				require.Equal(t, format.firstLine+i*format.linesEach, object.Line)
			}
		})
	}
}

func TestAnAnchorReachesAcrossALargeList(t *testing.T) {
	filler := strings.Repeat("- {kind: Pod, metadata: {name: some-filler-pod}}\n", 6000)
	_, objects := splitAll(t, "items:\n"+filler+"- {kind: Pod, spec: &shared {priority: 7}}\n"+filler+"- {kind: Pod, spec: *shared}\nkind: List\n")
	require.Len(t, objects, 12002)
	assert.JSONEq(t, `{"kind": "Pod", "spec": {"priority": 7}}`, string(objects[12001].JSON))
}

func TestAnObjectPastTheSizeLimitIsRefused(t *testing.T) {
	filler := strings.Repeat("x", 2<<20)
	for _, start := range []string{"a: ", `{"a": "`} {
		err := splitUpTo(1<<20, FromBytes("in", []byte(start+filler)), func(Piece) error { return nil })
		assert.EqualError(t, err, "in:1: one object is larger than the limit of 1 MiB")
	}
}

func TestTextThatIsNotUTF8IsRefusedAtItsLine(t *testing.T) {
	const start = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n"
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	encode := func(text string) string {
		encoded, err := utf16.NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}
	for name, c := range map[string]struct{ text, at string }{
		"Windows-1252":                   {start + "# caf\xe9\n", "in:5"},
		"UTF-16 without its mark":        {encode(start), "in:1"},
		"UTF-16 that PowerShell appends": {start + encode("spec: {}\r\n"), "in:5"},
	} {
		t.Run(name, func(t *testing.T) {
			err := Split(FromBytes("in", []byte(c.text)), func(piece Piece) error {
				_, err := piece.Objects()
				return err
			})
			assert.EqualError(t, err, c.at+": "+notUTF8)
		})
	}
}
