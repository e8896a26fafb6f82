package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

func TestACheckDuringAnEstimateLeavesItAlone(t *testing.T) {
	snapshot, err := schedulerWith(t, nil).NewSnapshot(t.Context(), kube.Cluster{Nodes: nodes{node("a"), node("b"), node("c")}}, scheduler.Fast)
	require.NoError(t, err)
	template := &scheduler.Template{Node: node("t")}
	avoidsWeb := with(pod("other", "1", 0), func(p *v1.Pod) {
		terms := []v1.PodAffinityTerm{{LabelSelector: selecting("web"), TopologyKey: v1.LabelHostname}}
		p.Spec.Affinity = &v1.Affinity{PodAntiAffinity: &v1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
	})
	estimate, err := snapshot.Estimate(t.Context(), template, equivalence.BuildPodGroups(pods{pod("web1", "3", 0), pod("web2", "3", 0)}), func() bool {
		_, err := snapshot.Check(t.Context(), template, equivalence.BuildPodGroups(pods{avoidsWeb}))
		return err == nil
	})
	require.NoError(t, err)
	require.Equal(t, 2, estimate.NodeCount)
}
