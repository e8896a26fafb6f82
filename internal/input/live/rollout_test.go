//go:build live

package live_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"

	"github.com/scaleupsim/scaleupsim/internal/testcontrolplane"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

func webDeployment(image, cpu string, maxUnavailable int) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: default}
spec:
  replicas: 4
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: %d}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: %s, resources: {requests: {cpu: %q}}}]
`, maxUnavailable, image, cpu)
}

// podCounts has the pods without a node in pending too.
type podCounts struct{ oldPods, newPods, pending int }

func TestRealRollout(t *testing.T) {
	c := testcontrolplane.Start(t)
	testcontrolplane.StartScheduler(t, c.Admin)
	testcontrolplane.StartControllers(t, c.Admin, "--controllers=deployment,replicaset")
	config, err := clientcmd.BuildConfigFromFlags("", c.Admin)
	require.NoError(t, err)
	config.QPS = -1
	client, err := corev1.NewForConfig(config)
	require.NoError(t, err)
	pods := client.Pods("default")

	// Four pods fill two nodes, and the group may not grow.
	c.Kubectl(t, webDeployment("web:1", "2", 1)+webNode(0)+webNode(1), "apply", "-f", "-")
	awaitRest(t, pods, "web:1", podCounts{newPods: 4})

	// Each change starts from where the one before it ended.
	for _, change := range []struct {
		about, image, cpu string
		maxUnavailable    int
		state             orchestrator.RolloutState
	}{
		{"an old pod makes room for each new one", "web:2", "2", 1, orchestrator.RolloutComplete},
		{"no old pod may go first", "web:3", "2", 0, orchestrator.RolloutStuck},
		{"an old pod goes, and the new ones fit no node", "web:4", "5", 1, orchestrator.RolloutStuck},
	} {
		t.Log(change.about)
		manifest := webDeployment(change.image, change.cpu, change.maxUnavailable)
		predicted := simulate(t, manifest, "--kubeconfig="+c.Admin, "-f", "-", "--nodes=2:2:web", "--until-stable")
		require.Len(t, predicted.Rollouts, 1)
		require.Equal(t, change.state, predicted.Rollouts[0].State)
		want := podCounts{oldPods: predicted.Rollouts[0].OldPods, newPods: predicted.Rollouts[0].NewPods}
		for _, entry := range predicted.PodsRemainUnschedulable {
			want.pending += len(entry.Pods)
		}

		c.Kubectl(t, manifest, "apply", "-f", "-")
		awaitRest(t, pods, change.image, want)
	}
}

// awaitRest wants the counts to last, since a rollout that goes further passes through those of a stuck one.
func awaitRest(t *testing.T, pods corev1.PodInterface, image string, want podCounts) {
	t.Helper()
	deadline := time.Now().Add(testcontrolplane.Patience)
	for matches := 0; matches < 20; time.Sleep(time.Second / 10) {
		if got, busy := actAsKubelet(t, pods, image); got == want && !busy {
			matches++
		} else {
			require.True(t, time.Now().Before(deadline), "the cluster ends at %+v, and not at %+v", got, want)
			matches = 0
		}
	}
}

// actAsKubelet marks bound pods ready and finishes deletions. busy means that a pod needed that, or that the scheduler has yet to try one.
func actAsKubelet(t *testing.T, pods corev1.PodInterface, image string) (counts podCounts, busy bool) {
	list, err := pods.List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	for _, pod := range list.Items {
		switch {
		case pod.Spec.NodeName == "":
			_, tried := podutil.GetPodCondition(&pod.Status, v1.PodScheduled)
			counts.pending++
			busy = busy || tried == nil
		case pod.DeletionTimestamp != nil:
			busy = true
			err = pods.Delete(t.Context(), pod.Name, *metav1.NewDeleteOptions(0))
		case !podutil.IsPodReady(&pod):
			const ready = `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`
			_, err = pods.Patch(t.Context(), pod.Name, types.StrategicMergePatchType, []byte(ready), metav1.PatchOptions{}, "status")
			busy = true
		}
		require.NoError(t, err)
		if pod.Spec.Containers[0].Image == image {
			counts.newPods++
		} else {
			counts.oldPods++
		}
	}
	return counts, busy
}
