package fix_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/mirror"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

const (
	zone        = "topology.kubernetes.io/zone"
	spread      = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: " + zone + ", whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]"
	deviceClass = `{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {selectors: [{cel: {expression: 'device.driver == "gpu.example.com"'}}]}}`
	deviceClaim = `{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: gpus},
	  spec: {spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu, count: 2}}]}}}}`
	booking = `{apiVersion: v1, kind: PodTemplate, metadata: {name: r}, template: {spec: {containers: [{name: main, resources: {requests: {cpu: 3}}}]}}}
---
{apiVersion: autoscaling.x-k8s.io/v1, kind: ProvisioningRequest, metadata: {name: r},
  spec: {provisioningClassName: best-effort-atomic-scale-up.autoscaling.x-k8s.io, podSets: [{count: 1, podTemplateRef: {name: r}}]}`
)

var (
	roomy      = in.Group("g", "4", "maxSize: 9")
	withClaim  = in.Pod("web", "1", "", "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]")
	withDevice = in.Pod("web", "1", "", "resourceClaims: [{name: gpus, resourceClaimTemplateName: gpus}]")
)

func fullNode(name, pool, inZone, spec string) string {
	return in.Node(name, pool+", "+zone+": "+inZone, "", spec, "") + "\n---\n" + in.Pod("on-"+name, "4", "", "nodeName: "+name)
}

func storageClass(name, mode string) string {
	return "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: " + name + "}, provisioner: example.com/disk, volumeBindingMode: " + mode + "}"
}

func claim(spec string) string {
	return "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, " + spec + "}}"
}

// situations have the start of each fix, in order. A star marks one that weakens the pod.
var situations = map[string]struct{ documents, fixes []string }{
	"start-up taint": {
		[]string{roomy, fullNode("n1", "g", "a", "taints: [{key: ebs.csi.aws.com/agent-not-ready, effect: NoSchedule}]"), in.Pod("web", "1", "", "")},
		[]string{"set --startup-taint=ebs.csi.aws.com/agent-not-ready"},
	},
	"one member is tainted": {
		[]string{roomy, fullNode("n1", "g", "a", "taints: [{key: debug, effect: NoSchedule}]"), fullNode("n2", "g", "a", ""), in.Pod("web", "1", "", "")},
		[]string{"remove the taint debug:NoSchedule", "*add a toleration"},
	},
	"arch of a template": {
		[]string{roomy, in.Pod("web", "1", "", "nodeSelector: {kubernetes.io/arch: arm64}")},
		[]string{"declare the label kubernetes.io/arch=arm64", "add a node group like g with kubernetes.io/arch=arm64"},
	},
	"os of real nodes": {
		[]string{roomy, fullNode("n1", "g", "a", ""), in.Pod("web", "1", "", `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
		  {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: In, values: [windows]}]}]}}}`)},
		[]string{"add a node group like g with kubernetes.io/os=windows"},
	},
	"the nearer miss weakens the pod": {
		[]string{in.Group("a", "3900m", "maxSize: 9"), in.Group("b", "8", "maxSize: 0"), in.Pod("web", "4", "", "")},
		[]string{"raise the maxSize of b from 0 to 1", "*lower the pod's cpu request to 3900m"},
	},
	"full zones": {
		[]string{
			in.Group("a", "4", "maxSize: 1"), in.Group("b", "4", "maxSize: 2"), fullNode("n1", "a", "a", ""), fullNode("n2", "b", "b", ""),
			in.Deployment("web", "6", "4", spread), in.Args("--until-stable"),
		},
		[]string{"raise the maxSize of a from 1 to 4; raise the maxSize of b from 2 to 4"},
	},
	"full zones, in one loop": {
		[]string{
			in.Group("a", "4", "maxSize: 1"), in.Group("b", "4", "maxSize: 1"), fullNode("n1", "a", "a", ""), fullNode("n2", "b", "b", ""),
			in.Deployment("web", "6", "4", spread),
		},
		[]string{"raise the maxSize of a from 1 to 4; raise the maxSize of b from 1 to 4", "*set whenUnsatisfiable"},
	},
	"a volume in a group's other zone": {
		[]string{roomy, fullNode("n1", "g", "a", ""), fullNode("n2", "g", "b", ""), withClaim, claim("volumeName: disk"),
			`{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce],
			  csi: {driver: example.com, volumeHandle: d},
			  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: ` + zone + `, operator: In, values: [b]}]}]}}}}`},
		[]string{"split g into one node group for each zone (a, b)", "add a node group like g with " + zone + "=b"},
	},
	"spread over one group's zones": {
		[]string{roomy, fullNode("n1", "g", "a", ""), fullNode("n2", "g", "b", ""), in.Deployment("web", "6", "4", spread)},
		[]string{"split g into one node group for each zone (a, b)", "*set whenUnsatisfiable"},
	},
	"a class that binds at once": {
		[]string{roomy, withClaim, claim("storageClassName: fast"), storageClass("fast", "Immediate")},
		[]string{"recreate StorageClass fast with volumeBindingMode: WaitForFirstConsumer"},
	},
	"a class that is not there": {
		[]string{roomy, withClaim, claim("storageClassName: gp3"), storageClass("gp2", "WaitForFirstConsumer")},
		[]string{"add a StorageClass gp3 like gp2"},
	},
	"no class": {
		[]string{roomy, withClaim, claim(""), storageClass("gp2", "WaitForFirstConsumer")},
		[]string{"set storageClassName: gp2"},
	},
	"a template without devices": {
		[]string{roomy, deviceClass, deviceClaim, withDevice},
		[]string{"declare a resource slice of gpu.example.com with 2 devices"},
	},
	"a template without another node's devices": {
		[]string{roomy, deviceClass, deviceClaim, withDevice, fullNode("n1", "other", "a", ""), `{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: s},
		  spec: {driver: gpu.example.com, nodeName: n1, pool: {name: n1, resourceSliceCount: 1}, devices: [{name: a}, {name: b}]}}`},
		[]string{"declare the resource slices of node n1"},
	},
	"a booking holds the room": {
		[]string{
			in.Args("--enable-provisioning-requests"), in.Group("g", "4", "maxSize: 1"), in.Node("n1", "g", "", "", ""), in.Pod("web", "3", "", ""),
			booking + `, status: {conditions: [{type: Provisioned, status: "True"}]}}`,
		},
		[]string{"raise the maxSize of g from 1 to 2"},
	},
	"a request takes the last node": {
		[]string{in.Args("--enable-provisioning-requests"), in.Group("g", "4", "maxSize: 1"), in.Pod("web", "3", "", ""), booking + "}"},
		[]string{"raise the maxSize of g from 1 to 2"},
	},
}

func TestFixesChangeTheClusterBeforeTheyWeakenThePod(t *testing.T) {
	t.Parallel()
	for name, c := range situations {
		t.Run(name, func(t *testing.T) {
			offers := offersIn(mirror.As[*orchestrator.Result](in.Run(t, c.documents...).Result))
			var got []string
			for _, offer := range offers {
				if slices.Equal(offer.pods, offers[0].pods) {
					got = append(got, marked(offer.fix))
				}
			}
			require.Len(t, got, len(c.fixes))
			for i, want := range c.fixes {
				assert.True(t, strings.HasPrefix(got[i], want), "fix %d of %q should start with %q", i+1, got, want)
			}
		})
	}
}

func marked(fix orchestrator.Fix) string {
	if fix.WeakensPod {
		return "*" + fix.Change
	}
	return fix.Change
}
