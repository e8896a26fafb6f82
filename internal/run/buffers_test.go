package run_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestWhatABufferCopies(t *testing.T) {
	const (
		argo     = "argoproj.io"
		leaders  = "leaderworkerset.x-k8s.io"
		notReady = `conditions: [{type: ReadyForProvisioning, status: "False"}]`
	)
	template := func(cpu string) string { return "{spec: " + in.PodSpec(cpu, "") + "}" }
	web := func(version, kind, spec string) string {
		return "{apiVersion: " + version + ", kind: " + kind + ", metadata: {name: web}, spec: {" + spec + "}}"
	}
	rollout := func(spec string) string { return web(argo+"/v1alpha1", "Rollout", spec) }
	half := func(group, kind, status string) string {
		return in.Buffer("scalableRef: {apiGroup: "+group+", kind: "+kind+", name: web}, percentage: 50, replicas: 1", status)
	}
	replicaSet := func(name, replicas string) string {
		return `{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: ` + name + `, uid: ` + name + `, ownerReferences:
		  [{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web, uid: u, controller: true}]}, spec: {replicas: ` + replicas + `, template: ` + template("1") + `}}`
	}
	old := in.Pod("old", "1", "uid: p, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-b, uid: web-b, controller: true}]", "nodeName: one")
	for name, c := range map[string]struct {
		documents           []string
		pods                int
		cpu                 string
		warning, incomplete string
	}{
		"a Rollout": {documents: []string{rollout("replicas: 4, template: " + template("2")), half(argo, "Rollout", "")}, pods: 2, cpu: "2"},
		"a Rollout that rolls, with an empty ReplicaSet": {pods: 1, cpu: "2", documents: []string{
			in.Node("one", "g", "", "", ""), replicaSet("web-a", "0"), replicaSet("web-b", "1"), old, rollout("template: " + template("2")), half(argo, "Rollout", ""),
		}},
		"a Rollout without pods": {documents: []string{rollout("replicas: 0, template: " + template("2")), half(argo, "Rollout", "")}, warning: "has no pod to copy"},
		"a Rollout without its template": {incomplete: "copies the pod of Rollout web", documents: []string{
			rollout("workloadRef: {apiVersion: apps/v1, kind: Deployment, name: gone}"), half(argo, "Rollout", ""),
		}},
		"a LeaderWorkerSet's leader": {pods: 1, cpu: "1", documents: []string{
			web(leaders+"/v1", "LeaderWorkerSet", "leaderWorkerTemplate: {size: 2, leaderTemplate: "+template("1")+", workerTemplate: "+template("3")+"}"),
			half(leaders, "LeaderWorkerSet", ""),
		}},
		"a kind without a scale": {warning: "a RayCluster cannot be scaled", documents: []string{
			web("ray.io/v1", "RayCluster", "headGroupSpec: {template: "+template("1")+"}"), half("ray.io", "RayCluster", ""),
		}},
		"an unknown kind, by the status": {pods: 2, cpu: "4", incomplete: "Trainer web is new or changed", documents: []string{
			chunk, web("example.com/v1", "Trainer", "template: "+template("1")), half("example.com", "Trainer", readyStatus),
		}},
		"a workload that the input lacks":   {documents: []string{half("apps", "Deployment", "")}, incomplete: "copies the pod of Deployment web"},
		"a template that the input lacks":   {documents: []string{in.Buffer(ofChunk+"replicas: 2", readyStatus)}, incomplete: "copies the pod of PodTemplate chunk"},
		"a template that the cluster lacks": {documents: []string{in.Buffer(ofChunk+"replicas: 2", notReady)}, warning: "its PodTemplate chunk is not in the input"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := run.Prepare(t.Context(), in.Store(t, append(c.documents, general, in.Args(withBuffers))...), nil)
			require.NoError(t, err)
			require.Len(t, got.Source.BufferPods, c.pods)
			for _, pod := range got.Source.BufferPods {
				assert.Equal(t, c.cpu, pod.Spec.Containers[0].Resources.Requests.Cpu().String())
			}
			incomplete := strings.Join(got.Diagnostics.Incomplete(), "\n")
			assert.Contains(t, strings.Join(got.Diagnostics.Warnings(), "\n"), c.warning)
			assert.Contains(t, incomplete, c.incomplete)
			assert.Equal(t, c.incomplete == "", incomplete == "", incomplete)
		})
	}
}

func TestABufferKeepsItsStatusUnderTheSameManifest(t *testing.T) {
	for spec, pods := range map[string]int{"replicas: 2": 2, "replicas: 3": 0} {
		served := in.Buffer(ofChunk+"replicas: 2, provisioningStrategy: buffer.x-k8s.io/active-capacity", readyStatus)
		store := in.Store(t, in.Args("--capacity-buffer-pod-injection-enabled"), general, chunk, served)
		require.NoError(t, store.Read(t.Context(), manifest.FromBytes("change.yaml", []byte("---\n"+in.Buffer(ofChunk+spec, "")))))
		got, err := run.Prepare(t.Context(), store, nil)
		require.NoError(t, err)
		assert.Len(t, got.Source.BufferPods, pods, spec)
	}
}
