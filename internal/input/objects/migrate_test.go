package objects_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestAnEarlierCapturesCausesBecomeDiagnostics(t *testing.T) {
	store := in.Store(t, `{apiVersion: scaleupsim/v1, kind: Autoscaler,
  metadata: {name: default, annotations: {scaleupsim/incomplete: "no pods\nno nodes\n"}}}`)

	var causes []string
	for _, d := range store.Diagnostics {
		assert.Equal(t, diag.InputCutShort, d.Kind)
		causes = append(causes, d.Message)
	}
	assert.Equal(t, []string{"no pods", "no nodes"}, causes)
}

func TestAnEarlierCapturesOutdatedTemplateEqualsNoOther(t *testing.T) {
	replicaSet := func(name, annotations string) string {
		return `{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: ` + name + `}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}, annotations: {` + annotations + `}}, spec: {containers: [{name: main}]}}}}`
	}
	store := in.Store(t, replicaSet("outdated", `scaleupsim/outdated: "true"`), replicaSet("current", ""))
	sets := objects.All[*appsv1.ReplicaSet](store)
	require.Len(t, sets, 2)
	outdated := &sets[0].Spec.Template
	current := &sets[1].Spec.Template

	assert.True(t, objects.SameTemplate(current, current))
	assert.False(t, objects.SameTemplate(outdated, current))
	assert.NotContains(t, outdated.Annotations, "scaleupsim/outdated")
}
