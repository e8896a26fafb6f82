package objects_test

import (
	"strings"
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

func TestAnEarlierCaptureIsToldFromAScenario(t *testing.T) {
	pod := func(spec string) string {
		return `{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {` + spec + `}}`
	}
	const marked = `{apiVersion: scaleupsim/v1, kind: Autoscaler, metadata: {name: default, annotations: {scaleupsim/capture-format: "2"}}}`
	const node = `{apiVersion: v1, kind: Node, metadata: {labels: {kubernetes.io/arch: amd64}, name: a}, spec: {},
  status: {allocatable: {cpu: 1}, capacity: {cpu: 1}}}`
	unmarked := in.Args("")
	digested := pod(`containers: [{name: main, image: digest-0123456789}]`)
	captured := pod(`containers: [{name: main}], restartPolicy: Always, schedulerName: default-scheduler`)

	for name, c := range map[string]struct {
		documents []string
		earlier   bool
	}{
		"digests":                   {[]string{unmarked, digested}, true},
		"no images":                 {[]string{unmarked, captured}, true},
		"added to by hand":          {[]string{unmarked, in.Pod("own", "1", "", ""), captured}, true},
		"renamed":                   {[]string{strings.Replace(unmarked, "default", "prod", 1), captured}, true},
		"only nodes":                {[]string{unmarked, node}, true},
		"only a cloud's file":       {[]string{unmarked, `{apiVersion: scaleupsim/v1, kind: CloudFile, metadata: {name: a}}`}, true},
		"of today":                  {documents: []string{marked, digested}},
		"of today, with more flags": {documents: []string{marked, digested, unmarked}},
		"no Autoscaler":             {documents: []string{captured}},
		"no defaults":               {documents: []string{unmarked, node, in.Pod("own", "1", "", "")}},
		"unsorted":                  {documents: []string{unmarked, pod(`schedulerName: other, restartPolicy: Never, containers: [{name: main}]`)}},
		"an image":                  {documents: []string{unmarked, pod(`containers: [{image: web, name: main}], restartPolicy: Never, schedulerName: other`)}},
		"only groups":               {documents: []string{unmarked, in.Group("general", "4", "maxSize: 3")}},
	} {
		t.Run(name, func(t *testing.T) {
			unknown := in.Store(t, c.documents...).Diagnostics.Where(func(kind *diag.Kind) bool { return kind == diag.ScaleDownUnknown })
			assert.Equal(t, c.earlier, len(unknown) > 0)
		})
	}
}
