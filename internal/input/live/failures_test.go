package live_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/live"
	"github.com/scaleupsim/scaleupsim/internal/input/podsets"
)

// inTurn answers with each handler once, and then stays with the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var calls atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) { handlers[min(int(calls.Add(1)), len(handlers))-1](w, r) }
}

func cutOff(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "1000")
	_, _ = fmt.Fprint(w, `{"kind": "NodeList", "items": [`)
}

func throttle(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Retry-After", "0")
	w.WriteHeader(http.StatusTooManyRequests)
}

func TestFailuresThatPass(t *testing.T) {
	for name, c := range map[string]struct {
		nodes   http.HandlerFunc
		warning string
	}{
		"5xx":            {nodes: inTurn(refuse(http.StatusBadGateway), refuse(http.StatusInternalServerError), nodePage("b", ""))},
		"cut connection": {nodes: inTurn(cutOff, nodePage("b", ""))},
		"expired list":   {nodes: inTurn(nodePage("deleted-since", "more"), refuse(http.StatusGone), nodePage("b", ""))},
		"throttled":      {inTurn(throttle, throttle, nodePage("b", "")), "throttled 2 of the requests"},
	} {
		t.Run(name, func(t *testing.T) {
			store, err := read(t, serve(t, map[string]http.HandlerFunc{"/api/v1/nodes": c.nodes}))
			require.NoError(t, err)
			require.Len(t, store.Entries, 1)
			assert.Equal(t, "Node b", store.Entries[0].String())
			assert.Empty(t, store.Diagnostics.Incomplete())
			assert.Contains(t, strings.Join(store.Diagnostics.Warnings(), "\n"), c.warning)
		})
	}
}

func TestPodsOrNodesThatCannotBeListedMakeTheInputIncomplete(t *testing.T) {
	for _, resource := range []string{"pods", "nodes"} {
		for _, status := range []int{http.StatusForbidden, http.StatusNotFound} {
			store, err := read(t, serve(t, map[string]http.HandlerFunc{"/api/v1/" + resource: refuse(status)}))
			require.NoError(t, err)
			require.Len(t, store.Diagnostics.Incomplete(), 1)
			assert.Regexp(t, "^context test (may not list|does not serve) "+resource, store.Diagnostics.Incomplete()[0])
			assert.NotContains(t, strings.Join(store.Diagnostics.Warnings(), "\n"), resource)
		}
	}
}

func TestScaleDownNeedsTheBudgetsAndTheControllers(t *testing.T) {
	for url, c := range map[string]struct{ scaleDown, verdict bool }{
		"/apis/policy/v1/poddisruptionbudgets": {true, true},
		"/apis/apps/v1/replicasets":            {true, true},
		"/apis/apps/v1/statefulsets":           {true, true},
		"/apis/apps/v1/daemonsets":             {true, true},
		"/apis/batch/v1/jobs":                  {true, true},
		"/api/v1/replicationcontrollers":       {true, false},
		"/api/v1/limitranges":                  {false, true},
	} {
		t.Run(url, func(t *testing.T) {
			store, err := read(t, serve(t, map[string]http.HandlerFunc{url: refuse(http.StatusForbidden)}))
			require.NoError(t, err)
			unknown := store.Diagnostics.Where(func(kind *diag.Kind) bool { return kind == diag.ScaleDownUnknown })
			assert.Equal(t, c.scaleDown, len(unknown) > 0)
			assert.Equal(t, c.verdict, len(store.Diagnostics.Where((*diag.Kind).Bears)) > 0)
		})
	}
}

func TestCredentialPluginThatHangs(t *testing.T) {
	// The plugin ends when the test's folder goes. It gives no credentials, so nothing is ever sent.
	path := filepath.Join(t.TempDir(), "kubeconfig")
	server := httptest.NewTLSServer(refuse(http.StatusUnauthorized))
	t.Cleanup(server.Close)
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: test,
  clusters: [{name: test, cluster: {server: %q}}], contexts: [{name: test, context: {cluster: test, user: test}}],
  users: [{name: test, user: {exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never,
    command: sh, args: [-c, 'while [ -e "$0" ]; do sleep 0.1; done', %q]}}}]}`, server.URL, path), 0o600))
	_, err := read(t, live.Target{Kubeconfig: path, Timeout: 50 * time.Millisecond})
	assert.ErrorContains(t, err, "the credential plugin sh did not finish within 50ms")
}

func TestEveryBuiltInWorkloadKindIsRead(t *testing.T) {
	var read []string
	for _, group := range live.Groups {
		for _, resource := range group.Resources {
			read = append(read, resource+"."+group.Name)
		}
	}
	require.NotEmpty(t, podsets.BuiltIn())
	for _, kind := range podsets.BuiltIn() {
		assert.Contains(t, read, kind.Name)
	}
}
