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
	t.Cleanup(func() {
		_ = driver.Process.Kill()
		_ = driver.Wait()
	})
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
	status := cli.Run(t.Context(), cli.Streams{In: strings.NewReader(input), Out: &page, Err: &problems}, append(args, "-o", "html"))
	require.Less(t, status, 2, &problems) // A diff exits 1.
	b.emulate(t, "screen", "light", 1280)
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

func (b *browser) emulate(t *testing.T, media, scheme string, width int) {
	b.devTools(t, "Emulation.setEmulatedMedia", map[string]any{"media": media, "features": []any{map[string]any{"name": "prefers-color-scheme", "value": scheme}}})
	b.devTools(t, "Emulation.setDeviceMetricsOverride", map[string]any{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
}

// texts are those of the elements that match and are displayed, with single spaces.
func (b *browser) texts(t *testing.T, selector string) (texts []string) {
	script := `return [...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => (e.innerText ?? "").replace(/\s+/g, " ").trim())`
	for _, text := range b.run(t, fmt.Sprintf(script, selector)).([]any) {
		texts = append(texts, text.(string))
	}
	return texts
}

func (b *browser) text(t *testing.T, selector string) string {
	return strings.Join(b.texts(t, selector), "\n")
}

// inView reports whether all of an element is in the window, with nothing over its corners.
func (b *browser) inView(t *testing.T, selector string) bool {
	return b.run(t, fmt.Sprintf(`const e = document.querySelector(%q), box = e.getBoundingClientRect();
return [[box.left + 6, box.top + 6], [box.right - 6, box.bottom - 6]].every((at) => e.contains(document.elementFromPoint(...at)))`, selector)).(bool)
}

func (b *browser) click(t *testing.T, selector string) {
	b.call(t, b.element(t, selector)+"/click", map[string]any{})
}

func (b *browser) press(t *testing.T, selector, keys string) {
	b.call(t, b.element(t, selector)+"/value", map[string]any{"text": keys})
}

// search pastes, which is one event in the place of one for each letter.
func (b *browser) search(t *testing.T, text string) {
	b.run(t, `const box = document.getElementById("filter"); box.focus(); box.select()`)
	b.devTools(t, "Input.insertText", map[string]any{"text": text})
}

func (b *browser) run(t *testing.T, script string) any {
	return b.call(t, "/execute/sync", map[string]any{"script": script, "args": []any{}})
}

func (b *browser) devTools(t *testing.T, command string, params map[string]any) any {
	return b.call(t, "/goog/cdp/execute", map[string]any{"cmd": command, "params": params})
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
