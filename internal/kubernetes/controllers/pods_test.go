package controllers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"
)

func TestMoreReplicasKeepSidecars(t *testing.T) {
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		c := start(t, dump(kind, 1)+pod(kind, "a", first+", {name: proxy}", 0), applied(kind, first, "replicas: 2"))
		c.step()
		require.Len(t, c.Pods, 2)
		for _, pod := range c.Pods {
			assert.Len(t, pod.Spec.Containers, 2, pod.Name)
		}
	}
}

func TestReplacementNeedsRoomOnTheNodeThatItsTemplateNames(t *testing.T) {
	const kind = "Deployment"
	rolled := start(t, dump(kind, 1), withSpec("nodeName: n0", applied(kind, huge, "")))
	rolled.run()
	assert.Equal(t, "Stuck old=1 new=1 unavailable=0", rolled.rollout())

	lost := start(t, nodes(1)+withSpec("nodeName: n0", served(kind, first, ""))+pod(kind, "a", first, 0))
	lost.remove("web-a-0")
	require.Equal(t, "+web-0", lost.step())
	assert.Empty(t, lost.Pods[0].Spec.NodeName)
	node, err := daemonutil.GetTargetNodeName(lost.Pods[0])
	require.NoError(t, err)
	assert.Equal(t, "n0", node)
}
