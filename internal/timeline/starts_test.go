package timeline_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

const dumpTime = "2026-01-01T12:00:00Z"

// served is a pod of the dump, of the ReplicaSet web-HASH, on node n0.
func served(name, hash, status string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `, uid: ` + name + `, resourceVersion: "1", creationTimestamp: "2026-01-01T00:00:00Z",
	  labels: {app: web, pod-template-hash: ` + hash + `}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-` + hash + `, uid: rs, controller: true}]},
	  spec: ` + in.PodSpec("1", "nodeName: n0") + `, status: {` + status + `}}`
}

func readyAfter(seconds string) string {
	return `phase: Running, conditions: [{type: PodScheduled, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"},
	  {type: Ready, status: "True", lastTransitionTime: "2026-01-01T00:00:` + seconds + `Z"}]`
}

const crashing = `phase: Running, conditions: [{type: Ready, status: "False"}], containerStatuses: [{name: main, state: {waiting: {reason: CrashLoopBackOff}}}]`

func statefulSet(spec string) string {
	return `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 3, selector: {matchLabels: {app: db}}, ` + spec + `
	  template: {metadata: {labels: {app: db}}, spec: ` + in.PodSpec("1", "") + `}}}`
}

func overTime(t *testing.T, args string, documents ...string) *run.Outcome {
	t.Helper()
	cluster := []string{in.Args("--until-stable, --now=" + dumpTime + ", " + args), in.Group("g", "4", "maxSize: 1"), in.Node("n0", "g", "", "", "")}
	return in.Run(t, append(cluster, documents...)...)
}

func TestHowLongPodsTakeToStart(t *testing.T) {
	running := []string{served("web-a", "a", readyAfter("05")), served("web-b", "a", readyAfter("20")), served("web-c", "a", readyAfter("50"))}
	for name, c := range map[string]struct {
		args      string
		documents []string
		// lastBound is the tick in which the last pod got its node.
		lastBound time.Duration
	}{
		"no time by default":                {"", []string{statefulSet("")}, 0},
		"OrderedReady waits for each":       {"--pod-start-time=30s", []string{statefulSet("")}, time.Minute},
		"Parallel does not":                 {"--pod-start-time=30s", []string{statefulSet("podManagementPolicy: Parallel,")}, 0},
		"minReadySeconds comes on top":      {"--pod-start-time=30s", []string{statefulSet("minReadySeconds: 15,")}, 90 * time.Second},
		"pods start between two ticks":      {"--pod-start-time=2s", []string{statefulSet("")}, 10 * time.Second},
		"a rollout takes the dump's median": {"", append(running, in.Deployment("web", "3", "900m", "")), time.Minute},
		"the flag wins over the dump":       {"--pod-start-time=0s", append(running, in.Deployment("web", "3", "900m", "")), 0},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := overTime(t, c.args, c.documents...)
			assert.Equal(t, verdict.Pass, outcome.Status.State, outcome.Status.Reasons)
			assert.Equal(t, c.lastBound, outcome.Finished.History.Elapsed)
		})
	}
}

func TestPodsOfATemplateThatCrashes(t *testing.T) {
	for name, c := range map[string]struct {
		documents []string
		want      verdict.State
	}{
		"more of it crash too":       {[]string{served("web-a", "a", crashing), in.Deployment("web", "2", "1", "")}, verdict.Fail},
		"beside one that runs":       {[]string{served("web-a", "a", crashing), served("web-b", "a", readyAfter("00")), in.Deployment("web", "3", "1", "")}, verdict.Unknown},
		"a new template may mend it": {[]string{served("web-a", "a", crashing), in.Deployment("web", "2", "900m", "")}, verdict.Pass},
		"no more are made":           {[]string{served("web-a", "a", crashing)}, verdict.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			status := overTime(t, "", c.documents...).Status
			assert.Equal(t, c.want, status.State, status.Reasons)
		})
	}
}

func TestAPodWhoseSchedulerIsMissingIsNeverBoundAndBuysNoNode(t *testing.T) {
	outcome := overTime(t, "", served("web-a", "a", readyAfter("00")), in.Group("more", "4", "maxSize: 5"), in.Deployment("batch", "5", "1", "schedulerName: absent"))
	assert.Equal(t, verdict.Fail, outcome.Status.State)
	assert.Empty(t, outcome.PodsFitExistingNodes)
	assert.Empty(t, outcome.ScaleUps)
}

func TestAVolumeWhoseZoneIsChance(t *testing.T) {
	class := `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com}`
	claims := `volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],`
	set := strings.Replace(statefulSet(claims), "replicas: 3", "replicas: 1", 1)
	node := func(zone, spec string) string {
		return strings.Replace(in.Node(zone, "g", "", spec, ""), "labels: {", "labels: {topology.kubernetes.io/zone: "+zone+", ", 1)
	}
	states := func(specOfB string) sets.Set[verdict.State] {
		seen := sets.New[verdict.State]()
		for _, seed := range []string{"0", "1"} {
			seen.Insert(in.Run(t, in.Args("--until-stable, --seed="+seed), in.Group("g", "4", "maxSize: 2"), node("a", ""), node("b", specOfB), class, set).Status.State)
		}
		return seen
	}
	assert.Equal(t, sets.New(verdict.Pass), states(""))
	assert.Equal(t, sets.New(verdict.Unknown, verdict.Fail), states("taints: [{key: closed, effect: NoSchedule}]"))
}

// replica is a pod of the StatefulSet db in the dump.
func replica(ordinal, node, status string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: db-` + ordinal + `, labels: {app: db},
	  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db, controller: true}]},
	  spec: ` + in.PodSpec("1", "nodeName: "+node) + `, status: {` + status + `}}`
}

func TestPodsThatWaitBehindAnother(t *testing.T) {
	for name, c := range map[string]struct {
		first string
		want  verdict.State
	}{
		"that is ready":                  {"phase: Running", verdict.Pass},
		"that crashes":                   {crashing, verdict.Fail},
		"that is unready with no reason": {`phase: Running, conditions: [{type: Ready, status: "False"}]`, verdict.Unknown},
	} {
		t.Run(name, func(t *testing.T) {
			pods := []string{replica("0", "n0", c.first), replica("1", "n0", "phase: Running"), replica("2", "n1", "phase: Running")}
			status := overTime(t, "--drain=pool=old", append(pods, in.Node("n1", "old", "", "", ""), statefulSet(""))...).Status
			assert.Equal(t, c.want, status.State, status.Reasons)
		})
	}
}

func TestADrainDoesNotFreeAPodFromAnUnreachableNode(t *testing.T) {
	pods := []string{replica("0", "n0", "phase: Running"), replica("1", "n0", "phase: Running"), replica("2", "n1", "phase: Running")}
	status := overTime(t, "--outage=pool=old, --drain=pool=old", append(pods, in.Node("n1", "old", "", "", ""), statefulSet(""))...).Status
	assert.Equal(t, verdict.Fail, status.State, status.Reasons)
}

// The figures are those of a real control plane.
func TestMoreReplicasAreSharedAmongTheRevisionsOfAStuckRollout(t *testing.T) {
	const strategy = "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}, selector:"
	deployment := func(replicas, cpu string) string {
		return strings.Replace(in.Deployment("web", replicas, cpu, ""), "selector:", strategy, 1)
	}
	documents := []string{strings.Replace(deployment("4", "100"), "name: web}", "name: web, uid: web}", 1)}
	for _, name := range []string{"web-a", "web-b", "web-c", "web-d"} {
		documents = append(documents, served(name, "a", readyAfter("00")))
	}
	stuck := strings.NewReplacer("nodeName: n0", "", "cpu: 1}", "cpu: 100}").Replace(served("web-e", "b", "phase: Pending"))

	outcome := overTime(t, "", append(documents, stuck, deployment("7", "100"))...)
	require.Len(t, outcome.Rollouts, 1)
	assert.Equal(t, 6, outcome.Rollouts[0].OldPods)
	assert.Equal(t, 2, outcome.Rollouts[0].NewPods)
}
