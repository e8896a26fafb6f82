package nodegroups_test

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestADiffThatReshapesAnAutoScalingGroupWhoseNodesAreNotTold(t *testing.T) {
	group := func(most, size int, instanceType string) []string {
		const form = `name: web, max_size: %d, desired_capacity: %d, tag: [{key: k8s.io/cluster-autoscaler/enabled, value: x}],
		  mixed_instances_policy: [{launch_template: [{override: [{instance_type: %s}]}]}]`
		return files(stateOf("aws_autoscaling_group", fmt.Sprintf(form, most, size, instanceType)))
	}
	before := group(3, 1, "m5.xlarge")
	ofAnother := strings.Replace(node("n2", "node.kubernetes.io/instance-type: m5.4xlarge"), "cpu: 4", "cpu: 16", 1)
	dump := files(node("n1", "node.kubernetes.io/instance-type: m5.xlarge"), running("", "n1"), ofAnother, in.Running("db", "12", "", "", "n2"))
	checkSides(t, dump, map[string]sidesCase{
		"a smaller type":              {before, group(3, 1, "m5.large"), verdict.Unknown},
		"a larger type":               {before, group(3, 1, "m5.2xlarge"), verdict.Pass},
		"a lower maximum":             {before, group(2, 1, "m5.xlarge"), verdict.Pass},
		"no node is left":             {before, group(0, 0, "m5.xlarge"), verdict.Unknown},
		"it had none":                 {group(3, 0, "m5.xlarge"), group(0, 0, "m5.xlarge"), verdict.Pass},
		"it keeps all":                {before, group(1, 1, "m5.xlarge"), verdict.Pass},
		"it keeps both architectures": {group(3, 1, "m5.xlarge}, {instance_type: m6g.xlarge"), group(3, 1, "m5.xlarge}, {instance_type: m7g.xlarge"), verdict.Pass},
		"it goes to Arm":              {before, group(3, 1, "m6g.2xlarge"), verdict.Pass},
		"its type is not known":       {before, group(3, 1, "m99.2xlarge"), verdict.Unknown},
		"only its maximum falls":      {group(9, 2, "m5.xlarge"), group(8, 2, "m5.xlarge"), verdict.Pass},
		"n2 may be of an older type":  {group(3, 2, "m5.xlarge"), group(3, 2, "m5.2xlarge"), verdict.Unknown},
	})
	other := strings.Replace(group(3, 1, "m5.4xlarge")[0], "name: web", "name: db", 1)
	checkSides(t, append(files(other), dump...), map[string]sidesCase{
		"another group has n2's type": {group(3, 2, "m5.xlarge"), group(3, 2, "m5.2xlarge"), verdict.Pass},
	})
	checkSides(t, append(files(strings.Replace(other, "desired_capacity: 1", "desired_capacity: 0", 1)), dump...), map[string]sidesCase{
		"but that one is empty": {group(3, 2, "m5.xlarge"), group(3, 2, "m5.2xlarge"), verdict.Unknown},
	})
	onIntel := files(node("n1", "node.kubernetes.io/instance-type: m5.xlarge, kubernetes.io/arch: amd64"), running("nodeSelector: {kubernetes.io/arch: amd64}", "n1"))
	checkSides(t, onIntel, map[string]sidesCase{
		"its pod cannot go to Arm": {before, group(3, 1, "m6g.2xlarge"), verdict.Unknown},
		"the cloud may pick Arm":   {before, group(3, 1, "m5.xlarge}, {instance_type: m6g.xlarge"), verdict.Unknown},
		"it need not":              {before, group(3, 1, "m6i.2xlarge"), verdict.Pass},
	})
	checkSides(t, files(node("n1", ""), running("", "n1")), map[string]sidesCase{
		"a smaller type, and no label": {before, group(3, 1, "m5.large"), verdict.Unknown},
		"a larger type, and no label":  {before, group(3, 1, "m5.2xlarge"), verdict.Pass},
	})

	captured := func(side []string) []string { return files(captureOf(t, append(side, dump...)...)) }
	checkSides(t, nil, map[string]sidesCase{"between captures": {captured(before), captured(group(3, 1, "m5.large")), verdict.Unknown}})
}

func TestAPlanThatChangesTheScriptOfAnAutoScalingGroupWhoseNodesAreNotTold(t *testing.T) {
	const group = "name: web, max_size: 3, desired_capacity: 1, launch_template: [{id: lt-1}], tag: [{key: k8s.io/cluster-autoscaler/enabled, value: x}]"
	script := func(before, after string) []string {
		values := func(text string) string {
			return fmt.Sprintf("id: lt-1, instance_type: m5.xlarge, user_data: %q", base64.StdEncoding.EncodeToString([]byte(text)))
		}
		return files(plan(planned{kind: "aws_autoscaling_group", after: group}, planned{kind: "aws_launch_template", before: values(before), after: values(after)}))
	}
	unchanged := script("", "")
	member := node("n1", "node.kubernetes.io/instance-type: m5.xlarge, team: shop")
	checkSides(t, files(member, running("tolerations: [{key: k, operator: Exists}]", "n1")), map[string]sidesCase{
		"a label that no pod reads": {unchanged, script("--node-labels=team=shop", ""), verdict.Pass},
		"a taint that all tolerate": {unchanged, script("", "--register-with-taints=k=v:NoSchedule"), verdict.Pass},
	})
	checkSides(t, files(member, running("", "n1")), map[string]sidesCase{
		"a taint under any pod": {unchanged, script("", "--register-with-taints=k=v:NoSchedule"), verdict.Unknown},
	})
	checkSides(t, files(member, running("nodeSelector: {team: shop}", "n1")), map[string]sidesCase{
		"a further label":    {unchanged, script("", "--node-labels=b=1"), verdict.Pass},
		"another value":      {unchanged, script("--node-labels=team=shop", "--node-labels=team=ads"), verdict.Unknown},
		"a label goes":       {unchanged, script("--node-labels=team=shop", ""), verdict.Unknown},
		"a taint":            {unchanged, script("", "--register-with-taints=k=v:NoSchedule"), verdict.Unknown},
		"one that is a wish": {unchanged, script("", "--register-with-taints=k=v:PreferNoSchedule"), verdict.Pass},
	})
}

func TestAPlanThatClosesAnAutoScalingGroupAndChangesATypeThatItOverrides(t *testing.T) {
	const group = `name: web, max_size: %d, desired_capacity: 1, tag: [{key: k8s.io/cluster-autoscaler/enabled, value: x}],
	  mixed_instances_policy: [{launch_template: [{launch_template_specification: [{launch_template_id: lt-1}], override: [{instance_type: m5.xlarge}]}]}]`
	closing := plan(
		planned{kind: "aws_autoscaling_group", before: fmt.Sprintf(group, 3), after: fmt.Sprintf(group, 0)},
		planned{kind: "aws_launch_template", before: "id: lt-1, instance_type: t3.medium", after: "id: lt-1, instance_type: t3.large"},
	)
	dump := files(closing, node("n1", "node.kubernetes.io/instance-type: m5.xlarge"), running("", "n1"))
	require.Contains(t, fmt.Sprint(in.Run(t, dump...).Status.Reasons), "keeps only 0 of its 1 nodes")

	emptied := autoScalingGroup("web", "Instances: [], Tags: [{Key: k8s.io/cluster-autoscaler/enabled, Value: x}]")
	require.Equal(t, verdict.Pass, in.Run(t, append(dump, emptied)...).Status.State, "the cloud says that it is empty")
}

func TestAPlanThatChangesTheTemplateOfAnAutoScalingGroupWhoseNodesAreNotTold(t *testing.T) {
	const group = "name: web, max_size: 3, desired_capacity: %d, launch_template: [{id: lt-1}], tag: [{key: k8s.io/cluster-autoscaler/enabled, value: x}]"
	dump := files(node("n1", "node.kubernetes.io/instance-type: m5.xlarge"), running("", "n1"))
	emptying := func(instanceType string) []string {
		return append(dump, plan(
			planned{kind: "aws_autoscaling_group", before: fmt.Sprintf(group, 1), after: fmt.Sprintf(group, 0)},
			planned{kind: "aws_launch_template", before: "id: lt-1, instance_type: m5.xlarge", after: "id: lt-1, instance_type: " + instanceType},
		))
	}
	adding := plan(planned{kind: "aws_autoscaling_group", after: fmt.Sprintf(group, 1)}, planned{kind: "aws_launch_template", after: "id: lt-1, instance_type: m5.large"})
	adding = regexp.MustCompile(`\[update\], before: .*?, after_unknown`).ReplaceAllString(adding, "[create], before: null, after_unknown")
	checkVerdicts(t, map[string]verdictCase{
		"it shrinks as the size goes to 0": {emptying("m5.large"), "Unknown with 0", "the pods on n1 may lack cpu"},
		"it stays":                         {emptying("m5.xlarge"), "Pass with 0", ""},
		"both are new":                     {append(dump, adding), "Pass with 1", ""},
	})
}
