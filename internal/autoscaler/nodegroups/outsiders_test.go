package nodegroups_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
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
	tagging := plan(planned{kind: kind, before: group("m5.xlarge", ""), after: group("m5.xlarge", discovered)})

	checkVerdicts(t, map[string]verdictCase{
		"it shrinks":                     {dump(goingTo("m5.large", ""), live("i-1")), "Unknown with 0", "the pods on n1 may lack cpu"},
		"it grows":                       {dump(goingTo("m5.2xlarge", ""), live("i-1")), "Pass with 0", ""},
		"it goes to Arm":                 {dump(goingTo("m6g.2xlarge", ""), live("i-1")), "Unknown with 0", "shop/api runs on system"},
		"its instances are elsewhere":    {dump(goingTo("m5.large", ofCluster), live("i-2")), "Pass with 0", ""},
		"only a tag ties it to clusters": {dump(goingTo("m5.large", ofCluster)), "Unknown with 0", "the pods on n1 may lack cpu"},
		"nothing does":                   {dump(goingTo("m5.large", "")), "Pass with 0", ""},
		"a plan gives it the tag":        {dump(tagging, live("i-1")), "Pass with 1", ""},
	})

	state := func(instanceType string) []string { return files(stateOf(kind, group(instanceType, ofCluster))) }
	checkSides(t, dump(), map[string]sidesCase{
		"it shrinks":     {state("m5.xlarge"), state("m5.large"), verdict.Unknown},
		"it grows":       {state("m5.xlarge"), state("m5.2xlarge"), verdict.Pass},
		"it goes to Arm": {state("m5.xlarge"), state("m6g.2xlarge"), verdict.Unknown},
	})
}
