package live_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// encoded is a server that has a list in one media type, and refuses a client that does not accept it.
func encoded(t testing.TB, mediaType string, list runtime.Object) (handler http.HandlerFunc, size int) {
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
	kinds, _, err := scheme.Scheme.ObjectKinds(list)
	require.NoError(t, err)
	body, err := runtime.Encode(scheme.Codecs.WithoutConversion().EncoderForVersion(info.Serializer, kinds[0].GroupVersion()), list)
	require.NoError(t, err)
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		if !strings.Contains(r.Header.Get("Accept"), mediaType) {
			w.WriteHeader(http.StatusNotAcceptable)
		}
		_, _ = w.Write(body)
	}, len(body)
}

// runningPod is one of 100 replicas.
func runningPod(i int) v1.Pod {
	app := fmt.Sprint("app", i/100)
	name := fmt.Sprint("pod-", i)
	when := metav1.NewTime(time.Unix(1_767_607_200+int64(i), 0))
	container := v1.Container{
		Name: "main", Image: "example.com/" + app, VolumeMounts: []v1.VolumeMount{{Name: "token-" + name, MountPath: "/var/run/secrets"}},
		Resources: v1.ResourceRequirements{Requests: v1.ResourceList{v1.ResourceCPU: resource.MustParse("250m")}},
	}
	for k := range 8 {
		container.Env = append(container.Env, v1.EnvVar{Name: fmt.Sprint("SETTING_", k), Value: "https://example.com/" + app})
	}
	pod := v1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Namespace: "prod", UID: types.UID(name), ResourceVersion: strconv.Itoa(i), CreationTimestamp: when, Labels: map[string]string{"app": app},
			ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "kubelet", Time: &when, FieldsV1: metav1.NewFieldsV1(`{"f:status":{"f:podIP":{}}}`)}},
		},
		Spec: v1.PodSpec{
			NodeName: fmt.Sprint("node-", i%5000), Containers: []v1.Container{container},
			Volumes: []v1.Volume{{Name: "token-" + name, VolumeSource: v1.VolumeSource{Projected: &v1.ProjectedVolumeSource{}}}},
			Affinity: &v1.Affinity{PodAntiAffinity: &v1.PodAntiAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: []v1.PodAffinityTerm{{LabelSelector: &metav1.LabelSelector{}, TopologyKey: "rack"}},
			}},
		},
		Status: v1.PodStatus{Phase: v1.PodRunning, StartTime: &when, ContainerStatuses: []v1.ContainerStatus{{
			Name: "main", Ready: true, ContainerID: fmt.Sprintf("containerd://%064x", i), State: v1.ContainerState{Running: &v1.ContainerStateRunning{StartedAt: when}},
		}}},
	}
	for _, kind := range []v1.PodConditionType{v1.PodInitialized, v1.PodReady, v1.ContainersReady, v1.PodScheduled} {
		pod.Status.Conditions = append(pod.Status.Conditions, v1.PodCondition{Type: kind, Status: v1.ConditionTrue, LastTransitionTime: when})
	}
	return pod
}

func podPages(t testing.TB, mediaType string, count, perPage int) (handler http.HandlerFunc, total int) {
	pages := map[string]http.HandlerFunc{}
	token := ""
	for first := 0; first < count; first += perPage {
		list := &v1.PodList{}
		for i := first; i < first+perPage; i++ {
			list.Items = append(list.Items, runningPod(i))
		}
		if first+perPage < count {
			list.Continue = strconv.Itoa(first)
		}
		page, size := encoded(t, mediaType, list)
		pages[token] = page
		token = list.Continue
		total += size
	}
	return func(w http.ResponseWriter, r *http.Request) { pages[r.FormValue("continue")](w, r) }, total
}

func TestWhatScaleDownReadsComesInEitherEncoding(t *testing.T) {
	pod := runningPod(0)
	pod.DeletionTimestamp = &pod.CreationTimestamp
	pod.Spec.TerminationGracePeriodSeconds = new(int64(600))
	pod.Spec.Volumes = append(pod.Spec.Volumes, v1.Volume{Name: "cache", VolumeSource: v1.VolumeSource{EmptyDir: &v1.EmptyDirVolumeSource{}}})
	controller := v1.ReplicationController{ObjectMeta: pod.ObjectMeta, Spec: v1.ReplicationControllerSpec{Replicas: new(int32(3))}}

	for _, mediaType := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		handlers := map[string]http.HandlerFunc{}
		handlers["/api/v1/pods"], _ = encoded(t, mediaType, &v1.PodList{Items: []v1.Pod{pod}})
		handlers["/api/v1/replicationcontrollers"], _ = encoded(t, mediaType, &v1.ReplicationControllerList{Items: []v1.ReplicationController{controller}})
		store, err := read(t, serve(t, handlers))
		require.NoError(t, err)

		spec := objects.All[*v1.Pod](store)[0].Spec
		assert.Equal(t, pod.Spec.Volumes[1:], spec.Volumes)
		assert.EqualValues(t, 600, *spec.TerminationGracePeriodSeconds)
		assert.EqualValues(t, 3, *objects.All[*v1.ReplicationController](store)[0].Spec.Replicas)
	}
}

func TestProtobufReadsAsJSONDoes(t *testing.T) {
	model := runningPod(0)
	readAs := func(mediaType string) []*objects.Entry {
		handlers := map[string]http.HandlerFunc{}
		handlers["/api/v1/pods"], _ = podPages(t, mediaType, 6, 2)
		handlers["/apis/apps/v1/deployments"], _ = encoded(t, mediaType, &appsv1.DeploymentList{Items: []appsv1.Deployment{{
			ObjectMeta: model.ObjectMeta, Spec: appsv1.DeploymentSpec{
				Replicas: new(int32(0)), Selector: &metav1.LabelSelector{MatchLabels: model.Labels},
				Template: v1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: model.Labels}, Spec: model.Spec},
			},
		}}})
		handlers["/apis/autoscaling/v2/horizontalpodautoscalers"], _ = encoded(t, mediaType, &autoscalingv2.HorizontalPodAutoscalerList{
			Items: []autoscalingv2.HorizontalPodAutoscaler{{ObjectMeta: model.ObjectMeta, Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
				MaxReplicas: 3, ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{Kind: "Deployment", Name: model.Name},
			}}},
		})
		handlers["/api/v1/nodes"], _ = encoded(t, mediaType, &v1.NodeList{})
		store, err := read(t, serve(t, handlers))
		require.NoError(t, err)
		return store.Entries
	}
	want := readAs(runtime.ContentTypeJSON)
	require.Len(t, want, 8)
	assert.Equal(t, want, readAs(runtime.ContentTypeProtobuf))
}

func TestProtobufThatIsDamaged(t *testing.T) {
	_, err := read(t, serve(t, map[string]http.HandlerFunc{"/api/v1/pods": answer("k8s\x00\x0a\x7f")}))
	assert.ErrorContains(t, err, "pods: the answer is not that of a Kubernetes API server")
}

// The server's pages are encoded beforehand, so the time is the client's.
func BenchmarkRead150000Pods(b *testing.B) {
	const count = 150_000
	for name, mediaType := range map[string]string{"protobuf": runtime.ContentTypeProtobuf, "JSON": runtime.ContentTypeJSON} {
		b.Run(name, func(b *testing.B) {
			pages, size := podPages(b, mediaType, count, 500)
			target := serve(b, map[string]http.HandlerFunc{"/api/v1/pods": pages})
			for b.Loop() {
				store, err := read(b, target)
				require.NoError(b, err)
				pods := objects.All[*v1.Pod](store)
				require.Len(b, pods, count)
				last := pods[count-1]
				require.Equal(b, []string{"pod-149999", "node-4999", "250m"}, []string{last.Name, last.Spec.NodeName, last.Spec.Containers[0].Resources.Requests.Cpu().String()})
			}
			b.ReportMetric(float64(size)/1e6, "MB-sent")
		})
	}
}
