package capture_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/scaleupsim/scaleupsim/internal/capture"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// sourceOf says what each stored capture was made from.
var sourceOf = map[string]string{
	"capacity":          "testdata/capacity.yaml",
	"clusterapi":        "../autoscaler/nodegroups/testdata/clusterapi.yaml",
	"dra-devices":       "../../fixtures/conformance/dra-devices.yaml",
	"gke":               "../autoscaler/nodegroups/testdata/gke.yaml",
	"kueue-gpu":         "../../fixtures/examples/kueue-gpu.yaml",
	"rollout":           "testdata/rollout.yaml",
	"scale-down":        "testdata/scale-down.yaml",
	"volume-bound-zone": "../../fixtures/conformance/volume-bound-zone.yaml",
}

// Each folder of testdata/earlier holds what the build of that commit wrote. Users keep such files, so never write them again.
func TestCapturesOfEarlierBuildsReplay(t *testing.T) {
	paths, err := filepath.Glob("testdata/earlier/*/*")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			stored, err := os.ReadFile(path)
			require.NoError(t, err)
			store := storeOf(t, string(stored))
			assert.Empty(t, store.PassedOver)
			assert.NotContains(t, strings.Join(store.Diagnostics.Warnings(), "\n"), "unknown field")

			name, _, _ := strings.Cut(filepath.Base(path), ".")
			source, err := os.ReadFile(sourceOf[name])
			require.NoError(t, err)
			_, want := replay(t, manifest.FromBytes("source", source), capture.JSON)
			_, got := replay(t, manifest.FromBytes("capture", stored), capture.JSON)
			assert.Equal(t, withoutStatus(t, want), withoutStatus(t, got))
		})
	}
}

// withoutStatus is needed because earlier builds left out the objects of unknown kinds, which a source's verdict names.
func withoutStatus(t *testing.T, result string) map[string]any {
	var fields map[string]any
	require.NoError(t, json.Unmarshal([]byte(result), &fields))
	delete(fields, "status")
	return fields
}
