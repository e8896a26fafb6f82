package capture_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

const jobManifest = `apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [42]}}]}
  template:
    metadata: {labels: {app: migrate}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "app:v1", env: [{name: A, value: PRIVATE}], resources: {requests: {cpu: 1}}}]
`

func diagnosticsOf(t *testing.T, texts ...string) diag.List {
	t.Helper()
	built, err := run.Prepare(t.Context(), storeOf(t, texts...), nil)
	require.NoError(t, err)
	return built.Diagnostics
}

func TestACaptureRefusesTheJobChangesThatItsDumpDoes(t *testing.T) {
	dump := strings.NewReplacer("{name: migrate}", "{name: migrate, uid: u}", "{app: migrate}", "{app: migrate, controller-uid: u}").Replace(jobManifest)
	refuses := func(texts ...string) bool {
		return len(diagnosticsOf(t, texts...).Where(func(kind *diag.Kind) bool { return kind == diag.ChangeRefused })) > 0
	}
	for name, change := range map[string]string{
		"nothing":     jobManifest,
		"image":       strings.Replace(jobManifest, "app:v1", "app:v2", 1),
		"requests":    strings.Replace(jobManifest, "cpu: 1", "cpu: 2", 1),
		"environment": strings.Replace(jobManifest, "name: A", "name: B", 1),
	} {
		t.Run(name, func(t *testing.T) {
			want := name != "nothing"
			assert.Equal(t, want, refuses(dump, change))
			assert.Equal(t, want, refuses(captureOf(t, dump), change))
			if name != "environment" { // Two digests do not compare, since one covers the cluster's labels.
				assert.Equal(t, want, refuses(captureOf(t, dump, change)))
			}
		})
	}
}
