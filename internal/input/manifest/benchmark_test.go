package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	yamlv3 "go.yaml.in/yaml/v3"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

var dumpFile = flag.String("dump", "", "a List in JSON for BenchmarkSplit, in place of generated pods")

// BenchmarkSplit turns a List into one JSON text for each item, with this package and with what could replace it.
func BenchmarkSplit(b *testing.B) {
	asJSON := dump(b)
	asYAML, err := yaml.JSONToYAML(asJSON)
	require.NoError(b, err)
	want, err := countWithAPIMachinery(asJSON)
	require.NoError(b, err)
	for _, c := range []struct {
		name  string
		text  []byte
		count func([]byte) (int, error)
	}{
		{"JSON/ours", asJSON, countByPiece(ownObjects)},
		{"JSON/apimachinery", asJSON, countWithAPIMachinery},
		{"YAML/ours", asYAML, countByPiece(ownObjects)},
		{"YAML/pieces-to-sigs-yaml", asYAML, countByPiece(sigsObjects)},
		{"YAML/pieces-to-node-decode", asYAML, countByPiece(decodedObjects)},
		{"YAML/apimachinery", asYAML, countWithAPIMachinery},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				got, err := c.count(c.text)
				require.NoError(b, err)
				require.Equal(b, want, got)
			}
		})
	}
}

func dump(b *testing.B) []byte {
	if *dumpFile != "" {
		text, err := os.ReadFile(*dumpFile)
		require.NoError(b, err)
		return text
	}
	// A pod from an API server is about 2 KB, most of it short strings.
	env := strings.Repeat(`{"name": "SOME_SETTING", "value": "https://example.com/some/path"}, `, 12)
	conditions := strings.Repeat(`{"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-01-05T10:00:00Z"}, `, 8)
	pods := make([]string, 5000)
	for i := range pods {
		pods[i] = fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web-%d", "labels": {"app": "web"}},
			"spec": {"nodeName": "node-%d", "containers": [{"name": "web", "image": "example.com/web:1", "env": [%s{}],
			"resources": {"requests": {"cpu": "250m", "memory": "1Gi"}}}]}, "status": {"conditions": [%s{}]}}`, i, i/30, env, conditions)
	}
	return []byte(`{"apiVersion": "v1", "items": [` + strings.Join(pods, ",\n") + `], "kind": "List"}`)
}

func countByPiece(count func(Piece) (int, error)) func([]byte) (int, error) {
	return func(text []byte) (total int, err error) {
		err = Split(FromBytes("in", text), func(piece Piece) error {
			n, err := count(piece)
			total += n
			return err
		})
		return total, err
	}
}

func ownObjects(piece Piece) (int, error) {
	objects, err := piece.Objects()
	return len(objects), err
}

// sigsObjects has sigs.k8s.io/yaml do the work of convert.go. It gives no line numbers.
func sigsObjects(piece Piece) (int, error) {
	text, err := yaml.YAMLToJSON(piece.text)
	if err != nil {
		return 0, err
	}
	return countByPiece(ownObjects)(text)
}

// decodedObjects has the parser's own Decode do that work, which keeps the syntax tree and so the line numbers.
func decodedObjects(piece Piece) (int, error) {
	var document yamlv3.Node
	if err := yamlv3.Unmarshal(piece.text, &document); err != nil {
		return 0, err
	}
	items := document.Content[0]
	if at := indexOfItems(items); at >= 0 {
		items = items.Content[at+1]
	}
	for _, item := range items.Content {
		var value any
		if err := item.Decode(&value); err != nil {
			return 0, err
		}
		if _, err := json.Marshal(value); err != nil {
			return 0, err
		}
	}
	return len(items.Content), nil
}

func indexOfItems(node *yamlv3.Node) int {
	for i, child := range node.Content {
		if child.Value == "items" {
			return i
		}
	}
	return -1
}

func countWithAPIMachinery(text []byte) (total int, err error) {
	for decoder := kubeyaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), 4096); ; {
		var list struct{ Items []json.RawMessage }
		if err := decoder.Decode(&list); errors.Is(err, io.EOF) {
			return total, nil
		} else if err != nil {
			return 0, err
		}
		total += len(list.Items)
	}
}
