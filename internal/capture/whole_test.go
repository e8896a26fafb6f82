package capture_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/capture"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

// kubectlDump is laid out as kubectl get -o yaml prints it.
func kubectlDump(pods int) []byte {
	text := []byte("apiVersion: v1\nitems:\n")
	for i := range pods {
		text = fmt.Appendf(text, `- apiVersion: v1
  kind: Pod
  metadata:
    name: web-%d
    uid: u%[1]d
  spec:
    containers:
    - name: main
      resources:
        requests:
          cpu: 1500m
`, i)
	}
	return append(text, "kind: List\nmetadata:\n  resourceVersion: \"\"\n"...)
}

func TestNoCutPassesForTheWhole(t *testing.T) {
	for pods, cuts := range map[int]int{4: 300, 1000: 8} { // The larger is read in pieces.
		dump := kubectlDump(pods)
		asYAML, _ := replay(t, manifest.FromBytes("dump", dump), capture.YAML)
		asJSON, _ := replay(t, manifest.FromBytes("dump", dump), capture.JSON)
		for _, text := range [][]byte{dump, []byte(asYAML), []byte(asJSON)} {
			whole := &objects.Store{}
			require.NoError(t, whole.Read(t.Context(), manifest.FromBytes("in", text)))
			require.Empty(t, whole.Diagnostics.Incomplete())
			random := rand.New(rand.NewPCG(uint64(pods), 2))
			for i := range cuts {
				cut := text[:random.IntN(len(text))]
				if i%2 == 0 { // A cut between lines is the likeliest to parse.
					cut = cut[:bytes.LastIndexByte(cut, '\n')+1]
				}
				store := &objects.Store{}
				if store.Read(t.Context(), manifest.FromBytes("in", cut)) == nil && len(store.Diagnostics.Incomplete()) == 0 {
					require.Equal(t, whole.Entries, store.Entries, "cut after %q", cut[max(0, len(cut)-40):])
				}
			}
		}
	}
}

func TestACaptureKeepsWhatWasIncomplete(t *testing.T) {
	load := func(sources ...manifest.Source) (incomplete []string, captured []byte) {
		var store objects.Store
		require.NoError(t, store.Read(t.Context(), sources...))
		built, err := run.Prepare(t.Context(), &store, nil)
		require.NoError(t, err)
		var text bytes.Buffer
		require.NoError(t, capture.Write(t.Context(), &text, capture.YAML, &built.Scenario))
		return built.Diagnostics.Incomplete(), text.Bytes()
	}
	sources, err := manifest.FromPath("testdata/other-kinds.yaml")
	require.NoError(t, err)
	want, captured := load(append(sources, manifest.FromBytes("stdin", nil))...)
	require.Len(t, want, 2)
	got, again := load(manifest.FromBytes("capture", captured))
	assert.Equal(t, want, got)
	assert.Equal(t, string(captured), string(again))
}
