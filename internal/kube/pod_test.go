package kube_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

func TestQuestionsAboutAPod(t *testing.T) {
	ofSpec := func(ask func(*v1.PodSpec) bool) func(*v1.Pod) bool {
		return func(pod *v1.Pod) bool { return ask(&pod.Spec) }
	}
	cases := map[string]struct {
		ask     func(*v1.Pod) bool
		yes, no []string
	}{
		"Finished": {
			ask: kube.Finished,
			yes: []string{"status: {phase: Succeeded}", "status: {phase: Failed}"},
			no:  []string{"{}", "status: {phase: Running}"},
		},
		"Nominated": {
			ask: kube.Nominated,
			yes: []string{"status: {nominatedNodeName: a}"},
			no:  []string{"{}", "{spec: {nodeName: a}, status: {nominatedNodeName: a}}", "status: {nominatedNodeName: a, phase: Failed}"},
		},
		"Unschedulable": {
			ask: func(pod *v1.Pod) bool { return kube.Unschedulable(&pod.Status) != nil },
			yes: []string{"status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}"},
			no:  []string{"{}", "status: {conditions: [{type: PodScheduled, status: 'False', reason: SchedulingGated}]}"},
		},
		"StaysOnItsNode": {
			ask: kube.StaysOnItsNode,
			yes: []string{
				"metadata: {ownerReferences: [{kind: DaemonSet, controller: true}]}",
				"metadata: {annotations: {cluster-autoscaler.kubernetes.io/daemonset-pod: 'true'}}",
				"metadata: {annotations: {kubernetes.io/config.mirror: ''}}",
			},
			no: []string{
				"metadata: {ownerReferences: [{kind: DaemonSet}]}",
				"metadata: {ownerReferences: [{kind: ReplicaSet, controller: true}]}",
				"metadata: {annotations: {cluster-autoscaler.kubernetes.io/daemonset-pod: 'false'}}",
			},
		},
		"HasSchedulingVolume": {
			ask: ofSpec(kube.HasSchedulingVolume),
			yes: []string{"spec: {volumes: [{emptyDir: {}}, {persistentVolumeClaim: {claimName: data}}]}", "spec: {volumes: [{ephemeral: {}}]}"},
			no:  []string{"spec: {volumes: [{emptyDir: {}}, {secret: {}}, {configMap: {}}, {projected: {}}, {downwardAPI: {}}, {hostPath: {}}, {image: {}}]}"},
		},
		"MountsClaim": {
			ask: func(pod *v1.Pod) bool { return kube.MountsClaim(&pod.Spec, "data") },
			yes: []string{"spec: {volumes: [{name: other, persistentVolumeClaim: {claimName: data}}]}"},
			no:  []string{"spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: other}}]}"},
		},
		"HasHardSpread": {
			ask: ofSpec(kube.HasHardSpread),
			yes: []string{"spec: {topologySpreadConstraints: [{whenUnsatisfiable: DoNotSchedule}]}"},
			no:  []string{"spec: {topologySpreadConstraints: [{whenUnsatisfiable: ScheduleAnyway}]}"},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			for _, pod := range c.yes {
				assert.True(t, c.ask(parse[v1.Pod](t, pod)), pod)
			}
			for _, pod := range c.no {
				assert.False(t, c.ask(parse[v1.Pod](t, pod)), pod)
			}
		})
	}
}

func TestTheNodeThatAPodOccupies(t *testing.T) {
	for pod, want := range map[string]string{
		"{}":                                    "",
		"status: {nominatedNodeName: promised}": "promised",
		"{spec: {nodeName: bound}, status: {nominatedNodeName: promised}}": "bound",
	} {
		assert.Equal(t, want, kube.NodeOf(parse[v1.Pod](t, pod)), pod)
	}
}

func TestSinceWhenABoundPodWaitsToStart(t *testing.T) {
	const bound = "metadata: {creationTimestamp: '2026-01-01T00:00:00Z'}, spec: {nodeName: a}"
	for status, want := range map[string]time.Time{
		"phase: Running": {},
		"phase: Pending": day(1),
		"phase: Pending, conditions: [{type: PodScheduled, status: 'True', lastTransitionTime: '2026-01-02T00:00:00Z'}]": day(2),
	} {
		pod := parse[v1.Pod](t, "{"+bound+", status: {"+status+"}}")
		assert.Equal(t, want, kube.BoundAndPendingSince(pod).UTC(), status)
	}
}

func TestPodsAreGatheredByWorkloadInAnyOrder(t *testing.T) {
	web0 := parse[v1.Pod](t, "metadata: {namespace: shop, name: web-0}")
	web1 := parse[v1.Pod](t, "metadata: {namespace: shop, name: web-1}")
	other := parse[v1.Pod](t, "metadata: {namespace: blog, name: web-0}")
	pods := []*v1.Pod{web0, other, web1}

	assert.Equal(t, map[string][]*v1.Pod{"shop/web": {web0, web1}, "blog/web": {other}}, kube.ByWorkload(pods))
	assert.Equal(t, []string{"blog/web", "shop/web"}, kube.Workloads(pods))
}

func TestWhatAPodRequests(t *testing.T) {
	const one = "{resources: {requests: {cpu: 1}}}"
	cases := map[string]struct {
		spec                        string
		wantCores, wantOfContainers int64
	}{
		"one container":           {"containers: [" + one + "]", 1, 1},
		"containers add up":       {"containers: [" + one + ", " + one + "]", 2, 2},
		"a larger init container": {"containers: [" + one + "], initContainers: [{resources: {requests: {cpu: 3}}}]", 3, 1},
		"a sidecar":               {"containers: [" + one + "], initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 3}}}]", 4, 1},
		"overhead":                {"containers: [" + one + "], overhead: {cpu: 1}", 2, 1},
		"the pod's own requests":  {"containers: [" + one + "], resources: {requests: {cpu: 5}}", 5, 1},
	}
	for name, c := range cases {
		pod := parse[v1.Pod](t, "spec: {"+c.spec+"}")
		whole := kube.Requests(pod)
		ofContainers := kube.ContainerRequests(pod)
		assert.Equal(t, c.wantCores, whole.Cpu().Value(), name)
		assert.Equal(t, c.wantOfContainers, ofContainers.Cpu().Value(), name)
	}
}

func TestCountingGPUs(t *testing.T) {
	for list, want := range map[string]int64{
		"{cpu: 4, example.com/gpu: 1}":        0,
		"{nvidia.com/gpu: 2}":                 2,
		"{nvidia.com/gpu: 0, amd.com/gpu: 4}": 4,
		"{habana.ai/gaudi: 8}":                0,
	} {
		assert.Equal(t, want, kube.GPUs(*parse[v1.ResourceList](t, list), "habana.ai/gaudi"), list)
	}
}
