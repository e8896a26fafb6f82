package capture_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/fixtures"
	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/capture"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/report"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

// replay returns a source's capture, and its result without what quotes the input: warnings name files, and Workloads repeat pod templates.
func replay(t *testing.T, source manifest.Source, format capture.Format) (captured, printed string) {
	t.Helper()
	var store objects.Store
	require.NoError(t, store.Read(t.Context(), source))
	built, err := run.Prepare(t.Context(), &store, nil)
	require.NoError(t, err)
	var text, answer bytes.Buffer
	require.NoError(t, capture.Write(t.Context(), &text, format, &built.Scenario))
	outcome, err := built.Outcome(t.Context(), result.Extras{})
	require.NoError(t, err)
	outcome.Warnings = nil
	outcome.Workloads = nil
	for i := range outcome.Status.Reasons { // A message may start with its file.
		outcome.Status.Reasons[i].Message = ""
	}
	require.NoError(t, report.JSON(&answer, outcome))
	return text.String(), answer.String()
}

func checkReplay(t *testing.T, source manifest.Source) {
	for _, format := range []capture.Format{capture.YAML, capture.JSON} {
		captured, want := replay(t, source, format)
		assert.NotContains(t, captured, "PRIVATE")
		_, got := replay(t, manifest.FromBytes("capture", []byte(captured)), format)
		assert.Equal(t, want, got)
	}
}

func TestEveryExampleReplays(t *testing.T) {
	require.NotEmpty(t, fixtures.ExampleNames())
	for _, name := range fixtures.ExampleNames() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text, err := fixtures.ExampleYAML(name)
			require.NoError(t, err)
			checkReplay(t, manifest.FromBytes(name, text))
		})
	}
}

func TestDumpsReplayWithNothingPrivate(t *testing.T) {
	for _, folder := range []string{"testdata", "../autoscaler/nodegroups/testdata"} {
		sources, err := manifest.FromPath(folder)
		require.NoError(t, err)
		for _, source := range sources {
			t.Run(filepath.Base(source.Name), func(t *testing.T) { checkReplay(t, source) })
		}
	}
}
