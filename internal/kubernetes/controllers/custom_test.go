package controllers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
)

func argo(container, spec string) string {
	return object("argoproj.io/v1alpha1", "Rollout", "name: web", "spec: {"+template(container)+", "+spec+"}")
}

func ray(container string, workers int) string {
	return object("ray.io/v1", "RayCluster", "name: web",
		fmt.Sprintf("spec: {headGroupSpec: {%s}, workerGroupSpecs: [{groupName: cpu, replicas: %d, %s}]}", template(first), workers, template(container)))
}

func ownedBy(kind, name, object string) string {
	return withMeta("ownerReferences: [{kind: "+kind+", name: "+name+", controller: true}]", object)
}

func ownedPods(kind, owner, name, labels string, count int) (text string) {
	for i := range count {
		text += ownedBy(kind, owner, object("v1", "Pod", fmt.Sprintf("name: %s%d, uid: p, labels: {%s}", name, i, labels), "spec: {nodeName: n0, containers: ["+first+"]}"))
	}
	return text
}

func TestOtherKinds(t *testing.T) {
	var (
		running  = func(object string) string { return nodes(1) + withMeta("uid: u", object) }
		argoPods = ownedPods("ReplicaSet", "web-a", "a", "app: web", 2)
		argoSet  = ownedBy("Rollout", "web", object("apps/v1", "ReplicaSet", "name: web-a, uid: r", "spec: {replicas: 2, "+template(first)+"}"))
		argoDump = running(argo(first, "replicas: 2")) + argoPods
		byRef    = object("argoproj.io/v1alpha1", "Rollout", "name: web", "spec: {replicas: 2, workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}}")
		rayPods  = ownedPods("RayCluster", "web", "h", "ray.io/cluster: web, ray.io/node-type: head", 1) +
			ownedPods("RayCluster", "web", "w", "ray.io/cluster: web, ray.io/node-type: worker, ray.io/group: cpu", 2)
		rayDump    = running(ray(first, 2)) + rayPods
		rayJob     = object("ray.io/v1", "RayJob", "name: job, uid: j", "spec: {rayClusterSpec: {headGroupSpec: {"+template(first)+"}}}")
		jobSet     = object("jobset.x-k8s.io/v1alpha2", "JobSet", "name: web", "spec: {replicatedJobs: [{name: a, replicas: 2, template: {spec: {"+template(first)+"}}}]}")
		doneJob    = ownedBy("JobSet", "web", object("batch/v1", "Job", "name: web-a-0, uid: j", "spec: {"+template(first)+"}, status: {succeeded: 1}"))
		doneSet    = running(strings.Replace(jobSet, "spec: {", "status: {conditions: [{type: Completed, status: 'True'}]}, spec: {", 1))
		autoscaled = func(workers int) string {
			return strings.Replace(ray(first, workers), "spec: {", "spec: {enableInTreeAutoscaling: true, ", 1)
		}
		trainer = func(workers int) string {
			return object("example.com/v1", "Trainer", "name: web", fmt.Sprintf("spec: {workers: %d, %s}", workers, template(first)))
		}
		row = object("scaleupsim/v1", "WorkloadKind", "name: trainers.example.com",
			"spec: {group: example.com, kind: Trainer, scale: spec.workers, podSets: [{template: spec.template}]}")
		hpa = object("autoscaling/v2", "HorizontalPodAutoscaler", "name: h", "spec: {scaleTargetRef: {kind: Rollout, name: web}, minReplicas: 3, maxReplicas: 9}")
	)
	for name, c := range map[string]struct{ dump, change, steps, incomplete string }{
		"new":                            {"", ray(first, 2), "+web-head-0 +web-cpu-0 +web-cpu-1", ""},
		"running":                        {rayDump, ray(first, 2), "", ""},
		"pods without labels":            {running(ray(first, 2)) + ownedPods("RayCluster", "web", "p", "", 3), "", "", ""},
		"more replicas":                  {rayDump, ray(first, 3), "+web-cpu-0", ""},
		"fewer replicas":                 {rayDump, ray(first, 1), "-w1", ""},
		"cannot roll":                    {rayDump, ray(second, 2), "", "RayCluster default/web has a changed pod template"},
		"only its pods are given":        {nodes(1) + rayPods, ray(second, 2), "", "has a changed pod template"},
		"made by another":                {ownedBy("RayJob", "job", strings.TrimPrefix(rayDump, nodes(1))) + nodes(1) + rayJob, "", "", ""},
		"labels from its status":         {nodes(1) + strings.Replace(rayJob, "spec: {", "status: {rayClusterName: web}, spec: {", 1) + rayPods, strings.Replace(rayJob, ", uid: j", "", 1), "+job-submitter-0", ""},
		"a finished Job":                 {running(jobSet) + doneJob, "", "+web-a-0", ""},
		"queued":                         {"", strings.Replace(withMeta("labels: {kueue.x-k8s.io/queue-name: q}", jobSet), "spec: {", "spec: {suspend: true, ", 1), "", "Kueue"},
		"with its ReplicaSet":            {argoDump + argoSet, argo(first, "replicas: 3"), "+web-0", ""},
		"without its ReplicaSet":         {argoDump, argo(first, ""), "", ""},
		"an HPA":                         {argoDump + argoSet, hpa, "+web-0", ""},
		"canary":                         {argoDump + argoSet, argo(second, ""), "+web-0 | -a1 +web-1 | -a0", ""},
		"blue-green":                     {argoDump, argo(second, "strategy: {blueGreen: {}}"), "+web-0 +web-1 | -a1 -a0", ""},
		"blue-green, fewer replicas":     {argoDump, argo(second, "replicas: 1, strategy: {blueGreen: {}}"), "-a1 +web-0 | -a0", ""},
		"blue-green, more replicas":      {argoDump, argo(second, "replicas: 3, strategy: {blueGreen: {}}"), "+web-0 +web-1 +web-2 +web-3 | -web-0 -a1 -a0", ""},
		"fewer workers, autoscaled":      {running(autoscaled(2)) + rayPods, autoscaled(1), "", ""},
		"more workers, autoscaled":       {running(autoscaled(2)) + rayPods, autoscaled(3), "+web-cpu-0", ""},
		"suspended, autoscaled":          {running(autoscaled(2)) + rayPods, strings.Replace(autoscaled(2), "spec: {", "spec: {suspend: true, ", 1), "-h0 -w1 -w0", ""},
		"placed elsewhere than its pods": {nodes(1) + argoPods + argoSet, withSpec("nodeSelector: {a: b}", argo(first, "")), "+web-0 | -a1 +web-1 | -a0", ""},
		"placed as its pods are":         {nodes(1) + argoPods + argoSet, argo(first, ""), "", ""},
		"finished and changed":           {doneSet, strings.Replace(jobSet, first, second, 1), "", "has finished in the cluster"},
		"finished and unchanged":         {doneSet, jobSet, "", ""},
		"workloadRef":                    {"", byRef + applied("Deployment", first, "replicas: 0"), "+web-0 +web-1", ""},
		"workloadRef that runs":          {running(byRef) + served("Deployment", first, "replicas: 0") + argoPods, "", "", ""},
		"workloadRef that changes":       {running(byRef) + served("Deployment", first, "replicas: 0") + argoPods, applied("Deployment", second, ""), "+web-0 | -a1 +web-1 | -a0", ""},
		"workloadRef to nothing":         {"", byRef, "", "Deployment web, which is not in the input"},
		"described afterwards":           {trainer(2), row, "+web-0 +web-1", ""},
		"a claim is no pod":              {"", object("example.com/v1", "Disk", "name: d", "spec: {resources: {requests: {storage: 1Gi}}}"), "", ""},
		"nor is an earlier version":      {"", object("apps/v1", "ControllerRevision", "name: d", "data: {"+template(first)+"}"), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := start(t, c.dump, c.change)
			assert.Equal(t, c.steps, cluster.run())
			incomplete := strings.Join(cluster.incomplete, "\n")
			assert.Contains(t, incomplete, c.incomplete)
			assert.Equal(t, c.incomplete == "", incomplete == "", incomplete)
		})
	}
}

func TestBlueGreenKeepsTheOldPodsUntilAllNewOnesRun(t *testing.T) {
	c := start(t, nodes(1)+withMeta("uid: u", argo(first, "replicas: 2"))+ownedPods("ReplicaSet", "web-a", "a", "app: web", 2), argo(second, "strategy: {blueGreen: {}}"))
	require.Equal(t, "+web-0 +web-1", c.step())
	c.bind(slices.Index(c.Pods, c.pod("web-0")))
	require.True(t, c.MarkReady(0))
	assert.Empty(t, c.step())
	assert.Equal(t, "Stuck old=2 new=2 unavailable=0", c.rollout())
}

func TestScaleReachesOtherKinds(t *testing.T) {
	sets := object("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "name: web",
		"spec: {leaderWorkerTemplate: {size: 2, "+strings.Replace(template(first), "template", "workerTemplate", 1)+"}}")
	for _, kind := range []string{"lws", "LeaderWorkerSet", "leaderworkersets.leaderworkerset.x-k8s.io"} {
		c, err := load(t, controllers.WhatIf{Scale: []controllers.Scale{{Kind: kind, Name: "web", Replicas: 2}}}, sets)
		require.NoError(t, err)
		assert.Equal(t, "+web-leader-0 +web-leader-1 +web-worker-0 +web-worker-1", c.step())
	}
	_, err := load(t, controllers.WhatIf{Scale: []controllers.Scale{{Kind: "raycluster", Name: "web"}}}, ray(first, 1))
	assert.ErrorContains(t, err, "that has a scale")
}
