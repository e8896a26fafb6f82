package podsets_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/podsets"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// describe reads "API-VERSION KIND FIELDS", in which $T is a template of one cpu, and gives "NAME COUNT×CPU/MEMORY" for each set.
func describe(t *testing.T, text string) (string, error) {
	parts := strings.SplitN(strings.ReplaceAll(text, "$T", "{spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}"), " ", 3)
	var store objects.Store
	require.NoError(t, store.Read(t.Context(), manifest.FromBytes("in", fmt.Appendf(nil, "{apiVersion: %s, kind: %s, metadata: {name: x}, %s}", parts[0], parts[1], parts[2]))))
	workload, err := objects.PodSetsOf(store.Entries[0], store.WorkloadKindOf(store.Entries[0]), &diag.List{})
	if err != nil {
		return "", err
	} else if workload.Suspended || workload.Finished {
		return "none", nil
	}
	var sets []string
	for _, set := range workload.Sets {
		requests := kube.Requests(&v1.Pod{Spec: set.Template.Spec})
		text := fmt.Sprintf("%s %d×%s/%s", set.Name, set.Count*ptr.Deref(workload.Scale, 1), requests.Cpu(), requests.Memory())
		if set.BlueGreen {
			text += " blue-green"
		} else if update := set.RollingUpdate; update != nil {
			text += fmt.Sprintf(" +%s -%s", update.MaxSurge, update.MaxUnavailable)
		}
		sets = append(sets, strings.TrimSpace(text+strings.Repeat(" volume", len(set.Template.Spec.Volumes))))
	}
	return strings.TrimSpace(strings.Join(sets, ", ") + " " + workload.Unsupported), nil
}

func TestBuiltInKinds(t *testing.T) {
	const (
		rollout    = "argoproj.io/v1alpha1 Rollout spec: {template: $T, "
		head       = "headGroupSpec: {template: $T}"
		ray        = "ray.io/v1 RayCluster spec: {" + head + ", "
		rayJob     = "ray.io/v1 RayJob spec: {rayClusterSpec: {" + head + ", workerGroupSpecs: [{groupName: a, replicas: 2, template: $T}]}"
		jobSet     = "jobset.x-k8s.io/v1alpha2 JobSet spec: {replicatedJobs: [{name: a, "
		leader     = "leaderworkerset.x-k8s.io/v1 LeaderWorkerSet spec: {"
		torch      = "kubeflow.org/v1 PyTorchJob spec: {pytorchReplicaSpecs: {Worker: {replicas: 3, template: $T}, Master: {template: $T}}"
		prometheus = "monitoring.coreos.com/v1 Prometheus spec: {"
		scaledJob  = "keda.sh/v1alpha1 ScaledJob spec: {jobTargetRef: {parallelism: 2, template: $T}, "
		postgres   = "postgresql.cnpg.io/v1 Cluster spec: {instances: 3, storage: {size: 1Gi}, "
		alerts     = "monitoring.coreos.com/v1 Alertmanager spec: {"
	)
	for _, c := range [][2]string{
		{rollout + "replicas: null}", "1×1/0 +25% -25%"},
		{rollout + "replicas: 4, strategy: {canary: {maxSurge: 2}}}", "4×1/0 +2 -25%"},
		{rollout + "strategy: {blueGreen: {}}}", "1×1/0 blue-green"},
		{rollout + "strategy: {canary: {trafficRouting: {nginx: {}}}}}", "1×1/0 blue-green"},
		{rollout + "paused: true}", "1×1/0"},
		{ray + "suspend: true}", "none"},
		{ray + "enableInTreeAutoscaling: true}", "head 1×1500m/512Mi"},
		{ray + "enableInTreeAutoscaling: true, autoscalerOptions: {resources: {requests: {cpu: 2}}}}", "head 1×3/0"},
		{ray + "workerGroupSpecs: [{groupName: a, minReplicas: 2, numOfHosts: 4, template: $T}, {groupName: b, replicas: 9, maxReplicas: 5, template: $T}, " +
			"{groupName: c, replicas: 9, suspend: true, template: $T}]}", "head 1×1/0, a 8×1/0, b 5×1/0, c 0×1/0"},
		{rayJob + "}", "head 1×1/0, a 2×1/0, submitter 1×500m/200Mi"},
		{rayJob + ", submissionMode: SidecarMode}", "head 1×1500m/200Mi, a 2×1/0, submitter 0×500m/200Mi"},
		{rayJob + "}, status: {jobDeploymentStatus: Complete}", "none"},
		{"ray.io/v1 RayJob spec: {clusterSelector: {a: b}, submitterPodTemplate: $T}", "submitter 1×1/0"},
		{jobSet + "replicas: 3, template: {spec: {parallelism: 4, completions: 2, template: $T}}}]}", "a 6×1/0"},
		{jobSet + "template: {metadata: {annotations: {alpha.jobset.sigs.k8s.io/exclusive-topology: rack}}, spec: {template: $T}}}]}", "a 1×1/0 exclusive placement"},
		{leader + "replicas: 2, leaderWorkerTemplate: {size: 4, workerTemplate: $T}}", "leader 2×1/0, worker 6×1/0"},
		{torch + "}", "master 1×1/0, worker 3×1/0"},
		{torch + "}, status: {conditions: [{type: Succeeded, status: 'True'}]}", "none"},
		{prometheus + "}", "1×10m/50Mi"},
		{prometheus + "replicas: 2, shards: 3, resources: {requests: {cpu: 2}}, thanos: {resources: {requests: {cpu: 1}}}, " +
			"containers: [{name: config-reloader, resources: {requests: {cpu: 5m}}}], " +
			"storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}}}}}", "6×3005m/50Mi volume"},
		{scaledJob + "}", "0×1/0 +0 -100%"},
		{scaledJob + "minReplicaCount: 9, maxReplicaCount: 3, rollout: {strategy: gradual}}", "6×1/0"},
		{postgres + "resources: {requests: {cpu: 2}}}", "instance 3×2/0"},
		{postgres + "plugins: [{name: a}]}", "instance 3×0/0 a plugin"},
		{alerts + "replicas: 3, resources: {requests: {cpu: 1}}}", "3×1010m/250Mi"},
	} {
		got, err := describe(t, c[0])
		require.NoError(t, err, c[0])
		assert.Equal(t, c[1], got, c[0])
	}
	for _, kind := range podsets.BuiltIn() {
		assert.Empty(t, podsets.Check(&kind.Spec, nil), kind.Name)
	}
}

func TestBadObjectsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"ray.io/v1 RayCluster spec: {}":                                                  "RayCluster default/x: its pods cannot be read: item.headGroupSpec.template: no such key",
		"argoproj.io/v1alpha1 Rollout spec: {}":                                          "template: missing",
		"argoproj.io/v1alpha1 Rollout spec: {replicas: -1, template: $T}":                "scale: Invalid value: -1",
		"argoproj.io/v1alpha1 Rollout spec: {replicas: many, template: $T}":              "scale: must be a number",
		"monitoring.coreos.com/v1 Prometheus spec: {resources: {requests: {cpu: half}}}": `cpu: this is not a quantity`,
	} {
		_, err := describe(t, text)
		assert.ErrorContains(t, err, want)
	}
}
