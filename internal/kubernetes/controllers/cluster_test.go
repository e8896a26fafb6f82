package controllers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
)

// Containers of two revisions, and one that the fake scheduler never binds.
const (
	first  = "{name: main, image: 'app:1', resources: {requests: {cpu: 1}}}"
	second = "{name: main, image: 'app:2', resources: {requests: {cpu: 1}}}"
	huge   = "{name: main, image: 'app:1', resources: {requests: {cpu: 100}}}"
)

func object(version, kind, meta, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {%s}, %s}\n---\n", version, kind, meta, rest)
}

func template(container string) string {
	return "template: {metadata: {labels: {app: web}}, spec: {containers: [" + container + "]}}"
}

// applied is the manifest of a workload named web, and served is the same from an API server.
func applied(kind, container, spec string) string {
	version := "apps/v1"
	if kind == "Job" {
		version = "batch/v1"
	}
	return object(version, kind, "name: web", "spec: {"+template(container)+", "+spec+"}")
}

func served(kind, container, spec string) string {
	return strings.Replace(applied(kind, container, spec), "name: web", "name: web, uid: u", 1)
}

func replicaSet(hash, container, meta string) string {
	return object("apps/v1", "ReplicaSet", "name: web-"+hash+", uid: r, ownerReferences: [{kind: Deployment, name: web, controller: true}], "+meta,
		"spec: {"+strings.Replace(template(container), "app: web", "app: web, pod-template-hash: "+hash, 1)+"}")
}

func nodes(count int) (text string) {
	for i := range count {
		text += object("v1", "Node", fmt.Sprintf("name: n%d, labels: {index: '%d'}", i, i), "status: {capacity: {cpu: 8}}")
	}
	return text
}

// pod is pod i of a revision of web, on node i.
func pod(kind, hash, container string, i int) string {
	name := "web-" + hash
	owner := "web"
	label := "controller-revision-hash"
	switch kind {
	case "Deployment":
		kind = "ReplicaSet"
		owner = name
		label = "pod-template-hash"
	case "StatefulSet":
		name = "web"
	}
	return object("v1", "Pod",
		fmt.Sprintf("name: %s-%d, uid: p, labels: {app: web, %s: %s}, ownerReferences: [{kind: %s, name: %s, controller: true}]", name, i, label, hash, kind, owner),
		fmt.Sprintf("spec: {nodeName: n%d, containers: [%s]}, status: {phase: Running}", i, container))
}

func pods(kind, hash, container string, count int) (text string) {
	for i := range count {
		text += pod(kind, hash, container, i)
	}
	return text
}

func unready(pod string) string {
	return strings.ReplaceAll(pod, "phase: Running", "conditions: [{type: Ready, status: 'False'}]")
}

func withMeta(meta, object string) string {
	return strings.Replace(object, "metadata: {", "metadata: {"+meta+", ", 1)
}

// dump is a running workload of the first revision, with a node for each pod.
func dump(kind string, count int) string {
	spec := fmt.Sprintf("replicas: %d", count)
	if kind == "DaemonSet" {
		spec = ""
	}
	return nodes(count) + served(kind, first, spec) + pods(kind, "a", first, count)
}

// testCluster runs the controllers against a scheduler that binds whatever asks for less than 100 cpus.
type testCluster struct {
	kube.Cluster
	*controllers.Manager
	state      *cluster.State
	t          *testing.T
	workloads  *controllers.Workloads
	warnings   string
	incomplete []string
}

func load(t *testing.T, whatIf controllers.WhatIf, files ...string) (*testCluster, error) {
	t.Helper()
	var store objects.Store
	for _, text := range files {
		require.NoError(t, store.Read(t.Context(), manifest.FromBytes("in", []byte("---\n"+text))))
	}
	applied, err := apiserver.Apply(t.Context(), &store, apiserver.DropLiveFields)
	if err != nil {
		return nil, err
	}
	var warnings diag.List
	workloads, given, err := controllers.Load(t.Context(), applied.Store, whatIf, &warnings)
	if err != nil {
		return nil, err
	}
	state := cluster.New(given)
	return &testCluster{given, workloads.Start(state), state, t, workloads, strings.Join(warnings.Warnings(), "\n"), warnings.Incomplete()}, nil
}

func start(t *testing.T, files ...string) *testCluster {
	t.Helper()
	c, err := load(t, controllers.WhatIf{}, files...)
	require.NoError(t, err)
	return c
}

// step tells what changed, as in "-old +new".
func (c *testCluster) step() string {
	changes, err := c.Step(c.t.Context())
	require.NoError(c.t, err)
	c.Cluster = changes.Apply(c.Cluster)
	c.state.RemovePods(changes.Deleted...)
	c.state.Add(changes.Created)
	text := names("-", changes.Deleted) + " " + names("+", changes.Created.Pods)
	require.Equal(c.t, text == " " && len(changes.Created.ReplicaSets) == 0, changes.Empty())
	return strings.TrimSpace(text)
}

func names(prefix string, pods []*v1.Pod) string {
	var list []string
	for _, pod := range pods {
		list = append(list, prefix+pod.Name)
	}
	return strings.Join(list, " ")
}

func (c *testCluster) bind(i int) {
	if pod := *c.Pods[i]; pod.Spec.NodeName == "" && pod.Spec.Containers[0].Resources.Requests.Cpu().Value() < 100 {
		pod.Spec.NodeName, _ = daemonutil.GetTargetNodeName(&pod)
		if pod.Spec.NodeName == "" {
			pod.Spec.NodeName = "n0"
		}
		c.Pods = slices.Clone(c.Pods)
		c.Pods[i] = &pod
		c.state.Pods.Put(&pod)
	}
}

// run goes on until the cluster is at rest, and tells the steps that changed something.
func (c *testCluster) run() string {
	var steps []string
	for again := true; again; again = c.MarkReady(0) {
		if text := c.step(); text != "" {
			steps = append(steps, text)
		}
		for i := range c.Pods {
			c.bind(i)
		}
		require.Less(c.t, len(steps), 1000)
	}
	return strings.Join(steps, " | ")
}

func (c *testCluster) pod(name string) *v1.Pod {
	at := slices.IndexFunc(c.Pods, func(pod *v1.Pod) bool { return pod.Name == name })
	require.GreaterOrEqual(c.t, at, 0, name)
	return c.Pods[at]
}

func (c *testCluster) remove(name string) {
	pod := c.pod(name)
	c.state.RemovePods(pod)
	c.Pods = slices.DeleteFunc(slices.Clone(c.Pods), func(other *v1.Pod) bool { return other == pod })
}

func (c *testCluster) rollout() string {
	text := ""
	for _, r := range c.Rollouts(true) {
		text += fmt.Sprintf("%s old=%d new=%d unavailable=%d", r.State, r.OldPods, r.NewPods, r.MostUnavailable)
	}
	return text
}

// runCase is a change laid over a dump, and what follows.
type runCase struct{ dump, change, steps, rollout, warning string }

// runCases also checks that a Manager started after the first step ends as one that took it.
func runCases(t *testing.T, cases map[string]runCase) {
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			c := start(t, want.dump, want.change)
			require.Equal(t, want.steps, c.run())
			require.Equal(t, want.rollout, c.rollout())
			require.Contains(t, c.warnings, want.warning)
			require.Equal(t, want.warning == "", c.warnings == "", c.warnings)

			again := start(t, want.dump, want.change)
			again.step()
			again.state = cluster.New(again.Cluster)
			again.Manager = again.workloads.Start(again.state)
			require.Empty(t, again.step())
			again.run()
			require.Equal(t, want.rollout, again.rollout())
			require.Equal(t, c.NotCreated(), again.NotCreated())
			require.Len(t, again.Pods, len(c.Pods))
		})
	}
}

// addNode returns the node's DaemonSet pods.
func (c *testCluster) addNode(node *v1.Node) kube.Cluster {
	c.state.Nodes.Put(node)
	made := c.DaemonPodsFor(node)
	c.state.Add(made)
	return made
}
