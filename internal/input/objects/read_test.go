package objects_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

func read(t *testing.T, text string) (*objects.Store, error) {
	store := &objects.Store{}
	return store, store.Read(t.Context(), manifest.FromBytes("in", []byte(text)))
}

const (
	webYAML = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
  template:
    spec:
      containers:
      - name: main
        resources:
          requests: {cpu: "500m", memory: 1Gi}
`
	webJSON = `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"replicas": 3,
  "template": {"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": "500m", "memory": "1Gi"}}}]}}}}`
	other = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}}`
	logs  = "\n==== START logs for container c of pod a/b ====\n{\"level\": [\n==== END logs for container c of pod a/b ====\n"
)

func web(old, changed string) string { return strings.Replace(webYAML, old, changed, 1) }

func zipped(text string) string {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write([]byte(text))
	_ = zipper.Close()
	return packed.String()
}

func savedForms() map[string]string {
	crlf := strings.ReplaceAll(webYAML, "\n", "\r\n")
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	return map[string]string{
		"CRLF":                  "---\r\n" + crlf + "---\r\n",
		"BOM":                   "\ufeff" + webYAML,
		"PowerShell YAML":       utf16(unicode.LittleEndian, crlf),
		"big-endian JSON":       utf16(unicode.BigEndian, webJSON),
		"gzip":                  zipped(webYAML),
		"gzip of UTF-16":        zipped(utf16(unicode.LittleEndian, webJSON)),
		"empty documents":       "# Source: a\n---\n---\n# nothing\n---\n" + webYAML + "...\n---\nnull\n",
		"merge keys":            web(`{cpu: "500m", memory: 1Gi}`, `{<<: [&a {cpu: 9}, *a, {memory: 1Gi}], cpu: 500m}`),
		"unquoted number":       web(`"500m"`, "0.5"),
		"whole number as 3.0":   web("3", "3.0"),
		"JSON":                  webJSON,
		"JSON in a row":         other + webJSON + "\n" + other,
		"JSON array":            "[" + other + "," + webJSON + "]",
		"JSON, then YAML":       other + "\n---\n" + webYAML,
		"typed list":            `{"items": [` + strings.Replace(webJSON, `"apiVersion": "apps/v1", "kind": "Deployment", `, "", 1) + `], "kind": "DeploymentList", "apiVersion": "apps/v1"}`,
		"cluster-info dump":     strings.Repeat(other+logs+logs, 200) + webJSON + logs,
		"the dump's last line":  other + logs + webJSON + logs + "Cluster info dumped to standard output\n",
		"someone's bad config":  webYAML + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {port: 80}}",
		"a null list before it": `{"apiVersion": "v1", "kind": "List", "items": null}` + webJSON,
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range savedForms() {
		t.Run(name, func(t *testing.T) {
			store, err := read(t, text)
			require.NoError(t, err)
			require.Len(t, store.Entries, 1)
			spec := store.Entries[0].Object.(*appsv1.Deployment).Spec
			requests := spec.Template.Spec.Containers[0].Resources.Requests
			assert.Equal(t, []int64{3, 500, 1 << 30}, []int64{int64(*spec.Replicas), requests.Cpu().MilliValue(), requests.Memory().Value()})
			assert.Empty(t, store.Diagnostics.Warnings())
		})
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	return text
}

func mistakes() map[string]string {
	nested := strings.Repeat("[0,1,2,3,4,5,6,7,8,9].all(a, ", 7) + "true)))))))"
	const cpu = "in:12: Deployment web: spec.template.spec.containers[0].resources.requests"
	object := func(version, kind, rest string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: x}, %s}", version, kind, rest)
	}
	const autoscaling = "autoscaling.x-k8s.io/v1beta1"
	return map[string]string{
		object(autoscaling, "CapacityQuota", "spec: {limits: {resources: {cpu: 500m}}}"):                   "spec.limits.resources.cpu: 500m must be a whole number",
		object(autoscaling, "CapacityQuota", "spec: {limits: {cpu: 5}}"):                                   "spec.limits.resources: missing",
		object(autoscaling, "CapacityBuffer", "spec: {podTemplateRef: {name: a}, percentage: 5}"):          "spec.replicas: missing",
		object(autoscaling, "CapacityBuffer", "spec: {scalableRef: {kind: Job, name: a}, percentage: -5}"): "spec.percentage",
		object("autoscaling.x-k8s.io/v1", "CapacityBuffer", "spec: {}"):                                    "a CapacityBuffer needs " + autoscaling,
		object("scaleupsim/v1", "NodeGroup", "spec: {maxSize: 1, template: {attachLimits: {disk: -1}}}"):   "attachLimits.disk: must be zero or more",

		web("name: web", "name: web\n  labels: {on: true}"):   "in:5: Deployment web: metadata.labels.on: must be text, but reads as a boolean",
		web("name: web", "name: web\n  labels: {v: 123}"):     "metadata.labels.v: must be text, but reads as a number; put the value in quotes",
		web("3", "{{ .Values.replicas }}"):                    "in:6: this is a template with an unrendered {{ }}",
		"{{- if .Values.on }}\n" + webYAML:                    "in:1: this is a template with an unrendered {{ }}",
		web("web", `"{{ .Release.Name }}"`):                   "metadata.name: this is a template",
		web("500m", "{{ .Values.cpu }}"):                      cpu + ".cpu: this is a template",
		web("500m", "half"):                                   cpu + `.cpu: this is not a quantity`,
		web("1Gi", "1GB"):                                     cpu + `.memory: this is not a quantity`,
		web("500m", "1e999999999"):                            "out of range for a quantity",
		web("500m", "-1"):                                     cpu + "[cpu]: Invalid value",
		web("3", "2.5"):                                       "spec.replicas: must be a whole number",
		web("web", "web\n  creationTimestamp: yesterday"):     "metadata.creationTimestamp: must be a time such as",
		web("replicas: 3", "selector: {matchLabels: {a: b}}"): "spec.selector: does not match",
		web("  name: web", "\tname: web"):                     "in:4: invalid YAML: YAML is indented with spaces",
		web("kind: ", "kind:\u00a0"):                          "in:2: invalid YAML: this line has a no-break space",
		"```yaml\n" + webYAML:                                 "in:1: invalid YAML: this is a Markdown code fence",
		webYAML + "# caf\xe9\n":                               "in:13: this is not UTF-8 text",
		"k\x00i\x00n\x00d\x00":                                "this is not UTF-8 text",
		webYAML + web("web", "api"):                           "is a --- missing",
		"Name:         n1\nRoles:  <none>\n":                  "in:1: this is the output of kubectl describe",
		webYAML + "Error from server (NotFound): gone\n":      "in:13: the command that wrote this failed",
		`{"selfLink": "/api/v1/nodes", "Items": []}`:          "an old kubectl cluster-info dump",
		`{"items": [{}], "kind": "Menu"}`:                     "write its kind before its items",
		web("500m", "9e15") + "      - {name: b, resources: {limits: {cpu: 9e15}}}\n":             "the sum of its requests for cpu is out of range",
		object("scaleupsim/v1", "WorkloadKind", "spec: {kind: A, podSets: [{template: sepc.x}]}"): "spec.podSets[0].template: Invalid value",
		object("scaleupsim/v1", "WorkloadKind", "spec: {kind: A}"):                                "spec.podSets: Required",
		web("web", "web\n  annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: true}"):  "must be text",
		"NAME READY\nweb 1/1\n":               "in:1: this is not a Kubernetes object",
		`{"kind": "Pod",` + "\n" + `}`:        "in:1: invalid JSON: there must be no comma",
		webJSON[:150]:                         "in:2: invalid JSON: unexpected EOF",
		zipped(webYAML)[:40]:                  "in: the file is cut short",
		other + logs + `{"kind": 5`:           "in:5: invalid JSON",
		aliasBomb():                           "aliases expand this document past the limit",
		"a: &a [*a]":                          "contains itself",
		`{"a":` + strings.Repeat("[", 20_000): "exceeded max depth",
		"a: " + strings.Repeat("[", 20_000):   "exceeded max depth",
		`{"NodeList": null, "Error": "busy", "TemplateNodes": null}`: "the autoscaler could not take it: busy",
		`{"TemplateNodes": {"a": {}}}`:                               "TemplateNodes[a]: needs a Node",

		object("v1", "PersistentVolumeClaim", "spec: {selector: {matchExpressions: [{key: a, operator: Is}]}}"): "spec.selector.matchExpressions[0].operator",
		web("replicas: 3", "strategy: {type: Rolling}"):                                                         `spec.strategy.type: Unsupported value: "Rolling"`,
		web("replicas: 3", "strategy: {rollingUpdate: {maxSurge: half}}"):                                       "spec.strategy.rollingUpdate.maxSurge: Invalid value",
		object("apps/v1", "DaemonSet", "spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 0}}}"):          "spec.updateStrategy.rollingUpdate.maxUnavailable",
		object("apps/v1", "StatefulSet", "spec: {updateStrategy: {rollingUpdate: {partition: -1}}}"):            "spec.updateStrategy.rollingUpdate.partition",
		object("autoscaling/v2", "HorizontalPodAutoscaler", "spec: {minReplicas: 3, maxReplicas: 2}"):           "spec.minReplicas: 3 is above maxReplicas, 2",
		object("keda.sh/v1alpha1", "ScaledObject", "spec: {minReplicaCount: 101}"):                              "spec.minReplicaCount: 101 is above maxReplicaCount, 100",
		object("policy/v1", "PodDisruptionBudget", "spec: {minAvailable: 120%}"):                                "spec.minAvailable: Invalid value",
		object("policy/v1", "PodDisruptionBudget", "spec: {minAvailable: 1, maxUnavailable: 1}"):                "not both",
		object("v1", "ResourceQuota", "spec: {hard: {pods: -1}}"):                                               "spec.hard[pods]: Invalid value",
		object("batch/v1", "CronJob", "spec: {jobTemplate: {spec: {parallelism: -1}}}"):                         "spec.jobTemplate.spec.parallelism",
		object("v1", "LimitRange", "spec: {limits: [{defaultRequest: {cpu: -1}}]}"):                             "spec.limits[0].defaultRequest.cpu: -1 must not be",
		object("node.k8s.io/v1", "RuntimeClass", "overhead: {podFixed: {cpu: -1}}"):                             "overhead.podFixed.cpu: -1 must not be",
		object("resource.k8s.io/v1", "DeviceClass", "spec: {selectors: [{cel: {expression: '"+nested+"'}}]}"):   "expression: too complex",
		object("resource.k8s.io/v1", "DeviceClass", "spec: {selectors: [{cel: {expression: '(('}}]}"):           "spec.selectors[0].cel.expression: compilation failed",
		object("scaleupsim/v1", "NodeGroup", "spec: {maxSize: 1, max: 2}"):                                      "NodeGroup x: spec.max: unknown field",
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range mistakes() {
		_, err := read(t, text)
		assert.ErrorContains(t, err, want)
	}
}

func TestSeveralMistakesAtOnce(t *testing.T) {
	_, err := read(t, web("500m", "-1")+"---\n"+web("3", "-3")+"---\n: [\n")
	require.Error(t, err)
	assert.Regexp(t, `^in:12: .*\nin:19: .*\nin:\d+: invalid YAML.*$`, err.Error())
}

func TestSuspectInputIsReadWithAWarning(t *testing.T) {
	for text, want := range map[string]string{
		web("1Gi", "512m"):           "memory: 512m is in thousandths of a byte",
		web("1Gi", "2000m"):          "memory: is only 2 bytes",
		web("500m", "500M"):          "cpu: 500M is millions of cores",
		web("resources", "resource"): "in:11: Deployment web: spec.template.spec.containers[0].resource: unknown field",
		web("name: main", "name: main\n        env: [{name: PORT, value: 80}]"): "env[0].value: must be text, but reads as a number; put the value in quotes (scheduling does not",
		web("name: main", "name: main\n        command: sleep"):                 "command: must be a list",
		webYAML + "---\n" + webYAML:                                             "given twice",
	} {
		store, err := read(t, text)
		require.NoError(t, err)
		require.Len(t, store.Diagnostics.Warnings(), 1)
		assert.Contains(t, store.Diagnostics.Warnings()[0], want)
	}
}

func TestDumpOfSomeNamespaces(t *testing.T) {
	warningsFor := func(names ...string) []string {
		var store objects.Store
		var sources []manifest.Source
		for _, name := range names {
			sources = append(sources, manifest.FromBytes("dump/"+name, []byte(other)))
		}
		require.NoError(t, store.Read(t.Context(), sources...))
		return store.Diagnostics.Warnings()
	}
	assert.Equal(t, []string{"dump has the pods of only default and kube-system, so nodes may look emptier than they are; dump all namespaces, with -A"},
		warningsFor("default/pods.json", "kube-system/pods.json", "nodes.json"))
	assert.Empty(t, warningsFor("default/pods.json", "kube-public/pods.json", "kube-system/pods.json", "nodes.json"))
}

// FuzzRead wants, of any bytes, either objects with names or an error that names the file.
func FuzzRead(f *testing.F) {
	for _, text := range savedForms() {
		f.Add(text[:min(len(text), 1000)])
	}
	for text := range mistakes() {
		f.Add(text[:min(len(text), 400)])
	}
	f.Add(`{"NodeList": [{"Node": {"metadata": {"name": "a"}}, "Pods": [null]}], "TemplateNodes": {"a": {"Node": {}, "Pods": [{}]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		store, err := read(t, text)
		if err != nil {
			assert.True(t, strings.HasPrefix(err.Error(), "in:"), err.Error())
			return
		}
		for _, entry := range store.Entries {
			assert.NotEmpty(t, entry.Object.GetName())
		}
	})
}
