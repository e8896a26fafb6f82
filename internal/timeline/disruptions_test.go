package timeline_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

const (
	loseN1  = "--lose-nodes=kubernetes.io/hostname=n1"
	drainN1 = "--drain=kubernetes.io/hostname=n1"
)

var request = `{apiVersion: v1, kind: PodTemplate, metadata: {name: r}, template: {spec: ` + in.PodSpec("3", "") + "}}\n---\n" +
	`{apiVersion: autoscaling.x-k8s.io/v1, kind: ProvisioningRequest, metadata: {name: r},
	  spec: {provisioningClassName: ` + provisioning.AtomicScaleUp + `, podSets: [{count: 2, podTemplateRef: {name: r}}]}}`

// zonedNode is a member of the group g.
func zonedNode(name, zone string) string {
	return in.Node(name, "g, kubernetes.io/hostname: "+name+", zone: "+zone, "", "", "")
}

func failures(outcome *run.Outcome) (messages []string) {
	for _, reason := range outcome.Status.Reasons {
		if reason.State == verdict.Fail {
			messages = append(messages, reason.Message)
		}
	}
	return messages
}

func TestWhatDoesNotRunIsReported(t *testing.T) {
	n1 := zonedNode("n1", "a")
	fixed := in.Group("g", "4", "maxSize: 1")
	nominated := strings.TrimSuffix(in.Pod("p", "3", "", ""), "}") + ", status: {nominatedNodeName: n1}}"
	pinned := in.Deployment("web", "1", "1", "nodeName: n1")
	const noRoom = "no node for 1 pod of default/web (ignored by the autoscaler)"
	for name, c := range map[string]struct {
		args      string
		documents []string
		want      string
	}{
		"a preempted pod without a controller": {
			"--until-stable", []string{in.Pod("low", "3", "", "nodeName: n1"), in.Pod("high", "3", "", "priority: 10")}, "default/low loses 1 pod for good",
		},
		"a request that no group can serve": {
			"--until-stable, --enable-provisioning-requests", []string{request}, "ProvisioningRequest default/r finds no capacity",
		},
		"an expendable pod without room":       {"--until-stable, --scale-down-enabled=false", []string{in.Deployment("web", "2", "3", "priority: -20")}, noRoom},
		"another scheduler's pod without room": {"--until-stable, --allowed-scheduler-names=other", []string{in.Deployment("web", "2", "3", "")}, noRoom},
		"a pod nominated to a lost node":       {"--lose-nodes=zone=a", []string{nominated}, "no node for 1 pod of default/p"},
		"a pod nominated to a drained node":    {drainN1 + ", --out-of-stock=g", []string{nominated}, "no node for 1 pod of default/p"},
		"a template that overfills its node":   {"--until-stable", []string{in.Pod("p", "1", "", "nodeName: n1"), in.Deployment("web", "4", "1", "nodeName: n1")}, "no node for 1 pod of default/web"},
		"two templates that overfill a node":   {"", []string{pinned, in.Deployment("api", "1", "4", "nodeName: n1")}, "no node for 1 pod of default/api"},
		"a template that names no node":        {"--until-stable", []string{in.Deployment("web", "1", "1", "nodeName: n9")}, "no node for 1 pod of default/web"},
		"a template that its node refuses":     {"", []string{in.Deployment("web", "1", "1", "nodeName: n1, nodeSelector: {zone: b}")}, "no node for 1 pod of default/web"},
		"a template whose affinity is for others": {"--until-stable", []string{in.Deployment("web", "1", "1", `nodeName: n1, affinity: {nodeAffinity:
		  {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}]}]}}}`)}, "no node for 1 pod of default/web"},
		"a template that names a lost node":    {loseN1, []string{pinned}, "no node for 1 pod of default/web"},
		"a template that names a drained node": {drainN1 + ", --until-stable", []string{pinned}, "no node for 1 pod of default/web"},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := in.Run(t, append(c.documents, in.Args(c.args), fixed, n1)...)
			assert.Equal(t, []string{c.want}, failures(outcome))
		})
	}
}

func TestRequestsAreAnsweredAfterTheDisruption(t *testing.T) {
	for args, want := range map[string]string{
		"":                    "1 to g",
		drainN1:               "2 to g",
		"--out-of-stock=g":    "1 to large",
		"--lose-nodes=pool=g": "1 to large",
	} {
		for _, mode := range []string{"--until-stable", "--until-stable=false"} {
			outcome := in.Run(t, in.Args("--enable-provisioning-requests, "+mode+", "+args), request,
				in.Group("g", "4", "maxSize: 9"), in.Group("large", "32", "maxSize: 9"), zonedNode("n1", "a"))
			assert.Equal(t, "the autoscaler adds "+want, outcome.ProvisioningRequests[0].Detail, args, mode)
			assert.Len(t, outcome.ScaleUps, 1, args, mode)
		}
	}
}

func TestAGroupThatSpansZonesGrowsInThoseThatAreLeft(t *testing.T) {
	for _, lost := range []string{"a", "b"} {
		outcome := in.Run(t, in.Args("--until-stable, --lose-nodes=zone="+lost), in.Group("g", "4", "maxSize: 9"), zonedNode("n1", "a"), zonedNode("n2", "b"),
			in.Deployment("web", "3", "3", ""), in.Pod("pinned", "1", "", "nodeSelector: {zone: "+lost+"}"))
		assert.Equal(t, map[string]int{"g": 3}, outcome.FinalSizes)
		assert.Equal(t, []string{"default/pinned"}, outcome.PodsRemainUnschedulable[0].Pods)
		assert.Equal(t, 1, outcome.Finished.History.StuckPods())
	}
}

func TestAStartingNodeStaysCordonedWhileItsDrainIsBlocked(t *testing.T) {
	starting := in.Node("n1", "g", "creationTimestamp: '2026-01-01T00:00:00Z'", "", "conditions: [{type: Ready, status: 'False'}]")
	outcome := in.Run(t, in.Args("--until-stable, --drain=pool=g"), in.Group("g", "4", "maxSize: 1"), starting,
		`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: all}, spec: {minAvailable: 9, selector: {}}}`,
		in.Pod("held", "1", "", "nodeName: n1"), in.Pod("web", "1", "", ""))
	assert.Equal(t, map[string]int{"g": 1}, outcome.Timeline[len(outcome.Timeline)-1].Arrived)
	assert.Equal(t, []string{"no node for 1 pod of default/web", "PodDisruptionBudget default/all blocks the drain of 1 pod"},
		failures(outcome))
}
