package timeline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

const (
	noon        = "'2026-01-01T12:00:00Z'"
	outageOfA   = "--outage=zone=a"
	unreachable = "conditions: [{type: Ready, status: Unknown}]"
)

// workload has one pod on each node. Its pods are of the image v1, whatever its template has.
func workload(kind, name, image, spec, podSpec string, nodes ...string) []string {
	containers := func(image string) string {
		return "containers: [{name: main, image: " + image + ", resources: {requests: {cpu: 1}}}], " + podSpec
	}
	replicas := fmt.Sprintf("replicas: %d, ", len(nodes))
	owner := fmt.Sprintf("{apiVersion: apps/v1, kind: %s, name: %s, uid: o, controller: true}", kind, name)
	hash := "controller-revision-hash: h"
	switch kind {
	case "Deployment":
		owner = fmt.Sprintf("{apiVersion: apps/v1, kind: ReplicaSet, name: %s-h, uid: o, controller: true}", name)
		hash = "pod-template-hash: h"
	case "DaemonSet":
		replicas = ""
	}

	object := func(uid, image string) string {
		return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s, %s}, spec: {%s selector: {matchLabels: {app: %[2]s}},
		  template: {metadata: {labels: {app: %[2]s}}, spec: {%[5]s}}, %[6]s}}`, kind, name, uid, replicas, containers(image), spec)
	}
	documents := []string{object("uid: "+name, "v1")}
	for i, node := range nodes {
		documents = append(documents, fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s-%d, uid: %[1]s-%[2]d, labels: {app: %[1]s, %[3]s},
		  ownerReferences: [%s]}, spec: {nodeName: %s, %s}}`, name, i, hash, owner, node, containers("v1")))
	}
	if image != "v1" {
		documents = append(documents, object("", image))
	}
	return documents
}

func web(podSpec string, nodes ...string) []string {
	return workload("Deployment", "web", "v1", "", podSpec, nodes...)
}

func nodeA(metadata, spec, status string) string {
	return in.Node("n1", "g, zone: a", metadata, spec, status)
}

// summary is the state, the kinds of its reasons, and when the last thing happened.
func summary(outcome *run.Outcome) string {
	parts := []string{string(outcome.Status.State)}
	for _, reason := range outcome.Status.Reasons {
		parts = append(parts, reason.Kind)
	}
	return strings.Join(parts, " ") + " at " + outcome.Finished.History.Elapsed.String()
}

func TestNodesThatFail(t *testing.T) {
	healthy := nodeA("", "", "")
	down := nodeA("", "", unreachable)
	tainted := nodeA("", "taints: [{key: k, effect: NoExecute}]", "")
	tolerates := func(more string) string { return "tolerations: [{operator: Exists, effect: NoExecute, " + more + "}]" }
	db := workload("StatefulSet", "db", "v1", "", "", "n1")
	agent := func(strategy string) []string {
		return workload("DaemonSet", "agent", "v2", "updateStrategy: {rollingUpdate: {"+strategy+"}}", "", "n1", "n2", "n3")
	}
	operated := in.Pod("p", "1", "ownerReferences: [{apiVersion: example.com/v1, kind: Database, name: d, uid: d, controller: true}]", "nodeName: n1")

	for name, c := range map[string]struct {
		args, node string
		documents  []string
		want       string
	}{
		"a taint that is not tolerated": {"", tainted, web("", "n1"), "Pass at 0s"},
		"a bare pod":                    {"", tainted, []string{in.Pod("p", "1", "", "nodeName: n1")}, "Fail PodsLost at 0s"},
		"tolerated for good":            {"", tainted, []string{in.Pod("p", "1", "", "nodeName: n1, "+tolerates(""))}, "Pass at 0s"},
		"tolerated for a minute":        {"", tainted, []string{in.Pod("p", "1", "", "nodeName: n1, "+tolerates("tolerationSeconds: 60"))}, "Fail PodsLost at 1m0s"},
		"tolerated beyond any clock":    {"--scale-down-enabled=false", tainted, web(tolerates("tolerationSeconds: 9223372036854775807"), "n1"), "Unknown NotAtRest at 0s"},
		"back on the same node for ever": {
			"--max-simulated-time=10m", tainted, web("nodeSelector: {zone: a}, "+tolerates("tolerationSeconds: 60"), "n1"), "Unknown NotAtRest at 10m0s",
		},
		"a DaemonSet's pod is not made again": {"", tainted, workload("DaemonSet", "agent", "v1", "", "", "n1")[1:], "Pass at 0s"},
		"the default toleration":              {"", down, web("", "n1"), "Pass at 5m0s"},
		"a taint that came earlier": {
			"", nodeA("", "taints: [{key: node.kubernetes.io/unreachable, effect: NoExecute, timeAdded: '2026-01-01T11:56:00Z'}]", unreachable),
			web("", "n1"), "Pass at 1m0s",
		},
		"a StatefulSet":                  {"", down, db, "Fail PodsStranded at 5m0s"},
		"a StatefulSet, out of service":  {"", nodeA("", "taints: [{key: node.kubernetes.io/out-of-service, effect: NoExecute}]", unreachable), db, "Pass at 0s"},
		"a StatefulSet, not ready":       {"", nodeA("", "", "conditions: [{type: Ready, status: 'False'}]"), db, "Pass at 5m0s"},
		"a StatefulSet in an outage":     {outageOfA, healthy, db, "Fail PodsStranded at 5m0s"},
		"a StatefulSet on a lost node":   {"--lose-nodes=zone=a", healthy, db, "Pass at 10s"},
		"an operator's pod":              {outageOfA, healthy, []string{operated}, "Unknown NodeFails at 5m0s"},
		"a pod that outlasts the outage": {outageOfA, healthy, web(tolerates(""), "n1"), "Fail PodsStranded at 0s"},
		"an outage of every node":        {"--outage=pool=g", healthy, web("", "n1"), "Fail PodsStranded at 0s"},
		"an outage in one loop":          {outageOfA + ", --until-stable=false", healthy, db, "Fail PodsStranded NodeFails at 0s"},
		"a dump in one loop":             {"--until-stable=false", down, web("", "n1"), "Unknown NodeFails at 0s"},
		"a young node counts as starting": {
			"", nodeA("creationTimestamp: "+noon, "", unreachable), []string{in.Pod("p", "4", "", ""), in.Pod("q", "4", "", ""), in.Pod("r", "4", "", "")},
			"Pass at 15m10s",
		},
		"a rolling update":                   {"", down, workload("Deployment", "web", "v2", "", "", "n1", "n2"), "Pass at 0s"},
		"Recreate waits for the old pod":     {"", down, workload("Deployment", "web", "v2", "strategy: {type: Recreate}", "", "n1"), "Fail RolloutStuck at 0s"},
		"a DaemonSet with one unavailable":   {"", down, agent("maxUnavailable: 1"), "Fail RolloutStuck at 0s"},
		"a DaemonSet with two unavailable":   {"", down, agent("maxUnavailable: 2"), "Pass at 0s"},
		"a budget counts its pods as absent": {outageOfA + ", --drain=zone=b", healthy, append(web("", "n1", "n2"), budget("minAvailable: 1", "")), "Pass at 5m0s"},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := []string{
				in.Args("--until-stable, --now=2026-01-01T12:00:00Z, " + c.args), in.Group("g", "4", "maxSize: 9"), c.node, zonedNode("n2", "b"), zonedNode("n3", "c"),
			}
			assert.Equal(t, c.want, summary(in.Run(t, append(cluster, c.documents...)...)))
		})
	}
}

func TestNothingIsEvictedFromASmallZoneThatIsMostlyDown(t *testing.T) {
	for nodes, want := range map[int]string{5: "Fail PodsStranded at 0s", 6: "Pass at 5m0s"} {
		documents := append(web("", "n0"), in.Args("--until-stable, "+outageOfA))
		for i := range nodes {
			documents = append(documents, zonedNode(fmt.Sprint("n", i), string("aaabbb"[i])))
		}
		assert.Equal(t, want, summary(in.Run(t, documents...)))
	}
}

func budget(spec, status string) string {
	return `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b, uid: b}, spec: {selector: {}, ` + spec + `}, status: {` + status + `}}`
}

func TestABudgetNeedsTheScaleOfItsPodsControllers(t *testing.T) {
	owned := func(apiVersion, kind, phase string) string {
		owner := fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: o, uid: o, controller: true}]", apiVersion, kind)
		return strings.TrimSuffix(in.Pod("p", "1", owner, "nodeName: n1"), "}") + ", status: {phase: " + phase + "}}"
	}
	custom := owned("example.com/v1", "Database", "Running")
	const failed = "conditions: [{type: DisruptionAllowed, status: 'False', reason: SyncFailed}]"
	const blocked = "Fail DrainBlocked at 0s"

	for name, c := range map[string]struct{ pod, budget, want string }{
		"a Job":                         {owned("batch/v1", "Job", "Running"), budget("maxUnavailable: 1", ""), blocked},
		"a Job, and a whole number":     {owned("batch/v1", "Job", "Running"), budget("minAvailable: 1", ""), "Pass at 0s"},
		"a Job that has finished":       {owned("batch/v1", "Job", "Succeeded"), budget("maxUnavailable: 1", ""), blocked},
		"a kind of which none tells":    {custom, budget("maxUnavailable: 1", ""), "Unknown NotSimulated at 0s"},
		"the status counts its pods":    {custom, budget("maxUnavailable: 1", "expectedPods: 3"), "Pass at 0s"},
		"the status says that it fails": {custom, budget("maxUnavailable: 1", failed), blocked},
	} {
		t.Run(name, func(t *testing.T) {
			documents := append(web("", "n1", "n2"), c.pod, c.budget, in.Args("--until-stable, "+drainN1), zonedNode("n1", "a"), zonedNode("n2", "b"))
			assert.Equal(t, c.want, summary(in.Run(t, documents...)))
		})
	}
}

func TestTheAutoscalerNeedsAPodThatRuns(t *testing.T) {
	const known = "--autoscaler-deployment=default/autoscaler, "
	full := in.Pod("full", "4", "", "nodeName: n2")
	for name, c := range map[string]struct {
		args      string
		documents []string
		want      string
	}{
		"no room for it":         {known + drainN1, []string{full}, "Fail Deferred at 0s"},
		"it runs elsewhere":      {drainN1, []string{full}, "Pass at 10s"},
		"room for it":            {known + drainN1, []string{in.Pod("p", "3", "", ""), in.Pod("q", "3", "", "")}, "Pass at 10s"},
		"it waits for its taint": {known + outageOfA, []string{in.Pod("p", "3", "", ""), in.Pod("q", "3", "", "")}, "Pass at 5m10s"},
		"one loop":               {known + drainN1 + ", --until-stable=false", []string{full}, "Unknown AutoscalerDiffers at 0s"},
	} {
		t.Run(name, func(t *testing.T) {
			documents := append(workload("Deployment", "autoscaler", "v1", "", "", "n1"),
				in.Args("--until-stable, "+c.args), in.Group("g", "4", "maxSize: 9"), zonedNode("n1", "a"), zonedNode("n2", "b"))
			assert.Equal(t, c.want, summary(in.Run(t, append(documents, c.documents...)...)))
		})
	}
}

func TestARestartedAutoscalerForgetsDrainedNodes(t *testing.T) {
	const typed = `{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: g}, spec: {maxSize: 9, nodeSelector: {pool: g}, instanceType: m6i.xlarge}}`
	for name, c := range map[string]struct{ group, node, want string }{
		"it is not evicted":        {in.Group("g", "4", "maxSize: 9"), "other", "Pass at 10s"},
		"the template lacks it":    {in.Group("g", "4", "maxSize: 9"), "n1", "Fail Unschedulable at 0s"},
		"the tags are not at hand": {typed, "n1", "Unknown MayHoldMore at 0s"},
	} {
		t.Run(name, func(t *testing.T) {
			documents := append(workload("Deployment", "autoscaler", "v1", "", "", c.node), web("nodeSelector: {zone: a}", "n1")...)
			documents = append(documents, in.Args("--until-stable, --autoscaler-deployment=default/autoscaler, "+drainN1),
				c.group, in.Node("n1", "g, kubernetes.io/hostname: n1, zone: a", "", "", ""), in.Node("other", "none", "", "", ""))
			assert.Equal(t, c.want, summary(in.Run(t, documents...)))
		})
	}
}
