package verdict_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

const mountsData = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"

func storageClass(mode string) string {
	return dumped(object("storage.k8s.io/v1", "StorageClass", "ssd", "provisioner: p, volumeBindingMode: "+mode))
}

func claimSpec(class, access string) string {
	return "spec: {storageClassName: " + class + ", accessModes: [" + access + "], resources: {requests: {storage: 1Gi}}}"
}

func claim(access string) string {
	return object("v1", "PersistentVolumeClaim", "data", claimSpec("ssd", access))
}

func quota(hard string) string { return object("v1", "ResourceQuota", "q", "spec: {hard: {"+hard+"}}") }

func marked(metadata, object string) string {
	return strings.Replace(object, "metadata: {", "metadata: {"+metadata+", ", 1)
}

func job(cpu string) string {
	return object("batch/v1", "Job", "migrate", "spec: {"+template("migrate", cpu, "restartPolicy: Never")+"}")
}

func TestWhatAnAPIServerOrAKubeletRefuses(t *testing.T) {
	selecting := func(selector string) string { return with("selector: {"+selector+"}", deployment("api", 0, "1", "")) }
	byLabel := selecting("matchLabels: {app: api}")
	stateful := func(size string) string {
		claims := "volumeClaimTemplates: [{metadata: {name: d}, " + strings.Replace(claimSpec("ssd", "ReadWriteOnce"), "1Gi", size, 1) + "}]"
		return object("apps/v1", "StatefulSet", "db", "spec: {replicas: 0, "+claims+", "+template("db", "1", "")+"}")
	}
	hook := func(moments, cpu string) string {
		return marked("annotations: {helm.sh/hook: '"+moments+"'}", job(cpu))
	}
	force := func(object string) string {
		return marked("annotations: {kustomize.toolkit.fluxcd.io/force: enabled}", object)
	}
	finished := strings.TrimSuffix(dumped(job("9")), "}") + ", status: {conditions: [{type: Complete, status: 'True'}]}}"
	const ofJob = "ownerReferences: [{apiVersion: batch/v1, kind: Job, name: migrate, uid: u, controller: true}]"
	runningJobPod := in.Pod("migrate-x", "1", "uid: x, "+ofJob, "nodeName: n1")
	stuckJobPod := in.Pod("migrate-x", "9", "uid: x, "+ofJob, "")
	defaultLimit := object("v1", "LimitRange", "l", "spec: {limits: [{type: Container, default: {cpu: 500m}}]}")
	checkWhole(t, map[string]wholeCase{
		"the same selector":                         {cluster(2, dumped(byLabel)), byLabel, "Pass"},
		"another selector":                          {cluster(2, dumped(byLabel)), selecting("matchExpressions: [{key: app, operator: Exists}]"), "Fail ChangeRefused(api)"},
		"the same claim template":                   {cluster(2, dumped(stateful("1Gi"))), stateful("1024Mi"), "Pass"},
		"a larger claim template":                   {cluster(2, dumped(stateful("1Gi"))), stateful("2Gi"), "Fail ChangeRefused(db)"},
		"another Job template":                      {cluster(2, dumped(job("1"))), job("2"), "Fail ChangeRefused(migrate)"},
		"one that Flux forces":                      {cluster(2, dumped(job("1"))), force(job("2")), "Pass"},
		"an install hook that ran":                  {cluster(2, dumped(job("1"))), hook("post-install", "1"), "Pass"},
		"one that is changed since":                 {cluster(2, dumped(job("1"))), hook("post-install", "9"), "Fail Unschedulable(migrate)"},
		"a forced Job whose last run goes on":       {cluster(2, dumped(job("1")), runningJobPod), force(job("9")), "Fail Unschedulable(migrate)"},
		"a forced Job with more completions":        {cluster(2, dumped(job("1"))), force(with("completions: 2", job("1"))), "Pass"},
		"a Pod of an installation that is over":     {cluster(2, in.Pod("p", "1", "uid: p", "nodeName: n1")), in.Pod("p", "1", "annotations: {helm.sh/hook: post-install}", ""), "Pass"},
		"one that is changed":                       {cluster(2, in.Pod("p", "1", "uid: p", "nodeName: n1")), in.Pod("p", "9", "annotations: {helm.sh/hook: post-install}", ""), "Fail Unschedulable(p)"},
		"an install hook's last run keeps its room": {cluster(2, dumped(job("1")), runningJobPod), join(hook("post-install", "0"), deployment("api", 2, "3", "")), "Fail Unschedulable(api)"},
		"a forced Job's does not":                   {cluster(2, dumped(job("1")), runningJobPod), join(force(job("0")), deployment("api", 2, "3", "")), "Pass"},
		"a stuck install hook is repaired":          {cluster(2, dumped(job("9")), stuckJobPod), hook("post-install", "1"), "Pass"},
		"a forced Job becomes Indexed":              {cluster(2, dumped(job("1"))), force(with("completionMode: Indexed, completions: 2, parallelism: 2", job("1"))), "Pass"},
		"a finished Job that Flux forces":           {cluster(2, finished), force(job("9")), "Pass"},
		"a selector that Flux forces":               {cluster(2, dumped(byLabel)), force(selecting("matchExpressions: [{key: app, operator: Exists}]")), "Unknown NotSimulated(api)"},
		"a default limit below the request":         {cluster(2, defaultLimit), small, "Fail NotCreated(api)"},
		"a Pod that its node does not match":        {cluster(2), in.Pod("p", "1", "", "nodeName: n1, nodeSelector: {a: b}"), "Fail NoRoom(p)"},
		"one that has not":                          {cluster(2), hook("post-install", "9"), "Fail Unschedulable(migrate)"},
		"a hook for a test":                         {cluster(2), hook("test", "9"), "Pass"},
		"a Pod within the quota":                    {cluster(2, quota("pods: 3")), in.Pod("p", "1", "", ""), "Pass"},
		"a Pod over the quota":                      {cluster(2, quota("pods: 2")), in.Pod("p", "1", "", ""), "Fail OverQuota(p)"},
		"a Pod that fits its node":                  {cluster(2), in.Pod("p", "3", "", "nodeName: n1"), "Pass"},
		"a Pod that does not":                       {cluster(2), in.Pod("p", "4", "", "nodeName: n1"), "Fail NoRoom(p)"},
		"a typo beside the word uid":                {cluster(2), deployment("api", 1, "1", "nodeSelecter: {a: uid}"), "Unknown InvalidManifest(api)"},
	})
}

func TestVolumesAndNamespacesOfNewPods(t *testing.T) {
	late := storageClass("WaitForFirstConsumer")
	mounting := func(replicas int) string { return deployment("api", replicas, "1", mountsData) }
	namespace := object("v1", "Namespace", "default", "spec: {}")
	injected := marked("labels: {istio-injection: enabled}", namespace)
	otherClaim := dumped(object("v1", "PersistentVolumeClaim", "other", claimSpec("ssd", "ReadWriteOnce")))
	checkWhole(t, map[string]wholeCase{
		"a claim of one pod":              {cluster(2, late), join(claim("ReadWriteOnce"), mounting(1)), "Pass"},
		"one that two pods cannot share":  {cluster(2, late), join(claim("ReadWriteOnce"), mounting(2)), "Fail NotStarted(api) PodsMayNotStart(api)"},
		"one that they can":               {cluster(2, late), join(claim("ReadWriteMany"), mounting(2)), "Pass"},
		"one that is provisioned at once": {cluster(2, storageClass("Immediate")), join(claim("ReadWriteMany"), mounting(1)), "Pass"},
		"one that never was":              {cluster(2, storageClass("Immediate"), dumped(claim("ReadWriteMany"))), mounting(1), "Fail Unschedulable(api)"},
		"none, beside Karpenter":          {cluster(2, karpenter, otherClaim), mounting(1), "Fail Unschedulable(api)"},
		"injection turned off":            {cluster(2, dumped(namespace)), join(marked("labels: {istio-injection: disabled}", namespace), small), "Pass"},
		"injection, as before":            {cluster(2, dumped(injected)), join(injected, small), "Pass"},
		"injection, and no new pod":       {cluster(2, dumped(namespace)), injected, "Pass"},
		"injection, and a new CronJob":    {cluster(2, dumped(namespace)), join(injected, cronJob("1", "")), "Unknown NotSimulatedForNewPods(nightly)"},
		"injection, and a new pod":        {cluster(2, dumped(namespace)), join(injected, small), "Unknown NotSimulatedForNewPods(api)"},
	})
}

func TestTrialsOfWhatComesLater(t *testing.T) {
	daemonSet := func(cpu, pool string) string {
		return object("apps/v1", "DaemonSet", "agent", "spec: {"+template("agent", cpu, "nodeSelector: {pool: "+pool+"}")+"}")
	}
	big := in.Group("big", "16", "maxSize: 3")
	low := dumped(object("scheduling.k8s.io/v1", "PriorityClass", "low", "value: -100"))
	scratch := func(class string) string {
		return cronJob("1", "volumes: [{name: v, ephemeral: {volumeClaimTemplate: {"+claimSpec(class, "ReadWriteOnce")+"}}}]")
	}
	late := storageClass("WaitForFirstConsumer")
	checkWhole(t, map[string]wholeCase{
		"a DaemonSet for an empty group": {cluster(2, big), daemonSet("9", "big"), "Pass"},
		"too large for it":               {cluster(2, big), daemonSet("20", "big"), "Fail TemplateCannotRun(agent)"},
		"for no group":                   {cluster(2, big), daemonSet("20", "none"), "Pass"},
		"a group would grow for it":      {cluster(2, big, low), cronJob("9", ""), "Pass"},
		"but not for an expendable one":  {cluster(2, big, low), cronJob("9", "priorityClassName: low"), "Fail TemplateCannotRun(nightly)"},
		"its volume's class exists":      {cluster(2, late), scratch("ssd"), "Pass"},
		"its volume's class is mistyped": {cluster(2, late), scratch("sdd"), "Fail TemplateCannotRun(nightly)"},
	})
}

func TestWhatAChangeDoesToItsNeighbours(t *testing.T) {
	web := deployment("web", 2, "1", "")
	nightly := cronJob("9", "")
	namespace := object("v1", "Namespace", "default", "spec: {}")
	agent := object("apps/v1", "DaemonSet", "agent", "spec: {"+template("agent", "9", "nodeSelector: {pool: big}")+"}")
	group := func(cpu string) string { return in.Group("big", cpu, "maxSize: 3") }
	limitRange := func(most string) string {
		return object("v1", "LimitRange", "l", "spec: {limits: [{type: Container, max: {cpu: "+most+"}, default: {cpu: 100m}}]}")
	}
	limited := strings.ReplaceAll(cluster(2), "requests: {", "limits: {cpu: 1}, requests: {")
	full := cluster(2, running("old", "3", "", "n1", "n2"))
	old := deployment("old", 2, "3", "")
	volumes := cluster(2, storageClass("WaitForFirstConsumer"), dumped(claim("ReadWriteOnce")))
	mounting := deployment("api", 1, "1", mountsData)
	recreated := func(name string, replicas int) string {
		return with("strategy: {type: Recreate}", deployment(name, replicas, "1", ""))
	}
	release := func(replicas string) string {
		return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", "spec: {values: {replicas: "+replicas+"}}")
	}
	applied := marked(`annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"values":{"replicas":1}}}'}`, release("1"))
	defaulted := cluster(2, dumped(with("timeout: 5m", applied)))
	unreadable := func(replicas string) string { return marked("labels: {v: 2}", release(replicas)) }
	for name, c := range map[string]struct{ dump, before, after, want string }{
		"a CronJob's group shrinks, and still holds it": {cluster(2), join(nightly, group("16")), join(nightly, group("12")), "Pass"},
		"it no longer does":                             {cluster(2), join(nightly, group("16")), join(nightly, group("6")), "Fail TemplateCannotRun(nightly)"},
		"it never did":                                  {cluster(2), join(nightly, group("7")), join(nightly, group("6")), "Pass"},
		"a LimitRange that running pods are within":     {limited, "", limitRange("2"), "Pass"},
		"one that they are outside":                     {limited, "", limitRange("500m"), "Fail TemplateCannotRun(web)"},
		"a CronJob beside a stuck namesake":             {cluster(2, running("nightly", "9", "", "")), cronJob("1", ""), bumped(cronJob("1", "")), "Pass"},
		"a renamed workload gets its own room":          {full, old, deployment("new", 2, "3", ""), "Pass"},
		"it would not fit there either":                 {full, old, deployment("new", 2, "9", ""), "Fail Unschedulable(new)"},
		"what is removed frees too little":              {cluster(2, running("tiny", "10m", "", "n1")), deployment("tiny", 1, "10m", ""), needsNode, "Fail Unschedulable(api)"},
		"a group shrinks below its DaemonSet":           {cluster(2), join(agent, group("16")), join(agent, group("6")), "Fail TemplateCannotRun(agent)"},
		"a CronJob's namesake keeps its pods":           {cluster(2, running("nightly", "3", "", "n1", "n2"), dumped(cronJob("1", ""))), cronJob("1", ""), deployment("api", 1, "3", ""), "Fail Unschedulable(api)"},
		"a CronJob's namespace gets a selector":         {cluster(2, dumped(namespace), dumped(cronJob("1", ""))), "", marked("annotations: {scheduler.alpha.kubernetes.io/node-selector: a=b}", namespace), "Unknown AdmissionUnknown(nightly) AdmissionUnknown(web)"},
		"a workload changes its kind":                   {full, old, strings.Replace(old, "Deployment", "ReplicaSet", 1), "Pass"},
		"a workload is only removed":                    {join(full, running("stuck", "3", "", "")), join(old, web), web, "Pass"},
		"a claim is removed, and still mounted":         {volumes, join(claim("ReadWriteOnce"), mounting), mounting, "Fail Unschedulable(api) StillNeeded(api)"},
		"the only workload is recreated":                {cluster(2), web, bumped(recreated("web", 2)), "Pass"},
		"a quota was short already":                     {cluster(2, quota("pods: 2")), recreated("web", 3), bumped(recreated("web", 3)), "Pass"},
		"an object that the server has defaulted":       {defaulted, "", release("1"), "Pass"},
		"and that is changed":                           {defaulted, "", release("2"), "Unknown UnknownKind(shop)"},
		"an object that cannot be read is changed":      {cluster(2), unreadable("1"), unreadable("2"), "Unknown InvalidManifest(shop)"},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := sides(t, c.dump, c.before, c.after)
			status, err := verdict.OfChange(t.Context(), before, after, verdict.Gates{})
			require.NoError(t, err)
			assert.Equal(t, c.want, brief(status))
		})
	}
}

func TestAStatefulSetWaitsForEveryEarlierPod(t *testing.T) {
	set := func(replicas string) string {
		return object("apps/v1", "StatefulSet", "db", "spec: {replicas: "+replicas+", "+template("db", "100m", "")+"}")
	}
	pod := func(name, ready string) string {
		metadata := "uid: " + name + ", labels: {app: db}, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: u, controller: true}]"
		text := withImage("v1", in.Pod(name, "100m", metadata, "nodeName: n1"))
		return strings.TrimSuffix(text, "}") + ", status: {phase: Running, conditions: [{type: Ready, status: '" + ready + "'}]}}"
	}
	dump := func(first, second string) string {
		return cluster(2, dumped(set("2")), pod("db-0", first), pod("db-1", second))
	}
	checkWhole(t, map[string]wholeCase{
		"all are ready":     {dump("True", "True"), set("3"), "Pass"},
		"the first is not":  {dump("False", "True"), set("3"), "Unknown PodsMayNotStart(db)"},
		"the second is not": {dump("True", "False"), set("3"), "Unknown PodsMayNotStart(db)"},
	})
}
