package controllers_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
)

func TestNewPodsKeepTheInputsOrder(t *testing.T) {
	bare := func(name string) string { return object("v1", "Pod", "name: "+name, "spec: {containers: ["+first+"]}") }
	c := start(t, bare("web-1")+applied("Deployment", first, "replicas: 2")+bare("last"))
	given := c.Pods
	c.step()
	assert.Equal(t, "web-1 web-0 web-2 last", names("", c.Pods))
	assert.Equal(t, "web-1 last", names("", given))
}

func TestRemovedPods(t *testing.T) {
	alone := func(kind string) string { return nodes(1) + pod(kind, "a", first, 0) }
	for name, want := range map[string]struct {
		input, step string
		nodeGoes    bool
	}{
		"Deployment":                {input: dump("Deployment", 1), step: "+web-0"},
		"StatefulSet":               {input: dump("StatefulSet", 1), step: "+web-0"},
		"Job":                       {input: alone("Job") + applied("Job", first, ""), step: "+web-0"},
		"DaemonSet":                 {input: dump("DaemonSet", 1), step: "+web-0"},
		"DaemonSet, node gone":      {input: dump("DaemonSet", 1), nodeGoes: true},
		"no Deployment":             {input: alone("Deployment"), step: "+web-0", nodeGoes: true},
		"no StatefulSet":            {input: alone("StatefulSet"), step: "+web-0"},
		"no DaemonSet":              {input: alone("DaemonSet"), step: "+web-0"},
		"no DaemonSet, node gone":   {input: alone("DaemonSet"), nodeGoes: true},
		"mirror pod":                {input: nodes(1) + withMeta("annotations: {kubernetes.io/config.mirror: x}", pod("Node", "a", first, 0))},
		"bare pod":                  {input: strings.Replace(alone("Job"), "controller: true", "", 1)},
		"workload is being deleted": {input: alone("Deployment") + withMeta("deletionTimestamp: '2026-01-01T00:00:00Z'", served("Deployment", first, ""))},
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, want.input)
			removed := c.Pods[0]
			c.remove(removed.Name)
			if want.nodeGoes {
				c.state.RemoveNodes(c.Nodes[0])
			}
			require.Equal(t, want.step, c.step())
			for _, made := range c.Pods {
				assert.Empty(t, made.Spec.NodeName)
				assert.NotEqual(t, removed.UID, made.UID)
				assert.Equal(t, "default/web", kube.Workload(made))
				node, _ := daemonutil.GetTargetNodeName(made)
				assert.Equal(t, kube.IsDaemon(made), node == "n0")
			}
		})
	}
}

func TestStuckRolloutReplacesAnOldPodWithAnOldOne(t *testing.T) {
	c := start(t, dump("Deployment", 4), applied("Deployment", huge, ""))
	c.run()
	c.remove("web-a-0")
	assert.Equal(t, "+web-2", c.run())
	assert.Equal(t, "Stuck old=3 new=2 unavailable=2", c.rollout())
}

func TestClaimsOfAReplacedPod(t *testing.T) {
	set := strings.Replace(applied("StatefulSet", first, "volumeClaimTemplates: [{metadata: {name: data}}]"), "containers:",
		"volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}}}}}], "+
			"resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}], containers:", 1)
	c := start(t, set+object("resource.k8s.io/v1", "ResourceClaimTemplate", "name: gpu", "spec: {}"))
	c.run()
	data := c.PersistentVolumeClaims[0]
	c.state.RemovePods(c.Pods...)
	c.Cluster = controllers.Changes{Deleted: c.Pods}.Apply(c.Cluster)
	c.step()
	require.Len(t, c.PersistentVolumeClaims, 2)
	require.Len(t, c.ResourceClaims, 1)
	assert.Same(t, data, c.PersistentVolumeClaims[0])
	assert.True(t, metav1.IsControlledBy(c.PersistentVolumeClaims[1], c.Pods[0]))
	assert.True(t, metav1.IsControlledBy(c.ResourceClaims[0], c.Pods[0]))
}

func TestNodesComeAndGo(t *testing.T) {
	set := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: "system", Name: "agent"}}
	set.Spec.Template.Spec = v1.PodSpec{Containers: []v1.Container{{Name: "main"}}, NodeSelector: map[string]string{"pool": "a"}}
	node := func(name, pool string) *v1.Node {
		return &v1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"pool": pool}}}
	}
	before := set.DeepCopy()
	state := cluster.New(kube.Cluster{Nodes: []*v1.Node{node("old", "a")}})
	c := &testCluster{t: t, state: state, Manager: controllers.ForDaemonSets([]*appsv1.DaemonSet{set}).Start(state)}
	assert.Empty(t, c.step())
	assert.Empty(t, c.addNode(node("other", "b")).Pods)

	made := c.addNode(node("new", "a"))
	require.Len(t, made.Pods, 1)
	target, err := daemonutil.GetTargetNodeName(made.Pods[0])
	require.NoError(t, err)
	assert.Equal(t, "new", target)
	assert.Empty(t, made.Pods[0].Spec.NodeName)
	assert.NotEmpty(t, made.Pods[0].Spec.Tolerations)
	assert.Empty(t, c.step())

	c.state.RemoveNodes(node("new", "a"))
	assert.Equal(t, "-agent-0", c.step())
	assert.Equal(t, before, set)
}

func TestPendingPodsWithNoOwner(t *testing.T) {
	bare := nodes(1) + object("v1", "Pod", "name: web-0", "spec: {containers: ["+first+"]}")

	c := start(t, bare)
	assert.False(t, c.MarkReady(0))
	c.bind(0)
	assert.True(t, c.MarkReady(0), "one that is bound becomes ready")

	c = start(t, bare+applied("StatefulSet", first, "replicas: 1"))
	assert.Equal(t, "+web-1", c.step(), "its name is taken")

	c = start(t, bare)
	sets := []*appsv1.DaemonSet{{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "web"}}}
	sets[0].Spec.Template.Spec = c.Pods[0].Spec
	c.Manager = controllers.ForDaemonSets(sets).Start(c.state)
	made := c.addNode(&v1.Node{ObjectMeta: metav1.ObjectMeta{Name: "new"}})
	assert.Equal(t, "web-1", names("", made.Pods), "also for a caller that has no store")
}
