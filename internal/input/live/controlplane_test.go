//go:build live

package live_test

import (
	"bytes"
	"crypto/rand"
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

const patience = 3 * time.Minute

// controlPlane is etcd and kube-apiserver on loopback. They, kubectl, kube-scheduler and kube-controller-manager must be on the PATH.
type controlPlane struct {
	// kubeconfigs is keyed by user: admin, or reader, who has only what a test grants.
	kubeconfigs map[string]string
}

func startControlPlane(t *testing.T) *controlPlane {
	dir := t.TempDir()
	ports := freePorts(t, 3)
	etcd := "http://127.0.0.1:" + ports[0]
	peer := "http://127.0.0.1:" + ports[1]
	start(t, "etcd", "--data-dir", filepath.Join(dir, "etcd"), "--unsafe-no-fsync", "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)

	admin := rand.Text()
	reader := rand.Text()
	tokens := filepath.Join(dir, "tokens.csv")
	key := filepath.Join(dir, "accounts.key")
	require.NoError(t, os.WriteFile(tokens, []byte(admin+",admin,1,system:masters\n"+reader+",reader,2\n"), 0o600))
	_, _, err := keyutil.LoadOrGenerateKeyFile(key)
	require.NoError(t, err)
	server := "https://127.0.0.1:" + ports[2]
	start(t, "kube-apiserver", "--etcd-servers", etcd, "--cert-dir", dir, "--secure-port", ports[2],
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--token-auth-file", tokens, "--authorization-mode=RBAC",
		"--service-account-issuer", server, "--service-account-key-file", key, "--service-account-signing-key-file", key,
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition") // No controller runs to finish their work.

	c := &controlPlane{map[string]string{"admin": writeKubeconfig(t, server, admin), "reader": writeKubeconfig(t, server, reader)}}
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		require.Eventually(t, func() bool { return c.command(t, "get", "--raw", path).Run() == nil }, patience, 500*time.Millisecond)
	}
	return c
}

func (c *controlPlane) startScheduler(t *testing.T) {
	start(t, "kube-scheduler", "--kubeconfig", c.kubeconfigs["admin"], "--secure-port=0", "--leader-elect=false")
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

func (c *controlPlane) command(t *testing.T, args ...string) *exec.Cmd {
	admin := c.kubeconfigs["admin"]
	return exec.CommandContext(t.Context(), "kubectl", append([]string{"--kubeconfig", admin, "--cache-dir", filepath.Dir(admin)}, args...)...)
}

func (c *controlPlane) kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	var complaints bytes.Buffer
	command := c.command(t, args...)
	command.Stdin = strings.NewReader(stdin)
	command.Stderr = &complaints
	output, err := command.Output()
	require.NoError(t, err, complaints.String())
	return string(output)
}
