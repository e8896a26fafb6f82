package verdict_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/capture"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func defaultNamespace(metadata string) string {
	return marked(metadata, object("v1", "Namespace", "default", "spec: {}"))
}

func enforcing(level string) string {
	return defaultNamespace("labels: {pod-security.kubernetes.io/enforce: " + level + "}")
}

// hardened meets the restricted level.
func hardened(manifest string) string {
	return strings.Replace(manifest, "name: main,", "name: main, securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false, "+
		"capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}},", 1)
}

func captured(t *testing.T, files ...string) string {
	t.Helper()
	store := &objects.Store{}
	read(t, store, files...)
	prepared, err := run.Prepare(t.Context(), store, nil)
	require.NoError(t, err)
	var text bytes.Buffer
	require.NoError(t, capture.Write(t.Context(), &text, capture.YAML, &prepared.Scenario))
	return text.String()
}

func TestAdmission(t *testing.T) {
	api := func(spec string) string { return deployment("api", 1, "1", spec) }
	barePod := withImage("v1", in.Pod("p", "1", "", ""))
	restricted := cluster(2, dumped(enforcing("restricted")))
	baseline := cluster(2, dumped(enforcing("baseline")))
	account := func(name string) string { return object("v1", "ServiceAccount", name, "secrets: []") }
	accounts := cluster(2, dumped(account("default")))

	on := func(poolLabel string, more ...string) string {
		return cluster(2, append(more, node("n3", poolLabel+": g"))...)
	}
	const (
		aks = "kubernetes.azure.com/agentpool"
		eks = "eks.amazonaws.com/nodegroup"
		gke = "cloud.google.com/gke-nodepool"
	)
	selecting := func(selector string) string {
		return defaultNamespace("annotations: {scheduler.alpha.kubernetes.io/node-selector: " + selector + "}")
	}
	pinned := dumped(selecting("pool=g"))
	elsewhere := api("nodeSelector: {pool: other}")
	seenAtWork := join(in.Group("g", "4", "maxSize: 1"), node("n1", "gone: x"), dumped(selecting("gone=x")),
		dumped(deployment("web", 1, "1", "")), replica("web", 0, "1", "nodeSelector: {gone: x}", "n1"))
	whitelist := dumped(defaultNamespace(`annotations: {scheduler.alpha.kubernetes.io/tolerationsWhitelist: '[{"key": "a", "operator": "Exists"}]'}`))
	critical := api("priorityClassName: system-cluster-critical")
	forCritical := with("scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [system-cluster-critical]}]}", quota("pods: 1"))

	late := storageClass("WaitForFirstConsumer")
	stateful := object("apps/v1", "StatefulSet", "db",
		"spec: {replicas: 2, volumeClaimTemplates: [{metadata: {name: d}, "+claimSpec("ssd", "ReadWriteOnce")+"}], "+template("db", "1", "")+"}")
	scratch := api("volumes: [{name: v, ephemeral: {volumeClaimTemplate: {" + claimSpec("ssd", "ReadWriteOnce") + "}}}]")
	data := claim("ReadWriteOnce")
	withClaim := func(more string) string { return cluster(2, late, dumped(data), dumped(more)) }
	smallClaims := object("v1", "LimitRange", "l", "spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 1Mi}}]}")

	for name, c := range map[string]struct{ dump, change, want string }{
		"restricted":                {restricted, api(""), "Fail NotCreated(api)"},
		"restricted, and met":       {restricted, hardened(api("")), "Pass"},
		"restricted, and a rollout": {restricted, bumped(deployment("web", 2, "1", "")), "Fail RolloutStuck(web) NotCreated(web)"},
		"restricted, and a CronJob": {restricted, cronJob("1", ""), "Fail TemplateCannotRun(nightly)"},
		"restricted, and a Pod":     {restricted, barePod, "Fail NotCreated(p)"},
		"restricted, and its Pod":   {restricted, hardened(barePod), "Pass"},
		"restricted from now on":    {cluster(2), join(enforcing("restricted"), api("")), "Fail NotCreated(api)"},
		"baseline":                  {baseline, api(""), "Pass"},
		"baseline, and a hostPath":  {baseline, api("volumes: [{name: v, hostPath: {path: /secret}}]"), "Fail NotCreated(api)"},
		"a version before a check": {
			cluster(2, dumped(enforcing("restricted, pod-security.kubernetes.io/enforce-version: v1.7"))), api("securityContext: {runAsNonRoot: true}"), "Pass",
		},

		"a missing ServiceAccount":  {accounts, api("serviceAccountName: api"), "Fail NotCreated(api)"},
		"one that comes with it":    {accounts, join(account("api"), api("serviceAccountName: api")), "Pass"},
		"a dump that lists no such": {cluster(2), join(account("other"), api("serviceAccountName: api")), "Pass"},

		"a selector on AKS":            {on(aks, pinned), elsewhere, "Fail NotCreated(api)"},
		"a selector on EKS":            {on(eks, dumped(selecting("pool=other"))), api(""), "Pass"},
		"a selector that may be off":   {cluster(2, pinned), api(""), "Unknown AdmissionUnknown(api)"},
		"a selector that pods show":    {seenAtWork, api("nodeSelector: {gone: z}"), "Fail NotCreated(api)"},
		"a whitelist on AKS":           {on(aks, whitelist), api(""), "Fail NotCreated(api)"},
		"critical on GKE":              {on(gke, dumped(quota("pods: 9"))), critical, "Fail NotCreated(api)"},
		"critical with its quota":      {on(gke), join(forCritical, critical), "Pass"},
		"critical with no quota known": {on(gke), critical, "Unknown AdmissionUnknown(api)"},
		"critical elsewhere":           {cluster(2, dumped(quota("pods: 9"))), critical, "Pass"},

		"a Deployment within a count": {cluster(2, dumped(quota("count/deployments.apps: 2"))), api(""), "Pass"},
		"one past it":                 {cluster(2, dumped(quota("count/deployments.apps: 1"))), api(""), "Fail ChangeRefused(api)"},

		"claims within a quota":    {withClaim(quota("persistentvolumeclaims: 3")), stateful, "Pass"},
		"claims over it":           {withClaim(quota("persistentvolumeclaims: 2")), stateful, "Fail OverQuota(db)"},
		"storage of a class":       {withClaim(quota("ssd.storageclass.storage.k8s.io/requests.storage: 2Gi")), stateful, "Fail OverQuota(db)"},
		"an ephemeral volume":      {withClaim(quota("requests.storage: 1Gi")), scratch, "Fail OverQuota(api)"},
		"a claim that grows":       {withClaim(quota("requests.storage: 1Gi")), strings.Replace(data, "1Gi", "2Gi", 1), "Fail ChangeRefused(data)"},
		"a claim that stays":       {withClaim(quota("requests.storage: 1Mi")), data, "Pass"},
		"claims above a range":     {withClaim(smallClaims), stateful, "Fail NotCreated(db)"},
		"claims that are not seen": {cluster(2, late, dumped(quota("persistentvolumeclaims: 2"))), stateful, "Unknown AdmissionUnknown(db)"},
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
