package run_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/capture"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

// releaseCase has the growth and the count of stuck pods, such as "g+1 stuck 0", after one loop and at rest.
type releaseCase struct {
	input              []string
	once, atRest, says string
}

func growthOf(outcome *run.Outcome) (text string) {
	for _, up := range outcome.ScaleUps {
		text += fmt.Sprintf("%s+%d ", up.NodeGroup, up.NewSize-up.CurrentSize)
	}
	return text + fmt.Sprint("stuck ", outcome.Finished.History.StuckPods())
}

func (c releaseCase) check(t *testing.T) {
	outcome := in.Run(t, c.input...)
	assert.Equal(t, c.once, growthOf(outcome))
	printed, err := json.Marshal(outcome.Result)
	require.NoError(t, err)
	assert.Contains(t, string(printed), c.says)

	var captured bytes.Buffer
	require.NoError(t, capture.Write(t.Context(), &captured, capture.YAML, &outcome.Finished.Prepared.Scenario))
	replayed := in.Run(t, captured.String())
	assert.Equal(t, c.once, growthOf(replayed), "the capture")
	assert.Equal(t, outcome.AutoscalerVersion, replayed.AutoscalerVersion)

	if c.atRest != "" {
		loop := strings.Replace(in.Args("--until-stable"), "default", "loop", 1)
		assert.Equal(t, c.atRest, growthOf(in.Run(t, append(c.input, loop)...)), "at rest")
	}
}

func autoscaler(tag, args, env string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: ca, namespace: ops}, spec: {replicas: 0, template: {spec: {containers: [
	  {name: ca, image: "cluster-autoscaler:` + tag + `", args: [` + args + `], env: [` + env + `]}]}}}}`
}

func labelledNode(name, labels, spec, capacity string) string {
	return `{apiVersion: v1, kind: Node, metadata: {name: ` + name + `, labels: {` + labels + `}}, spec: {` + spec + `},
	  status: {capacity: {cpu: 4, memory: 16Gi, ` + capacity + `}}}`
}

func statusIn(namespace, id, health string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-autoscaler-status, namespace: ` + namespace + `},
	  data: {status: "{autoscalerStatus: Running, nodeGroups: [{name: ` + id + `, health: {` + health + `}}]}"}}`
}

func TestReleases(t *testing.T) {
	const (
		class = `{apiVersion: resource.k8s.io/v1beta1, kind: DeviceClass, metadata: {name: gpu}, spec: {}}`
		claim = `{apiVersion: resource.k8s.io/v1beta1, kind: ResourceClaimTemplate, metadata: {name: gpu}, spec: {spec: {devices: {requests: [
		  {name: one, deviceClassName: gpu, selectors: [{cel: {expression: 'device.attributes["d.example"].big'}}]}]}}}}`
		slice = `{apiVersion: resource.k8s.io/v1beta1, kind: ResourceSlice, metadata: {name: s}, spec: {driver: d.example, nodeName: old,
		  pool: {name: old, generation: 1, resourceSliceCount: 1}, devices: [{name: a, basic: {attributes: {big: {bool: true}}}}]}}`
		job = `{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {podReplacementPolicy: %s,
		  template: {spec: {restartPolicy: Never, containers: [{name: main, resources: {requests: {cpu: 3}}}]}}}}`
	)
	group := in.Group("g", "4", "maxSize: 9")
	old := in.Node("old", "g", "", "", "")
	pending := in.Deployment("web", "2", "3", "")
	claiming := in.Deployment("train", "2", "1", "resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]")
	owned := func(kind, metadata string) string {
		return in.Pod("p", "3", "ownerReferences: [{apiVersion: v1, kind: "+kind+", name: j, uid: u, controller: true}], "+metadata, "nodeName: old")
	}
	terminating := owned("Job", `deletionTimestamp: "2026-01-01T00:00:00Z"`)
	amd := labelledNode("old", "pool: g, accelerator: mi300", "", "amd.com/gpu: 1")
	byLabel := in.Args("--node-group-label=pool")
	for name, c := range map[string]releaseCase{
		"the flag wins over the image": {
			input: []string{autoscaler("v1.31.2", "", ""), in.Args("--autoscaler-version=v1.34.1, '--cores-total=0:1'"), group, pending},
			once:  "stuck 2", says: "max cluster cpu limit reached",
		},
		"the image names the release": {
			input: []string{autoscaler("v1.32.0", "", ""), group, pending}, once: "g+2 stuck 0", says: `"autoscalerVersion":"1.32"`,
		},
		"a flag that the release lacks": {
			input: []string{autoscaler("v1.34.0", "--scale-from-unschedulable", ""), group, pending}, once: "g+2 stuck 0", says: "would not start",
		},
		"AMD is no GPU": {input: []string{autoscaler("v1.33.0", "", ""), byLabel, amd, pending}, once: "g+1 stuck 0", says: `"UnreadyNode"`},
		"AMD is a GPU":  {input: []string{autoscaler("v1.35.0", "", ""), byLabel, amd, pending}, once: "g+1 stuck 0", says: `"templateSource":"Node"`},
		"claims count":  {input: []string{group, old, class, claim, slice, claiming}, once: "g+1 stuck 0", atRest: "g+1 stuck 0"},
		"claims do not count": {
			input: []string{autoscaler("v1.34.0", "", ""), group, old, class, claim, slice, claiming}, once: "stuck 0", atRest: "stuck 1", says: "allocation is off",
		},
		"claims count by the flag": {
			input: []string{autoscaler("v1.34.0", "--enable-dynamic-resource-allocation", ""), group, old, class, claim, slice, claiming}, once: "g+1 stuck 0",
		},
		"devices are not published yet": {
			input: []string{group, old, in.Node("new", "g", `creationTimestamp: "2026-01-01T00:00:00Z"`, "", ""), class, claim, slice, claiming},
			once:  "stuck 0", atRest: "stuck 0", says: `"upcomingNodes":1`,
		},
		"a node is being removed": {
			input: []string{group, in.Node("old", "g", "", "taints: [{key: ToBeDeletedByClusterAutoscaler, effect: NoSchedule}]", ""), owned("ReplicaSet", "")},
			once:  "g+1 stuck 0", atRest: "g+1 stuck 0",
		},
		"machines never registered": {
			input: []string{byLabel, old, pending, statusIn("kube-system", "g", "maxSize: 9, cloudProviderTarget: 3, nodeCounts: {longUnregistered: 2}")},
			once:  "g+1 stuck 0", atRest: "g+1 stuck 0",
		},
		"machines of a declared group never registered": {
			input: []string{byLabel, group, old, pending, statusIn("kube-system", "g", "maxSize: 9, cloudProviderTarget: 3, nodeCounts: {longUnregistered: 2}")},
			once:  "g+1 stuck 0", atRest: "g+1 stuck 0",
		},
		"another autoscaler's status": {
			input: []string{
				autoscaler("latest", "--namespace=$(NS)", "{name: NS, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}"),
				byLabel, old, pending, statusIn("ops", "g", "maxSize: 9"), statusIn("kube-system", "g", "maxSize: 1"),
			},
			once: "g+1 stuck 0", says: "--namespace is ops",
		},
		"a Job waits for its pod to fail": {input: []string{group, old, fmt.Sprintf(job, "Failed"), terminating}, once: "stuck 0", atRest: "stuck 0"},
		"a Job does not wait":             {input: []string{group, old, fmt.Sprintf(job, "TerminatingOrFailed"), terminating}, once: "g+1 stuck 0"},
	} {
		t.Run(name, c.check)
	}
}

func TestProviders(t *testing.T) {
	const (
		machines = `{apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDeployment, metadata: {name: md, namespace: fleet, labels: {team: a},
		  annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "9"}},
		  spec: {clusterName: blue, replicas: 0, template: {spec: {infrastructureRef: {kind: AWSMachineTemplate, name: t}}}}}`
		infrastructure = `{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, metadata: {name: t, namespace: fleet},
		  status: {capacity: {cpu: "4", memory: 16Gi}, nodeInfo: {architecture: arm64}}}`
		machineSet = `{apiVersion: machine.openshift.io/v1beta1, kind: MachineSet, metadata: {name: ms, namespace: api, annotations: {
		  machine.openshift.io/cluster-api-autoscaler-node-group-max-size: "9", machine.openshift.io/vCPU: "4", machine.openshift.io/memoryMb: "16384"}},
		  spec: {replicas: 0, template: {spec: {metadata: {labels: {kubernetes.io/arch: arm64}}}}}}`
		gpuPod = `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}}`
		grows  = "MachineDeployment/fleet/md+1 stuck 0"
	)
	onArm := in.Pod("p", "3", "", "nodeSelector: {kubernetes.io/arch: arm64}")
	full := in.Deployment("web", "2", "3", "")
	clusterAPI := func(tag, discovery, env string) []string {
		return []string{autoscaler(tag, "'--node-group-auto-discovery=clusterapi:"+discovery+"'", env), machines, infrastructure, onArm}
	}
	gpuNode := labelledNode("n1", "agentpool: gpu", "taints: [{key: nvidia.com/gpu, effect: NoSchedule}]", "nvidia.com/gpu: 1")
	for name, c := range map[string]releaseCase{
		"an infrastructure template": {input: clusterAPI("v1.35.0", "clusterName=blue,team=a", ""), once: grows, atRest: grows},
		"its architecture is unread": {input: clusterAPI("v1.34.0", "namespace=fleet", ""), once: "stuck 1"},
		"the default architecture":   {input: clusterAPI("v1.34.0", "", "{name: CAPI_SCALE_ZERO_DEFAULT_ARCH, value: arm64}"), once: grows},
		"another label":              {input: clusterAPI("v1.35.0", "team=b", ""), once: "stuck 1"},
		"another namespace":          {input: clusterAPI("v1.35.0", "namespace=other", ""), once: "stuck 1"},
		"OpenShift from zero":        {input: []string{machineSet, onArm}, once: "MachineSet/api/ms+1 stuck 0"},
		"the toleration is added":    {input: []string{gpuNode, gpuPod}, once: "stuck 0", atRest: "stuck 0"},
		"the toleration is not":      {input: []string{gpuNode, gpuPod, in.Args("--extended-resource-toleration=false")}, once: "stuck 1"},
		"the toleration is added for a declared pool": {
			input: []string{gpuPod, `{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: g}, spec: {maxSize: 9, template: {
			  labels: {cloud.google.com/gke-nodepool: g}, taints: [{key: nvidia.com/gpu, effect: NoSchedule}], capacity: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}}}}`},
			once: "g+1 stuck 0",
		},
		"the toleration is added for a cloud's file": {
			input: []string{gpuPod, `{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: c, region: us-east-1}, managedNodeGroups: [
			  {name: g, instanceType: g5.xlarge, minSize: 0, desiredCapacity: 0, maxSize: 9, taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}]}`},
			once: "g+1 stuck 0",
		},
		"the infrastructure template is missing": {input: []string{machines, onArm}, once: "stuck 1", says: "AWSMachineTemplate t, which is not in the input"},
		"an older release grows a paused group": {
			input: []string{autoscaler("v1.35.0", "", ""), strings.Replace(machines, "annotations: {", `annotations: {cluster.x-k8s.io/paused: "", `, 1), infrastructure, onArm},
			once:  grows, says: "no machine will come",
		},
		"the autoscaler has not found the running machines": {
			input: []string{
				strings.Replace(machines, "name: md,", `name: md, uid: u, creationTimestamp: "2026-01-01T00:00:00Z",`, 1), infrastructure, onArm,
				`{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-autoscaler-status}, data: {status: "autoscalerStatus: Running"}}`,
			},
			once: "stuck 1", says: "lists no node groups",
		},
		"a provider that reads no GPU label": {
			input: []string{in.Args("--cloud-provider=oci"), labelledNode("n1", "agentpool: a, accelerator: x", "", ""), full},
			once:  "a+1 stuck 0", says: `"templateSource":"Node"`,
		},
		"GKE's GPUs are devices": {
			input: []string{
				in.Args("--cloud-provider=gce"), full,
				labelledNode("n1", `agentpool: a, cloud.google.com/gke-accelerator: l4, cloud.google.com/gke-gpu-dra-driver: "true"`, "", ""),
			},
			once: "a+1 stuck 0", says: `"templateSource":"Node"`,
		},
		"AWS gives a copied node the template's resources": {
			input: []string{
				in.Args("--cloud-provider=aws"), strings.Replace(in.Group("g", "4", "maxSize: 9"), "16Gi", "16Gi, nvidia.com/gpu: 1", 1), in.Node("old", "g", "", "", ""), gpuPod,
			},
			once: "g+1 stuck 0",
		},
		"the groups of one Azure pool balance": {
			input: []string{
				in.Args("--cloud-provider=azure, --balance-similar-node-groups"), full,
				strings.Replace(in.Group("a", "4", "maxSize: 9"), "labels: {", "labels: {agentpool: p, ", 1),
				strings.Replace(in.Group("b", "5", "maxSize: 9"), "labels: {", "labels: {agentpool: p, ", 1),
			},
			once: "a+1 b+1 stuck 0",
		},
		"a pool of virtual machines": {
			input: []string{
				in.Args("'--nodes=0:1:vms/Standard_D2s_v3', '--nodes=0:9:vms/Standard_D4s_v3'"), in.Deployment("web", "2", "3", ""),
				labelledNode("n1", "agentpool: vms, node.kubernetes.io/instance-type: standard_d4s_v3", "", ""),
			},
			once: "vms/Standard_D4s_v3+1 stuck 0",
		},
	} {
		t.Run(name, c.check)
	}
}
