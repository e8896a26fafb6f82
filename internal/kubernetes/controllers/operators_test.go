package controllers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
)

func TestARolloutAvoidsItsStablePods(t *testing.T) {
	const required = "strategy: {canary: {antiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}}}}"
	dump := nodes(1) + withMeta("uid: u", argo(first, required)) + ownedPods("ReplicaSet", "web-a", "a", "app: web, rollouts-pod-template-hash: a", 1)

	c := start(t, dump, argo(second, required))
	c.step()
	terms := kube.RequiredAntiAffinity(&c.pod("web-0").Spec)
	require.Len(t, terms, 1)
	assert.Equal(t, map[string]string{"rollouts-pod-template-hash": "a"}, terms[0].LabelSelector.MatchLabels)

	c = start(t, dump, argo(second, "strategy: {blueGreen: {antiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: {weight: 7}}}}"))
	c.step()
	assert.Empty(t, kube.RequiredAntiAffinity(&c.pod("web-0").Spec))
	assert.EqualValues(t, 7, c.pod("web-0").Spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution[0].Weight)

	c = start(t, dump, argo(first, "replicas: 2, "+required))
	c.step()
	assert.Nil(t, c.pod("web-0").Spec.Affinity, "more replicas of the stable revision avoid nothing")
}

func TestWhatRayAdds(t *testing.T) {
	c := start(t, object("ray.io/v1", "RayCluster", "name: web", "spec: {headGroupSpec: {"+template(first)+"}, workerGroupSpecs: [{groupName: cpu, replicas: 1, "+
		"labels: {tier: a}, template: {metadata: {labels: {app.kubernetes.io/name: own}}, spec: {hostNetwork: true, containers: [{name: ray}]}}}]}"))
	c.step()
	assert.Subset(t, c.pod("web-head-0").Labels, map[string]string{"ray.io/group": "headgroup", "ray.io/identifier": "web-head", "app.kubernetes.io/name": "kuberay"})
	worker := c.pod("web-cpu-0")
	assert.Subset(t, worker.Labels, map[string]string{"ray.io/group": "cpu", "ray.io/is-ray-node": "yes", "app.kubernetes.io/name": "own", "tier": "a"})
	requests := kube.Requests(worker)
	assert.Equal(t, "200m", requests.Cpu().String())
	assert.EqualValues(t, 8080, worker.Spec.Containers[0].Ports[0].HostPort)
}

func TestPrometheusFillsEachShard(t *testing.T) {
	const shard = "operator.prometheus.io/shard"
	running := ownedPods("StatefulSet", "prometheus-web", "p", "app.kubernetes.io/name: prometheus, app.kubernetes.io/instance: web, prometheus: web, "+shard+": '0'", 1)
	c := start(t, nodes(1)+running, object("monitoring.coreos.com/v1", "Prometheus", "name: web", "spec: {replicas: 2, shards: 2, version: v3.1.0}"))
	require.Equal(t, "+web-0 +web-1 +web-2", c.step())
	for i, want := range []string{"0", "1", "1"} {
		assert.Subset(t, c.pod(fmt.Sprint("web-", i)).Labels, map[string]string{shard: want, "app.kubernetes.io/version": "3.1.0"})
	}
}

func TestScaledJob(t *testing.T) {
	scaled := func(container string, least int) string {
		return object("keda.sh/v1alpha1", "ScaledJob", "name: s", fmt.Sprintf("spec: {minReplicaCount: %d, maxReplicaCount: 3, jobTargetRef: {%s}}", least, template(container)))
	}
	job := ownedBy("ScaledJob", "s", served("Job", first, ""))
	idle := nodes(1) + withMeta("uid: s", scaled(first, 1))
	busy := idle + job + pods("Job", "a", first, 1)
	for name, want := range map[string]struct{ dump, change, hpa, steps string }{
		"its minimum":     {change: scaled(first, 2), steps: "+s-0 +s-1"},
		"its maximum":     {dump: busy, hpa: "max", steps: "+s-0 +s-1"},
		"paused":          {dump: busy, change: withMeta("annotations: {autoscaling.keda.sh/paused: 'true'}", scaled(first, 2)), hpa: "max"},
		"a lower minimum": {dump: busy, change: scaled(first, 0)},
		"a finished Job":  {dump: idle + strings.Replace(job, "spec: {", "status: {conditions: [{type: Complete, status: 'True'}]}, spec: {", 1), steps: "+s-0"},
		"a new template":  {dump: busy, change: scaled(second, 1), steps: "-web-a-0 +s-0"},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := load(t, controllers.WhatIf{HPA: want.hpa}, want.dump, want.change)
			require.NoError(t, err)
			assert.Equal(t, want.steps, c.run())
			assert.Empty(t, c.incomplete)
		})
	}

	trials, err := start(t, scaled(huge, 0)).workloads.Trials(func(controllers.AskKey, controllers.Ask) bool { return true })
	require.NoError(t, err)
	assert.Len(t, trials, 1, "one that runs no Job today is tried")
}

func TestPostgresInstances(t *testing.T) {
	cluster := func(instances int) string {
		return object("postgresql.cnpg.io/v1", "Cluster", "name: db",
			fmt.Sprintf("spec: {instances: %d, storage: {size: 1Gi}, walStorage: {size: 1Gi, storageClass: fast}, affinity: {podAntiAffinityType: required}}", instances))
	}
	instance := ownedBy("Cluster", "db", object("v1", "Pod", "name: db-1, uid: p, labels: {cnpg.io/cluster: db, cnpg.io/podRole: instance}",
		"spec: {nodeName: n0, containers: [{name: postgres}], volumes: [{name: pgdata, persistentVolumeClaim: {claimName: db-1}}]}"))
	c := start(t, nodes(1)+withMeta("uid: u", cluster(1))+instance, cluster(2))
	require.Equal(t, "+db-instance-0", c.run())
	assert.Len(t, kube.RequiredAntiAffinity(&c.pod("db-instance-0").Spec), 1)
	assert.Len(t, c.PersistentVolumeClaims, 2)

	c.remove("db-1")
	require.Equal(t, "+db-instance-1", c.run())
	assert.True(t, kube.MountsClaim(&c.pod("db-instance-1").Spec, "db-1"), "an evicted instance keeps its volume")
}
