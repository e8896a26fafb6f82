//go:build live

package live_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/cli"
	"github.com/scaleupsim/scaleupsim/internal/input/live"
	"github.com/scaleupsim/scaleupsim/internal/testcontrolplane"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

const webGroup = "eks-web-a4c8a2f3-0d2e-41aa-6f19-83c5e7d90b12"

func webNode(index int) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: Node
metadata: {name: web-%d, labels: {eks.amazonaws.com/nodegroup: web}}
status:
  capacity: {cpu: "4", memory: 16Gi, pods: "1000"}
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-01T00:00:00Z"}]
`, index)
}

func pods(name string, count int, cpu, node string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, `---
apiVersion: v1
kind: Pod
metadata: {name: %s-%03d}
spec:
  nodeName: %q
  containers: [{name: main, image: example, command: [PRIVATE], resources: {requests: {cpu: %q}}}]
`, name, i, node, cpu)
	}
	return text.String()
}

func run(t *testing.T, stdin string, args ...string) []byte {
	t.Helper()
	var out, complaints bytes.Buffer
	require.Zero(t, cli.Run(t.Context(), cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &complaints}, args), complaints.String())
	return out.Bytes()
}

// origin starts a message about an object, and differs with the way in which the cluster was read.
var origin = regexp.MustCompile(`"[^"]*: (Deployment )`)

func simulate(t *testing.T, stdin string, args ...string) (result orchestrator.Result) {
	t.Helper()
	text := run(t, stdin, append(args, "-o", "json")...)
	text = origin.ReplaceAll(text, []byte(`"$1`))
	require.NoError(t, json.Unmarshal(text, &result))
	return result
}

func TestRealControlPlane(t *testing.T) {
	c := testcontrolplane.Start(t)
	c.Kubectl(t, "", "apply", "-f", "testdata/cluster.yaml", "-f", "../../../docs/clusterrole.yaml")
	c.Kubectl(t, "", "wait", "--for=condition=Established", "crd", "--all")
	c.Kubectl(t, "apiVersion: kueue.x-k8s.io/v1beta1\nkind: ResourceFlavor\nmetadata: {name: on-demand}", "create", "-f", "-")
	// The bound pods fill the first page, so the pending ones are on the second.
	c.Kubectl(t, webNode(0)+pods("bound", 510, "5m", "web-0")+pods("waiting", 7, "1500m", "")+pods("huge", 1, "64", ""), "create", "-f", "-")

	admin := "--kubeconfig=" + c.Admin
	want := simulate(t, "", admin)
	require.Equal(t, []orchestrator.ScaleUp{{NodeGroup: webGroup, CurrentSize: 1, NewSize: 5, MaxSize: 10}}, want.ScaleUps)
	require.Len(t, want.PodsTriggeredScaleUp, 7)
	require.Equal(t, []string{"default/huge-000"}, want.PodsRemainUnschedulable[0].Pods)
	assert.Contains(t, want.Options[0].Scores, "least-nodes", "the Deployment's flag")
	assert.Equal(t, []string{"Deployment kube-system/cluster-autoscaler: is scaled to 0, so no node comes until the autoscaler runs again"}, want.Warnings)

	t.Run("context", func(t *testing.T) {
		t.Setenv("KUBECONFIG", c.Admin)
		assert.Equal(t, want, simulate(t, "", "--context", "test"))
	})
	t.Run("kubectl get", func(t *testing.T) {
		for _, format := range []string{"yaml", "json"} {
			dump := c.Kubectl(t, "", append(strings.Fields(live.KubectlGet())[1:], "--show-managed-fields", "-o", format)...)
			assert.Equal(t, want, simulate(t, dump, "-f", "-"), format)
		}
	})
	t.Run("files laid over", func(t *testing.T) {
		assert.Equal(t, 6, simulate(t, pods("more", 3, "1500m", ""), admin, "-f", "-").ScaleUps[0].NewSize)
	})
	t.Run("capture", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "capture.yaml")
		run(t, "", "capture", admin, "-o", path)
		assert.Equal(t, want, simulate(t, "", path))
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.NotContains(t, string(text), "PRIVATE")
		assert.Contains(t, string(text), "kind: ResourceFlavor")
	})
	t.Run("permissions", func(t *testing.T) {
		guest := "--kubeconfig=" + c.Guest
		grant := func(role, resource string) {
			c.Kubectl(t, "", "create", "clusterrolebinding", role, "--clusterrole", role, "--user=guest")
			require.Eventually(t, func() bool { return c.Command(t, "auth", "can-i", "list", resource, "-A", "--as=guest").Run() == nil }, testcontrolplane.Patience, time.Second/4)
		}
		c.Kubectl(t, "", "create", "clusterrole", "little", "--verb=list", "--resource=nodes,pods")
		grant("little", "pods")
		got := simulate(t, "", guest)
		assert.Equal(t, []orchestrator.ScaleUp{{NodeGroup: "web", CurrentSize: 1, NewSize: 5, MaxSize: 1000}}, got.ScaleUps)
		assert.Contains(t, got.Warnings[0], "may not list namespaces")

		grant("scaleupsim", "jobs")
		assert.Equal(t, want, simulate(t, "", guest), "the documented ClusterRole is enough")
	})
	t.Run("cluster-info dump", func(t *testing.T) {
		dir := t.TempDir()
		c.Kubectl(t, "", "cluster-info", "dump", "-A", "--output-directory", dir)
		got := simulate(t, "", dir, "--nodes=1:10:"+webGroup) // It has no ConfigMaps.
		assert.Equal(t, want, got)
		assert.Equal(t, want, simulate(t, c.Kubectl(t, "", "cluster-info", "dump", "-A"), "-f", "-", "--nodes=1:10:"+webGroup))
	})
	t.Run("the scheduler agrees", func(t *testing.T) {
		unbound := func() []string {
			return strings.Fields(c.Kubectl(t, "", "get", "pods", "--field-selector=spec.nodeName=", "-o", "jsonpath={.items[*].metadata.name}"))
		}
		settlesAt := func(count int) {
			for deadline := time.Now().Add(testcontrolplane.Patience); len(unbound()) > count && time.Now().Before(deadline); {
				time.Sleep(time.Second / 4)
			}
			require.Len(t, unbound(), count)
		}
		testcontrolplane.StartScheduler(t, c.Admin)
		last := want.ScaleUps[0].NewSize - 1
		for index := 1; index < last; index++ {
			c.Kubectl(t, webNode(index), "create", "-f", "-")
		}
		settlesAt(2)
		assert.Len(t, simulate(t, "", admin).PodsTriggeredScaleUp, 1, "one node short, one pod still needs a node")
		c.Kubectl(t, webNode(last), "create", "-f", "-")
		settlesAt(1)
		assert.Equal(t, []string{"huge-000"}, unbound())
	})
}
