package objects_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	return root
}

func readPath(t *testing.T, path string) (*objects.Store, error) {
	sources, err := manifest.FromPath(path)
	require.NoError(t, err)
	store := &objects.Store{}
	return store, store.Read(t.Context(), sources...)
}

func TestSourcesThatMayHaveLostObjects(t *testing.T) {
	const item = "items:\n- " + other + "\n"
	for text, want := range map[string]string{
		"":                                      "in is empty",
		"# Source: chart\n---\n":                "in is empty",
		item:                                    "cut short",
		item + "kind: Li":                       "cut short",
		webYAML + "---\napiVersion: v1\nitems:": "cut short",
		`{"items": [` + other + `]}`:            "cut short",
		other + "\n==== START logs for a\nb\n":  "ends within a log",
		other + "\n==== START logs for a\n==== END logs for a":               "",
		`{"apiVersion": "v1", "kind": "Status", "reason": "Forbidden"}`:      "Forbidden",
		"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n": "kubectl kustomize",
		item + "kind: List":                "",
		"items: []\nkind: List":            "",
		`{"items": [], "kind": "PodList"}`: "",
	} {
		store, err := read(t, text)
		require.NoError(t, err, text)
		assert.Equal(t, want == "", len(store.Diagnostics.Incomplete()) == 0, text)
		assert.Contains(t, strings.Join(store.Diagnostics.Incomplete(), ""), want, text)
	}
}

func TestSideFilesArePassedOverOnlyInAFolder(t *testing.T) {
	files := map[string]string{
		"Chart.yaml": "apiVersion: v2\nname: web\n", "values.yaml": "kind: DaemonSet\nresources: {requests: {cpu: 1}}\n",
		"errors.json": `["timed out"]`, "groups.json": "[" + strings.Repeat(`{"name": "a"},`, 9000) + "{}]", "log.yaml": "a: [\n",
		"values-prod.yaml": "metadata: {name: web}\n", "index.yaml": "apiVersion: v1\nentries: {}\n",
	}
	root := folder(t, files)
	store, err := readPath(t, root)
	require.NoError(t, err)
	assert.Equal(t, []string{root + " is empty of Kubernetes objects"}, store.Diagnostics.Incomplete())

	require.NoError(t, os.WriteFile(filepath.Join(root, "values-test.yaml"), nil, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(root, "web.yaml"), []byte(webYAML), 0o600))
	store, err = readPath(t, root)
	require.NoError(t, err)
	assert.Len(t, store.Entries, 1)
	assert.Empty(t, store.Diagnostics.Incomplete())
	for name := range files {
		assert.Contains(t, store.Diagnostics.Warnings()[0], name)
		_, err := readPath(t, filepath.Join(root, name))
		assert.ErrorContains(t, err, name)
	}
}

func TestBrokenManifestsAreNoSideFiles(t *testing.T) {
	for _, text := range []string{
		web("kind: Deployment\n", ""), web("3", "[3"), web("3", "{{ .Values.n }}"), "Error from server (Forbidden): no\n",
		"{apiVersion: v1, kind: Pod, spec: {cont", `{{ include "common.deployment" . }}`, "NAME   READY\nweb    1/1\n", "k\x00i\x00n\x00d\x00",
	} {
		_, err := readPath(t, folder(t, map[string]string{"index.yaml": text}))
		assert.ErrorContains(t, err, "index.yaml", text)
	}
}

func TestKustomizeFolder(t *testing.T) {
	files := map[string]string{"kustomization.yaml": "resources: [web.yaml]", "web.yaml": webYAML}
	store, err := readPath(t, folder(t, files))
	require.NoError(t, err)
	require.Len(t, store.Diagnostics.Incomplete(), 1)
	assert.Contains(t, store.Diagnostics.Incomplete()[0], "kubectl kustomize")

	files["a-patch.yaml"] = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}"
	_, err = readPath(t, folder(t, files))
	require.ErrorContains(t, err, "kubectl kustomize")

	files["a-patch.yaml"] = strings.Repeat(files["a-patch.yaml"]+"\n---\n", 2*manifest.MaxProblems)
	_, err = readPath(t, folder(t, files))
	assert.ErrorContains(t, err, "kubectl kustomize")
}

func TestLinkedFoldersAreReadOnce(t *testing.T) {
	root := t.TempDir()
	linked := folder(t, map[string]string{"web.yaml": webYAML})
	for name, target := range map[string]string{"a": linked, "b": linked, "loop": root} {
		require.NoError(t, os.Symlink(target, filepath.Join(root, name)))
	}
	store, err := readPath(t, root)
	require.NoError(t, err)
	assert.Len(t, store.Entries, 1)
	assert.Empty(t, store.Diagnostics.Warnings())
}

func TestNamespaceOfAnOverlay(t *testing.T) {
	overlay := func(namespace string) *objects.Store {
		store := &objects.Store{Namespace: namespace}
		require.NoError(t, store.Read(t.Context(),
			manifest.FromBytes("dump", []byte(web("web", "web\n  namespace: shop"))), manifest.FromBytes("change", []byte(webYAML))))
		return store
	}
	assert.Len(t, overlay("shop").Entries, 1)
	assert.Empty(t, overlay("shop").Diagnostics.Warnings())
	assert.Len(t, overlay("").Entries, 2)
	assert.Contains(t, overlay("").Diagnostics.Warnings()[0], "beside Deployment shop/web; give -n shop")
}

func TestANamesakeIsKnownByItsPodsAlone(t *testing.T) {
	store, err := read(t, webYAML+`---
{apiVersion: v1, kind: Pod, spec: {containers: [{name: a}]},
  metadata: {name: web-5d-x, namespace: shop, labels: {pod-template-hash: 5d}, ownerReferences: [{kind: ReplicaSet, name: web-5d, controller: true}]}}`)
	require.NoError(t, err)
	assert.Contains(t, strings.Join(store.Diagnostics.Warnings(), ""), "beside Deployment shop/web")
}

func TestAQuotedContainerPortKeepsItsNumber(t *testing.T) {
	store, err := read(t, `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {hostNetwork: true, containers: [{name: a, ports: [{containerPort: "80"}]}]}}`)
	require.NoError(t, err)
	assert.EqualValues(t, 80, objects.All[*v1.Pod](store)[0].Spec.Containers[0].Ports[0].HostPort)
}

func TestRequestsThatOverflowOnANode(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: p%d, uid: u}, spec: {nodeName: a, containers: [{name: a, resources: {requests: {cpu: 5e15}}}]}}\n---\n"
	_, err := read(t, fmt.Sprintf(pod+pod, 1, 2))
	require.ErrorContains(t, err, "the sum of the requests for cpu on node a is out of range")

	const set = "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: d%d}, spec: {template: {spec: {containers: [{name: a, resources: {limits: {cpu: 5e15}}}]}}}}\n---\n"
	_, err = read(t, fmt.Sprintf(set+set, 1, 2))
	assert.ErrorContains(t, err, "on a new node is out of range")
}

func TestADumpThatIsCutAtItsStartIsNoSideFile(t *testing.T) {
	for name, start := range map[string]string{
		"dump.yaml": "apiVersion: v1\nitems:\n- apiVersion: v1\n", "one.yaml": "apiVersion: apps/v1\n", "map.yaml": "apiVersion: v1\ndata:\n  a: b\n",
		"dump.json": "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n",
	} {
		for end := range len(start) + 1 {
			store, err := readPath(t, folder(t, map[string]string{name: start[:end], "web.yaml": webYAML}))
			assert.True(t, err != nil || len(store.Diagnostics.Incomplete()) > 0, "%q", start[:end])
		}
	}
}
