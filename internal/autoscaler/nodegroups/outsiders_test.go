package nodegroups_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/capture"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestAChangeToAnAutoScalingGroupThatTheAutoscalerDoesNotKnow(t *testing.T) {
	const (
		kind       = "aws_autoscaling_group"
		ofCluster  = "{key: kubernetes.io/cluster/prod, value: owned}"
		discovered = "{key: k8s.io/cluster-autoscaler/enabled, value: x}"
		other      = "{AutoScalingGroups: [{AutoScalingGroupName: other, MaxSize: 0, DesiredCapacity: 0, Tags: [{Key: k8s.io/cluster-autoscaler/enabled, Value: x}]}]}"
	)
	group := func(instanceType, tags string) string {
		return fmt.Sprintf("name: system, max_size: 3, desired_capacity: 1, tag: [%s], mixed_instances_policy: [{launch_template: [{override: [{instance_type: %s}]}]}]", tags, instanceType)
	}
	goingTo := func(instanceType, tags string) string {
		return plan(planned{kind: kind, before: group("m5.xlarge", tags), after: group(instanceType, tags)})
	}
	live := func(instance string) string {
		return "{AutoScalingGroups: [{AutoScalingGroupName: system, MaxSize: 3, DesiredCapacity: 1, Instances: [{InstanceId: " + instance + ", InstanceType: m5.xlarge}]}]}"
	}
	member := node("n1", "node.kubernetes.io/instance-type: m5.xlarge, kubernetes.io/arch: amd64")
	member = strings.Replace(member, "status:", `spec: {providerID: "aws:///us-east-1a/i-1"}, status:`, 1)
	dump := func(more ...string) []string {
		return append(more, other, member, running("nodeSelector: {kubernetes.io/arch: amd64}", "n1"))
	}
	emptying := plan(planned{kind: kind, before: group("m5.xlarge", ""), after: strings.Replace(group("m5.xlarge", ""), "capacity: 1", "capacity: 0", 1)})
	const ofStaging = "--node-group-auto-discovery=asg:tag=k8s.io/cluster-autoscaler/enabled,k8s.io/cluster-autoscaler/staging"
	tagging := plan(planned{kind: kind, before: group("m5.xlarge", ""), after: group("m5.xlarge", discovered)})

	checkVerdicts(t, map[string]verdictCase{
		"it shrinks":                     {dump(goingTo("m5.large", ""), live("i-1")), "Unknown with 0", "the pods on n1 may lack cpu"},
		"it grows":                       {dump(goingTo("m5.2xlarge", ""), live("i-1")), "Pass with 0", ""},
		"it goes to Arm":                 {dump(goingTo("m6g.2xlarge", ""), live("i-1")), "Unknown with 0", "shop/api runs on system"},
		"its instances are elsewhere":    {dump(goingTo("m5.large", ofCluster), live("i-2")), "Pass with 0", ""},
		"only a tag ties it to clusters": {dump(goingTo("m5.large", ofCluster)), "Unknown with 0", "the pods on n1 may lack cpu"},
		"that is another cluster":        {dump(goingTo("m5.large", ofCluster), ofStaging), "Pass with 0", ""},
		"its size goes to 0":             {dump(emptying, live("i-1")), "Unknown with 0", "keeps only 0 of its 1 nodes"},
		"nothing does":                   {dump(goingTo("m5.large", "")), "Pass with 0", ""},
		"a plan gives it the tag":        {dump(tagging, live("i-1")), "Pass with 1", ""},
	})

	state := func(instanceType string) []string { return files(stateOf(kind, group(instanceType, ofCluster))) }
	checkSides(t, dump(), map[string]sidesCase{
		"it shrinks":     {state("m5.xlarge"), state("m5.large"), verdict.Unknown},
		"it goes":        {state("m5.xlarge"), files(stateless(smallPool)), verdict.Unknown},
		"it grows":       {state("m5.xlarge"), state("m5.2xlarge"), verdict.Pass},
		"it goes to Arm": {state("m5.xlarge"), state("m6g.2xlarge"), verdict.Unknown},
	})
}

func TestAPlanThatDestroysAnAutoScalingGroupThatTheAutoscalerDoesNotKnow(t *testing.T) {
	const (
		web  = "name: web, max_size: 0, tag: [{key: k8s.io/cluster-autoscaler/enabled, value: x}]"
		live = "{AutoScalingGroups: [{AutoScalingGroupName: system, MaxSize: 3, DesiredCapacity: 1, Instances: [{InstanceId: i-1}]}]}"
	)
	destroying := replacing("aws_autoscaling_group", "name: system, max_size: 3, desired_capacity: 1", web)
	member := strings.Replace(node("n1", ""), "status:", `spec: {providerID: "aws:///us-east-1a/i-1"}, status:`, 1)
	checkVerdicts(t, map[string]verdictCase{"its nodes are in doubt": {files(destroying, live, member, running("", "n1")), "Unknown with 0", "what takes their place is not simulated"}})
}

func captureOf(t *testing.T, inputs ...string) string {
	t.Helper()
	built, err := build(t, inputs...)
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, capture.Write(t.Context(), &text, capture.YAML, &built.Scenario))
	return text.String()
}

func TestACaptureOfAutoScalingGroups(t *testing.T) {
	const (
		enabled = "Tags: [{Key: k8s.io/cluster-autoscaler/enabled, Value: x}]"
		web     = "name: web, max_size: 5, tag: [{key: k8s.io/cluster-autoscaler/enabled, value: x}], mixed_instances_policy: [{launch_template: [{override: [{instance_type: m5.large}]}]}]"
	)
	captured := captureOf(t, node("n1", ""), running("", "n1"),
		autoScalingGroup("web", m5Large+enabled),
		autoScalingGroup("secret-live", m5Large+"Tags: [{Key: kubernetes.io/cluster/other, Value: owned}]"),
		stateOf("aws_autoscaling_group", "name: secret-state, max_size: 3, desired_capacity: 1, tag: [{key: kubernetes.io/cluster/other, value: owned}]"))
	assert.NotContains(t, captured, "secret")

	laidOver := in.Run(t, captured, stateOf("aws_autoscaling_group", web), in.Deployment("new", "1", "1500m", ""))
	assert.Equal(t, verdict.Pass, laidOver.Status.State, "the captured group is still discovered")

	full := captureOf(t, strings.Replace(autoScalingGroup("web", m5Large+enabled), "MaxSize: 5", "MaxSize: 0", 1))
	batch := stateOf("aws_autoscaling_group", strings.NewReplacer("web", "batch", "k8s.io/cluster-autoscaler/enabled", "team").Replace(web))
	assert.Equal(t, verdict.Fail, in.Run(t, full, batch, in.Deployment("new", "1", "1500m", "")).Status.State, "a new group needs the tag too")

	untagged := captureOf(t, autoScalingGroup("plain", m5Large))
	closed := stateOf("aws_autoscaling_group", strings.Replace(web, "max_size: 5", "max_size: 0, availability_zones: [us-east-1a]", 1))
	assert.Equal(t, verdict.Fail, in.Run(t, untagged, closed, in.Deployment("new", "1", "1500m", "")).Status.State, "one without the tag is not")
}
