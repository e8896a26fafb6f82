package capture_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourceapi "k8s.io/api/resource/v1"

	"github.com/scaleupsim/scaleupsim/internal/capture"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

// localVolumes are those of scale-down.yaml's pods, as they are kept.
var localVolumes = []v1.Volume{
	{Name: "cache", VolumeSource: v1.VolumeSource{EmptyDir: &v1.EmptyDirVolumeSource{}}},
	{Name: "logs", VolumeSource: v1.VolumeSource{HostPath: &v1.HostPathVolumeSource{Path: "/hidden", Type: new(v1.HostPathUnset)}}},
}

func TestACaptureKeepsWhatScaleDownReads(t *testing.T) {
	dump := testFile(t, "scale-down.yaml")
	for name, text := range map[string]string{"dump": dump, "capture": captureOf(t, dump), "capture of that": captureOf(t, captureOf(t, dump))} {
		t.Run(name, func(t *testing.T) {
			store := storeOf(t, text)
			assert.Empty(t, store.PassedOver)
			assert.Empty(t, whyNoScaleDown(t, text))

			running := store.Find("", "Pod", "default", "web-new-1").Object.(*v1.Pod)
			template := objects.TemplateOf(store.Find("apps", "Deployment", "default", "web").Object)
			for _, pod := range []*v1.Pod{running, apiserver.Defaulted(template, "default")} {
				assert.Equal(t, localVolumes, pod.Spec.Volumes)
				assert.Len(t, pod.Annotations, 3)
			}

			leaving := store.Find("", "Pod", "default", "web-old-1").Object.(*v1.Pod)
			assert.NotNil(t, leaving.DeletionTimestamp)
			assert.EqualValues(t, 600, *leaving.Spec.TerminationGracePeriodSeconds)
			assert.NotNil(t, store.Find("apps", "ReplicaSet", "default", "web-old"))

			assert.NotZero(t, store.Find("", "Pod", "kube-system", "dns-1").Object.GetCreationTimestamp())
			controller := store.Find("", "ReplicationController", "kube-system", "dns").Object.(*v1.ReplicationController)
			assert.EqualValues(t, 3, *controller.Spec.Replicas)

			nodes := objects.All[*v1.Node](store)
			assert.Contains(t, nodes[0].Annotations, "cluster-autoscaler.kubernetes.io/scale-down-disabled")
			assert.NotZero(t, nodes[1].CreationTimestamp)
			assert.Equal(t, "1772445540", nodes[1].Spec.Taints[0].Value)

			want := policyv1.PodDisruptionBudgetStatus{DisruptionsAllowed: 1, CurrentHealthy: 3, DesiredHealthy: 2, ExpectedPods: 4}
			assert.Equal(t, want, objects.All[*policyv1.PodDisruptionBudget](store)[0].Status)

			devices := objects.All[*resourceapi.ResourceSlice](store)
			assert.EqualValues(t, 2, devices[0].Spec.Pool.ResourceSliceCount)
			assert.Contains(t, devices[0].Spec.SharedCounters[0].Counters, "memory")
			assert.Contains(t, devices[1].Spec.Devices[0].ConsumesCounters[0].Counters, "memory")
			assert.Len(t, objects.All[*resourceapi.ResourceClaim](store)[0].Status.ReservedFor, 1)
		})
	}
}

func whyNoScaleDown(t *testing.T, texts ...string) diag.List {
	t.Helper()
	built, err := run.Prepare(t.Context(), storeOf(t, texts...), nil)
	require.NoError(t, err)
	return built.Diagnostics.Where(func(kind *diag.Kind) bool { return kind == diag.ScaleDownUnknown })
}

func TestAnEarlierCaptureCannotAnswerForScaleDown(t *testing.T) {
	paths, err := filepath.Glob("testdata/earlier/*/*")
	require.NoError(t, err)
	for _, path := range append(paths, "testdata/running-with-digests.json", "testdata/running-without-digests.json") {
		t.Run(path, func(t *testing.T) {
			stored := testFile(t, strings.TrimPrefix(path, "testdata/"))
			again, _ := replay(t, manifest.FromBytes("capture", []byte(stored)), capture.JSON)
			for _, text := range []string{stored, again} {
				reasons := whyNoScaleDown(t, text)
				require.Len(t, reasons, 1)
				assert.Contains(t, reasons[0].Message, "older than scale-down")
			}
		})
	}
}

func TestUnchangedManifestsWithLocalVolumesChangeNothing(t *testing.T) {
	const spec = `containers: [{name: main, image: "PRIVATE:2", resources: {requests: {cpu: 1}}, volumeMounts: [{name: cache, mountPath: /PRIVATE}]}],
  volumes: [{name: cache, emptyDir: {sizeLimit: 1Gi}}, {name: shared, emptyDir: {medium: Memory}}, {name: logs, hostPath: {path: /PRIVATE}}]`
	const unchanged = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}, annotations: {cluster-autoscaler.kubernetes.io/daemonset-pod: "false",
    cluster-autoscaler.kubernetes.io/safe-to-evict: "false", cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: cache}}, spec: {` + spec + `}}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: report}, spec: {suspend: true, template: {spec: {restartPolicy: Never, ` + spec + `}}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {` + spec + `}}`

	dump := testFile(t, "scale-down.yaml")
	for name, cluster := range map[string]string{
		"dump":            dump,
		"capture":         captureOf(t, dump),
		"earlier capture": testFile(t, "earlier/cd0cd0f/scale-down.yaml"),
	} {
		t.Run(name, func(t *testing.T) {
			step := stepOf(t, controllers.WhatIf{}, cluster, unchanged)
			assert.Empty(t, step.created)
			assert.Empty(t, step.rollouts)

			applied, err := apiserver.Apply(t.Context(), storeOf(t, cluster, unchanged), apiserver.DropLiveFields)
			require.NoError(t, err)
			assert.Empty(t, applied.Store.Diagnostics.Where((*diag.Kind).Bears))
			assert.Empty(t, applied.Dropped)

			otherPath := strings.Replace(unchanged, "path: /PRIVATE", "path: /other", 1)
			assert.Len(t, stepOf(t, controllers.WhatIf{}, cluster, otherPath).created, 1)
		})
	}
}
