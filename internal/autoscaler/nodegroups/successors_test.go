package nodegroups_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
)

// busy is a pod that leaves one core and 4Gi of the node n1.
const busy = `{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop, uid: db},
  spec: {nodeName: n1, containers: [{name: a, image: a, resources: {requests: {cpu: 3, memory: 12Gi}}}]}}`

func TestAPlanThatReservesMore(t *testing.T) {
	const (
		little   = "--kube-reserved=cpu=100m"
		variable = "--kube-reserved=cpu=$CPU"
	)
	script := func(before, after string, pods ...string) []string {
		return append(pods, userData(before, after, ""), node("n1", webNode))
	}
	gke := func(reserved string) []string {
		return []string{gkeChange("", "kubelet_config: [{reserved_resources_config: [{"+reserved+"}]}]"), gkeNode("n1", "web", "r1-a"), busy}
	}
	checkVerdicts(t, map[string]verdictCase{
		"too much":                       {script(little, "--kube-reserved=cpu=1101m", busy), "Unknown with 1", "shop/db"},
		"all that is free":               {script(little, "--kube-reserved=cpu=1100m", busy), "Pass with 1", ""},
		"less":                           {script("--kube-reserved=cpu=2", little, busy), "Pass with 1", ""},
		"as much, in another script":     {script("--kube-reserved=cpu=2", "date; kubelet --kube-reserved=cpu=2", busy), "Pass with 1", ""},
		"too much for a pod of this run": {script(little, "--kube-reserved=cpu=2", workload(1, "3", "")), "Unknown with 1", "shop/web"},
		"an amount that is not told":     {script(little, variable, busy), "Unknown with 1", "shop/db"},
		"CPUs by number":                 {script("", "--reserved-cpus=0-1", busy), "Unknown with 1", "shop/db"},
		"and no pod":                     {script(little, variable), "Pass with 1", ""},
		"and no change":                  {script(variable, variable, busy), "Pass with 1", ""},
		"too much on GKE":                {gke("memory_reserved_mib: 8000"), "Unknown with 1", "memory"},
		"little above GKE's own":         {gke("memory_reserved_mib: 5000, cpu_reserved_millicore: 500"), "Pass with 1", ""},
	})
}

func TestASingleLoopCountsThePodsThatItPlaces(t *testing.T) {
	built, err := build(t, userData("", "--kube-reserved=cpu=2", ""), node("n1", webNode), workload(1, "3", ""))
	require.NoError(t, err)
	_, reasons := verdictOf(t, built)
	assert.Contains(t, reasons, "the pods on n1 may lack cpu")
}

type diffCase struct {
	before, after string
	want          verdict.State
}

func checkDiffs(t *testing.T, side func(string) []string, cases []diffCase) {
	t.Helper()
	for _, c := range cases {
		status := statusOfChange(t, side(c.before), side(c.after), verdict.Gates{})
		assert.Equal(t, c.want, status.State, fmt.Sprint(c, status.Reasons))
	}
}

func TestADiffThatReservesMore(t *testing.T) {
	side := func(kubelet string) []string {
		pool := eksctl("managedNodeGroups: [{name: web, instanceType: m5.xlarge, minSize: 1, maxSize: 5, kubeletExtraConfig: {" + kubelet + "}}]")
		return []string{pool, node("n1", webNode), busy}
	}
	checkDiffs(t, side, []diffCase{
		{"", "kubeReserved: {cpu: 1500m}", verdict.Unknown},
		{"", "kubeReserved: {cpu: 500m}", verdict.Pass},
		{"", "systemReserved: {memory: 5Gi}", verdict.Unknown},
		{"", "evictionHard: {memory.available: 30%}", verdict.Unknown},
		{"", "evictionHard: {memory.available: 5%}", verdict.Pass},
		{"kubeReserved: {cpu: 1500m}", "kubeReserved: {cpu: 1500m}", verdict.Pass},
		{"kubeReserved: {cpu: 1500m}", "", verdict.Pass},
	})
}

// holding is the node n1, with a pod for each of the requests.
func holding(labels, capacity string, requests ...string) string {
	objects := []string{strings.Replace(node("n1", labels), "16Gi", "16Gi, "+capacity, 1)}
	for i, request := range requests {
		objects = append(objects, fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: db%d, namespace: shop, uid: db%[1]d},
		  spec: {nodeName: n1, containers: [{name: a, image: a, resources: {requests: {%s}, limits: {%[2]s}}}]}}`, i, request))
	}
	return "{apiVersion: v1, kind: List, items: [" + strings.Join(objects, ", ") + "]}"
}

const (
	gkeMember = "cloud.google.com/gke-nodepool: web, topology.kubernetes.io/zone: r1-a"
	agent     = `{apiVersion: v1, kind: Pod, metadata: {name: agent, namespace: shop, uid: agent,
	  ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: agent, uid: d, controller: true}]}, spec: {nodeName: n1, containers: [{name: a, image: a}]}}`
)

func TestAPlanThatChangesThePodLimit(t *testing.T) {
	gke := func(before, after int, member string) []string {
		values := func(limit int) string { return fmt.Sprintf(gkeValues+", max_pods_per_node: %d", "", limit) }
		return []string{plan(planned{kind: "google_container_node_pool", before: values(before), after: values(after)}), member}
	}
	nine := make([]string, 9)
	crowded := holding(webNode, "pods: 110", make([]string, 60)...)
	swap := func(script string) string {
		values := fmt.Sprintf("id: lt-1, user_data: %q", script)
		pool := planned{kind: "aws_eks_node_group", before: strings.Replace(eksValues, "lt-1", "lt-0", 1), after: eksValues}
		return plan(pool, planned{kind: "aws_launch_template", before: values, after: values})
	}
	script := func(before, after string) []string {
		return []string{userData(before, after, ""), holding(webNode, "pods: 58", nine...)}
	}
	checkVerdicts(t, map[string]verdictCase{
		"too low":                     {gke(110, 8, holding(gkeMember, "pods: 110", nine...)), "Unknown with 1", "may lack pods"},
		"just enough":                 {gke(110, 9, holding(gkeMember, "pods: 110", nine...)), "Pass with 1", ""},
		"so high that it takes CPU":   {gke(110, 200, holding(gkeMember, "pods: 110", "cpu: 3700m")), "Unknown with 1", "may lack cpu"},
		"too low in a script":         {script("--max-pods=58", "--max-pods=8"), "Unknown with 1", "may lack pods"},
		"enough in a script":          {script("--max-pods=58", "--max-pods=9"), "Pass with 1", ""},
		"computed":                    {script("--max-pods=58", "--max-pods=$MOST"), "Unknown with 1", "may lack pods"},
		"computed as it was":          {script("--max-pods=$MOST", "--max-pods=$MOST"), "Pass with 1", ""},
		"back to the type's default":  {script("--max-pods=110", ""), "Pass with 1", ""},
		"which is too low":            {[]string{userData("--max-pods=110", "", ""), crowded}, "Unknown with 1", "may lack pods"},
		"from the kubelet's own":      {[]string{userData("--use-max-pods false", "", ""), crowded}, "Unknown with 1", "may lack pods"},
		"in a script that is unknown": {[]string{userData("--max-pods=110", "", "user_data: true"), crowded}, "Unknown with 1", "may change user_data"},
		"by another launch template":  {[]string{swap("--max-pods=8"), holding(webNode, "pods: 58", nine...)}, "Unknown with 1", "may lack pods"},
		"whose limit is enough":       {[]string{swap("--max-pods=9"), holding(webNode, "pods: 58", nine...)}, "Pass with 1", ""},
	})
}

func TestAPlanThatTakesGPUsFromRunningPods(t *testing.T) {
	const (
		one = "guest_accelerator: [{type: nvidia-tesla-t4, count: 1}]"
		two = "guest_accelerator: [{type: nvidia-tesla-t4, count: 2}]"
		gpu = "nvidia.com/gpu: 1"
	)
	member := func(requests ...string) string { return holding(gkeMember, "nvidia.com/gpu: 2", requests...) }
	checkVerdicts(t, map[string]verdictCase{
		"one that is in use":   {[]string{gkeChange(two, one), member(gpu, gpu)}, "Unknown with 1", "may lack nvidia.com/gpu"},
		"one that is idle":     {[]string{gkeChange(two, one), member(gpu)}, "Pass with 1", ""},
		"all":                  {[]string{gkeChange(two, ""), member(gpu)}, "Unknown with 1", "may lack nvidia.com/gpu"},
		"with the type":        {[]string{gkeChange(two, ""), holding(gkeMember+", node.kubernetes.io/instance-type: n1-standard-4", gpu, gpu)}, "Unknown with 1", "may lack nvidia.com/gpu"},
		"none, of shared ones": {[]string{gkeChange(one, two), holding(gkeMember, "nvidia.com/gpu: 8", gpu, gpu, gpu)}, "Pass with 1", ""},
	})
}

func TestAPlanThatShrinksTheDisk(t *testing.T) {
	const lacks = "may lack ephemeral-storage"
	gke := func(before, after string) []string {
		return []string{gkeChange(before, after), holding(gkeMember, "ephemeral-storage: 339Gi", "ephemeral-storage: 80Gi")}
	}
	template := func(before, after int, script string) []string {
		const values = "id: lt-1, user_data: %q, block_device_mappings: [{ebs: [{volume_size: %d}]}]"
		change := planned{kind: "aws_launch_template", before: fmt.Sprintf(values, script, before), after: fmt.Sprintf(values, script, after)}
		member := holding(webNode, "ephemeral-storage: 179Gi", "cpu: 1, ephemeral-storage: 80Gi")
		return []string{plan(planned{kind: "aws_eks_node_group", after: eksValues}, change), member}
	}
	checkVerdicts(t, map[string]verdictCase{
		"too far":                         {gke("disk_size_gb: 500", "disk_size_gb: 100"), "Unknown with 1", lacks},
		"a little":                        {gke("disk_size_gb: 500", "disk_size_gb: 300"), "Pass with 1", ""},
		"to the default":                  {gke("disk_size_gb: 500", ""), "Unknown with 1", lacks},
		"by its local SSDs":               {gke("ephemeral_storage_local_ssd_config: [{local_ssd_count: 1}]", ""), "Unknown with 1", lacks},
		"too far in a launch template":    {template(200, 50, ""), "Unknown with 1", lacks},
		"a little in a launch template":   {template(200, 100, ""), "Pass with 1", ""},
		"from a size that is not told":    {template(0, 50, ""), "Unknown with 1", lacks},
		"beside a script that is not new": {template(200, 100, "--kube-reserved=cpu=$CPU"), "Pass with 1", ""},
	})
}

func TestAPlanThatChangesTheOperatingSystem(t *testing.T) {
	const lacks = "changes its operating system"
	image := planned{kind: "aws_eks_node_group", before: eksValues, after: eksValues + ", ami_type: WINDOWS_CORE_2022_x86_64"}
	disk := planned{kind: "aws_launch_template", before: "id: lt-1, block_device_mappings: [{ebs: [{volume_size: 200}]}]", after: "id: lt-1"}
	checkVerdicts(t, map[string]verdictCase{
		"under a pod":                {[]string{plan(image), holding(webNode, "", "")}, "Unknown with 1", lacks},
		"and the launch template":    {[]string{plan(image, disk), holding(webNode, "", "")}, "Unknown with 1", lacks},
		"under a DaemonSet's pod":    {[]string{plan(image), holding(webNode, ""), agent}, "Pass with 1", ""},
		"to that which the node has": {[]string{plan(image), holding(webNode+", kubernetes.io/os: windows", "", "")}, "Pass with 1", ""},
	})
}

func TestADiffThatReshapesTheNodes(t *testing.T) {
	side := func(fields string) []string {
		pool := eksctl("managedNodeGroups: [{name: web, instanceType: m5.xlarge, minSize: 1, maxSize: 5, " + fields + "}]")
		return []string{pool, holding(webNode, "pods: 58, ephemeral-storage: 179Gi", "ephemeral-storage: 80Gi", "", "")}
	}
	checkDiffs(t, side, []diffCase{
		{"", "maxPodsPerNode: 2", verdict.Unknown},
		{"", "maxPodsPerNode: 3", verdict.Pass},
		{"maxPodsPerNode: 58", "", verdict.Pass},
		{"volumeSize: 200", "volumeSize: 50", verdict.Unknown},
		{"volumeSize: 200", "volumeSize: 100", verdict.Pass},
		{"", "amiFamily: WindowsServer2022CoreContainer", verdict.Unknown},
		{"", "amiFamily: Bottlerocket", verdict.Pass},
	})
}

func TestAPlanThatGivesAPoolAnotherLaunchTemplate(t *testing.T) {
	const large = "block_device_mappings: [{ebs: [{volume_size: 200}]}]"
	member := holding(webNode, "pods: 58, ephemeral-storage: 179Gi", "cpu: 3, ephemeral-storage: 80Gi", "")
	// swap has the pool go from lt-0, which the plan destroys, to a template that it makes.
	swap := func(reference, old, made string) []string {
		pool := planned{
			kind:   "aws_eks_node_group",
			before: strings.Replace(eksValues, "[{id: lt-1}]", reference, 1),
			after:  strings.Replace(eksValues, "{id: lt-1}", "{}", 1),
		}
		text := plan(pool, planned{kind: "aws_launch_template", before: "new", after: made})
		text = strings.Replace(text, "before: {new}", "before: null", 1)
		destroyed := "{address: aws_launch_template.old, mode: managed, type: aws_launch_template, change: {actions: [delete], before: {id: lt-0, " + old + "}}}, "
		return []string{strings.Replace(text, "resource_changes: [", "resource_changes: ["+destroyed, 1), member}
	}
	const (
		had      = "[{id: lt-0}]"
		reserves = large + ", user_data: --kube-reserved=cpu=2"
	)
	checkVerdicts(t, map[string]verdictCase{
		"with a smaller disk":      {swap(had, large, "block_device_mappings: [{ebs: [{volume_size: 20}]}]"), "Unknown with 1", "may lack ephemeral-storage"},
		"that reserves more":       {swap(had, large, reserves), "Unknown with 1", "may lack cpu"},
		"that reserves the same":   {swap(had, reserves, reserves), "Pass with 1", ""},
		"its first, with few pods": {swap("[]", "", large+", user_data: --max-pods=1"), "Unknown with 1", "may lack pods"},
	})
}

func TestAPlanThatLacksOneOfTwoLaunchTemplates(t *testing.T) {
	crowded := holding(webNode, "pods: 110", make([]string, 60)...)
	pool := planned{kind: "aws_eks_node_group", before: strings.Replace(eksValues, "lt-1", "lt-0", 1), after: eksValues}
	later := func(script string) string {
		return "{LaunchTemplateVersions: [{LaunchTemplateId: lt-1, VersionNumber: 1, DefaultVersion: true, LaunchTemplateData: {UserData: " + script + "}}]}"
	}
	checkVerdicts(t, map[string]verdictCase{
		"the earlier":                 {[]string{plan(pool, planned{kind: "aws_launch_template", after: "id: lt-1"}), crowded}, "Unknown with 1", "may lack pods"},
		"the later, in another file":  {[]string{plan(pool), later("--max-pods=8"), crowded}, "Unknown with 1", "may lack pods"},
		"which has room for them all": {[]string{plan(pool), later("--max-pods=110"), crowded}, "Pass with 1", ""},
	})
}

func TestATemplateThatAPlanReplacesIsNoOther(t *testing.T) {
	const script = "user_data: --max-pods=110"
	pool := planned{kind: "aws_eks_node_group", before: eksValues, after: strings.Replace(eksValues, "{id: lt-1}", "{}", 1)}
	text := plan(pool, planned{kind: "aws_launch_template", before: "id: lt-1, " + script, after: script})
	unjoined := strings.ReplaceAll(text, "type: aws_launch_template, name: web", "type: aws_launch_template, name: shared")
	checkVerdicts(t, map[string]verdictCase{
		"under another name": {[]string{unjoined, holding(webNode, "pods: 110", make([]string, 60)...)}, "Pass with 1", ""},
	})
}

func TestAPlanThatShrinksTheTypeInAManagedGroupsTemplate(t *testing.T) {
	pool := strings.Replace(eksValues, "instance_types: [m5.xlarge], ", "", 1)
	shrinking := plan(
		planned{kind: "aws_eks_node_group", after: pool},
		planned{kind: "aws_launch_template", before: "id: lt-1, instance_type: m5.xlarge", after: "id: lt-1, instance_type: m5.large"},
	)
	live := autoScalingGroup(eksWeb, "MixedInstancesPolicy: {LaunchTemplate: {Overrides: [{InstanceType: m5.xlarge}]}}, Tags: [{Key: 'eks:nodegroup-name', Value: web}]")
	live = strings.Replace(live, "DesiredCapacity: 0", "DesiredCapacity: 1", 1)
	checkVerdicts(t, map[string]verdictCase{
		"alone":                         {files(shrinking, node("n1", webNode), busy), "Unknown with 1", "may lack cpu"},
		"beside its auto scaling group": {files(shrinking, live, node("n1", webNode), busy), "Unknown with 1", "may lack cpu"},
	})
}
