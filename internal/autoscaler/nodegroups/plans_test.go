package nodegroups_test

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/capture"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

// planned is a resource that a plan updates. Without before, its values stay.
type planned struct{ kind, before, after, unknown string }

func plan(resources ...planned) string {
	var values, changes string
	for _, r := range resources {
		header := fmt.Sprintf("address: %s.web, mode: managed, type: %[1]s, name: web", r.kind)
		values += fmt.Sprintf("{%s, values: {%s}}, ", header, r.after)
		changes += fmt.Sprintf("{%s, change: {actions: [update], before: {%s}, after_unknown: {%s}}}, ", header, cmp.Or(r.before, r.after), r.unknown)
	}
	return fmt.Sprintf(`{format_version: "1.2", planned_values: {root_module: {resources: [%s]}}, resource_changes: [%s]}`, values, changes)
}

const (
	eksValues = "node_group_name: web, instance_types: [m5.xlarge], launch_template: [{id: lt-1}], scaling_config: [{max_size: 3}]"
	gkeValues = "name: web, location: r1-a, autoscaling: [{max_node_count: 3}], node_config: [{machine_type: n2-standard-4, %s}]"
)

// userData is a plan that changes the script of the pool web.
func userData(before, after, unknown string) string {
	values := func(script string) string {
		return fmt.Sprintf("id: lt-1, user_data: %q", base64.StdEncoding.EncodeToString([]byte(script)))
	}
	return plan(planned{kind: "aws_eks_node_group", after: eksValues}, planned{"aws_launch_template", values(before), values(after), unknown})
}

func gkeChange(before, after string) string {
	return plan(planned{kind: "google_container_node_pool", before: fmt.Sprintf(gkeValues, before), after: fmt.Sprintf(gkeValues, after)})
}

type verdictCase struct {
	inputs     []string
	want, says string
}

// checkVerdicts asks a capture of each input too.
func checkVerdicts(t *testing.T, cases map[string]verdictCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			built, err := build(t, append(c.inputs, "--until-stable")...)
			require.NoError(t, err)
			state, reasons := verdictOf(t, built)
			assert.Equal(t, c.want, state, reasons)
			assert.Contains(t, reasons, c.says)

			var captured bytes.Buffer
			require.NoError(t, capture.Write(t.Context(), &captured, capture.YAML, &built.Scenario))
			replayed, err := build(t, captured.String())
			require.NoError(t, err)
			state, reasons = verdictOf(t, replayed)
			assert.Equal(t, c.want, state, reasons)
		})
	}
}

func statusOfChange(t *testing.T, before, after []string, gates verdict.Gates) verdict.Status {
	t.Helper()
	finish := func(inputs []string, earlier *run.Finished) *run.Finished {
		built, err := build(t, append(inputs, "--until-stable")...)
		require.NoError(t, err)
		if earlier != nil {
			built.FollowChangedGroups(earlier.Prepared)
		}
		finished, err := built.Simulate(t.Context())
		require.NoError(t, err)
		return finished
	}
	was := finish(before, nil)
	status, err := verdict.OfChange(t.Context(), was.Run, finish(after, was).Run, gates)
	require.NoError(t, err)
	return status
}

func TestWhatAPlanDoesNotKnow(t *testing.T) {
	const (
		aksPool    = "name: web, vm_size: Standard_D4s_v5, auto_scaling_enabled: true, max_count: 3, max_pods: 30"
		aksCluster = "name: c, location: westeurope, default_node_pool: [{" + aksPool + "}]"
		group      = `name: web, max_size: 3, availability_zones: [us-east-1a],
		  mixed_instances_policy: [{launch_template: [{override: [{instance_type: m5.xlarge}]}]}]`
		discovery = "--node-group-auto-discovery=asg:tag=k8s.io/cluster-autoscaler/enabled"
	)
	two := workload(2, "3", "")
	picky := workload(1, "3", "nodeSelector: {tier: a}")
	member := node("n1", webNode)
	unknown := func(kind, values, fields string) string {
		return plan(planned{kind: kind, after: values, unknown: fields})
	}
	eks := func(fields string) string { return unknown("aws_eks_node_group", eksValues, fields) }
	aks := func(fields string) string { return unknown("azurerm_kubernetes_cluster_node_pool", aksPool, fields) }
	asg := func(tags, fields string) string {
		return unknown("aws_autoscaling_group", group+", tag: ["+tags+"]", fields)
	}
	configured := func(fields string) string {
		return plan(
			planned{kind: "aws_autoscaling_group", after: "name: web, max_size: 3, availability_zones: [us-east-1a], launch_configuration: lc"},
			planned{kind: "aws_launch_configuration", after: "name: lc, instance_type: m5.xlarge", unknown: fields})
	}
	checkVerdicts(t, map[string]verdictCase{
		"a launch template's user data":        {[]string{userData("", "", "user_data: true"), member, two}, "Unknown with 2", "sets user_data,"},
		"and a pod on a node that it replaces": {[]string{userData("", "", "user_data: true"), member, workload(1, "3", "")}, "Unknown with 1", "may change user_data"},
		"and no pod":                           {[]string{userData("", "", "user_data: true"), member}, "Pass with 1", ""},
		"a taint, over a running pod":          {[]string{eks("taint: true"), member, workload(1, "3", "")}, "Unknown with 1", "may change taint"},
		"only its version":                     {[]string{userData("", "", "latest_version: true"), member, two}, "Pass with 2", ""},
		"a launch configuration's user data":   {[]string{configured("user_data: true"), two}, "Unknown with 2", "sets user_data,"},
		"the same in base64":                   {[]string{configured("user_data_base64: true"), two}, "Unknown with 2", "sets user_data_base64,"},

		"EKS's labels":        {[]string{eks("labels: true"), member, two}, "Unknown with 2", "sets labels,"},
		"one of them":         {[]string{eks("labels: {tier: true}"), member, picky}, "Unknown with 1", "sets labels,"},
		"EKS's taints":        {[]string{eks("taint: [{value: true}]"), member, two}, "Unknown with 2", "sets taint,"},
		"what EKS fills in":   {[]string{eks("arn: true, labels: {}, taint: []"), member, two}, "Pass with 2", ""},
		"an AKS pool's label": {[]string{aks("node_labels: {tier: true}"), two}, "Unknown with 2", "sets node_labels,"},
		"its taints":          {[]string{aks("node_taints: [true]"), two}, "Unknown with 2", "sets node_taints,"},
		"what AKS fills in":   {[]string{aks("id: true, node_taints: [false]"), two}, "Pass with 2", ""},
		"a label of AKS's default pool": {
			[]string{unknown("azurerm_kubernetes_cluster", aksCluster, "default_node_pool: [{node_labels: {tier: true}}]"), two}, "Unknown with 2", "default_node_pool.node_labels,",
		},

		"all tags":                {[]string{asg("", "tag: true"), two}, "Unknown with 2", "sets tag,"},
		"which may give a label":  {[]string{asg("", "tag: true"), picky}, "Unknown with 0", "sets tag,"},
		"or get the group found":  {[]string{asg("", "tag: true"), discovery, two}, "Unknown with 2", "sets tag,"},
		"but not a larger node":   {[]string{asg("", "tag: true"), workload(1, "30", "")}, "Fail with 0", ""},
		"a tag's key":             {[]string{asg("{value: a}", "tag: [{key: true}]"), discovery, two}, "Unknown with 2", "sets tag,"},
		"the value of a taint's":  {[]string{asg("{key: k8s.io/cluster-autoscaler/node-template/taint/k}", "tag: [{value: true}]"), two}, "Unknown with 2", "sets tag.value,"},
		"the value of any other":  {[]string{asg("{key: Name}", "tag: [{value: true}]"), two}, "Pass with 2", ""},
		"tags that are all known": {[]string{asg("{key: Name, value: a}", "tag: [{}]"), discovery, two}, "Fail with 0", ""},
	})
}

func TestAPlanThatChangesTheGPUs(t *testing.T) {
	gpus := func(count int) string {
		return fmt.Sprintf("guest_accelerator: [{type: nvidia-tesla-t4, count: %d}]", count)
	}
	member := gkeNode("n1", "web", "r1-a")
	checkVerdicts(t, map[string]verdictCase{
		"fewer":           {[]string{gkeChange(gpus(2), gpus(1)), member, workload(2, "3", "")}, "Unknown with 2", "may change its GPUs"},
		"and no new node": {[]string{gkeChange(gpus(2), gpus(1)), member, workload(1, "3", "")}, "Pass with 1", ""},
		"as many":         {[]string{gkeChange(gpus(2), gpus(2)), member, workload(2, "3", "")}, "Pass with 2", ""},
	})
}
