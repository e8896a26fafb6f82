package fingerprint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// parsePod is strict, so that a misspelled field cannot make a row pass.
func parsePod(t *testing.T, text string) *v1.Pod {
	t.Helper()
	var pod v1.Pod
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &pod))
	return &pod
}

func TestWhatSchedulingReadsSetsPodsApart(t *testing.T) {
	seen := map[string]string{}
	for _, pod := range []string{
		"{}",
		"metadata: {namespace: shop}",
		"metadata: {labels: {a: bc}}",
		"metadata: {labels: {ab: c}}",
		"metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}",
		"spec: {priority: 1}",
		"spec: {priority: -1}",
		"spec: {nodeName: shop}",
		"spec: {nodeSelector: {a: bc}}",
		"spec: {tolerations: [{key: gpu}]}",
		"spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}}}}",
		"spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}}",
		"spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}}",
		"spec: {topologySpreadConstraints: [{topologyKey: zone}]}",
		"spec: {resourceClaims: [{name: gpu}]}",
		"spec: {hostNetwork: true}",
		"spec: {hostUsers: false}",
		"spec: {volumes: [{persistentVolumeClaim: {claimName: a}}]}",
		"spec: {volumes: [{persistentVolumeClaim: {claimName: b}}]}",
		"spec: {overhead: {memory: 1Gi}}",
		"spec: {resources: {requests: {memory: 1Gi}}}",
		"spec: {containers: [{}]}",
		"spec: {containers: [{ports: [{hostPort: 80}]}]}",
		"spec: {containers: [{ports: [{hostPort: 80, protocol: UDP}]}]}",
		"spec: {containers: [{resources: {requests: {memory: 1G}}}]}",
		"spec: {containers: [{resources: {requests: {memory: 1Gi}}}]}",
		"spec: {containers: [{resources: {requests: {cpu: 1}}}]}",
		"spec: {containers: [{resources: {requests: {cpu: 999m}}}]}",
		"spec: {initContainers: [{resources: {requests: {memory: 1Gi}}}]}",
		"spec: {initContainers: [{resources: {requests: {memory: 1Gi}}, restartPolicy: Always}]}",
		"status: {containerStatuses: [{allocatedResources: {memory: 1Gi}}]}",
	} {
		key := string(Pod(nil, parsePod(t, pod)))
		assert.Empty(t, seen[key], "it has the fingerprint of %s", pod)
		seen[key] = pod
	}
}

func TestNothingElseSetsPodsApart(t *testing.T) {
	for pod, alike := range map[string]string{
		"metadata: {name: web, uid: a, annotations: {a: b}}": "{}",
		"spec: {priority: 0, hostUsers: true}":               "{}",
		"spec: {hostname: web, serviceAccountName: web}":     "{}",
		"spec: {volumes: [{emptyDir: {}}, {projected: {}}]}": "{}",
		"status: {phase: Pending, podIP: 192.0.2.1}":         "{}",

		"spec: {containers: [{name: a, image: b, env: [{name: C}]}]}": "spec: {containers: [{}]}",
		"spec: {containers: [{ports: [{containerPort: 80}]}]}":        "spec: {containers: [{}]}",
		"spec: {containers: [{resources: {limits: {cpu: 1}}}]}":       "spec: {containers: [{}]}",

		"spec: {containers: [{resources: {requests: {memory: 1024Mi}}}]}": "spec: {containers: [{resources: {requests: {memory: 1Gi}}}]}",
	} {
		assert.Equal(t, Pod(nil, parsePod(t, alike)), Pod(nil, parsePod(t, pod)), pod)
	}
}

func TestSpecLeavesOutWhatDiffersBetweenReplicas(t *testing.T) {
	plain := string(Spec(nil, parsePod(t, "spec: {containers: [{}]}")))
	for spec, wantSame := range map[string]bool{
		"containers: [{}], hostname: web-0":                                                      true,
		"containers: [{env: [{name: INDEX}]}]":                                                   true,
		"containers: [{volumeMounts: [{name: token}]}], volumes: [{name: token, projected: {}}]": true,
		"containers: [{}], volumes: [{name: scratch, emptyDir: {}}]":                             true,
		"containers: [{volumeMounts: [{name: tmp}]}], volumes: [{name: tmp, emptyDir: {}}]":      false,
		"containers: [{image: other}]":                                                           false,
	} {
		text := "spec: {" + spec + "}"
		pod := parsePod(t, text)
		same := string(Spec(nil, pod)) == plain
		assert.Equal(t, wantSame, same, spec)
		assert.Equal(t, parsePod(t, text), pod, "the pod was written to")
	}
}

func TestLocalVolumesTellNoPodsApart(t *testing.T) {
	plain := &v1.Pod{}
	for _, source := range []v1.VolumeSource{{EmptyDir: &v1.EmptyDirVolumeSource{}}, {HostPath: &v1.HostPathVolumeSource{Path: "/a"}}} {
		local := &v1.Pod{Spec: v1.PodSpec{Volumes: []v1.Volume{{Name: "data", VolumeSource: source}}}}
		assert.Equal(t, Pod(nil, plain), Pod(nil, local))
		assert.Equal(t, Spec(nil, plain), Spec(nil, local))
	}
}
