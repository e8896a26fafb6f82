package shareable_test

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/cli"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
)

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

// rewritten are listed, but what the input has there must not leave.
var rewritten = anyOf(
	`ontainers\.image$`,
	`\.serviceAccountName$`,
	`\.hostPath\.path$`,
	`(^Pod\(.*|\.Pods\.status)\.conditions\.message$`,
	`^ConfigMap\(.*\.data\.key-new$`,
)

// notPlanted are not listed, and get no marker all the same.
var notPlanted = anyOf(
	// The sample has markers among the flags and settings.
	`^Autoscaler\(default\)\.spec$`,
	`^Deployment\(cluster-autoscaler\)\.spec\.template\.spec\.containers\.command$`,
)

// validated are the kinds whose manifests an API server checks.
var validated = anyOf(
	`^(Deployment|ReplicaSet|StatefulSet|DaemonSet|Job|CronJob|PodTemplate|HorizontalPodAutoscaler|PodDisruptionBudget)$`,
	`^(Namespace|LimitRange|ResourceQuota|PersistentVolume(Claim)?|CSIDriver|(Priority|Runtime|Storage|Device)Class)$`,
)

// simulate returns all that a command prints.
func simulate(t *testing.T, args ...string) (printed string, code int) {
	t.Helper()
	var out, errOut bytes.Buffer
	code = cli.Run(t.Context(), cli.Streams{In: strings.NewReader(""), Out: &out, Err: &errOut}, args)
	return errOut.String() + out.String(), code
}

func tempFile(t *testing.T, value any) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in.json")
	require.NoError(t, os.WriteFile(path, marshal(t, value), 0o600))
	return path
}

// leaks are the fields whose markers are in a text.
func (p *planter) leaks(text string) (paths []string) {
	for _, at := range anyMarker.FindAllStringIndex(text, -1) {
		around := text[max(0, at[0]-60):at[1]]
		paths = append(paths, cmp.Or(p.paths[text[at[0]:at[1]]], around))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func TestOnlyListedFieldsLeave(t *testing.T) {
	p := &planter{paths: map[string]string{}}
	var all []any
	for _, s := range samples(t) {
		p.plantSample(s)
		all = append(all, s.object)
	}
	// The markers make a manifest invalid. With a UID, it is simulated all the same.
	refused := tempFile(t, all)
	for _, object := range all {
		object := unstructured.Unstructured{Object: object.(map[string]any)}
		if validated.MatchString(object.GetKind()) && object.GetUID() == "" {
			object.SetUID(types.UID(object.GetName()))
		}
	}
	cluster := tempFile(t, all)
	for _, command := range []string{"capture -o json", "-o json"} {
		printed, _ := simulate(t, append(strings.Fields(command), "-f", refused)...)
		assert.Empty(t, p.leaks(printed), command)
		assert.Contains(t, printed, "the API server refuses it", command)
	}
	// The change scales the Deployments, and rolls them, since their templates get other markers.
	var changed []any
	for _, s := range samples(t) {
		if s.kind == "Deployment.apps" {
			p.plantSample(s)
			unstructured.RemoveNestedField(s.object, "metadata", "uid")
			require.NoError(t, unstructured.SetNestedField(s.object, int64(2), "spec", "replicas"))
			changed = append(changed, s.object)
		}
	}
	change := tempFile(t, changed)
	require.Greater(t, len(p.paths), 20_000)

	for _, c := range []struct {
		command, formats string
		// says shows that the run got as far as what may quote the input.
		says []string
	}{
		{"capture", "yaml json", []string{"bucket.example.com", "PodResizePending", "1 Insufficient cpu"}},
		{"", "json yaml", []string{"bucket.example.com", "SchedulerDisagrees"}},
		{"", "table markdown html", []string{"huge", "queued"}},
		{"--until-stable --cronjobs", "table json markdown html", []string{"huge"}},
		{"explain huge", "table json", []string{"cpu"}},
		{"explain queued", "table json", []string{"research"}},
		{"explain --node-group general", "table json", []string{"logs"}},
		{"compare", "table json html", []string{"least-waste"}},
		{"diff --allow-incomplete --with " + change, "table json markdown html", []string{"huge"}},
	} {
		for format := range strings.FieldsSeq(c.formats) {
			printed, code := simulate(t, append(strings.Fields(c.command), "-f", cluster, "-o", format)...)
			assert.Empty(t, p.leaks(printed), "%s -o %s", c.command, format)
			require.Less(t, code, 2, "%s -o %s: %.3000s", c.command, format, printed)
			for _, words := range c.says {
				said := strings.Contains(printed, words) // assert.Contains would print it all.
				assert.True(t, said, "%s -o %s does not say %q", c.command, format, words)
			}
		}
	}
}

func TestEachListedKindHasASample(t *testing.T) {
	var sampled []string
	for _, s := range samples(t) {
		sampled = append(sampled, s.kind)
	}
	assert.Subset(t, sampled, slices.Collect(maps.Keys(shareable.Kinds())))
}

// wrongValues calls try with an object that has a marker in the place of a number, a quantity, a list and so on: once for each type.
func wrongValues(goType reflect.Type, at place, seen map[reflect.Type]bool, try func(value any, at place)) {
	if seen[goType] {
		return
	}
	seen[goType] = true
	shape := shapeOf(goType)
	switch {
	case shape == untyped:
		return
	case shape == nil || shape.Kind() != reflect.String:
		try("planted!", at)
		try([]any{"planted!"}, at)
	}
	try(map[string]any{"name": []any{"planted!"}}, at)
	if shape == nil {
		return
	}
	switch shape.Kind() {
	case reflect.Slice:
		wrongValues(shape.Elem(), at, seen, func(value any, at place) { try([]any{value}, at) })
	case reflect.Map:
		wrongValues(shape.Elem(), at.child("key"), seen, func(value any, at place) { try(map[string]any{"key": value}, at) })
	case reflect.Struct:
		fields := jsonFields(shape)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			wrongValues(fields[name], at.child(name), seen, func(value any, at place) { try(map[string]any{name: value}, at) })
		}
	}
}

func TestErrorsQuoteNoValue(t *testing.T) {
	seen := map[reflect.Type]bool{}
	refused := 0
	out := filepath.Join(t.TempDir(), "out.yaml")
	for _, s := range samples(t) {
		if s.goType == nil {
			continue
		}
		wrongValues(s.goType, place{fields: shareable.Kinds()[s.kind]}, seen, func(value any, at place) {
			wrong, isMap := value.(map[string]any)
			if !isMap {
				return
			}
			object := maps.Clone(s.object)
			maps.Copy(object, wrong)
			printed, _ := simulate(t, "capture", "-f", tempFile(t, object), "-o", out)
			if !at.listed || !strings.Contains(printed, ": Invalid value: ") { // Kubernetes' validation may quote a field that may leave.
				assert.NotContains(t, printed, "planted")
			}
			if strings.Contains(printed, "error: ") {
				refused++
				assert.Regexp(t, `error: \S+in\.json:1: [^:]+: \S+: `, printed, "it must name the file, the line, the object and the field")
			}
		})
	}
	assert.Greater(t, refused, 500)
}
