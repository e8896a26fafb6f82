package nodegroups_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
)

// replacing is a plan that destroys a resource, and makes one at another address. Without values it makes none.
func replacing(kind, destroyed, made string) string {
	header := func(name string) string {
		return fmt.Sprintf("address: %s.%s, mode: managed, type: %[1]s, name: %[2]s", kind, name)
	}
	changes := fmt.Sprintf("{%s, change: {actions: [delete], before: {%s}}}", header("old"), destroyed)
	values := ""
	if made != "" {
		changes += fmt.Sprintf(", {%s, change: {actions: [create], before: null}}", header("new"))
		values = fmt.Sprintf("{%s, values: {%s}}", header("new"), made)
	}
	return fmt.Sprintf(`{format_version: "1.2", planned_values: {root_module: {resources: [%s]}}, resource_changes: [%s]}`, values, changes)
}

func TestAPlanThatDestroysAPool(t *testing.T) {
	pool := func(name, instanceType string) string {
		return fmt.Sprintf("%s, instance_types: [%s], scaling_config: [{min_size: 1, desired_size: 1, max_size: 3}]", name, instanceType)
	}
	web := pool("node_group_name: web", "m5.xlarge")
	with := func(made string, more ...string) []string {
		return append(more, replacing("aws_eks_node_group", web, made), node("n1", webNode), running("", "n1"))
	}
	forgetting := strings.Replace(replacing("aws_eks_node_group", web, ""), "[delete]", "[forget]", 1)
	live := "{nodegroup: {nodegroupName: web, instanceTypes: [m5.xlarge], scalingConfig: {minSize: 1, desiredSize: 1, maxSize: 3}}}"
	checkVerdicts(t, map[string]verdictCase{
		"under its pods":                {with(""), "Fail with 0", "shop/api"},
		"though a live file has it":     {with("", live), "Fail with 0", "shop/api"},
		"for one that holds them":       {with(pool("node_group_name: green", "m6i.xlarge")), "Pass with 1", ""},
		"for one that is too small":     {with(pool("node_group_name: green", "m5.large")), "Fail with 1", "shop/api"},
		"whose name is yet to be drawn": {with(pool("node_group_name_prefix: web-b-", "m5.large")), "Fail with 1", "shop/api"},
		"and makes it again":            {with(web), "Pass with 1", ""},
		"and makes it again, smaller":   {with(pool("node_group_name: web", "m5.large")), "Unknown with 1", "may lack cpu"},
		"or only forgets it":            {[]string{forgetting, node("n1", webNode), running("", "n1")}, "Pass with 1", ""},
	})
}

func TestAPlanThatDestroysAnAutoScalingGroup(t *testing.T) {
	destroying := func(tag string, more ...string) []string {
		values := "name: a, max_size: 3, desired_capacity: 1, tag: [{key: " + tag + ", value: x}]"
		return append(more, replacing("aws_autoscaling_group", values, ""), running("", "n1"))
	}
	const enabled = "k8s.io/cluster-autoscaler/enabled"
	member := strings.Replace(node("n1", ""), "status:", `spec: {providerID: "aws:///us-east-1a/i-1"}, status:`, 1)
	live := autoScalingGroup("a", "Instances: [{InstanceId: i-1, InstanceType: m5.xlarge}]")
	checkVerdicts(t, map[string]verdictCase{
		"whose nodes do not name it": {destroying(enabled, member), "Unknown with 0", "does not tell which they are"},
		"whose instances are given":  {destroying(enabled, member, live), "Fail with 0", "shop/api"},
		"that is of no cluster":      {destroying("Name", member), "Pass with 0", ""},
	})
}

func TestAPlanThatTakesAZoneFromAPool(t *testing.T) {
	to := func(zones, spec string) []string {
		const values = "name: web, location: r1, node_locations: [%s], autoscaling: [{max_node_count: 3}], node_config: [{machine_type: n2-standard-4}]"
		change := planned{kind: "google_container_node_pool", before: fmt.Sprintf(values, "r1-a, r1-b, r1-c"), after: fmt.Sprintf(values, zones)}
		return []string{plan(change), gkeNode("n1", "web", "r1-a"), gkeNode("n2", "web", "r1-b"), gkeNode("n3", "web", "r1-c"), running(spec, "n1")}
	}
	const pinned = "nodeSelector: {topology.kubernetes.io/zone: r1-a}"
	checkVerdicts(t, map[string]verdictCase{
		"that a pod needs":        {to("r1-b, r1-c", pinned), "Fail with 2", "shop/api"},
		"and all but one":         {to("r1-b", pinned), "Fail with 1", "shop/api"},
		"whose pod can move":      {to("r1-b, r1-c", ""), "Pass with 2", ""},
		"another than that pod's": {to("r1-a, r1-b", pinned), "Pass with 2", ""},
	})
}

func TestADiffThatRemovesAPool(t *testing.T) {
	side := func(pools string) []string {
		return []string{eksctl("managedNodeGroups: [" + pools + "]"), node("n1", webNode), running("", "n1")}
	}
	const (
		web   = "{name: web, instanceType: m5.xlarge, minSize: 1, maxSize: 3}"
		green = "{name: green, instanceType: m6i.xlarge, minSize: 1, maxSize: 3}"
		small = "{name: small, instanceType: m5.large, minSize: 0, maxSize: 3}"
	)
	checkDiffs(t, side, []diffCase{
		{web, green, verdict.Pass},
		{web, small, verdict.Fail},
		{web + ", " + small, small, verdict.Fail},
		{web + ", " + small, web, verdict.Pass},
	})

	inTerraform := []string{plan(planned{kind: "aws_eks_node_group", after: eksValues}), node("n1", webNode), running("", "n1")}
	assert.Equal(t, verdict.Pass, statusOfChange(t, side(web), inTerraform, verdict.Gates{}).State, "another tool takes the pool over")
}
