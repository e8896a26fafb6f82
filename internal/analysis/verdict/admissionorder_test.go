package verdict_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestHooksCountsAndJobs(t *testing.T) {
	early := func(object string) string { return marked("annotations: {helm.sh/hook: pre-upgrade}", object) }
	argo := func(phases, object string) string {
		return marked("annotations: {argocd.argoproj.io/hook: '"+phases+"'}", object)
	}
	installed := func(more, object string) string {
		return marked("annotations: {helm.sh/hook: 'post-install,pre-upgrade', "+more+"}", object)
	}
	task := func(cpu, spec string) string {
		return object("batch/v1", "Job", "task", "spec: {"+template("task", cpu, "restartPolicy: Never, "+spec)+"}")
	}
	pod := func(name, spec string) string { return withImage("v1", in.Pod(name, "1", "", spec)) }
	account := func(name string) string { return object("v1", "ServiceAccount", name, "secrets: []") }
	class := func(name string) string { return object("scheduling.k8s.io/v1", "PriorityClass", name, "value: 1") }
	prometheus := func(spec string) string {
		return object("monitoring.coreos.com/v1", "Prometheus", "p", "spec: {"+spec+"}")
	}
	limited := func(hard string, more ...string) string { return cluster(2, append(more, dumped(quota(hard)))...) }
	reporting := func(hard, used string) string {
		return cluster(2, dumped(object("v1", "ResourceQuota", "q", "spec: {hard: {"+hard+"}}, status: {used: {"+used+"}}")))
	}

	api := deployment("api", 1, "1", "")
	accounts := cluster(2, dumped(account("default")))
	baseline := cluster(2, dumped(enforcing("baseline")))
	migrate := early(task("1", "serviceAccountName: app"))
	late := storageClass("WaitForFirstConsumer")
	finished := dumped(object("v1", "Pod", "done", "spec: {containers: [{name: c}]}, status: {phase: Succeeded}"))
	service := object("v1", "Service", "s", "spec: {ports: [{port: 80}]}")
	secret := object("v1", "Secret", "s", "data: {}")
	mountsSecret := "volumes: [{name: v, secret: {secretName: s}}]"
	smallClaims := dumped(object("v1", "LimitRange", "l", "spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 1Mi}}]}"))
	scratch := "volumes: [{name: v, ephemeral: {volumeClaimTemplate: {" + claimSpec("ssd", "ReadWriteOnce") + "}}}]"
	slow := cluster(3, in.Args("--node-boot-time=5m"))

	for name, c := range map[string]struct{ dump, change, want string }{
		"Pods that differ in security": {baseline, join(pod("p", ""), pod("q", "hostPID: true")), "Fail NotCreated(q)"},

		"a pre-hook before its account": {accounts, join(account("app"), migrate), "Fail NotCreated(task)"},
		"an account that is a hook too": {accounts, join(early(account("app")), migrate), "Pass"},
		"an account that is there":      {join(accounts, dumped(account("app"))), join(account("app"), migrate), "Pass"},
		"an account that may be there":  {cluster(2), join(account("app"), migrate), "Unknown AdmissionUnknown(task)"},
		"an account that is in use": {
			cluster(2, running("app", "1", "serviceAccountName: app", "n1")), join(account("app"), migrate), "Pass",
		},
		"a hook after a first install": {accounts, join(account("app"), installed("", task("1", "serviceAccountName: app"))), "Pass"},
		"one that Argo CD runs first": {
			accounts, join(account("app"), installed("argocd.argoproj.io/hook: PreSync", task("1", "serviceAccountName: app"))), "Fail NotCreated(task)",
		},
		"one that Argo CD runs last": {
			accounts, join(account("app"), installed("argocd.argoproj.io/hook: PostSync", task("1", "serviceAccountName: app"))), "Pass",
		},
		"a pre-hook before its Secret": {cluster(2), join(secret, early(task("1", mountsSecret))), "Unknown AdmissionUnknown(task)"},
		"a Secret that is a hook too":  {cluster(2), join(early(secret), early(task("1", mountsSecret))), "Pass"},
		"a pre-hook before its class":  {cluster(2, dumped(class("low"))), join(class("high"), early(task("1", "priorityClassName: high"))), "Fail NotCreated(task)"},
		"a pre-hook before its claim": {
			cluster(2, late, dumped(strings.Replace(claim("ReadWriteOnce"), "name: data", "name: old", 1))),
			join(claim("ReadWriteOnce"), early(task("1", "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"))), "Fail NotCreated(task)",
		},
		"a pre-hook before its quota": {limited("pods: 2"), join(quota("pods: 5"), early(task("1", ""))), "Fail NotCreated(task)"},
		"a quota that is a hook too":  {limited("pods: 2"), join(early(quota("pods: 5")), early(task("1", ""))), "Pass"},
		"hooks that take turns":       {limited("pods: 3"), join(early(pod("p", "")), argo("PostSync", pod("q", ""))), "Pass"},
		"a hook that no sync runs":    {cluster(2), argo("SyncFail, PostDelete", task("30", "")), "Pass"},
		"one that a sync runs too":    {cluster(2), argo("SyncFail,Sync", task("30", "")), "Fail Unschedulable(task)"},

		"a Terminating namespace": {cluster(2, dumped(defaultNamespace("deletionTimestamp: '2026-01-01T00:00:00Z'"))), api, "Fail ChangeRefused(api)"},

		"count/pods and a finished pod": {limited("count/pods: 3", finished), api, "Fail OverQuota(api)"},
		"pods and a finished pod":       {limited("pods: 3", finished), api, "Pass"},
		"a ReplicaSet past a count":     {reporting("count/replicasets.apps: 1", "count/replicasets.apps: 1"), bumped(deployment("web", 2, "1", "")), "Fail OverQuota(web)"},
		"scaling needs no ReplicaSet":   {reporting("count/replicasets.apps: 1", "count/replicasets.apps: 1"), deployment("web", 3, "1", ""), "Pass"},
		"a CronJob's Job past a count":  {limited("count/jobs.batch: 0", in.Args("--cronjobs")), cronJob("1", ""), "Fail OverQuota(nightly)"},
		"a Service past a count":        {reporting("services: 1", "services: 1"), service, "Unknown NotSimulated(s)"},
		"a Service within it":           {reporting("services: 2", "services: 1"), service, "Pass"},
		"a Secret past a count":         {reporting("count/secrets: 1", "count/secrets: 1"), secret, "Unknown NotSimulated(s)"},
		"a Secret that no quota counts": {limited("pods: 2"), secret, "Pass"},

		"an ephemeral claim above a range": {cluster(2, late, smallClaims), deployment("api", 1, "1", scratch), "Fail NotCreated(api)"},
		"that of a Pod":                    {cluster(2, late, smallClaims), pod("p", scratch), "Fail NotCreated(p)"},
		"that of a CronJob":                {cluster(2, late, smallClaims), cronJob("1", scratch), "Fail TemplateCannotRun(nightly)"},

		"another controller's Job": {cluster(2), with("managedBy: example.com/other", task("30", "")), "Unknown NotSimulated(task)"},
		"a node after a deadline":  {slow, with("activeDeadlineSeconds: 30", task("3500m", "")), "Fail PodsLost(task)"},
		"a node before it":         {slow, with("activeDeadlineSeconds: 900", task("3500m", "")), "Pass"},

		"an operator's host network": {baseline, prometheus("hostNetwork: true"), "Fail NotCreated(p)"},
		"an operator's account":      {accounts, prometheus("serviceAccountName: nope"), "Fail NotCreated(p)"},
	} {
		t.Run(name, func(t *testing.T) {
			for form, files := range map[string][]string{
				"files":         {c.dump, c.change},
				"captured":      {captured(t, c.dump, c.change)},
				"captured dump": {captured(t, c.dump), c.change},
			} {
				status, err := verdict.Of(t.Context(), simulate(t, files...), verdict.Gates{})
				require.NoError(t, err)
				assert.Equal(t, c.want, brief(status), form)
			}
		})
	}
}

func TestAQuotaBelowItsUse(t *testing.T) {
	for name, c := range map[string]struct{ hard, change, want string }{
		"lowered below it":       {"pods: 5", quota("pods: 1"), "Fail TemplateCannotRun(web)"},
		"lowered to it":          {"pods: 5", quota("pods: 2"), "Pass"},
		"lowered with the pods":  {"pods: 5", join(quota("pods: 1"), deployment("web", 1, "1", "")), "Pass"},
		"below it and unchanged": {"pods: 1", join(quota("pods: 1"), defaultNamespace("labels: {team: a}")), "Pass"},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := sides(t, cluster(2, dumped(quota(c.hard))), "", c.change)
			status, err := verdict.OfChange(t.Context(), before, after, verdict.Gates{})
			require.NoError(t, err)
			assert.Equal(t, c.want, brief(status))
		})
	}
}

func TestToolsPruneAfterTheyCreate(t *testing.T) {
	web := deployment("web", 2, "1", "")
	api := deployment("api", 1, "1", "")
	one := quota("count/deployments.apps: 1")
	two := quota("count/deployments.apps: 2")
	for name, c := range map[string]struct{ limit, after, want string }{
		"a workload for another":   {one, join(one, api), "Fail ChangeRefused(api)"},
		"with room for both":       {two, join(two, api), "Pass"},
		"a workload for the quota": {one, join(web, api), "Fail ChangeRefused(api)"},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := sides(t, cluster(2, dumped(c.limit)), join(c.limit, web), c.after)
			status, err := verdict.OfChange(t.Context(), before, after, verdict.Gates{})
			require.NoError(t, err)
			assert.Equal(t, c.want, brief(status))
		})
	}
}
