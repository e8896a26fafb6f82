package objects_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// bundleForms writes the files as a folder and as an archive.
func bundleForms(t *testing.T, files map[string]string) (folder, archive string) {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[path.Join("bundle", name)] = &fstest.MapFile{Data: []byte(text), Mode: 0o600}
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	writer := tar.NewWriter(zipper)
	require.NoError(t, writer.AddFS(tree))
	require.NoError(t, writer.Close())
	require.NoError(t, zipper.Close())

	folder = t.TempDir()
	archive = filepath.Join(t.TempDir(), "bundle.tar.gz")
	require.NoError(t, os.CopyFS(folder, tree))
	require.NoError(t, os.WriteFile(archive, packed.Bytes(), 0o600))
	return folder, archive
}

func readBundle(t *testing.T, path string) (*objects.Store, error) {
	t.Helper()
	sources, err := manifest.FromPath(path)
	if err != nil {
		return nil, err
	}
	store := &objects.Store{}
	return store, store.Read(t.Context(), sources...)
}

var wholeBundle = map[string]string{
	"version.yaml":                       "{apiVersion: troubleshoot.sh/v1beta2, kind: SupportBundle}",
	"analysis.json":                      `[{"name": "x"}]`,
	"cluster-resources/groups.json":      `[{"name": "apps"}]`,
	"cluster-resources/nodes.json":       `{"kind": "NodeList", "apiVersion": "v1", "items": [{"metadata": {"name": "n1"}, "status": {"capacity": {"cpu": "4"}}}]}`,
	"cluster-resources/pods/logs/a.json": "{",

	"cluster-resources/custom-resource-definitions.json":    `{"items": [{"metadata": {"name": "x"}}]}`,
	"cluster-resources/pod-disruption-budgets/default.json": `{"kind": "PodDisruptionBudgetList", "apiVersion": "policy/v1", "items": []}`,
}

func TestASupportBundle(t *testing.T) {
	const mirror = `[{"apiVersion": "example.com/v1", "kind": "Mirror", "metadata": {"name": "a", "uid": "1"}}]`
	const namespaces = `{"kind": "NamespaceList", "apiVersion": "v1", "items": [{"metadata": {"name": "shop"}}]}`
	for name, c := range map[string]struct {
		more map[string]string
		want string
	}{
		"as it comes":                      {nil, "Node"},
		"a resource in both formats":       {map[string]string{"custom-resources/m.example.com/a.json": mirror, "custom-resources/m.example.com/a.yaml": mirror}, "Mirror Node"},
		"a redacted resource":              {map[string]string{"custom-resources/m.example.com/a.yaml": "- apiVersion: ***HIDDEN***"}, "Node NoEffect"},
		"a redacted queue":                 {map[string]string{"custom-resources/clusterqueues.kueue.x-k8s.io.yaml": "- apiVersion: ***HIDDEN***"}, "Node ObjectsNotDumped"},
		"pods that were refused":           {map[string]string{"pods-errors.json": `{"shop": "forbidden"}`}, "Node InputCutShort"},
		"Jobs that were refused":           {map[string]string{"jobs-errors.json": `["forbidden"]`}, "Node ScaleDownUnknown ObjectsNotDumped"},
		"no errors":                        {map[string]string{"pods-errors.json": `[]`, "nodes-errors.json": "null"}, "Node"},
		"a namespace that was passed over": {map[string]string{"namespaces.json": namespaces}, "Namespace Node PodsNotDumped"},
		"and one without pods":             {map[string]string{"namespaces.json": namespaces, "pods/shop.json": `{"kind": "PodList", "apiVersion": "v1", "items": []}`}, "Namespace Node"},
		"a manifest beside the resources":  {map[string]string{"../change.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: a}}"}, "Node Namespace"},
		"some namespaces":                  {map[string]string{"namespaces.json": `[{"metadata": {"name": "shop"}}]`}, "Node PodsNotDumped"},
	} {
		t.Run(name, func(t *testing.T) {
			files := maps.Clone(wholeBundle)
			for name, text := range c.more {
				files["cluster-resources/"+name] = text
			}
			folder, archive := bundleForms(t, files)
			for _, path := range []string{folder, archive, filepath.Join(folder, "bundle", "cluster-resources")} {
				store, err := readBundle(t, path)
				require.NoError(t, err)
				var got []string
				for _, entry := range store.Entries {
					got = append(got, entry.Kind)
				}
				for _, d := range append(store.Diagnostics, store.PartialSources()...) {
					got = append(got, fmt.Sprint(d.Kind))
				}
				assert.Equal(t, c.want, strings.Join(got, " "), path)
			}
		})
	}
}

func TestABadArchiveIsAnError(t *testing.T) {
	withChange := maps.Clone(wholeBundle)
	withChange["../change/web.yaml"] = "{}"
	for want, files := range map[string]map[string]string{
		"is no support bundle":                       {"Chart.yaml": "name: x"},
		"no cluster-resources with nodes and pods":   {"cluster-resources/deployments/web.yaml": "{}"},
		"change/web.yaml outside its support bundle": withChange,
	} {
		_, other := bundleForms(t, files)
		_, err := readBundle(t, other)
		require.ErrorContains(t, err, want)
	}

	_, archive := bundleForms(t, wholeBundle)
	packed, err := os.ReadFile(archive)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(archive, packed[:len(packed)-6], 0o600))
	_, err = readBundle(t, archive)
	require.ErrorContains(t, err, "cut short")

	require.NoError(t, os.WriteFile(archive, nil, 0o600))
	_, err = readBundle(t, archive)
	require.ErrorContains(t, err, "is no gzip file")
}

func TestAnArchiveThatABrowserHasUnzipped(t *testing.T) {
	archive := filepath.Join(t.TempDir(), "bundle.tar")
	require.NoError(t, os.WriteFile(archive, make([]byte, 1024), 0o600))

	_, err := readBundle(t, archive)
	assert.ErrorContains(t, err, "only as a .tar.gz; unpack it")
}
