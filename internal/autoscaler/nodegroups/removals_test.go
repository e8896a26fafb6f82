package nodegroups_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/capture"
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
	inTwoClusters := []string{
		replacing("aws_eks_node_group", "cluster_name: staging, "+web, "cluster_name: prod, "+web), node("n1", webNode), running("", "n1"),
	}
	forgetting := strings.Replace(replacing("aws_eks_node_group", web, ""), "[delete]", "[forget]", 1)
	checkVerdicts(t, map[string]verdictCase{
		"under its pods":                          {with(""), "Fail with 0", "shop/api"},
		"though a live file has it":               {with("", livePool), "Fail with 0", "shop/api"},
		"for one that holds them":                 {with(pool("node_group_name: green", "m6i.xlarge")), "Pass with 1", ""},
		"for one that is too small":               {with(pool("node_group_name: green", "m5.large")), "Fail with 1", "shop/api"},
		"whose name is yet to be drawn":           {with(pool("node_group_name_prefix: web-b-", "m5.large")), "Fail with 1", "shop/api"},
		"and makes it again":                      {with(web), "Pass with 1", ""},
		"and makes it again, smaller":             {with(pool("node_group_name: web", "m5.large")), "Unknown with 1", "may lack cpu"},
		"of which another cluster has a namesake": {inTwoClusters, "Unknown with 1", "several clusters"},
		"or only forgets it":                      {[]string{forgetting, node("n1", webNode), running("", "n1")}, "Pass with 1", ""},
	})
}

func TestAPlanThatDestroysAnAutoScalingGroup(t *testing.T) {
	destroying := func(tag string, more ...string) []string {
		values := "name: a, max_size: 3, desired_capacity: 1, tag: [{key: " + tag + ", value: x}]"
		return append(more, replacing("aws_autoscaling_group", values, ""), running("", "n1"))
	}
	const enabled = "k8s.io/cluster-autoscaler/enabled"
	member := strings.Replace(node("n1", ""), "status:", `spec: {providerID: "aws:///us-east-1a/i-1"}, status:`, 1)
	status := `{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-autoscaler-status, namespace: kube-system},
	  data: {status: "{autoscalerStatus: Running, nodeGroups: [{name: a, health: {status: Healthy, cloudProviderTarget: 1, minSize: 1, maxSize: 3}}]}"}}`
	live := autoScalingGroup("a", "Instances: [{InstanceId: i-1, InstanceType: m5.xlarge}]")
	checkVerdicts(t, map[string]verdictCase{
		"whose nodes do not name it": {destroying(enabled, member), "Unknown with 0", "does not tell which they are"},
		"whose instances are given":  {destroying(enabled, member, live), "Fail with 0", "shop/api"},
		"that only the status names": {destroying(enabled, member, status), "Unknown with 0", "does not tell which they are"},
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

func TestAPlanThatMovesAPoolToAnotherZone(t *testing.T) {
	const values = "name: web, location: r1, node_locations: [%s], node_count: 1, node_config: [{machine_type: n2-standard-4}]"
	change := planned{kind: "google_container_node_pool", before: fmt.Sprintf(values, "r1-a, r1-b"), after: fmt.Sprintf(values, "r1-b, r1-c")}
	checkVerdicts(t, map[string]verdictCase{
		"whose node is empty": {[]string{plan(change), gkeNode("n1", "web", "r1-a"), gkeNode("n2", "web", "r1-b"), running("", "n1", "n2")}, "Pass with 2", ""},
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
	assert.Equal(t, verdict.Unknown, statusOfChange(t, side(web), side(web)[1:], verdict.Gates{}).State, "its file is not given")
	ofAnother := []string{plan(planned{kind: "aws_eks_node_group", after: strings.Replace(eksValues, "web", "other", 1)}), node("n1", webNode), running("", "n1")}
	assert.Equal(t, verdict.Pass, statusOfChange(t, inTerraform, ofAnother, verdict.Gates{}).State, "a plan with a target leaves it out")
}

func TestAPlanThatTakesASubnetFromAPool(t *testing.T) {
	const pinned = "nodeSelector: {topology.kubernetes.io/zone: us-east-1b}"
	subnets := func(later, spec string, known ...planned) []string {
		pool := planned{kind: "aws_eks_node_group", before: eksValues + ", subnet_ids: [a, b]", after: eksValues + ", subnet_ids: [" + later + "]"}
		return []string{plan(append(known, pool)...), node("n1", webNode), running(spec, "n1")}
	}
	subnet := func(id, zone string) planned {
		return planned{kind: "aws_subnet", after: "id: " + id + ", availability_zone: us-east-1" + zone}
	}
	const described = `{Subnets: [{SubnetId: a, AvailabilityZone: us-east-1a},
	  {SubnetId: b, AvailabilityZone: us-east-1b}, {SubnetId: c, AvailabilityZone: us-east-1b}]}`
	known := []planned{subnet("a", "a"), subnet("b", "b"), subnet("c", "b")}
	checkVerdicts(t, map[string]verdictCase{
		"whose zone a pod needs":         {subnets("a", pinned, known...), "Fail with 0", "shop/api"},
		"for another in that zone":       {subnets("a, c", pinned, known...), "Pass with 1", ""},
		"as another file tells":          {append(subnets("a, c", pinned), described), "Pass with 1", ""},
		"whose zone is not told":         {subnets("a", pinned), "Unknown with 1", "describe-subnets"},
		"under a pod that needs no zone": {subnets("a", ""), "Pass with 1", ""},
	})
}

func TestAPlanThatDestroysAFargateProfile(t *testing.T) {
	const shop = "selector: [{namespace: shop}]"
	under := func(made string) []string {
		return []string{replacing("aws_eks_fargate_profile", shop, made), node("f1", "eks.amazonaws.com/compute-type: fargate"), running("", "f1")}
	}
	checkVerdicts(t, map[string]verdictCase{
		"under a pod":                {under(""), "Unknown with 0", "removes the Fargate profile"},
		"that a live file still has": {append(under(""), "{fargateProfile: {fargateProfileName: p, selectors: [{namespace: shop}]}}"), "Unknown with 0", "removes the Fargate profile"},
		"that another one covers":    {under("selector: [{namespace: 'sh*'}]"), "Pass with 0", ""},
	})
}

func TestTheFirstNodesOfANewPoolCountAgainstLimits(t *testing.T) {
	pool := func(name string, size int) string {
		return fmt.Sprintf("node_group_name: %s, instance_types: [m5.xlarge], scaling_config: [{desired_size: %d, max_size: 9}]", name, size)
	}
	for name, c := range map[string]struct {
		size  int
		gates verdict.Gates
		want  verdict.State
	}{
		"as many as it replaces":             {1, verdict.Gates{MaxNewNodes: new(0), MaxHourlyCost: new(0.0)}, verdict.Pass},
		"fewer, and a scale-up for the rest": {0, verdict.Gates{MaxNewNodes: new(0), MaxHourlyCost: new(0.0)}, verdict.Pass},
		"more nodes":                         {3, verdict.Gates{MaxNewNodes: new(1)}, verdict.Fail},
		"a higher cost":                      {3, verdict.Gates{MaxHourlyCost: new(0.3)}, verdict.Fail},
		"within both limits":                 {3, verdict.Gates{MaxNewNodes: new(2), MaxHourlyCost: new(0.4)}, verdict.Pass},
		"they are no scale-up":               {3, verdict.Gates{FailOn: []string{verdict.FailOnScaleUp}}, verdict.Pass},
	} {
		change := replacing("aws_eks_node_group", pool("web", 1), pool("green", c.size))
		built, err := build(t, change, node("n1", webNode), running("", "n1"), "--until-stable")
		require.NoError(t, err)
		outcome, err := built.GatedOutcome(t.Context(), c.gates, result.Extras{}, func() {})
		require.NoError(t, err)
		assert.Equal(t, c.want, outcome.Status.State, name)
	}
}

func TestTheAutoscalerStopsWithThePoolThatItRunsOn(t *testing.T) {
	const spec = "containers: [{name: a, image: cluster-autoscaler, command: [./cluster-autoscaler]}]"
	autoscaler := `{apiVersion: v1, kind: List, items: [
	  {apiVersion: apps/v1, kind: Deployment, metadata: {name: cluster-autoscaler, namespace: kube-system, uid: d},
	    spec: {selector: {matchLabels: {app: ca}}, template: {metadata: {labels: {app: ca}}, spec: {` + spec + `}}}},
	  {apiVersion: v1, kind: Pod, metadata: {name: ca-1, namespace: kube-system, uid: p, labels: {app: ca, pod-template-hash: h},
	    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: cluster-autoscaler-h, uid: r, controller: true}]}, spec: {nodeName: n1, ` + spec + `}}]}`
	to := func(size string) []string {
		green := "node_group_name: green, instance_types: [m5.xlarge], scaling_config: [{max_size: 3, desired_size: " + size + "}]"
		const subnet = "{Subnets: [{SubnetId: a, AvailabilityZone: us-east-1a}]}"
		return []string{replacing("aws_eks_node_group", eksValues, green+", subnet_ids: [a]"), subnet, node("n1", webNode), autoscaler}
	}
	checkVerdicts(t, map[string]verdictCase{
		"for an empty one":    {to("0"), "Fail with 0", "cluster-autoscaler"},
		"for one with a node": {to("1"), "Pass with 1", ""},
	})
}

func TestANewPoolStartsInAllItsZones(t *testing.T) {
	const (
		green   = "node_group_name: green, instance_types: [m5.xlarge], subnet_ids: [a, b], scaling_config: [{desired_size: 2, max_size: 2}]"
		subnets = "{Subnets: [{SubnetId: a, AvailabilityZone: us-east-1a}, {SubnetId: b, AvailabilityZone: us-east-1b}]}"
	)
	inB := running("nodeSelector: {topology.kubernetes.io/zone: us-east-1b}", "n1")
	twoInB := running("nodeSelector: {topology.kubernetes.io/zone: us-east-1b}", "n1", "n3")
	inA := node("n2", strings.Replace(webNode, "us-east-1b", "us-east-1a", 1))
	change := replacing("aws_eks_node_group", eksValues, green)
	sole := strings.Replace(change, "desired_size: 2", "desired_size: 1", 1)
	checkVerdicts(t, map[string]verdictCase{
		"a pod needs the second":                     {[]string{change, subnets, node("n1", webNode), inB}, "Pass with 2", ""},
		"one needs the first":                        {[]string{change, subnets, inA, running("nodeSelector: {topology.kubernetes.io/zone: us-east-1a}", "n2")}, "Pass with 2", ""},
		"a sole node may be in the other":            {[]string{sole, subnets, inA, running("nodeSelector: {topology.kubernetes.io/zone: us-east-1a}", "n2")}, "Unknown with 1", "any of its zones"},
		"or in that of the pod":                      {[]string{sole, subnets, node("n1", webNode), inB}, "Unknown with 1", "any of its zones"},
		"even if no other may come":                  {[]string{strings.Replace(sole, "max_size: 2", "max_size: 1", 1), subnets, node("n1", webNode), inB}, "Unknown with 1", "any of its zones"},
		"two need the second, and no other may come": {[]string{change, subnets, node("n1", webNode), node("n3", webNode), twoInB}, "Fail with 2", "shop/api"},
		"the first has an outage":                    {[]string{change, subnets, node("n1", webNode), inA, inB, "--outage=topology.kubernetes.io/zone=us-east-1a"}, "Pass with 2", ""},
	})
}

func TestARemovedGroupAnswersToNoName(t *testing.T) {
	built, err := build(t, replacing("aws_eks_node_group", eksValues, ""), livePool, node("n1", webNode))
	require.NoError(t, err)
	_, err = built.Found.Named("web")
	require.EqualError(t, err, `the change removes the node group "web"`)
}

func TestWhatARemovedPoolHasCostIsCredited(t *testing.T) {
	const web = "node_group_name: web, instance_types: [m5.xlarge], scaling_config: [{desired_size: 1, max_size: 3}]"
	change := replacing("aws_eks_node_group", web, strings.Replace(web, "web", "green", 1))
	doubling := replacing("aws_eks_node_group", web, strings.NewReplacer("web", "green", "desired_size: 1", "desired_size: 2").Replace(web))
	const (
		least   = "node_group_name: web, instance_types: [m5.xlarge], scaling_config: [{min_size: 1, max_size: 3}]"
		subnets = "{Subnets: [{SubnetId: a, AvailabilityZone: us-east-1a}, {SubnetId: b, AvailabilityZone: us-east-1b}]}"
	)
	moving := plan(planned{kind: "aws_eks_node_group", before: least + ", subnet_ids: [a, b]", after: least + ", subnet_ids: [a]"})
	cheap := nodeGroup("web", "pricePerHour: 0.05")
	for name, c := range map[string]struct {
		inputs []string
		want   verdict.State
	}{
		"without a dump":                    {[]string{change}, verdict.Unknown},
		"once, though two files tell":       {[]string{doubling, doubling + " ", node("n1", webNode)}, verdict.Fail},
		"not if its minimum brings another": {[]string{moving, node("n1", webNode), subnets, workload(2, "3", "")}, verdict.Fail},
		"at its own price":                  {[]string{change, livePool, cheap, node("n1", webNode)}, verdict.Fail},
	} {
		built, err := build(t, append(c.inputs, "--until-stable")...)
		require.NoError(t, err)
		outcome, err := built.GatedOutcome(t.Context(), verdict.Gates{MaxNewNodes: new(0), MaxHourlyCost: new(0.1)}, result.Extras{}, func() {})
		require.NoError(t, err)
		assert.Equal(t, c.want, outcome.Status.State, name)
	}
}

func TestOnlyAFurtherRemovalMayMakeUpForALimit(t *testing.T) {
	const added = "node_group_name: green, instance_types: [m5.xlarge], scaling_config: [{desired_size: 1, max_size: 3}]"
	destroying := func(pool, made string) string { return replacing("aws_eks_node_group", pool, made) }
	gates := verdict.Gates{MaxNewNodes: new(0)}
	before := files(destroying(webPool, ""))
	assert.Equal(t, verdict.Fail, statusOfChange(t, before, files(destroying(webPool, added)), gates).State)
	assert.Equal(t, verdict.Unknown, statusOfChange(t, before, files(destroying(webPool, added), destroying(smallPool, "")), gates).State)

	losesAZone := plan(
		planned{kind: "aws_eks_node_group", before: webPool + ", subnet_ids: [a, b]", after: webPool + ", subnet_ids: [a]"},
		planned{kind: "aws_subnet", after: "id: a, availability_zone: us-east-1a"},
		planned{kind: "aws_subnet", after: "id: b, availability_zone: us-east-1b"},
	)
	assert.Equal(t, verdict.Unknown, statusOfChange(t, files(losesAZone), files(destroying(webPool, added)), gates).State, "first a zone, and then all")
}

func TestACaptureLacksTheRemovalOfOtherMachines(t *testing.T) {
	built, err := build(t, replacing("aws_autoscaling_group", "name: acme-vault, max_size: 3, desired_capacity: 1", ""), node("n1", webNode))
	require.NoError(t, err)
	var captured strings.Builder
	require.NoError(t, capture.Write(t.Context(), &captured, capture.YAML, &built.Scenario))
	assert.Contains(t, captured.String(), "n1")
	assert.NotContains(t, captured.String(), "acme-vault")
}
