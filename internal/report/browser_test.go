//go:build browser

package report_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/cli"
)

const oddName = `</script><img src=x onerror="document.title='run'">`

// crowd has more node groups and workloads than the page shows.
func crowd() string {
	var text strings.Builder
	for i := range 40 {
		name := fmt.Sprintf("group-%d", i)
		if i == 1 {
			name = oddName
		}
		fmt.Fprintf(&text, "---\n{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: %q}, spec: {maxSize: 3, template: "+
			"{labels: {team: t%d}, capacity: {cpu: 4, memory: 16Gi}}}}\n", name, i)
	}
	for i := range 400 {
		fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: Pod, metadata: {name: app%03d}, spec: {nodeSelector: {team: t%d}, "+
			"containers: [{name: main, image: app, resources: {requests: {cpu: %d}}}]}}\n", i, i%7, 1+i%5)
	}
	return text.String()
}

func TestPageInABrowser(t *testing.T) {
	b := startBrowser(t)

	t.Run("shows the whole result", func(t *testing.T) {
		b.open(t, "", "--example", "shop", "--until-stable")
		text := b.run(t, `return document.body.innerText`)
		for _, want := range []string{
			"Adds 5 nodes over 2 loops", "lower the pod's cpu request to 15", "1 taken by DaemonSet log-shipper",
			"it would fit, but its size is 2", "100% of GPUs", "lost at least-waste", "Loop 2",
		} {
			assert.Contains(t, text, want)
		}
		b.open(t, "", "--example", "kueue-gpu")
		assert.Contains(t, b.run(t, `return document.getElementById("jobs").innerText`), "Wasted quota")
	})

	t.Run("a large matrix is small, filters and explains", func(t *testing.T) {
		assert.Less(t, b.open(t, crowd(), "-f", "-", "--until-stable"), 400_000)
		const shown = `return [...document.querySelectorAll(".matrix tbody tr")].filter((row) => row.offsetHeight > 0).length`
		assert.EqualValues(t, 150, b.run(t, shown))
		b.call(t, b.element(t, "#filter")+"/value", map[string]any{"text": "default/app351"})
		assert.EqualValues(t, 1, b.run(t, shown))

		const detail = `return document.getElementById("detail").innerText`
		b.call(t, b.element(t, ".matrix tbody tr:not([hidden]) td")+"/click", map[string]any{})
		var told []any
		for range 7 {
			const arrowRight = "\ue014"
			told = append(told, b.run(t, detail))
			b.call(t, b.element(t, "td:focus")+"/value", map[string]any{"text": arrowRight})
		}
		assert.Contains(t, told, "default/app351 on group-0: its nodeSelector needs team=t1; a new node has team=t0; its size is 3, and its maxSize is 3")
		assert.Contains(t, told, "default/app351 on "+oddName+": it would fit, but its size is 3, and its maxSize is 3")
		assert.EqualValues(t, 0, b.run(t, `return document.images.length`), "a name became markup")
	})

	t.Run("reads well in light and dark, wide and narrow", func(t *testing.T) {
		b.open(t, "", "--example", "shop")
		var grounds []any
		for scheme, width := range map[string]int{"light": 1280, "dark": 400} {
			b.devTools(t, "Emulation.setEmulatedMedia", map[string]any{"features": []any{map[string]any{"name": "prefers-color-scheme", "value": scheme}}})
			b.devTools(t, "Emulation.setDeviceMetricsOverride", map[string]any{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
			assert.GreaterOrEqual(t, b.run(t, lowestContrast), 4.5, scheme)
			assert.Equal(t, true, b.run(t, `return document.documentElement.scrollWidth <= innerWidth`), "the page overflows at %d", width)
			grounds = append(grounds, b.run(t, `return getComputedStyle(document.body).backgroundColor`))
		}
		assert.NotEqual(t, grounds[0], grounds[1])
	})
}

// lowestContrast is the WCAG ratio of the least legible text.
const lowestContrast = `
const luminance = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((c) => c / 255)
  .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
  .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
const ground = (e) => getComputedStyle(e).backgroundColor === "rgba(0, 0, 0, 0)" ? ground(e.parentElement) : getComputedStyle(e).backgroundColor;
return Math.min(...[...document.body.querySelectorAll("*")].filter((e) => e.innerText).map((e) => {
  const ratio = luminance(getComputedStyle(e).color) / luminance(ground(e));
  return Math.max(ratio, 1 / ratio);
}));`

// browser is a WebDriver session.
type browser struct{ url string }

// startBrowser needs chromedriver on the PATH, and chromium there or in $CHROMIUM.
func startBrowser(t *testing.T) *browser {
	binary, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	require.NoError(t, err)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	driver := exec.Command("chromedriver", fmt.Sprintf("--port=%d", free.Addr().(*net.TCPAddr).Port))
	require.NoError(t, driver.Start())
	t.Cleanup(func() { _, _ = driver.Process.Kill(), driver.Wait() })
	require.Eventually(t, func() bool {
		connection, err := net.Dial("tcp", free.Addr().String())
		return err == nil && connection.Close() == nil
	}, time.Minute, 50*time.Millisecond)

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1280,800", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 { // Chromium refuses to start as root otherwise.
		args = append(args, "--no-sandbox")
	}
	b := &browser{url: "http://" + free.Addr().String() + "/session"}
	session := b.call(t, "", map[string]any{"capabilities": map[string]any{"alwaysMatch": map[string]any{
		"goog:chromeOptions": map[string]any{"binary": binary, "args": args}, "goog:loggingPrefs": map[string]any{"browser": "ALL"},
	}}})
	b.url += "/" + session.(map[string]any)["sessionId"].(string)
	t.Cleanup(func() { b.send(t, http.MethodDelete, "", map[string]any{}) })
	return b
}

// open serves the command's page, requires that it asks for nothing else and logs no error, and returns its size.
func (b *browser) open(t *testing.T, input string, args ...string) int {
	var page, problems bytes.Buffer
	require.Zero(t, cli.Run(t.Context(), cli.Streams{In: strings.NewReader(input), Out: &page, Err: &problems}, append(args, "-o", "html")), &problems)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write(page.Bytes())
	}))
	t.Cleanup(server.Close)
	b.call(t, "/url", map[string]any{"url": server.URL})
	assert.EqualValues(t, 1, requests.Load())
	assert.Empty(t, b.call(t, "/se/log", map[string]any{"type": "browser"}))
	return page.Len()
}

func (b *browser) run(t *testing.T, script string) any {
	return b.call(t, "/execute/sync", map[string]any{"script": script, "args": []any{}})
}

func (b *browser) devTools(t *testing.T, command string, params map[string]any) {
	b.call(t, "/goog/cdp/execute", map[string]any{"cmd": command, "params": params})
}

func (b *browser) element(t *testing.T, selector string) string {
	const webElement = "element-6066-11e4-a52e-4f735466cecf" // The key that the WebDriver standard fixes.
	return "/element/" + b.call(t, "/element", map[string]any{"using": "css selector", "value": selector}).(map[string]any)[webElement].(string)
}

func (b *browser) call(t *testing.T, path string, body any) any {
	return b.send(t, http.MethodPost, path, body)
}

func (b *browser) send(t *testing.T, method, path string, body any) any {
	text, err := json.Marshal(body)
	require.NoError(t, err)
	request, err := http.NewRequest(method, b.url+path, bytes.NewReader(text))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	var reply struct{ Value any }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&reply))
	require.Equal(t, http.StatusOK, response.StatusCode, "%s: %v", path, reply.Value)
	return reply.Value
}
