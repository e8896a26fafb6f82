package apiserver_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/capture"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

// web is a Deployment that an API server accepts. Each parameter is more YAML for that place, with a comma after it.
func web(spec, podSpec, container string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {` + spec + ` selector: {matchLabels: {app: web}},
	  template: {metadata: {labels: {app: web}}, spec: {` + podSpec + ` containers: [{` + container + ` name: main, image: "PRIVATE:1"}]}}}}`
}

// served is an object of a dump. applied is the manifest that kubectl last applied, or empty.
func served(object, applied string) string {
	metadata := "uid: u, generation: 1, "
	if applied != "" {
		text, _ := yaml.YAMLToJSON([]byte(applied))
		metadata += "annotations: {kubectl.kubernetes.io/last-applied-configuration: " + strconv.Quote(string(text)) + "}, "
	}
	return strings.Replace(object, "metadata: {", "metadata: {"+metadata, 1)
}

// dumpOf has one node of 4 cores in a group that is full, and one pod of web.
func dumpOf(more ...string) string {
	const owner = "uid: p, labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-h, uid: h, controller: true}]"
	pod := strings.Replace(in.Pod("web-h-x", "1", owner, "nodeName: n1"), "name: main,", `name: main, image: "PRIVATE:1",`, 1)
	return strings.Join(append([]string{in.Group("g", "4", "maxSize: 1"), in.Node("n1", "g", "uid: n1", "", ""), pod}, more...), "\n---\n")
}

func filesOf(t *testing.T, files ...string) *objects.Store {
	t.Helper()
	store := &objects.Store{}
	for i, text := range files {
		if !strings.HasPrefix(text, "#") {
			text = "---\n" + text
		}
		require.NoError(t, store.Read(t.Context(), manifest.FromBytes(strconv.Itoa(i), []byte(text))))
	}
	return store
}

func captured(t *testing.T, files ...string) string {
	t.Helper()
	prepared, err := run.Prepare(t.Context(), filesOf(t, files...), nil)
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, capture.Write(t.Context(), &text, capture.YAML, &prepared.Scenario))
	assert.NotContains(t, text.String(), "PRIVATE")
	return text.String()
}

// judged is the state and the kinds of its reasons, and then all that the result says.
func judged(t *testing.T, store *objects.Store, args ...flags.Arg) (brief, said string) {
	t.Helper()
	prepared, err := run.Prepare(t.Context(), store, append(args, flags.Arg{Name: "until-stable", Value: "true"}))
	require.NoError(t, err)
	outcome, err := prepared.Outcome(t.Context(), result.Extras{})
	require.NoError(t, err)
	brief = string(outcome.Status.State)
	said = strings.Join(outcome.Warnings, "\n")
	for _, reason := range outcome.Status.Reasons {
		brief += " " + reason.Kind
		said += "\n" + reason.Message
	}
	assert.NotContains(t, said, "PRIVATE")
	return brief, said
}

const (
	oneCore    = "resources: {requests: {cpu: 1}},"
	threeCores = "resources: {requests: {cpu: 3}},"
	nowhere    = "nodeSelector: {pool: none},"
)

func TestADumpAndItsCapturesMergeAlike(t *testing.T) {
	plain := web("", "", oneCore)
	secret := "env: [{name: PRIVATE_NAME, value: PRIVATE}], volumeMounts: [{name: v, mountPath: /PRIVATE}], " + oneCore
	withSecrets := web("", "volumes: [{name: v, secret: {secretName: PRIVATE}}],", secret)
	for name, c := range map[string]struct{ live, applied, change, want, says string }{
		"a live selector stays":         {web("", nowhere, oneCore), plain, web("replicas: 2,", "", oneCore), "Fail Unschedulable", ""},
		"a dropped selector goes":       {web("", nowhere, oneCore), web("", nowhere, oneCore), web("replicas: 2,", "", oneCore), "Pass", ""},
		"live replicas stay":            {web("replicas: 5,", "", oneCore), plain, plain, "Fail Unschedulable", ""},
		"dropped replicas go":           {web("replicas: 5,", "", oneCore), web("replicas: 5,", "", oneCore), plain, "Pass", "from 5 to 1"},
		"a live environment stays":      {web("replicas: 4,", "", "env: [{name: A, value: PRIVATE}], "+oneCore), plain, plain, "Pass", ""},
		"secrets are applied again":     {withSecrets, withSecrets, withSecrets, "Pass", ""},
		"no original keeps replicas":    {web("replicas: 5,", "", oneCore), "", plain, "Fail Unschedulable", ""},
		"no original, and it matters":   {web("", nowhere, oneCore), "", web("replicas: 2,", "", oneCore), "Unknown LiveFieldsDropped", "nodeSelector.pool"},
		"no original, and it does not":  {web("", "nodeSelector: {pool: g},", oneCore), "", plain, "Pass", ""},
		"a request passes a live limit": {web("", "", "resources: {requests: {cpu: 1}, limits: {cpu: 2}},"), plain, web("", "", threeCores), "Fail ChangeRefused", "limit of 2"},
	} {
		t.Run(name, func(t *testing.T) {
			dump := dumpOf(served(c.live, c.applied))
			for form, files := range map[string][]string{
				"dump":             {dump, c.change},
				"capture":          {captured(t, dump), c.change},
				"second capture":   {captured(t, captured(t, dump)), c.change},
				"capture with all": {captured(t, dump, c.change)},
			} {
				brief, said := judged(t, filesOf(t, files...))
				assert.Equal(t, c.want, brief, "%s: %s", form, said)
				assert.Contains(t, said, c.says, form)
			}
		})
	}
}

func TestACustomResourceIsMerged(t *testing.T) {
	rollout := func(spec, podSpec string) string {
		return strings.Replace(web(spec, podSpec, oneCore), "apps/v1, kind: Deployment", "argoproj.io/v1alpha1, kind: Rollout", 1)
	}
	dump := served(rollout("replicas: 5,", nowhere), rollout("replicas: 5,", ""))
	applied, err := apiserver.Apply(t.Context(), filesOf(t, dump, rollout("", "")), apiserver.DropLiveFields)
	require.NoError(t, err)
	merged := string(applied.Store.Entries[0].Raw().JSON)
	assert.Contains(t, merged, `"pool":"none"`)
	assert.NotContains(t, merged, "replicas")
}

func TestValidation(t *testing.T) {
	plain := web("", "", oneCore)
	other := func(manifest string) string { return strings.ReplaceAll(manifest, "web", "other") }
	class := func(more string) string {
		return "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: ssd}, provisioner: p, " + more + "}"
	}
	pod := func(cpu, metadata, spec string) string {
		return strings.Replace(in.Pod("p", cpu, metadata, spec), "name: main,", "name: main, image: i,", 1)
	}
	noSelector := strings.Replace(other(plain), "selector: {matchLabels: {app: other}},", "", 1)
	dump := dumpOf(served(plain, plain), served(class("parameters: {key: PRIVATE}"), ""), pod("1", "uid: q", "nodeName: n1"))
	for name, c := range map[string]struct{ change, refusal string }{
		"the same manifest":      {plain, ""},
		"a privileged container": {other(web("", "", "securityContext: {privileged: true},")), ""},
		"no selector":            {noSelector, "spec.selector: Required value"},
		"a sketch without one":   {strings.Replace(noSelector, `, image: "PRIVATE:1"`, "", 1), ""},
		"a sketch's GPU":         {strings.Replace(in.Deployment("a", "1", "1", ""), "cpu: 1", "nvidia.com/gpu: 1", 1), "Limit must be set"},
		"a mount with no volume": {web("", "", "volumeMounts: [{name: PRIVATE, mountPath: /a}],"), "volumeMounts[0].name: Not found"},
		"a bad reference":        {web("", "", "env: [{name: A, valueFrom: {fieldRef: {fieldPath: PRIVATE}}}],"), "fieldRef.fieldPath: Invalid value"},
		"the same class":         {class("parameters: {key: PRIVATE}"), ""},
		"other parameters":       {class("parameters: {key: PRIVATE2}"), "parameters"},
		"the same Pod":           {pod("1", "", ""), ""},
		"a larger Pod":           {pod("2", "", ""), "pod updates may not change"},
		"an HPA without a metric's name": {
			"{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 2, metrics: [{type: Resource}], " +
				"scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}", "spec.metrics[0].resource",
		},
	} {
		t.Run(name, func(t *testing.T) {
			brief, said := judged(t, filesOf(t, dump, c.change))
			if c.refusal == "" {
				assert.Equal(t, "Pass", brief, said)
				return
			}
			assert.Equal(t, "Fail ChangeRefused", brief, said)
			assert.Contains(t, said, c.refusal)
		})
	}
}

func TestAPodIsValidatedApartFromItsReplicas(t *testing.T) {
	const valid = `{apiVersion: v1, kind: Pod, metadata: {name: good}, spec: {hostname: h, volumes: [{name: v, configMap: {name: c}}],
	  containers: [{name: main, image: i, volumeMounts: [{mountPath: /v, name: v}]}]}}`
	other := strings.Replace(valid, "good", "other", 1)
	for field, invalid := range map[string]string{
		"metadata.name":        strings.Replace(valid, "good", "Other_", 1),
		"spec.hostname":        strings.Replace(other, "hostname: h", "hostname: H_", 1),
		"volumeMounts[0].name": strings.Replace(other, "/v, name: v", "/v, name: w", 1),
	} {
		for _, change := range []string{documents(valid, invalid), documents(invalid, valid)} {
			brief, said := judged(t, filesOf(t, dumpOf(), change))
			assert.Equal(t, "Fail ChangeRefused", brief, said)
			assert.Contains(t, said, field)
			assert.NotContains(t, said, "default/good")
		}
	}
}

func TestAPodIsMergedWithItsOwnLabels(t *testing.T) {
	written := func(name string) string {
		return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `, labels: {app: ` + name + `}}, spec: {containers: [{name: main, image: i}]}}`
	}
	running := func(name string) string {
		return strings.Replace(served(written(name), ""), "spec: {", "spec: {nodeName: n1, ", 1)
	}
	nearB := in.Pod("c", "1", "", "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: pool, labelSelector: {matchLabels: {app: b}}}]}}")
	brief, said := judged(t, filesOf(t, dumpOf(running("a"), running("b")), documents(written("a"), written("b"), nearB)))
	assert.Equal(t, "Pass", brief, said)
}

func TestDeletion(t *testing.T) {
	object := func(apiVersion, kind, name, rest string) string {
		return served("{apiVersion: "+apiVersion+", kind: "+kind+", metadata: {name: "+name+"}, "+rest+"}", "")
	}
	needy := web("", "priorityClassName: high, volumes: [{name: v, persistentVolumeClaim: {claimName: data}}],", oneCore)
	autoscaler := strings.NewReplacer("web", "scaler", "PRIVATE:1", "cluster-autoscaler:v1.37.0").Replace(web("", "", ""))
	dump := dumpOf(served(needy, ""), served(autoscaler, ""),
		object("v1", "Namespace", "default", ""), object("v1", "PersistentVolumeClaim", "data", "spec: {volumeName: disk}"),
		object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 1"), object("scheduling.k8s.io/v1", "PriorityClass", "idle", "value: 1"),
		object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", "spec: {}"))
	for name, c := range map[string]struct{ targets, change, want string }{
		"nothing, so there is no room":   {"", in.Deployment("a", "1", "4", ""), "Fail Unschedulable"},
		"a workload, with its pods":      {"deploy/web", in.Deployment("a", "1", "4", ""), "Pass"},
		"a class that nothing needs":     {"priorityclasses.scheduling.k8s.io/idle", "[]", "Pass"},
		"a class that pods need":         {"pc/high", "[]", "Fail StillNeeded"},
		"that class, and its workload":   {"pc/high deployment/default/web", "[]", "Pass"},
		"a claim that pods need":         {"pvc/data", "[]", "Fail StillNeeded"},
		"a Namespace with workloads":     {"ns/default", "[]", "Fail StillNeeded StillNeeded"},
		"the autoscaler":                 {"deployment/scaler", "[]", "Unknown DeletionNotSimulated"},
		"an object that is not readable": {"helmrelease/shop", "[]", "Unknown UnknownKind"},
	} {
		t.Run(name, func(t *testing.T) {
			var args []flags.Arg
			for target := range strings.FieldsSeq(c.targets) {
				args = append(args, flags.Arg{Name: "delete", Value: target})
			}
			brief, said := judged(t, filesOf(t, dump, strings.Replace(c.change, "[]", "{apiVersion: v1, kind: List, items: []}", 1)), args...)
			assert.True(t, strings.HasPrefix(brief, c.want), "%s: %s", brief, said)
		})
	}
	for target, want := range map[string]string{"deploy/none": "no such object", "node/n1": "--drain", "web": "want KIND"} {
		_, err := run.Prepare(t.Context(), filesOf(t, dump), []flags.Arg{{Name: "delete", Value: target}})
		assert.ErrorContains(t, err, want)
	}
}
