package capture_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/capture"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

func storeOf(t *testing.T, texts ...string) *objects.Store {
	t.Helper()
	store := &objects.Store{}
	for _, text := range texts {
		require.NoError(t, store.Read(t.Context(), manifest.FromBytes("in", []byte(text))))
	}
	return store
}

func captureOf(t *testing.T, texts ...string) string {
	t.Helper()
	store := storeOf(t, texts...)
	built, err := run.Prepare(t.Context(), store, nil)
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, capture.Write(t.Context(), &text, capture.YAML, &built.Scenario))
	assert.NotContains(t, text.String(), "PRIVATE")
	return text.String()
}

// firstStep is what the controllers do with an input.
type firstStep struct {
	created    []string
	deleted    int
	rollouts   []controllers.Rollout
	notCreated []controllers.NotCreated
	blocking   string
	warnings   []string
}

func stepOf(t *testing.T, whatIf controllers.WhatIf, texts ...string) firstStep {
	t.Helper()
	applied, err := apiserver.Apply(t.Context(), storeOf(t, texts...), apiserver.DropLiveFields)
	require.NoError(t, err)
	var warnings diag.List
	workloads, given, err := controllers.Load(t.Context(), applied.Store, whatIf, &warnings)
	require.NoError(t, err)
	manager := workloads.Start(cluster.New(given))
	changes, err := manager.Step(t.Context())
	require.NoError(t, err)
	step := firstStep{nil, len(changes.Deleted), manager.Rollouts(false), manager.NotCreated(), manager.BlockingBudget(given.Pods[0]), warnings.Warnings()}
	for _, pod := range changes.Created.Pods {
		step.created = append(step.created, fmt.Sprint(pod.Name, pod.Labels))
	}
	return step
}

func testFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

// manifests are those of running.yaml's workloads, with one text replaced.
func manifests(old, changed string) (text string) {
	for _, workload := range [][2]string{{"Deployment", "web"}, {"StatefulSet", "db"}, {"DaemonSet", "agent"}} {
		text += fmt.Sprintf(`---
{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [
  {name: main, image: "PRIVATE:1", env: [{name: KEY, value: PRIVATE-a}], resources: {requests: {cpu: 1, memory: 1Gi}}}]}}}}
`, workload[0], workload[1])
	}
	return strings.ReplaceAll(text, old, changed)
}

func TestACaptureRollsAsItsDumpDoes(t *testing.T) {
	dump := testFile(t, "running.yaml")
	for name, c := range map[string]struct {
		change            string
		rollouts, created int
	}{
		"unchanged":     {change: manifests("", "")},
		"other units":   {change: manifests("1Gi", "1073741824")},
		"image":         {manifests("PRIVATE:1", "PRIVATE:2"), 3, 3},
		"environment":   {manifests("PRIVATE-a", "PRIVATE-b"), 3, 3},
		"request":       {manifests("cpu: 1", "cpu: 2"), 3, 3},
		"new DaemonSet": {change: manifests("agent", "other"), created: 1},
	} {
		t.Run(name, func(t *testing.T) {
			want := stepOf(t, controllers.WhatIf{}, dump, c.change)
			assert.Len(t, want.rollouts, c.rollouts)
			assert.Len(t, want.created, c.created)
			assert.Equal(t, want, stepOf(t, controllers.WhatIf{}, captureOf(t, dump), c.change))
			assert.Equal(t, want, stepOf(t, controllers.WhatIf{}, captureOf(t, dump, c.change)))
			assert.Equal(t, want, stepOf(t, controllers.WhatIf{}, captureOf(t, captureOf(t, dump), c.change)))
		})
	}
}

func TestACaptureAnswersWhatIf(t *testing.T) {
	dump := testFile(t, "running.yaml")
	whatIf := controllers.WhatIf{HPA: "max", CronJobs: true}
	want := stepOf(t, whatIf, dump)
	assert.Len(t, want.created, 3)
	assert.Len(t, want.notCreated, 1)
	assert.Equal(t, want, stepOf(t, whatIf, captureOf(t, dump)))
}

func TestACaptureRunsAHookAgain(t *testing.T) {
	const job = `---
{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}, spec: {template: {spec: {containers: [{name: main}]}}}}
`
	dump := testFile(t, "running.yaml") + strings.Replace(job, "name: migrate", "name: migrate, uid: j", 1) + `---
{apiVersion: v1, kind: Pod, metadata: {name: migrate-x, uid: p, ownerReferences: [{kind: Job, name: migrate, controller: true}]},
  spec: {containers: [{name: main}]}, status: {phase: Succeeded}}
`
	assert.Empty(t, stepOf(t, controllers.WhatIf{}, captureOf(t, dump)).created)
	assert.Len(t, stepOf(t, controllers.WhatIf{}, captureOf(t, dump, job)).created, 1)
}

func TestAnEditedCaptureRolls(t *testing.T) {
	captured := captureOf(t, testFile(t, "running.yaml"))
	assert.Len(t, stepOf(t, controllers.WhatIf{}, captured, strings.ReplaceAll(captured, "memory: 1Gi", "memory: 2Gi")).rollouts, 2)
}

func TestACaptureWithoutDigests(t *testing.T) {
	old := testFile(t, "running-without-digests.json")
	assert.Len(t, storeOf(t, old).Entries, 11)
	assert.Equal(t, firstStep{warnings: []string{}}, stepOf(t, controllers.WhatIf{}, old))
	for _, change := range []string{manifests("", ""), manifests("PRIVATE:1", "PRIVATE:2")} {
		for _, texts := range [][]string{{old, change}, {captureOf(t, old, change)}} {
			step := stepOf(t, controllers.WhatIf{}, texts...)
			assert.Empty(t, step.rollouts)
			require.Len(t, step.warnings, 1)
			assert.Contains(t, step.warnings[0], "is taken as unchanged")
		}
	}
	assert.Len(t, stepOf(t, controllers.WhatIf{}, old, manifests("cpu: 1", "cpu: 2")).rollouts, 3)
}

// A new default or field in Kubernetes' types can change the digests, and stored captures would then roll.
func TestStoredDigestsStillMatch(t *testing.T) {
	stored := testFile(t, "running-with-digests.json")
	assert.Equal(t, firstStep{warnings: []string{}}, stepOf(t, controllers.WhatIf{}, stored, manifests("", "")))
	assert.Len(t, stepOf(t, controllers.WhatIf{}, stored, manifests("PRIVATE-a", "PRIVATE-b")).rollouts, 3)
}

func TestACaptureKeepsTheBoundsOfAScaledObject(t *testing.T) {
	const scaled = `{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web},
  spec: {scaleTargetRef: {name: web, envSourceContainerName: PRIVATE}, minReplicaCount: 5, triggers: [{metadata: {host: PRIVATE}}]}}`
	assert.Len(t, stepOf(t, controllers.WhatIf{}, captureOf(t, testFile(t, "running.yaml"), "---\n"+scaled)).created, 3)
}
