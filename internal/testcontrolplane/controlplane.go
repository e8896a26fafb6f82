// Package testcontrolplane starts a real Kubernetes control plane on loopback, for the length of a test.
// etcd, kube-apiserver, kube-scheduler, kube-controller-manager and kubectl must be on the PATH.
package testcontrolplane

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/keyutil"
)

// Patience is how long to wait for a server on a busy machine.
const Patience = 3 * time.Minute

// ControlPlane is etcd and kube-apiserver.
type ControlPlane struct {
	// Admin and Guest are the paths of kubeconfigs. The user "guest" has only what a test grants.
	Admin, Guest string
}

// Start returns once the API server is ready. args are further flags for it.
func Start(t *testing.T, args ...string) *ControlPlane {
	dir := t.TempDir()
	ports := freePorts(t, 3)
	etcd := "http://127.0.0.1:" + ports[0]
	peer := "http://127.0.0.1:" + ports[1]
	start(t, "etcd", "--data-dir", filepath.Join(dir, "etcd"), "--unsafe-no-fsync", "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)

	admin := rand.Text()
	guest := rand.Text()
	tokens := filepath.Join(dir, "tokens.csv")
	key := filepath.Join(dir, "accounts.key")
	require.NoError(t, os.WriteFile(tokens, []byte(admin+",admin,1,system:masters\n"+guest+",guest,2\n"), 0o600))
	_, _, err := keyutil.LoadOrGenerateKeyFile(key)
	require.NoError(t, err)
	server := "https://127.0.0.1:" + ports[2]
	flags := []string{
		"--etcd-servers", etcd, "--cert-dir", dir, "--secure-port", ports[2],
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--token-auth-file", tokens, "--authorization-mode=RBAC",
		"--service-account-issuer", server, "--service-account-key-file", key, "--service-account-signing-key-file", key,
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition", // No controller runs to finish their work.
	}
	start(t, "kube-apiserver", append(flags, args...)...)

	c := &ControlPlane{Admin: WriteKubeconfig(t, server, admin), Guest: WriteKubeconfig(t, server, guest)}
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		require.Eventually(t, func() bool { return c.Command(t, "get", "--raw", path).Run() == nil }, Patience, 500*time.Millisecond)
	}
	return c
}

// StartScheduler runs kube-scheduler as the user of a kubeconfig.
func StartScheduler(t *testing.T, kubeconfig string, args ...string) {
	start(t, "kube-scheduler", append(componentFlags(kubeconfig), args...)...)
}

// StartControllers runs kube-controller-manager as the user of a kubeconfig.
func StartControllers(t *testing.T, kubeconfig string, args ...string) {
	start(t, "kube-controller-manager", append(componentFlags(kubeconfig), args...)...)
}

func componentFlags(kubeconfig string) []string {
	return []string{"--kubeconfig", kubeconfig, "--secure-port=0", "--leader-elect=false"}
}

// start runs a server until the test ends, and shows the end of its log if the test fails.
func start(t *testing.T, name string, args ...string) {
	var log bytes.Buffer
	server := exec.CommandContext(t.Context(), name, args...)
	server.Stdout = &log
	server.Stderr = &log
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Wait()
		if t.Failed() {
			t.Logf("%s:\n%s", name, log.Bytes()[max(0, log.Len()-1500):])
		}
	})
}

func freePorts(t *testing.T, count int) (ports []string) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer func() { require.NoError(t, listener.Close()) }() // Only at the end, so that they differ.
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		ports = append(ports, port)
	}
	return ports
}

// Command is kubectl as the admin, not yet run.
func (c *ControlPlane) Command(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "kubectl", append([]string{"--kubeconfig", c.Admin, "--cache-dir", filepath.Dir(c.Admin)}, args...)...)
}

// Kubectl runs a command that must succeed, and returns its output.
func (c *ControlPlane) Kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	var complaints bytes.Buffer
	command := c.Command(t, args...)
	command.Stdin = strings.NewReader(stdin)
	command.Stderr = &complaints
	output, err := command.Output()
	require.NoError(t, err, complaints.String())
	return string(output)
}

// WriteKubeconfig returns the path of a kubeconfig with one context, "test".
func WriteKubeconfig(t testing.TB, server, token string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: test,
  clusters: [{name: test, cluster: {server: %q, insecure-skip-tls-verify: true}}], users: [{name: test, user: {token: %q}}],
  contexts: [{name: test, context: {cluster: test, user: test}}]}`, server, token), 0o600))
	return path
}
