package live_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/live"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/testcontrolplane"
)

// serve stands in for an API server whose lists are all empty, but for those given.
func serve(t testing.TB, handlers map[string]http.HandlerFunc) live.Target {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, http.MethodGet, r.Method)
		w.Header().Set("Content-Type", "application/json")
		switch {
		case handlers[r.URL.Path] != nil:
			handlers[r.URL.Path](w, r)
		case handlers["*"] != nil:
			handlers["*"](w, r)
		case r.URL.Path == "/apis":
			answer(`{"groups": [{"versions": [{"groupVersion": "apps/v1"}, {"groupVersion": "batch/v1"}, {"groupVersion": "node.k8s.io/v1"},
				{"groupVersion": "autoscaling/v2"}, {"groupVersion": "policy/v1"},
				{"groupVersion": "scheduling.k8s.io/v1"}, {"groupVersion": "storage.k8s.io/v1"}, {"groupVersion": "kueue.x-k8s.io/v1beta1"}]}]}`)(w, r)
		default:
			answer(`{"kind": "List", "apiVersion": "v1", "metadata": {}, "items": []}`)(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return live.Target{Kubeconfig: testcontrolplane.WriteKubeconfig(t, server.URL, ""), Timeout: time.Minute}
}

func answer(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, body) }
}

func refuse(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func nodePage(name, next string) http.HandlerFunc {
	return answer(fmt.Sprintf(`{"kind": "NodeList", "apiVersion": "v1", "metadata": {"continue": %q}, "items": [{"metadata": {"name": %q}}]}`, next, name))
}

func twoPages(second http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		map[string]http.HandlerFunc{"": nodePage("a", "more"), "more": second}[r.FormValue("continue")](w, r)
	}
}

func read(t testing.TB, target live.Target) (*objects.Store, error) {
	store := &objects.Store{}
	return store, live.Read(t.Context(), target, store, func(list manifest.Source) error { return store.Read(t.Context(), list) })
}

func TestReadsEveryPageAndWarnsOfWhatIsMissing(t *testing.T) {
	var selectors []string
	store, err := read(t, serve(t, map[string]http.HandlerFunc{
		"/api/v1/nodes":                        twoPages(nodePage("b", "")),
		"/api/v1/persistentvolumes":            refuse(http.StatusForbidden),
		"/apis/kueue.x-k8s.io/v1beta1/cohorts": refuse(http.StatusNotFound),
		"/apis/kueue.x-k8s.io/v1beta1/localqueues": answer(
			`{"apiVersion": "kueue.x-k8s.io/v1beta1", "items": [{"metadata": {"name": "q", "namespace": "ml"}}], "kind": "LocalQueueList"}`),
		"/api/v1/configmaps": func(w http.ResponseWriter, r *http.Request) {
			selectors = append(selectors, r.FormValue("fieldSelector"))
			answer(`{"kind": "ConfigMapList", "items": []}`)(w, r)
		},
	}))
	require.NoError(t, err)
	assert.Len(t, objects.All[*v1.Node](store), 2)
	assert.NotNil(t, store.Find("kueue.x-k8s.io", "LocalQueue", "ml", "q"))
	assert.Equal(t, []string{"metadata.name=cluster-autoscaler-status", "metadata.name=cluster-autoscaler-priority-expander"}, selectors)
	assert.Equal(t, []string{
		"context test may not list persistentvolumes, so the result does without them",
		"context test does not serve resource.k8s.io/v1, so the result does without",
	}, store.Diagnostics.Warnings())
}

func TestReadsTheVersionsOfAnOlderCluster(t *testing.T) {
	store, err := read(t, serve(t, map[string]http.HandlerFunc{
		"/apis": answer(`{"groups": [{"versions": [{"groupVersion": "resource.k8s.io/v1beta1"},
			{"groupVersion": "kueue.x-k8s.io/v1beta1"}, {"groupVersion": "kueue.x-k8s.io/v1alpha1"}]}]}`),
		"/apis/kueue.x-k8s.io/v1beta1/topologies": refuse(http.StatusNotFound),
		"/apis/kueue.x-k8s.io/v1alpha1/topologies": answer(
			`{"apiVersion": "kueue.x-k8s.io/v1alpha1", "kind": "TopologyList", "items": [{"metadata": {"name": "racks"}}]}`),
		"/apis/resource.k8s.io/v1beta1/deviceclasses": answer(
			`{"apiVersion": "resource.k8s.io/v1beta1", "kind": "DeviceClassList", "items": [{"metadata": {"name": "gpu"}}]}`),
	}))
	require.NoError(t, err)
	assert.NotNil(t, store.Find("kueue.x-k8s.io", "Topology", "", "racks"))
	assert.NotNil(t, store.Find("resource.k8s.io", "DeviceClass", "", "gpu"))
}

func TestFailures(t *testing.T) {
	for want, handlers := range map[string]map[string]http.HandlerFunc{
		"context test: nodes: ":      {"/api/v1/nodes": twoPages(refuse(http.StatusForbidden))},
		"context test: pods: ":       {"/api/v1/pods": refuse(http.StatusInternalServerError)},
		"log in again":               {"*": refuse(http.StatusUnauthorized)},
		"throttled the request":      {"*": refuse(http.StatusTooManyRequests)},
		"dropped the list before":    {"/api/v1/nodes": twoPages(refuse(http.StatusGone))},
		"may not list anything":      {"*": refuse(http.StatusForbidden)},
		"not that of a Kubernetes":   {"*": answer("<html>Sign in</html>")},
		"nodes: the answer is not t": {"/api/v1/nodes": twoPages(nodePage("b", "more"))},
	} {
		_, err := read(t, serve(t, handlers))
		assert.ErrorContains(t, err, want)
	}
}

func TestServerThatNeverAnswers(t *testing.T) {
	target := serve(t, map[string]http.HandlerFunc{"*": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }})
	target.Timeout = 50 * time.Millisecond
	_, err := read(t, target)
	assert.ErrorContains(t, err, "did not answer within 50ms")
}

func TestUnknownContext(t *testing.T) {
	target := serve(t, nil)
	target.Context = "prod"
	_, err := read(t, target)
	assert.ErrorContains(t, err, `no context "prod"`)
}
