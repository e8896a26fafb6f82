package controllers_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
)

func TestDeployment(t *testing.T) {
	const (
		kind     = "Deployment"
		oneByOne = "replicas: 2, strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"
	)
	const scaled = "annotations: {deployment.kubernetes.io/desired-replicas: '2'}"
	runCases(t, map[string]runCase{
		"default strategy": {dump: dump(kind, 4), change: applied(kind, second, "replicas: 4"),
			steps: "-web-a-3 +web-0 +web-1 | -web-a-0 -web-a-2 +web-2 +web-3 | -web-a-1", rollout: "Complete old=0 new=4 unavailable=1"},
		"surge alone": {dump: dump(kind, 2), change: applied(kind, second, oneByOne),
			steps: "+web-0 | -web-a-0 +web-1 | -web-a-1", rollout: "Complete old=0 new=2 unavailable=0"},
		"fits nowhere": {dump: dump(kind, 4), change: applied(kind, huge, ""),
			steps: "-web-a-3 +web-0 +web-1", rollout: "Stuck old=3 new=2 unavailable=1"},
		"recreate": {dump: dump(kind, 2), change: applied(kind, second, "strategy: {type: Recreate}"),
			steps: "-web-a-1 -web-a-0 +web-0 +web-1", rollout: "Complete old=0 new=2 unavailable=2"},
		"paused":           {dump: dump(kind, 2), change: applied(kind, huge, "replicas: 3, paused: true"), steps: "+web-0", warning: "is paused"},
		"paused and new":   {change: applied(kind, first, "paused: true")},
		"more replicas":    {dump: dump(kind, 1), change: applied(kind, first, "replicas: 3"), steps: "+web-0 +web-1"},
		"replicas omitted": {dump: dump(kind, 3), change: applied(kind, first, "")},
		"old set is scaled first": {dump: dump(kind, 2) + replicaSet("a", first, scaled), change: applied(kind, huge, "replicas: 4"),
			steps: "+web-0 +web-1 +web-2", rollout: "Stuck old=3 new=2 unavailable=2"},
		"unready old pods go first": {dump: dump(kind, 4) + unready(pod(kind, "a", first, 0)), change: applied(kind, huge, ""),
			steps: "-web-a-0 +web-0 +web-1", rollout: "Stuck old=3 new=2 unavailable=1"},
		"order of deletion": {
			dump: dump(kind, 6) + strings.Replace(pod(kind, "a", first, 0), "nodeName: n0,", "", 1) + unready(pod(kind, "a", first, 1)) +
				withMeta("annotations: {controller.kubernetes.io/pod-deletion-cost: '-5'}", pod(kind, "a", first, 2)) +
				withMeta("creationTimestamp: '2025-01-01T00:00:00Z'", pod(kind, "a", first, 3)) +
				withMeta("creationTimestamp: '2026-01-01T00:00:00Z'", pod(kind, "a", first, 4)) +
				withMeta("creationTimestamp: '2024-01-01T00:00:00Z'", pod(kind, "a", first, 5)),
			change: applied(kind, first, "replicas: 1"), steps: "-web-a-0 -web-a-1 -web-a-2 -web-a-4 -web-a-3"},
		"caught in a rollout": {
			dump: nodes(2) + served(kind, second, oneByOne) + replicaSet("a", first, "") + replicaSet("b", second, "") +
				pods(kind, "a", first, 2) + unready(pod(kind, "b", second, 0)),
			steps: "-web-a-0 +web-0 | -web-a-1", rollout: "Complete old=0 new=2 unavailable=0", warning: "if they keep failing"},
		"a pod being deleted": {dump: dump(kind, 1) + withMeta("deletionTimestamp: '2026-01-01T00:00:00Z'", pod(kind, "a", first, 0)), steps: "+web-0 | -web-a-0"},
	})
}

func TestWhatRolls(t *testing.T) {
	const withEnv = "{name: main, image: 'app:1', env: [{name: A}], resources: {requests: {cpu: 1}}}"
	const (
		noImage = "{name: main, resources: {requests: {cpu: 1}}}"
		resized = "{name: main, image: 'app:1', resources: {requests: {cpu: 2}}}"
	)
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		onlyPods := nodes(1) + pods(kind, "a", first, 1)
		restarted := strings.Replace(dump(kind, 1), "template: {metadata: {", "template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: x}, ", 1)
		for name, c := range map[string]struct {
			dump, container string
			rolls, warns    bool
		}{
			"unchanged":               {dump: dump(kind, 1), container: first},
			"other units":             {dump: dump(kind, 1), container: strings.Replace(first, "cpu: 1", "cpu: 1000m", 1)},
			"restarted by hand":       {dump: restarted, container: first},
			"resized by a webhook":    {dump: dump(kind, 1) + pod(kind, "a", resized, 0), container: first},
			"image":                   {dump: dump(kind, 1), container: second, rolls: true},
			"environment":             {dump: dump(kind, 1), container: withEnv, rolls: true},
			"only pods":               {dump: onlyPods, container: withEnv, warns: true},
			"only pods, new image":    {dump: onlyPods, container: second, rolls: true},
			"only pods, new requests": {dump: onlyPods, container: resized, rolls: true},
			"no images":               {dump: strings.ReplaceAll(dump(kind, 1), first, noImage), container: second, warns: true},
			"no images, new requests": {dump: strings.ReplaceAll(dump(kind, 1), first, noImage), container: resized, rolls: true},
		} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				cluster := start(t, c.dump, applied(kind, c.container, ""))
				assert.Equal(t, c.rolls, cluster.run() != "")
				assert.Equal(t, c.rolls, strings.HasPrefix(cluster.rollout(), "Complete old=0 new=1"))
				assert.Equal(t, c.warns, cluster.warnings != "", cluster.warnings)
			})
		}
	}
}

func TestRolledPods(t *testing.T) {
	const kind = "Deployment"
	c := start(t, nodes(1)+served(kind, first+", {name: dropped}", "")+pod(kind, "a", first+", {name: dropped}, {name: proxy}", 0), applied(kind, second, ""))
	c.step()
	made := c.pod("web-0")
	assert.Equal(t, "default/web", kube.Workload(made))
	assert.NotContains(t, []string{"", "a"}, made.Labels["pod-template-hash"])
	assert.Equal(t, c.ReplicaSets[0].Name, made.OwnerReferences[0].Name)
	assert.Len(t, made.Spec.Containers, 2)
	assert.Equal(t, "proxy", made.Spec.Containers[1].Name)
	assert.Contains(t, c.warnings, "its new pods keep proxy,")
	assert.Equal(t, []controllers.Rollout{{Workload: "default/web", Kind: kind, State: controllers.RolloutInProgress, OldPods: 1, NewPods: 1}}, c.Rollouts(false))
}

func TestStatefulSet(t *testing.T) {
	const kind = "StatefulSet"
	runCases(t, map[string]runCase{
		"from the highest ordinal": {dump: dump(kind, 3), change: applied(kind, second, ""),
			steps: "-web-2 +web-2 | -web-1 +web-1 | -web-0 +web-0", rollout: "Complete old=0 new=3 unavailable=1"},
		"fits nowhere": {dump: dump(kind, 3), change: applied(kind, huge, ""), steps: "-web-2 +web-2", rollout: "Stuck old=2 new=1 unavailable=1"},
		"partition": {dump: dump(kind, 3), change: applied(kind, second, "updateStrategy: {rollingUpdate: {partition: 2}}"),
			steps: "-web-2 +web-2", rollout: "Complete old=2 new=1 unavailable=1"},
		"missing below the partition": {dump: dump(kind, 1), change: applied(kind, huge, "replicas: 2, updateStrategy: {rollingUpdate: {partition: 2}}"),
			steps: "+web-1", rollout: "Complete old=2 new=0 unavailable=1"},
		"two at a time": {dump: dump(kind, 3), change: applied(kind, second, "updateStrategy: {rollingUpdate: {maxUnavailable: 2}}"),
			steps: "-web-2 -web-1 +web-1 +web-2 | -web-0 +web-0", rollout: "Complete old=0 new=3 unavailable=2"},
		"recreate": {dump: dump(kind, 2), change: applied(kind, second, "updateStrategy: {type: Recreate}"),
			steps: "-web-1 -web-0 +web-0 +web-1", rollout: "Complete old=0 new=2 unavailable=2"},
		"an unready replica": {dump: dump(kind, 2) + unready(pod(kind, "a", first, 0)), change: applied(kind, second, ""), rollout: "Stuck old=2 new=0 unavailable=1"},
		"on delete":          {dump: dump(kind, 2), change: applied(kind, second, "updateStrategy: {type: OnDelete}"), warning: "OnDelete"},
		"fewer replicas":     {dump: dump(kind, 3), change: applied(kind, first, "replicas: 1"), steps: "-web-2 -web-1"},
		"first ordinal":      {change: applied(kind, first, "replicas: 2, ordinals: {start: 5}"), steps: "+web-5 +web-6"},
		"a name is taken":    {dump: object("v1", "Pod", "name: web-0", "spec: {containers: ["+first+"]}"), change: applied(kind, first, ""), steps: "+web-1"},
		"status names the revision": {
			dump:  strings.Replace(dump(kind, 2), "replicas: 2}", "replicas: 2}, status: {updateRevision: b}", 1) + pod(kind, "b", first, 1),
			steps: "-web-0 +web-0", rollout: "Complete old=0 new=2 unavailable=1"},
	})
}

func TestDaemonSet(t *testing.T) {
	const kind = "DaemonSet"
	narrowed := strings.Replace(applied(kind, first, ""), "containers:", "nodeSelector: {index: '0'}, containers:", 1)
	runCases(t, map[string]runCase{
		"one at a time": {dump: dump(kind, 2), change: applied(kind, second, ""),
			steps: "-web-a-0 +web-0 | -web-a-1 +web-1", rollout: "Complete old=0 new=2 unavailable=1"},
		"fits nowhere": {dump: dump(kind, 3), change: applied(kind, huge, "updateStrategy: {rollingUpdate: {maxUnavailable: 50%}}"),
			steps: "-web-a-0 -web-a-1 +web-0 +web-1", rollout: "Stuck old=1 new=2 unavailable=2"},
		"surge": {dump: dump(kind, 2), change: applied(kind, second, "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"),
			steps: "+web-0 | -web-a-0 +web-1 | -web-a-1", rollout: "Complete old=0 new=2 unavailable=0"},
		"fewer nodes match":       {dump: dump(kind, 2), change: narrowed, steps: "-web-a-1 -web-a-0 +web-0", rollout: "Complete old=0 new=1 unavailable=1"},
		"on delete":               {dump: dump(kind, 2), change: applied(kind, second, "updateStrategy: {type: OnDelete}"), warning: "OnDelete"},
		"described with nodes":    {dump: nodes(2) + applied(kind, first, "")},
		"from a later file":       {dump: nodes(2), change: applied(kind, first, ""), steps: "+web-0 +web-1"},
		"in one file with a dump": {dump: withMeta("uid: n0", nodes(2)) + applied(kind, first, ""), steps: "+web-0 +web-1"},
		"said not to be new":      {dump: nodes(2), change: withMeta("annotations: {scaleupsim/new: 'false'}", applied(kind, first, ""))},
		"dumped without its pods": {dump: nodes(2), change: served(kind, first, "")},
	})
}

func TestJob(t *testing.T) {
	succeeded := strings.Replace(pod("Job", "a", first, 0), "Running", "Succeeded", 1)
	done := nodes(1) + strings.Replace(served("Job", first, "completions: 1"), "spec: {", "status: {succeeded: 1}, spec: {", 1) + succeeded
	hook := func(annotation string) string {
		return withMeta("annotations: {"+annotation+"}", applied("Job", second, "completions: 1"))
	}
	runCases(t, map[string]runCase{
		"a Helm hook runs again":     {dump: done, change: hook("helm.sh/hook: 'pre-install,pre-upgrade'"), steps: "+web-0 | -web-0"},
		"so does Argo CD's":          {dump: done, change: hook("argocd.argoproj.io/hook: PreSync"), steps: "+web-0 | -web-0"},
		"and a changed install hook": {dump: done, change: hook("helm.sh/hook: post-install"), steps: "+web-0 | -web-0"},
		"but not that of a test":     {dump: done, change: hook("helm.sh/hook: test")},
		"nor that of a failure":      {dump: done, change: hook("argocd.argoproj.io/hook: SyncFail")},
		"remaining completions":      {dump: succeeded, change: applied("Job", first, "parallelism: 5, completions: 3"), steps: "+web-0 +web-1"},
		"work queue":                 {dump: succeeded, change: applied("Job", first, "parallelism: 5")},
		"suspended":                  {change: applied("Job", first, "suspend: true")},
		"never rolls":                {dump: nodes(2) + pods("Job", "a", first, 2), change: applied("Job", second, "parallelism: 2")},
	})
}
