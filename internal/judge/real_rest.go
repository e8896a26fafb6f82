//go:build live

package judge

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/testcontrolplane"
)

const (
	// firstQuiet is how long nothing must change before rest is worth testing for.
	firstQuiet = 150 * time.Millisecond
	// lastQuiet outlasts the scheduler's back-off, and the second for which the Job controller gathers events.
	lastQuiet = 1200 * time.Millisecond

	probeNamespace  = "default"
	nudgeAnnotation = "example.com/nudged"
)

// settle returns once nothing more will happen, and carries the drains as far as they go.
// Silence alone does not show that: a controller may be waiting to try again, or be short of processor time.
func (r *realCluster) settle(cases []*Case, drains drains) {
	deadline := time.Now().Add(testcontrolplane.Patience)
	for {
		require.True(r.t, time.Now().Before(deadline), "no rest; behind: %q", r.behind(cases))
		changes := r.watch.changes.Load()
		if !r.staysAt(changes, firstQuiet) || len(r.behind(cases)) > 0 || r.evict(drains) {
			continue
		}
		r.nudge(cases)
		r.probe()
		if r.staysAt(changes, lastQuiet) {
			return
		}
	}
}

func (r *realCluster) staysAt(changes int64, quiet time.Duration) bool {
	const step = 50 * time.Millisecond
	for range quiet / step {
		time.Sleep(step)
		if r.watch.changes.Load() != changes {
			return false
		}
	}
	return true
}

// behind names the objects whose status shows that someone has yet to act on them.
func (r *realCluster) behind(cases []*Case) []string {
	var names []string
	for _, c := range cases {
		all := r.watch.objectsOf(c)
		for _, o := range all {
			if !caughtUp(o, all) {
				names = append(names, pathOf(o))
			}
		}
	}
	return names
}

func caughtUp(o object, all objects) bool {
	pods := all.podsOf(o)
	ready := countOf(pods, podutil.IsPodReady)
	switch o := o.(type) {
	case *v1.Pod:
		waits := o.Spec.NodeName == "" && wasTried(o)
		return o.DeletionTimestamp == nil && all.hasOwnerOf(o) && (waits || o.Status.Phase == v1.PodRunning)
	case *appsv1.Deployment:
		return o.Status.ObservedGeneration == o.Generation && int(o.Status.Replicas) == len(pods) && int(o.Status.AvailableReplicas) == ready
	case *appsv1.ReplicaSet:
		return o.Status.ObservedGeneration == o.Generation && int(o.Status.Replicas) == len(pods) && all.hasOwnerOf(o)
	case *appsv1.StatefulSet:
		return o.Status.ObservedGeneration == o.Generation && int(o.Status.ReadyReplicas) == ready
	case *appsv1.DaemonSet:
		return o.Status.ObservedGeneration == o.Generation
	case *batchv1.Job:
		seen := o.Status.StartTime != nil || len(o.Status.Conditions) > 0
		return seen && int(o.Status.Active) == len(pods) && int(ptr.Deref(o.Status.Ready, 0)) == ready && len(pods) <= podsWantedBy(o)
	case *policyv1.PodDisruptionBudget:
		return o.Status.ObservedGeneration == o.Generation || len(o.Status.Conditions) > 0
	case *v1.ResourceQuota:
		return asJSON(o.Status.Hard) == asJSON(o.Spec.Hard) && len(o.Status.Used) == len(o.Spec.Hard)
	}
	return true
}

func wasTried(pod *v1.Pod) bool {
	_, condition := podutil.GetPodCondition(&pod.Status, v1.PodScheduled)
	return condition != nil
}

// nudge has each controller that lacks pods try again now. Its own back-off after a refusal grows to many minutes.
func (r *realCluster) nudge(cases []*Case) {
	patch := fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, nudgeAnnotation, rand.Text())
	for _, c := range cases {
		all := r.watch.objectsOf(c)
		for _, o := range all {
			if len(all.podsOf(o)) < podsWantedBy(o) {
				r.patch(Edit{pathOf(o), patch})
			}
		}
	}
}

// probe waits until a new ReplicaSet's pod has been tried. The controller and the scheduler have then done what was queued before it.
func (r *realCluster) probe() {
	name := "probe-" + strings.ToLower(rand.Text())
	set := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Name: name}}
	set.Spec.Selector = selector(name)
	set.Spec.Template.Labels = selector(name).MatchLabels
	set.Spec.Template.Spec.Containers = []v1.Container{container("main", "1")}
	sets := r.client.AppsV1().ReplicaSets(probeNamespace)
	_, err := sets.Create(r.t.Context(), set, metav1.CreateOptions{})
	require.NoError(r.t, err)

	tried := func() bool {
		pods := ofType[*v1.Pod](must(r.watch.pods.GetIndexer().ByIndex(byCase, probeNamespace)))
		return slices.ContainsFunc(pods, func(pod *v1.Pod) bool { return pod.Labels["app"] == name && wasTried(pod) })
	}
	require.Eventually(r.t, tried, testcontrolplane.Patience, 10*time.Millisecond)
	require.NoError(r.t, sets.Delete(r.t.Context(), name, metav1.DeleteOptions{}))
}
