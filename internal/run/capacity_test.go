package run_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

const (
	withBuffers = "--capacity-buffer-controller-enabled, --capacity-buffer-pod-injection-enabled, "
	ofWeb       = "scalableRef: {apiGroup: apps, kind: Deployment, name: web}, "
	ofChunk     = "podTemplateRef: {name: chunk}, "
	readyStatus = `podTemplateRef: {name: chunk}, replicas: 2, provisioningStrategy: buffer.x-k8s.io/active-capacity,
	  conditions: [{type: ReadyForProvisioning, status: "True"}]`
	disks = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.io, volumeBindingMode: WaitForFirstConsumer}`
)

var (
	general = in.Group("g", "4", "maxSize: 30")
	chunk   = `{apiVersion: v1, kind: PodTemplate, metadata: {name: chunk}, template: {spec: ` + in.PodSpec("4", "") + `}}`
	limited = `{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: g}, spec: {maxSize: 9, nodeSelector: {pool: g},
	  template: {labels: {pool: g}, capacity: {cpu: 4, memory: 16Gi}, attachLimits: {disk.io: 2}}}}`
	withDisks = in.Deployment("db", "6", "100m", `volumes: [{name: data, ephemeral: {volumeClaimTemplate: {spec:
	  {storageClassName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]`)
)

// What the autoscaler does in one loop is measured, in fixtures/conformance. These are the rest: over time, and what we say.
func TestBuffersQuotasAttachLimitsAndSalvos(t *testing.T) {
	stateful := strings.Replace(in.Deployment("web", "4", "4", ""), "Deployment", "StatefulSet", 1)
	pinned := func(pool string) string { return in.Deployment(pool, "2", "4", "nodeSelector: {pool: "+pool+"}") }
	for name, c := range map[string]struct {
		args           string
		documents      []string
		nodes, loops   int
		stuck, seconds int
		warning        string
	}{
		"a buffer without its flag": {documents: []string{general, chunk, in.Buffer(ofChunk+"replicas: 2", "")},
			warning: "CapacityBuffer default/spare: has no effect without --capacity-buffer-pod-injection-enabled"},
		"a buffer without its controller": {args: "--capacity-buffer-pod-injection-enabled", documents: []string{general, chunk, in.Buffer(ofChunk+"replicas: 2", "")},
			warning: "it has no status, and --capacity-buffer-controller-enabled is off"},
		"a buffer stays free": {args: withBuffers + "--until-stable", documents: []string{general, chunk, in.Deployment("web", "3", "4", ""), in.Buffer(ofChunk+"replicas: 2", "")},
			nodes: 5, loops: 1, seconds: 10},
		"a buffer follows --scale": {args: withBuffers + "--scale=deploy/web=8", documents: []string{general, in.Deployment("web", "2", "4", ""), in.Buffer(ofWeb+"percentage: 50", "")},
			nodes: 12},
		"a buffer of a StatefulSet": {args: withBuffers + "--until-stable",
			documents: []string{general, stateful, in.Buffer("scalableRef: {apiGroup: apps, kind: StatefulSet, name: web}, percentage: 100", "")},
			nodes:     8, loops: 3, seconds: 30},
		"a buffer's workload is not in the input": {args: withBuffers, documents: []string{general, chunk, in.Buffer(ofWeb+"percentage: 50", readyStatus)}, nodes: 2},
		"a buffer of 1.36": {args: withBuffers + "--autoscaler-version=1.36", documents: []string{general, in.Deployment("web", "5", "4", ""), in.Buffer(ofWeb+"percentage: 50, replicas: 4", "")},
			nodes: 7},
		"a buffer that stays without room": {args: withBuffers + "--until-stable", documents: []string{in.Group("g", "4", "maxSize: 1"), chunk, in.Buffer(ofChunk+"replicas: 3", "")},
			nodes: 1, loops: 1, stuck: 2, seconds: 10},

		"a quota without its flag": {documents: []string{general, in.Quota("nodes: 1", ""), in.Deployment("web", "3", "4", "")},
			nodes: 3, warning: "CapacityQuota team: has no effect without --capacity-quotas-enabled"},
		"a quota holds over time": {args: "--capacity-quotas-enabled, --until-stable", documents: []string{general, in.Quota("nodes: 2", "matchLabels: {pool: g}"), in.Deployment("web", "3", "4", "")},
			nodes: 2, loops: 1, stuck: 1, seconds: 10},
		"a quota with a bad selector": {args: "--capacity-quotas-enabled", documents: []string{general, in.Quota("nodes: 1", "matchExpressions: [{key: a, operator: In}]"), in.Deployment("web", "3", "4", "")},
			nodes: 3, warning: "so the autoscaler does not enforce the quota"},
		"a quota on what is never counted": {args: "--capacity-quotas-enabled", documents: []string{general, in.Quota("nvidia.com/gpu: 1", "")}, warning: "the limit on nvidia.com/gpu in CapacityQuota/team has no effect"},
		"a misspelled quota":               {args: "--capacity-quotas-enabled", documents: []string{general, in.Quota("node: 1", "")}, warning: "the limit on node in"},
		"a quota on a type of GPU":         {args: "--capacity-quotas-enabled", documents: []string{strings.Replace(general, "labels: {", "labels: {accelerator: t4, ", 1), in.Quota("t4: 1", "")}},
		"a dump without its quotas":        {args: "--capacity-quotas-enabled", documents: []string{general}, warning: "the input has no capacityquotas"},
		"a dump without its buffers":       {args: withBuffers, documents: []string{general}, warning: "the input has no capacitybuffers"},

		"attach limits are planned for": {args: "--enable-csi-node-aware-scheduling, --until-stable", documents: []string{limited, disks, withDisks}, nodes: 3, loops: 1, seconds: 10},
		"attach limits are found out": {args: "--until-stable", documents: []string{limited, disks, withDisks},
			nodes: 3, loops: 3, seconds: 30, warning: "ignores without --enable-csi-node-aware-scheduling"},
		"a node without a CSINode": {args: "--enable-csi-node-aware-scheduling", documents: []string{general, in.Node("one", "g", "", "", "")}, warning: "no CSINode for one"},
		"attach limits of Cluster API": {args: "--enable-csi-node-aware-scheduling", nodes: 2, documents: []string{disks, withDisks,
			`{apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDeployment, metadata: {name: md, namespace: default, annotations: {
			  cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "0", cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "9",
			  capacity.cluster-autoscaler.kubernetes.io/cpu: "4", capacity.cluster-autoscaler.kubernetes.io/memory: 16Gi,
			  capacity.cluster-autoscaler.kubernetes.io/csi-driver: "other, disk.io = 3"}}, spec: {replicas: 0}}`}},

		"a salvo takes one tick": {args: "--salvo-scale-up, --until-stable", documents: []string{general, in.Group("h", "4", "maxSize: 9"), pinned("g"), pinned("h")},
			nodes: 4, loops: 2, seconds: 10},
		"a salvo of 1.35": {args: "--salvo-scale-up, --autoscaler-version=1.35", documents: []string{general}, warning: "release 1.35 has no flag --salvo-scale-up"},
	} {
		for _, engine := range []string{"fast", "reference"} {
			t.Run(name+"/"+engine, func(t *testing.T) {
				t.Parallel()
				got := in.Run(t, append([]string{in.Args("--engine=" + engine + ", " + c.args)}, c.documents...)...)
				history := got.Finished.History
				assert.Equal(t, []int{c.nodes, c.loops, c.stuck, c.seconds, 0},
					[]int{history.Nodes, len(got.Loops), history.StuckPods(), int(history.Elapsed.Seconds()), history.EmptyNodes})
				if c.warning == "" {
					assert.Empty(t, got.Warnings)
				} else {
					assert.Contains(t, strings.Join(got.Warnings, "\n"), c.warning)
				}
			})
		}
	}
}

func TestAHugeBufferIsRefused(t *testing.T) {
	_, err := run.Prepare(t.Context(), in.Store(t, in.Args(withBuffers), general, chunk, in.Buffer(ofChunk+"limits: {cpu: 1T}", "")), nil)
	require.ErrorContains(t, err, "CapacityBuffer default/spare: spec: 2147483647 more pods")
}

func TestABufferFollowsARollout(t *testing.T) {
	old := in.Pod("web-old", "1", "ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, uid: abc, controller: true}]", "nodeName: one")
	for args, want := range map[string]int{"": 2, "--until-stable": 1} { // The surge counts while it lasts.
		got := in.Run(t, in.Args(withBuffers+args), general, in.Node("one", "g", "", "", ""), old, in.Deployment("web", "1", "2", ""), in.Buffer(ofWeb+"percentage: 100", ""))
		assert.Equal(t, want, strings.Count(strings.Join(append(got.PodsTriggeredScaleUp, got.PodsFitExistingNodes...), " "), "capacity-buffer-spare"), args)
	}
}
