package fix_test

import (
	"maps"

	v1 "k8s.io/api/core/v1"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func init() {
	const selectedClaim = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {volume.kubernetes.io/selected-node: gone}},
	  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: late}}`
	maps.Copy(situations, map[string]struct{ documents, fixes []string }{
		"a claim's node is gone": {
			[]string{roomy, storageClass("late", "WaitForFirstConsumer"), selectedClaim, withClaim},
			[]string{"remove the annotation volume.kubernetes.io/selected-node from the claim default/data"},
		},
		"a spread counts a tainted zone": {
			[]string{
				in.Group("g", "4", "maxSize: 1"), in.Node("n1", "g, "+zone+": a", "", "", ""),
				in.Node("n2", "other, "+zone+": b", "", "taints: [{key: infra, effect: NoSchedule}]", ""), in.Deployment("web", "3", "1", spread),
			},
			[]string{"set nodeTaintsPolicy: Honor on the pod's spread over " + zone + ", which counts the domain b", "add a node group like g"},
		},
	})
	steps = append(steps,
		says(`remove the annotation (\S*) from the claim \S*/(\S*)`, func(r *reader, v []string) {
			for _, claim := range r.input.Cluster.PersistentVolumeClaims {
				if claim.Name == v[1] {
					delete(claim.Annotations, v[0])
				}
			}
		}),
		says(`set nodeTaintsPolicy: Honor on the pod's spread over (\S*), .*`, func(r *reader, v []string) {
			r.editPods(func(spec *v1.PodSpec) {
				for i, constraint := range spec.TopologySpreadConstraints {
					if constraint.TopologyKey == v[0] {
						spec.TopologySpreadConstraints[i].NodeTaintsPolicy = new(v1.NodeInclusionPolicyHonor)
					}
				}
			})
		}),
	)
}
