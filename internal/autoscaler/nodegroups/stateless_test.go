package nodegroups_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

// creating is a plan that makes resources of one kind. It has no state, unless one of the prior resources is managed.
func creating(kind, priorResources string, resources ...string) string {
	var values, changes string
	for i, resource := range resources {
		header := fmt.Sprintf("address: %s.p%d, mode: managed, type: %[1]s, name: p%[2]d", kind, i)
		values += fmt.Sprintf("{%s, values: {%s}}, ", header, resource)
		changes += fmt.Sprintf("{%s, change: {actions: [create], before: null}}, ", header)
	}
	const form = `{format_version: "1.2", planned_values: {root_module: {resources: [%s]}}, resource_changes: [%s],
	  prior_state: {values: {root_module: {child_modules: [{resources: [%s]}]}}}}`
	return fmt.Sprintf(form, values, changes, priorResources)
}

func stateless(pools ...string) string { return creating("aws_eks_node_group", "", pools...) }

func stateOf(kind, values string) string {
	return fmt.Sprintf(`{format_version: "1.0", values: {root_module: {resources: [{mode: managed, type: %s, name: a, values: {%s}}]}}}`, kind, values)
}

const (
	upToThree = ", scaling_config: [{max_size: 3}]"
	webPool   = "node_group_name: web, instance_types: [m5.xlarge]" + upToThree
	greenPool = "node_group_name: green, instance_types: [m6i.xlarge]" + upToThree
	smallPool = "node_group_name: small, instance_types: [m5.large]" + upToThree
	drawnName = "web-20240101120000000000000001"
)

// sidesCase has the files that differ between the sides of a diff.
type sidesCase struct {
	before, after []string
	want          verdict.State
}

func checkSides(t *testing.T, onBoth []string, cases map[string]sidesCase) {
	t.Helper()
	for name, c := range cases {
		status := statusOfChange(t, append(c.before, onBoth...), append(c.after, onBoth...), verdict.Gates{})
		assert.Equal(t, c.want, status.State, name)
	}
}

func files(texts ...string) []string { return texts }

func TestADiffOfPlansThatHaveNoState(t *testing.T) {
	const kind = "aws_eks_node_group"
	both := files(stateless(webPool, smallPool))
	checkSides(t, files(node("n1", webNode), running("", "n1")), map[string]sidesCase{
		"the pool stays":                 {both, files(stateless(webPool)), verdict.Pass},
		"it goes":                        {both, files(stateless(smallPool)), verdict.Fail},
		"it goes for one that holds":     {both, files(stateless(greenPool)), verdict.Pass},
		"only a data source was read":    {both, files(creating(kind, "{mode: data, type: aws_region}", smallPool)), verdict.Fail},
		"a target has left the pool out": {both, files(creating(kind, "{mode: managed, type: aws_eks_node_group}", smallPool)), verdict.Pass},
	})
}

func TestADiffOfAPoolWhoseNameIsDrawn(t *testing.T) {
	prefixed := strings.Replace(webPool, "node_group_name: web", "node_group_name_prefix: web-", 1)
	shrunk := strings.Replace(prefixed, "m5.xlarge", "m5.large", 1)
	nameless := strings.Replace(webPool, "node_group_name: web, ", "", 1)
	state := stateOf("aws_eks_node_group", strings.Replace(webPool, "web", drawnName, 1))
	member := node("n1", strings.Replace(webNode, "web", drawnName, 1))
	checkSides(t, files(member, running("", "n1")), map[string]sidesCase{
		"it stays":                  {files(stateless(prefixed, smallPool)), files(stateless(prefixed)), verdict.Pass},
		"it goes":                   {files(stateless(prefixed, smallPool)), files(stateless(smallPool)), verdict.Fail},
		"its type is too small":     {files(stateless(prefixed)), files(stateless(shrunk)), verdict.Fail},
		"a state has its name":      {files(state), files(stateless(prefixed)), verdict.Pass},
		"not even a prefix is told": {files(stateless(nameless, smallPool)), files(stateless(smallPool)), verdict.Unknown},
		"such a pool changes":       {files(stateless(nameless)), files(stateless(strings.Replace(nameless, "m5.xlarge", "m5.large", 1))), verdict.Unknown},
		"it stays as it is":         {files(stateless(nameless, smallPool)), files(stateless(nameless)), verdict.Pass},
		"another takes its prefix":  {files(stateless(prefixed)), files(stateless(prefixed, shrunk)), verdict.Pass},
		"one of two goes":           {files(stateless(prefixed, shrunk)), files(stateless(prefixed)), verdict.Unknown},
		"the one that holds goes":   {files(stateless(prefixed, shrunk)), files(stateless(shrunk)), verdict.Fail},
		"one of two that are alike": {files(stateless(prefixed, prefixed)), files(stateless(prefixed)), verdict.Unknown},
		"an empty one goes":         {files(stateless(strings.Replace(prefixed, "web-", "gpu-", 1), smallPool)), files(stateless(smallPool)), verdict.Pass},
	})
}

func TestPoolsThatShareAPrefix(t *testing.T) {
	prefixed := strings.Replace(webPool, "node_group_name: web", "node_group_name_prefix: web-", 1)
	both := stateless(prefixed, prefixed)
	member := node("n1", strings.Replace(webNode, "web", drawnName, 1))
	assert.Equal(t, verdict.Pass, in.Run(t, both, in.Deployment("api", "1", "3", "")).Status.State)
	assert.Equal(t, verdict.Unknown, in.Run(t, both, in.Deployment("api", "5", "3", "")).Status.State, "the other may hold the rest")

	labelled := prefixed + ", labels: {team: shop}"
	const live = `{nodegroup: {nodegroupName: ` + drawnName + `, instanceTypes: [m5.xlarge], scalingConfig: {maxSize: 3}, labels: {team: shop}}}`
	raised := strings.Replace(labelled, "max_size: 3", "max_size: 5", 1)
	checkSides(t, files(member, running("nodeSelector: {team: shop}", "n1")), map[string]sidesCase{
		"a live one loses its label": {files(live), files(stateless(prefixed, prefixed)), verdict.Unknown},
		"one is added":               {files(stateless(labelled)), files(stateless(labelled, labelled)), verdict.Pass},
		"one may grow more":          {files(stateless(labelled, labelled)), files(stateless(raised, labelled)), verdict.Pass},
		"they change places":         {files(stateless(labelled, raised)), files(stateless(raised, labelled)), verdict.Pass},
		"one loses its label":        {files(stateless(labelled, labelled)), files(stateless(prefixed, labelled)), verdict.Unknown},
	})
}

func TestADiffOfAnAutoScalingGroupWhoseNameIsDrawn(t *testing.T) {
	const (
		kind   = "aws_autoscaling_group"
		values = "max_size: 3, desired_capacity: 1, tag: [{key: k8s.io/cluster-autoscaler/enabled, value: x}]"
	)
	prefixed := creating(kind, "", "name_prefix: web-, "+values)
	member := strings.Replace(node("n1", ""), "status:", `spec: {providerID: "aws:///us-east-1a/i-1"}, status:`, 1)
	live := autoScalingGroup(drawnName, "Instances: [{InstanceId: i-1, InstanceType: m5.xlarge}]")
	checkSides(t, files(member, live, running("", "n1")), map[string]sidesCase{
		"it goes":              {files(prefixed, stateless(smallPool)), files(stateless(smallPool)), verdict.Fail},
		"a state has its name": {files(stateOf(kind, "name: "+drawnName+", "+values)), files(prefixed), verdict.Pass},
	})
	checkSides(t, files(member, running("", "n1")), map[string]sidesCase{
		"nothing tells its nodes": {files(stateOf(kind, "name: "+drawnName+", "+values)), files(prefixed), verdict.Pass},
		"and it keeps fewer":      {files(stateOf(kind, "name: "+drawnName+", "+values)), files(strings.Replace(prefixed, "max_size: 3", "max_size: 1", 1)), verdict.Unknown},
	})
}

func TestADiffWithAPlanBesideOtherFilesOfTerraform(t *testing.T) {
	other := plan(planned{kind: "aws_eks_node_group", after: strings.Replace(smallPool, "small", "other", 1)})
	destroying := replacing("aws_eks_node_group", webPool, greenPool)
	checkSides(t, files(node("n1", webNode), running("", "n1")), map[string]sidesCase{
		"the pool stays":             {files(other, stateless(webPool, smallPool)), files(other, stateless(webPool)), verdict.Pass},
		"it goes":                    {files(other, stateless(webPool, smallPool)), files(other, stateless(smallPool)), verdict.Unknown},
		"it goes with its file":      {files(other, stateless(webPool)), files(other), verdict.Unknown},
		"its plan loses the state":   {files(other, plan(planned{kind: "aws_eks_node_group", after: webPool})), files(other, stateless(smallPool)), verdict.Unknown},
		"the plan is new":            {files(stateless(webPool, smallPool)), files(other, stateless(smallPool)), verdict.Unknown},
		"the plan says that it does": {files(stateless(webPool, smallPool)), files(destroying, stateless(smallPool)), verdict.Pass},
	})
}

func TestAutoScalingGroupsThatShareAPrefixAndMayBeFull(t *testing.T) {
	const values = `name_prefix: web-, max_size: 1, tag: [{key: k8s.io/cluster-autoscaler/enabled, value: x}],
	  mixed_instances_policy: [{launch_template: [{override: [{instance_type: m5.xlarge}]}]}]`
	both := creating("aws_autoscaling_group", "", values, values)
	member := strings.Replace(node("n1", ""), "status:", `spec: {providerID: "aws:///us-east-1a/i-1"}, status:`, 1)
	full := `{AutoScalingGroups: [{AutoScalingGroupName: ` + drawnName + `, MaxSize: 1, DesiredCapacity: 1, Instances: [{InstanceId: i-1, InstanceType: m5.xlarge}]}]}`
	pending := in.Deployment("new", "1", "3", "")
	assert.Equal(t, verdict.Pass, in.Run(t, both, pending).Status.State)
	assert.Equal(t, verdict.Unknown, in.Run(t, both, full, member, running("", "n1"), pending).Status.State)
}
