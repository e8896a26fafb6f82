package nodegroups_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestAChangeToTheRequirementsOfAnAutoScalingGroup(t *testing.T) {
	const (
		group     = "name: web, max_size: 3, desired_capacity: 1, tag: [{key: k8s.io/cluster-autoscaler/enabled, value: x}], "
		oneType   = "instance_type: m5.xlarge"
		onlyArm   = ", cpu_manufacturers: [amazon-web-services]"
		needsArch = "nodeSelector: {kubernetes.io/arch: amd64}"
		needsType = "nodeSelector: {node.kubernetes.io/instance-type: m5.xlarge}"
	)
	atLeast := func(cpus int, more string) string {
		return fmt.Sprintf("instance_requirements: [{vcpu_count: [{min: %d}], memory_mib: [{min: 8192}]%s}]", cpus, more)
	}
	override := func(hardware string) string {
		return group + "mixed_instances_policy: [{launch_template: [{override: [{" + hardware + "}]}]}]"
	}
	member := node("n1", "node.kubernetes.io/instance-type: m5.xlarge, kubernetes.io/arch: amd64")
	member = strings.Replace(member, "status:", `spec: {providerID: "aws:///us-east-1a/i-1"}, status:`, 1)
	foreign := node("n2", "node.kubernetes.io/instance-type: t3.medium")
	live := strings.Replace(autoScalingGroup("web", "Instances: [{InstanceId: i-1, InstanceType: m5.xlarge}]"), "DesiredCapacity: 0", "DesiredCapacity: 1", 1)

	for name, c := range map[string]struct {
		before, after, pod string
		want               verdict.State
	}{
		"they fall below the pod":            {atLeast(4, ""), atLeast(2, ""), "", verdict.Unknown},
		"they fall, and hold it":             {atLeast(8, ""), atLeast(4, ""), "", verdict.Pass},
		"they rise":                          {atLeast(2, ""), atLeast(4, ""), "", verdict.Pass},
		"they rise above its type":           {atLeast(4, ""), atLeast(8, ""), needsType, verdict.Unknown},
		"they allow other types":             {atLeast(2, ", allowed_instance_types: [m5.xlarge]"), atLeast(2, ", allowed_instance_types: [m5.large]"), "", verdict.Unknown},
		"they leave the size open":           {oneType, strings.Replace(atLeast(2, ""), "8192", "0", 1), "", verdict.Unknown},
		"they exclude another type":          {atLeast(2, ""), atLeast(2, ", excluded_instance_types: ['t2.*']"), needsType, verdict.Pass},
		"they exclude its type":              {atLeast(2, ""), atLeast(2, ", excluded_instance_types: ['m5.*']"), "", verdict.Unknown},
		"they exclude no more":               {atLeast(2, ", excluded_instance_types: ['t2.*']"), atLeast(2, ""), "", verdict.Unknown},
		"they allow as large a type":         {atLeast(0, ", allowed_instance_types: [m5.xlarge]"), atLeast(0, ", allowed_instance_types: [m6i.xlarge]"), "", verdict.Pass},
		"their maximum is below its type":    {atLeast(2, ""), strings.Replace(atLeast(2, ""), "min: 2", "min: 2, max: 2", 1), "", verdict.Unknown},
		"they allow only Arm":                {oneType, atLeast(0, ", allowed_instance_types: [m6g.xlarge]"), needsArch, verdict.Unknown},
		"they allow an unknown type":         {atLeast(2, ", allowed_instance_types: [m5.xlarge]"), atLeast(2, ", allowed_instance_types: [m5.xlarge, m99.large]"), "", verdict.Unknown},
		"they allow families of both kinds":  {oneType, atLeast(4, ", allowed_instance_types: ['m5*', 'm6*']"), needsArch, verdict.Pass},
		"they allow what Google has on Arm":  {oneType, atLeast(4, ", allowed_instance_types: ['t2*', 'm5.*']"), needsArch, verdict.Pass},
		"they allow Arm and an unknown type": {oneType, atLeast(4, ", allowed_instance_types: [m6g.xlarge, m99g.xlarge]"), needsArch, verdict.Unknown},
		"they stay":                          {atLeast(2, ""), atLeast(2, ""), needsType, verdict.Pass},
		"small ones replace a type":          {oneType, atLeast(2, ""), "", verdict.Unknown},
		"large ones do":                      {oneType, atLeast(4, ""), needsArch, verdict.Pass},
		"the pod needs that type":            {oneType, atLeast(4, ""), needsType, verdict.Unknown},
		"they go to Arm":                     {atLeast(4, ""), atLeast(4, onlyArm), "", verdict.Pass},
		"and the pod cannot":                 {atLeast(4, ""), atLeast(4, onlyArm), needsArch, verdict.Unknown},
		"a small type replaces them":         {atLeast(4, ""), "instance_type: m5.large", "", verdict.Unknown},
	} {
		inOverride := plan(planned{kind: "aws_autoscaling_group", before: override(c.before), after: override(c.after)})
		inTemplate := plan(
			planned{kind: "aws_autoscaling_group", after: group + "launch_template: [{id: lt-1}]"},
			planned{kind: "aws_launch_template", before: "id: lt-1, " + c.before, after: "id: lt-1, " + c.after},
		)
		for form, given := range map[string][]string{
			"in an override":             {inOverride},
			"in the launch template":     {inTemplate},
			"with the group's instances": {inOverride, live},
		} {
			status := in.Run(t, append(given, member, foreign, running(c.pod, "n1"))...).Status
			assert.Equal(t, c.want, status.State, "%s, %s: %v", name, form, status.Reasons)
		}
	}

	for name, c := range map[string]struct{ before, after, pod string }{
		"it was of the wrong architecture before": {atLeast(8, onlyArm), atLeast(4, onlyArm), needsArch},
		"it was not allowed before":               {atLeast(2, ", allowed_instance_types: [m6i.large, m6i.xlarge]"), atLeast(2, ", allowed_instance_types: [m6i.large]"), ""},
	} {
		changing := plan(planned{kind: "aws_autoscaling_group", before: override(c.before), after: override(c.after)})
		assert.Equal(t, verdict.Unknown, in.Run(t, changing, live, member, running(c.pod, "n1")).Status.State, name)
	}

	for _, c := range []struct {
		allowed, pod string
		want         verdict.State
	}{
		{"m5.xlarge, m6i.xlarge", "", verdict.Pass},
		{"m5.xlarge, m5.large", "", verdict.Unknown},
		{"m5.xlarge, mac1.metal", "", verdict.Pass},
		{"m5.xlarge, m5.2xlarge, m5.4xlarge", affinity("key: node.kubernetes.io/instance-type, operator: NotIn, values: [m5.4xlarge]"), verdict.Unknown},
		{"'m5*xlarge', 'm6*xlarge'", affinity("key: node.kubernetes.io/instance-type, operator: NotIn, values: [m5a.xlarge]"), verdict.Unknown},
		{"m5.xlarge", needsType, verdict.Pass},
		{"m5.xlarge, m5.2xlarge", needsType, verdict.Unknown},
	} {
		growing := plan(planned{kind: "aws_autoscaling_group", after: override(atLeast(0, ", allowed_instance_types: ["+c.allowed+"]"))})
		status := in.Run(t, live, growing, member, running("", "n1"), in.Deployment("new", "1", "3", c.pod)).Status
		assert.Equal(t, c.want, status.State, "a new node of %s: %v", c.allowed, status.Reasons)
	}
}
