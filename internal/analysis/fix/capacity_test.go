package fix_test

import (
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

const (
	awareOfCSI     = "--enable-csi-node-aware-scheduling"
	requiredDriver = `{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: example.com/disk}, spec: {preventPodSchedulingIfMissing: true}}`
)

func csiNode(drivers string) string {
	return fullNode("n1", "g", "a", "") + "\n---\n{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: n1}, spec: {drivers: [" + drivers + "]}}"
}

func init() {
	disk := strings.Join([]string{roomy, withClaim, storageClass("disk", "WaitForFirstConsumer"), claim("storageClassName: disk")}, "\n---\n")
	buffer := []string{
		in.Args("--capacity-buffer-controller-enabled, --capacity-buffer-pod-injection-enabled, --until-stable"), in.Group("g", "4", "maxSize: 2"),
		in.Deployment("web", "1", "4", ""), in.Buffer("scalableRef: {apiGroup: apps, kind: Deployment, name: web}, replicas: 3", ""),
	}
	maps.Copy(situations, map[string]struct{ documents, fixes []string }{
		"a buffer": {buffer, []string{"raise the maxSize of g from 2 to 4"}},
		"a quota cuts": {
			[]string{in.Args("--capacity-quotas-enabled"), roomy, in.Quota("nodes: 1, memory: 20Gi", ""), in.Deployment("web", "3", "4", "")},
			[]string{"raise memory in CapacityQuota/team to 48Gi; raise nodes in CapacityQuota/team to 3"},
		},
		"a salvo": {
			[]string{in.Args("--salvo-scale-up, --max-nodes-per-scaleup=2"), in.Group("g", "4", "maxSize: 3"), in.Deployment("web", "5", "4", "")},
			[]string{"raise the maxSize of g from 3 to 5"},
		},
		"unaware of a driver":     {[]string{disk, requiredDriver, csiNode("{name: example.com/disk}")}, []string{"set " + awareOfCSI}},
		"unaware, and undeclared": {[]string{disk, requiredDriver}, []string{"set " + awareOfCSI + "; declare the CSI driver example.com/disk"}},
		"members lack a driver":   {[]string{in.Args(awareOfCSI), disk, requiredDriver, csiNode("")}, []string{"install the CSI driver example.com/disk on the nodes of g"}},
		"too many volumes": {
			[]string{in.Args(awareOfCSI), disk, csiNode("{name: example.com/disk, allocatable: {count: 0}}")},
			[]string{"give g nodes with an attach limit of 1 or more for example.com/disk"},
		},
	})
	steps = append(steps,
		says(`raise (\S*) in (\S*) to (\d+)(Gi)?`, func(r *reader, v []string) {
			at := slices.IndexFunc(r.input.Quotas, func(quota orchestrator.Quota) bool { return quota.Name == v[1] })
			r.input.Quotas[at].Limits[v[0]] = int64(number(v[2])) << map[string]int{"Gi": 30}[v[3]]
		}),
		says(`set `+awareOfCSI, func(r *reader, _ []string) { r.options.CSINodeAwareScheduling = true }),
		says(`(?:declare|install) the CSI driver (\S*) .*`, func(r *reader, v []string) { r.addDriver(v[0], 0) }),
		says(`give .* nodes with an attach limit of (\d+) or more for (\S*)`, func(r *reader, v []string) { r.addDriver(v[1], number(v[0])) }),
	)
}

func (r *reader) addDriver(driver string, limit int) {
	r.editInfo(func(info *orchestrator.NodeGroupInfo) {
		info.Template.CSINode = kube.WithCSIDriver(info.Template.CSINode, driver, limit)
		for i, own := range r.input.Cluster.CSINodes {
			if slices.Contains(info.Members, own.Name) {
				r.input.Cluster.CSINodes[i] = kube.WithCSIDriver(own, driver, limit)
			}
		}
	})
}

func (r *reader) editBufferPod(pod *v1.Pod) *v1.Pod {
	if slices.Contains(r.pods, kube.Key(pod)) {
		pod = pod.DeepCopy()
		for _, edit := range r.bufferEdits {
			edit(&pod.Spec)
		}
	}
	return pod
}
