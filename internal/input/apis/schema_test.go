package apis_test

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/fixtures"
	"github.com/scaleupsim/scaleupsim/internal/cli"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/report"
)

func resultSchema() schema {
	result := generator{}.of(reflect.TypeFor[report.Document]())
	result["$schema"] = draft
	result["title"] = "scaleupsim/v1 Result"
	return result
}

// TestSchemaFilesMatchTheTypes rewrites them under UPDATE=1.
func TestSchemaFilesMatchTheTypes(t *testing.T) {
	for name, generated := range map[string]schema{"scenario.json": scenarioSchema(t), "result.json": resultSchema()} {
		var want bytes.Buffer
		require.NoError(t, report.JSON(&want, generated))
		path := "../../../docs/schema/" + name
		if os.Getenv("UPDATE") != "" {
			require.NoError(t, os.WriteFile(path, want.Bytes(), 0o644))
		}
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.JSONEq(t, want.String(), string(got), "run UPDATE=1 go test ./internal/input/apis")
	}
}

func check(t *testing.T, against any, text []byte) error {
	t.Helper()
	encoded, err := json.Marshal(against)
	require.NoError(t, err)
	var parsed spec.Schema
	var value any
	require.NoError(t, json.Unmarshal(encoded, &parsed))
	require.NoError(t, yaml.Unmarshal(text, &value))
	return validate.AgainstSchema(&parsed, value, strfmt.Default)
}

func TestExamplesAndTheirResultsFitTheSchemas(t *testing.T) {
	kinds := scenarioSchema(t)["definitions"].(schema)
	result := resultSchema()
	for i, name := range fixtures.ExampleNames() {
		text, err := fixtures.ExampleYAML(name)
		require.NoError(t, err)
		require.NoError(t, manifest.Split(manifest.FromBytes(name, text), func(piece manifest.Piece) error {
			contents, err := piece.Parse(nil)
			found := contents.Objects
			for _, object := range found {
				if kind := kinds[object.Type().Kind]; kind != nil {
					assert.NoError(t, check(t, kind, object.JSON), name)
				}
			}
			return err
		}))

		args := []string{"--example", name, "-o", "json"}
		if i%2 == 0 {
			args = append(args, "--until-stable", "--timings")
		}
		var out, complaints bytes.Buffer
		require.Zero(t, cli.Run(t.Context(), cli.Streams{In: strings.NewReader(""), Out: &out, Err: &complaints}, args), complaints.String())
		assert.NoError(t, check(t, result, out.Bytes()), name)
	}
}

func TestSchemaCatchesSlips(t *testing.T) {
	group := scenarioSchema(t)["definitions"].(schema)["NodeGroup"]
	for slip, want := range map[string]string{"minSize: 1": "maxSize", "maxSize: 1, max: 1": "spec.max", "maxSize: 1, state: Fine": "spec.state"} {
		assert.ErrorContains(t, check(t, group, []byte("{metadata: {name: a}, spec: {"+slip+"}}")), want)
	}
}
