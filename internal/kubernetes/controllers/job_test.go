package controllers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"
)

// runningJob has three pods, with the indexes 0 to 2.
func runningJob(spec, status string) string {
	text := nodes(3) + strings.Replace(served("Job", first, spec), "spec: {", "status: {"+status+"}, spec: {", 1)
	for i := range 3 {
		text += strings.Replace(pod("Job", "a", first, i), "labels: {", fmt.Sprintf("labels: {%s: '%d', ", batchv1.JobCompletionIndexAnnotation, i), 1)
	}
	return text
}

func TestAJobIsResized(t *testing.T) {
	const indexed = "completionMode: Indexed, "
	three := runningJob("parallelism: 3, completions: 5", "")
	job := func(spec string) string { return applied("Job", first, spec) }
	runCases(t, map[string]runCase{
		"suspended":           {dump: three, change: job("parallelism: 3, completions: 5, suspend: true"), steps: "-web-a-2 -web-a-1 -web-a-0"},
		"lowered":             {dump: three, change: job("parallelism: 2, completions: 5"), steps: "-web-a-2"},
		"unready pods first":  {dump: three + unready(pod("Job", "a", first, 0)), change: job("parallelism: 2, completions: 5"), steps: "-web-a-0"},
		"raised":              {dump: three, change: job("parallelism: 9, completions: 5"), steps: "+web-0 +web-1"},
		"a work queue's end":  {dump: runningJob("parallelism: 3", "succeeded: 1"), change: job("parallelism: 1")},
		"another controller":  {dump: runningJob("managedBy: example.com/other", "")},
		"failed indexes":      {dump: runningJob(indexed+"parallelism: 7, completions: 7, backoffLimitPerIndex: 0", "failedIndexes: '3,5-6'"), steps: "+web-0"},
		"a lower limit":       {dump: runningJob("parallelism: 3", "failed: 2"), change: job("parallelism: 3, backoffLimit: 1"), steps: "-web-a-2 -web-a-1 -web-a-0"},
		"indexes are cut off": {dump: runningJob(indexed+"parallelism: 4, completions: 4", "succeeded: 1, completedIndexes: '3'"), change: job(indexed + "parallelism: 2, completions: 2"), steps: "-web-a-2"},
	})
}

func TestAJobLosesPods(t *testing.T) {
	const (
		indexed      = "completionMode: Indexed, completions: 3, "
		onDisruption = "onPodConditions: [{type: DisruptionTarget}]"
		stops        = "-web-a-2 -web-a-1"
	)
	policy := func(action, match string) string {
		return "podFailurePolicy: {rules: [{action: " + action + ", " + match + "}]}"
	}
	for name, want := range map[string]struct{ spec, status, steps, field string }{
		"within the limit":    {"backoffLimit: 1", "", "+web-0", ""},
		"past the limit":      {"backoffLimit: 0", "", stops, "backoffLimit"},
		"earlier failures":    {"", "failed: 6", stops, "backoffLimit"},
		"ignored":             {"backoffLimit: 0, " + policy("Ignore", onDisruption), "", "+web-0", ""},
		"fatal":               {policy("FailJob", onDisruption), "", stops, "podFailurePolicy"},
		"a fatal exit code":   {policy("FailJob", "onExitCodes: {operator: NotIn, values: [42]}"), "", stops, "podFailurePolicy"},
		"another exit code":   {policy("FailJob", "onExitCodes: {operator: In, values: [42]}"), "", "+web-0", ""},
		"an index is retried": {indexed + "backoffLimitPerIndex: 1", "", "+web-0", ""},
		"an index fails":      {indexed + "backoffLimitPerIndex: 0", "", "", "backoffLimitPerIndex"},
		"too many of those":   {indexed + "backoffLimitPerIndex: 0, maxFailedIndexes: 0", "", stops, "maxFailedIndexes"},
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, runningJob("parallelism: 3, "+want.spec, want.status))
			c.remove("web-a-0")
			assert.Equal(t, want.steps, c.run())
			field := ""
			for _, job := range c.FailedJobs() {
				field += job.Field
			}
			assert.Equal(t, want.field, field)
		})
	}
}

func TestAnIndexKeepsItsFailures(t *testing.T) {
	c := start(t, runningJob("completionMode: Indexed, parallelism: 3, completions: 4, backoffLimitPerIndex: 1", ""))
	for _, want := range []struct{ lost, made, index string }{{"web-a-1", "web-0", "1"}, {"web-0", "web-1", "3"}} {
		c.remove(want.lost)
		assert.Equal(t, "+"+want.made, c.run())
		assert.Equal(t, want.index, c.pod(want.made).Labels[batchv1.JobCompletionIndexAnnotation])
	}
	assert.Len(t, c.FailedJobs(), 1)
}

func TestHooks(t *testing.T) {
	hook := func(moments, object string) string {
		return withMeta("annotations: {helm.sh/hook: '"+moments+"'}", object)
	}
	job := applied("Job", first, "")
	api := strings.ReplaceAll(applied("Deployment", first, ""), "web", "api")
	running := dump("Deployment", 1)
	recreated := applied("Deployment", second, "strategy: {type: Recreate}")
	migrate := func(moments, container string) string {
		return hook(moments, strings.ReplaceAll(applied("Job", container, ""), "web", "migrate"))
	}
	runCases(t, map[string]runCase{
		"before the others":        {change: api + hook("pre-upgrade", job), steps: "+web-0 +api-0 | -web-0"},
		"after them":               {change: hook("post-install", job) + api, steps: "+api-0 +web-0 | -web-0"},
		"a rollout waits":          {dump: running, change: recreated + migrate("pre-upgrade", first), steps: "+migrate-0 | -migrate-0 -web-a-0 +web-0", rollout: "Complete old=0 new=1 unavailable=1"},
		"and frees no room for it": {dump: running, change: recreated + migrate("post-install,pre-upgrade", huge), steps: "+migrate-0", rollout: "Stuck old=1 new=0 unavailable=0"},
		"many completions":         {change: hook("pre-install", applied("Job", first, "completions: 1000000")), steps: "+web-0 | -web-0"},
		"one with no room":         {change: hook("pre-install", applied("Job", huge, "")), steps: "+web-0"},
		"a Pod":                    {change: hook("pre-install", object("v1", "Pod", "name: p", "spec: {containers: ["+first+"]}")), steps: "-p"},
		"a test's Deployment":      {change: hook("test", api) + job, steps: "+web-0"},
		"forced, and no hook":      {change: withMeta("annotations: {argocd.argoproj.io/sync-options: Force=true}", job), steps: "+web-0"},
	})
}
