package run_test

import (
	"strings"
	"testing"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestLabelsThatControllersAdd(t *testing.T) {
	const index = "batch.kubernetes.io/job-completion-index"
	apart := func(term string) string {
		return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, " + term + "}]}}"
	}
	sameAs := func(key string) string {
		return apart("labelSelector: {matchLabels: {app: w}}, matchLabelKeys: [" + key + "]")
	}
	job := func(spec, status string) string {
		return `{apiVersion: batch/v1, kind: Job, metadata: {name: w}, spec: {completionMode: Indexed, completions: 9, parallelism: 3,
		  template: {metadata: {labels: {app: w}}, spec: ` + in.PodSpec("1", "restartPolicy: Never, "+spec) + `}}, status: {` + status + `}}`
	}
	avoiding := func(value string) string {
		return in.Deployment("other", "1", "500m", apart("labelSelector: {matchLabels: {"+index+": '"+value+"'}}"))
	}
	as := func(kind, deployment string) string {
		return strings.Replace(deployment, "apps/v1, kind: Deployment", kind, 1)
	}
	group := in.Group("g", "4", "maxSize: 9")
	completed := job("", "succeeded: 3, completedIndexes: '0,2-3'")
	for name, c := range map[string]releaseCase{
		"a Job's index":             {input: []string{group, job(sameAs(index), "")}, once: "g+1 stuck 0", atRest: "g+1 stuck 0"},
		"an index that is left":     {input: []string{group, completed, avoiding("5")}, once: "g+2 stuck 0"},
		"an index that is complete": {input: []string{group, completed, avoiding("2")}, once: "g+1 stuck 0"},
		"a StatefulSet's index": {
			input: []string{group, as("apps/v1, kind: StatefulSet", in.Deployment("w", "3", "1", sameAs("apps.kubernetes.io/pod-index")))},
			once:  "g+1 stuck 0", atRest: "g+1 stuck 0",
		},
		"a Rollout's hash": {
			input: []string{
				group, in.Node("old", "g", "", "", ""), in.Pod("p", "1", "labels: {app: w, rollouts-pod-template-hash: earlier}", "nodeName: old"),
				as("argoproj.io/v1alpha1, kind: Rollout", in.Deployment("w", "1", "1", sameAs("rollouts-pod-template-hash"))),
			},
			once: "stuck 0",
		},
	} {
		t.Run(name, c.check)
	}
}
