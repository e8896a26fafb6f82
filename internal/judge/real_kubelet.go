//go:build live

package judge

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
)

const kubeletWorkers = 4

// startKubelet stands in for the kubelets of all nodes. A bound pod starts at once, and a deleted one stops at once.
func startKubelet(t *testing.T, client kubernetes.Interface, pods cache.SharedIndexInformer) {
	queue := workqueue.NewTyped[string]()
	enqueue := func(pod any) { queue.Add(cache.MetaObjectToName(pod.(*v1.Pod)).String()) }
	_, err := pods.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, pod any) { enqueue(pod) }})
	require.NoError(t, err)

	work := func() {
		for {
			key, stopped := queue.Get()
			if stopped {
				return
			}
			if pod, exists, _ := pods.GetStore().GetByKey(key); exists {
				err := syncPod(t.Context(), client, pod.(*v1.Pod))
				// After a conflict, the watch brings the newer pod.
				if err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) && t.Context().Err() == nil {
					t.Errorf("kubelet: %v", err)
				}
			}
			queue.Done(key)
		}
	}
	var workers sync.WaitGroup
	for range kubeletWorkers {
		workers.Go(work)
	}
	t.Cleanup(func() {
		queue.ShutDown()
		workers.Wait()
	})
}

func syncPod(ctx context.Context, client kubernetes.Interface, pod *v1.Pod) (err error) {
	pods := client.CoreV1().Pods(pod.Namespace)
	deleted := pod.DeletionTimestamp != nil
	switch {
	case pod.Spec.NodeName == "":
	case deleted && len(pod.Finalizers) > 0 && !podutil.IsPodTerminal(pod): // Only a Job looks at how its pod ended.
		_, err = pods.UpdateStatus(ctx, killed(pod), metav1.UpdateOptions{})
	case deleted:
		err = pods.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID))})
	case pod.Status.Phase == v1.PodPending:
		_, err = pods.UpdateStatus(ctx, started(pod), metav1.UpdateOptions{})
	}
	return err
}

func started(pod *v1.Pod) *v1.Pod {
	if pod.Spec.Containers[0].Image == crashingImage {
		waiting := &v1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}
		return withStatus(pod, v1.PodRunning, v1.ContainerStatus{RestartCount: 5, State: v1.ContainerState{Waiting: waiting}})
	}
	running := &v1.ContainerStateRunning{StartedAt: metav1.Now()}
	return withStatus(pod, v1.PodRunning, v1.ContainerStatus{Ready: true, State: v1.ContainerState{Running: running}})
}

// killed dates the end back, so that a Job's back-off is already over.
func killed(pod *v1.Pod) *v1.Pod {
	terminated := &v1.ContainerStateTerminated{ExitCode: 143, FinishedAt: metav1.NewTime(time.Now().Add(-time.Hour))}
	return withStatus(pod, v1.PodFailed, v1.ContainerStatus{State: v1.ContainerState{Terminated: terminated}})
}

// withStatus gives every container the same status.
func withStatus(original *v1.Pod, phase v1.PodPhase, status v1.ContainerStatus) *v1.Pod {
	pod := original.DeepCopy()
	pod.Status.Phase = phase
	pod.Status.ContainerStatuses = nil
	for _, container := range pod.Spec.Containers {
		status.Name = container.Name
		status.Image = container.Image
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
	}

	ready := v1.ConditionFalse
	if status.Ready {
		ready = v1.ConditionTrue
	}
	podutil.UpdatePodCondition(&pod.Status, &v1.PodCondition{Type: v1.ContainersReady, Status: ready})
	podutil.UpdatePodCondition(&pod.Status, &v1.PodCondition{Type: v1.PodReady, Status: ready})
	return pod
}
