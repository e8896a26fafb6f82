package nodegroups_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
)

// running is a ReplicaSet with a pod of 3 cores on each of the nodes.
func running(spec string, nodes ...string) string {
	spec += ", containers: [{name: a, image: a, resources: {requests: {cpu: 3}}}]"
	spec = strings.TrimPrefix(spec, ", ")
	items := []string{fmt.Sprintf(`{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: api, namespace: shop, uid: api},
	  spec: {replicas: %d, selector: {matchLabels: {app: api}}, template: {metadata: {labels: {app: api}}, spec: {%s}}}}`, len(nodes), spec)}
	for _, node := range nodes {
		items = append(items, fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: api-%s, namespace: shop, uid: api-%[1]s, labels: {app: api},
		  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, uid: api, controller: true}]}, spec: {nodeName: %[1]s, %s}}`, node, spec))
	}
	return "{apiVersion: v1, kind: List, items: [" + strings.Join(items, ", ") + "]}"
}

const livePool = "{nodegroup: {nodegroupName: web, instanceTypes: [m5.xlarge], scalingConfig: {minSize: 1, desiredSize: 1, maxSize: 3}}}"

// affinity is a pod's spec with one requirement of its node.
func affinity(requirement string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{" + requirement + "}]}]}}}"
}

// eksChange is a plan that replaces one text in the values of the pool web.
func eksChange(old, later string) string {
	return plan(planned{kind: "aws_eks_node_group", before: eksValues, after: strings.Replace(eksValues, old, later, 1)})
}

func TestAPlanThatChangesTheType(t *testing.T) {
	member := node("n1", webNode+", kubernetes.io/arch: amd64")
	to := func(name, spec string) []string {
		return []string{eksChange("m5.xlarge", name), member, running(spec, "n1")}
	}
	inTemplate := plan(
		planned{kind: "aws_eks_node_group", after: strings.Replace(eksValues, "[m5.xlarge]", "[]", 1)},
		planned{kind: "aws_launch_template", before: "id: lt-1, instance_type: m5.xlarge", after: "id: lt-1, instance_type: m5.large"})
	checkVerdicts(t, map[string]verdictCase{
		"to one too small":               {to("m5.large", ""), "Unknown with 1", "may lack cpu"},
		"in its launch template":         {[]string{inTemplate, member, running("", "n1")}, "Unknown with 1", "may lack cpu"},
		"to two, one too small":          {to("m6i.xlarge, m5.large", ""), "Unknown with 1", "may lack cpu"},
		"before a file of the live pool": {append(to("m5.large", ""), livePool), "Unknown with 1", "may lack cpu"},
		"to one as large":                {to("m6i.xlarge", ""), "Pass with 1", ""},
		"under a pod that names it":      {to("m6i.xlarge", "nodeSelector: {node.kubernetes.io/instance-type: m5.xlarge}"), "Unknown with 1", "its next pod"},
		"to Arm, under a pod for x86":    {to("m7g.xlarge", "nodeSelector: {kubernetes.io/arch: amd64}"), "Unknown with 1", "its next pod"},
		"to another x86, under that":     {to("m6i.xlarge", "nodeSelector: {kubernetes.io/arch: amd64}"), "Pass with 1", ""},
	})
}

func TestAPlanThatChangesTheTypeOfGPU(t *testing.T) {
	const (
		label     = "cloud.google.com/gke-accelerator: nvidia-tesla-t4"
		tolerates = "tolerations: [{operator: Exists}]"
	)
	change := gkeChange("guest_accelerator: [{type: nvidia-tesla-t4, count: 1}]", "guest_accelerator: [{type: nvidia-l4, count: 1}]")
	member := holding(gkeMember+", "+label, "nvidia.com/gpu: 1")
	checkVerdicts(t, map[string]verdictCase{
		"under a pod that names it": {[]string{change, member, running(tolerates+", nodeSelector: {"+label+"}", "n1")}, "Unknown with 1", "its next pod"},
		"under one that takes any":  {[]string{change, member, running(tolerates, "n1")}, "Pass with 1", ""},
	})
}

func TestAPlanThatTurnsToSpotInstances(t *testing.T) {
	const onDemand = "eks.amazonaws.com/capacityType: ON_DEMAND"
	under := func(spec string) []string {
		return []string{eksChange("scaling_config", "capacity_type: SPOT, scaling_config"), node("n1", webNode+", "+onDemand), running(spec, "n1")}
	}
	checkVerdicts(t, map[string]verdictCase{
		"a pod that will have none": {under("nodeSelector: {" + onDemand + "}"), "Unknown with 1", "its next pod"},
		"one that takes any":        {under(""), "Pass with 1", ""},
		"one that shuns them":       {under(affinity("key: eks.amazonaws.com/capacityType, operator: NotIn, values: [SPOT]")), "Unknown with 1", "its next pod"},
		"one that names both":       {under(affinity("key: eks.amazonaws.com/capacityType, operator: In, values: [SPOT, ON_DEMAND]")), "Pass with 1", ""},
	})
}

func TestAPlanThatDrawsANewName(t *testing.T) {
	to := func(instanceType, spec string) []string {
		const old = "node_group_name: web, instance_types: [m5.xlarge]"
		return []string{eksChange(old, "node_group_name_prefix: web-, instance_types: ["+instanceType+"]"), node("n1", webNode), running(spec, "n1")}
	}
	checkVerdicts(t, map[string]verdictCase{
		"keeps what the members show":     {to("m6i.xlarge", "nodeSelector: {team: shop, topology.kubernetes.io/zone: us-east-1b}"), "Pass with 1", ""},
		"under a pod that takes any name": {to("m5.xlarge", affinity("key: eks.amazonaws.com/nodegroup, operator: Exists")), "Pass with 1", ""},
		"for a smaller type":              {to("m5.large", ""), "Unknown with 1", "may lack cpu"},
		"under a pod that has the old":    {to("m5.xlarge", "nodeSelector: {eks.amazonaws.com/nodegroup: web}"), "Unknown with 1", "its next pod"},
	})
}

func TestADiffOfTypesDoubtsTheZoneOfTheNewNodes(t *testing.T) {
	side := func(instanceType string) []string {
		pool := eksctl("managedNodeGroups: [{name: web, minSize: 1, maxSize: 5, instanceType: " + instanceType + "}]")
		pool = strings.Replace(pool, "availabilityZones: [us-east-1a], ", "", 1)
		elsewhere := node("n2", strings.Replace(webNode, "us-east-1b", "us-east-1c", 1))
		return []string{pool, node("n1", webNode), elsewhere, running("nodeSelector: {topology.kubernetes.io/zone: us-east-1c}", "n2")}
	}
	checkDiffs(t, side, []diffCase{{"m5.xlarge", "m6i.xlarge", verdict.Unknown}})
}

func TestAPlanThatAddsATaint(t *testing.T) {
	member := node("n1", webNode)
	taint := func(key, effect string) string {
		return eksChange("scaling_config", fmt.Sprintf("taint: [{key: %s, effect: %s}], scaling_config", key, effect))
	}
	one := nodeGroup("other", "maxSize: 1, instanceType: m5.xlarge")
	other := nodeGroup("other", "maxSize: 3, instanceType: m5.xlarge")
	checkVerdicts(t, map[string]verdictCase{
		"under a pod":               {[]string{taint("k", "NO_EXECUTE"), member, running("", "n1")}, "Unknown with 1", "its next pod"},
		"that tolerates it":         {[]string{taint("k", "NO_EXECUTE"), member, running("tolerations: [{key: k}]", "n1")}, "Pass with 1", ""},
		"that another group takes":  {[]string{taint("k", "NO_SCHEDULE"), member, running("", "n1"), other}, "Pass with 1", ""},
		"that has too little room":  {[]string{taint("k", "NO_EXECUTE"), member, node("n2", webNode), running("", "n1", "n2"), one}, "Unknown with 2", "its next pod"},
		"that of GPUs":              {[]string{taint("nvidia.com/gpu", "NO_EXECUTE"), member, running("", "n1")}, "Unknown with 1", "its next pod"},
		"a mere preference":         {[]string{taint("k", "PREFER_NO_SCHEDULE"), member, running("", "n1")}, "Pass with 1", ""},
		"one that a new node loses": {[]string{taint("a.io/agent-not-ready", "NO_EXECUTE"), member, running("", "n1")}, "Pass with 1", ""},
	})
}

func TestAPlanThatEditsAScript(t *testing.T) {
	const (
		picky = "nodeSelector: {team: shop}"
		toml  = "[settings.kubernetes.node-taints]\nk = 'v:NoSchedule'\n"
	)
	edit := func(before, after, spec string) []string {
		return []string{userData(before, after, ""), node("n1", webNode), running(spec, "n1")}
	}
	checkVerdicts(t, map[string]verdictCase{
		"a label that a pod names":       {edit("--node-labels=team=shop,b=1", "--node-labels=team=ads,b=1", picky), "Unknown with 1", "its next pod"},
		"in quotes":                      {edit(`'--node-labels "team=shop"'`, "", picky), "Unknown with 1", "its next pod"},
		"a value that the pod takes too": {edit("--node-labels=team=shop", "--node-labels=team=ads", affinity("key: team, operator: In, values: [shop, ads]")), "Pass with 1", ""},
		"a label that the pod shuns":     {edit("", "--node-labels=spot=true", affinity("key: spot, operator: DoesNotExist")), "Unknown with 1", "its next pod"},
		"a comment beside computed ones": {edit("--node-labels=$L", "# why\n--node-labels=$L\n", picky), "Pass with 1", ""},
		"another label":                  {edit("--node-labels=team=shop,b=1", "--node-labels=b=2,team=shop", picky), "Pass with 1", ""},
		"labels that it computes":        {edit("L=a; --node-labels=team=$L", "L=b; --node-labels=team=$L", picky), "Unknown with 1", "not simulated"},
		"a new taint":                    {edit("", "--register-with-taints=k=v:NoSchedule", ""), "Unknown with 1", "its next pod"},
		"that the pod tolerates":         {edit("", "--register-with-taints=k=v:NoSchedule", "tolerations: [{key: k, value: v}]"), "Pass with 1", ""},
		"a taint that it drops":          {edit("--register-with-taints=k=v:NoSchedule", "", ""), "Pass with 1", ""},
		"a value in quotes":              {edit(`--node-labels=team="shop"`, `--node-labels=team="ads"`, picky), "Unknown with 1", "not simulated"},
		"a variable in quotes":           {edit(`M=a; --node-labels=b=1,"$M"`, `M=b; --node-labels=b=1,"$M"`, picky), "Unknown with 1", "not simulated"},
		"another table of TOML":          {edit(toml+"[a]\nb = 1", toml+"[a]\nb = 2", ""), "Pass with 1", ""},
		"beside a taint that stays":      {edit("--register-with-taints=k:NoSchedule", "date; --register-with-taints=k:NoSchedule", ""), "Pass with 1", ""},
		"taints in another form":         {edit("", toml, ""), "Unknown with 1", "not simulated"},
		"which it leaves alone":          {edit(toml, toml, ""), "Pass with 1", ""},
	})
}

func TestAPlanThatChangesASettingThatIsNotSimulated(t *testing.T) {
	const oneThread = "advanced_machine_features: [{threads_per_core: 1}]"
	member := gkeNode("n1", "web", "r1-a")
	checkVerdicts(t, map[string]verdictCase{
		"under a pod":             {[]string{gkeChange("", oneThread), member, running("", "n1")}, "Unknown with 1", "threads_per_core"},
		"under a DaemonSet's pod": {[]string{gkeChange("", oneThread), member, agent}, "Pass with 1", ""},
		"that it keeps":           {[]string{gkeChange(oneThread, oneThread), member, running("", "n1")}, "Pass with 1", ""},
	})
}

func TestAPlanThatLeavesFewerNodes(t *testing.T) {
	eks := func(most string) []string {
		return []string{eksChange("max_size: 3", most), node("n1", webNode), node("n2", webNode), running("", "n1", "n2")}
	}
	gke := func(before, after string) []string {
		const values = "name: web, location: r1-a, node_config: [{machine_type: n2-standard-4}], "
		change := planned{kind: "google_container_node_pool", before: values + before, after: values + after}
		return []string{plan(change), gkeNode("n1", "web", "r1-a"), gkeNode("n2", "web", "r1-a"), running("", "n1", "n2")}
	}
	checkVerdicts(t, map[string]verdictCase{
		"by a maximum below them":  {eks("max_size: 1"), "Unknown with 2", "keeps only 1 of its 2 nodes"},
		"by one that holds them":   {eks("max_size: 2"), "Pass with 2", ""},
		"by a fixed count":         {gke("node_count: 2", "node_count: 1"), "Unknown with 2", "keeps only 1"},
		"by a count of 0":          {gke("initial_node_count: 2, node_count: 2", "initial_node_count: 2, node_count: 0"), "Unknown with 2", "keeps only 0"},
		"GKE's maximum takes none": {gke("autoscaling: [{max_node_count: 3}]", "autoscaling: [{max_node_count: 1}]"), "Pass with 2", ""},
	})
}

func TestADiffThatTaintsOrShrinksAPool(t *testing.T) {
	side := func(fields string) []string {
		pool := eksctl("managedNodeGroups: [{name: web, instanceType: m5.xlarge, minSize: 1, " + fields + "}]")
		return []string{pool, node("n1", webNode), node("n2", webNode), running("", "n1", "n2")}
	}
	checkDiffs(t, side, []diffCase{
		{"maxSize: 5", "maxSize: 5, taints: [{key: k, effect: NoExecute}]", verdict.Unknown},
		{"maxSize: 5", "maxSize: 5, taints: [{key: k, effect: PreferNoSchedule}]", verdict.Pass},
		{"maxSize: 5", "maxSize: 1", verdict.Unknown},
		{"maxSize: 5", "maxSize: 2", verdict.Pass},
	})
}

func TestTheDisplacedPodsOfAllGroupsShareTheRoom(t *testing.T) {
	const values = "name: web, location: r1, node_locations: [r1-a, r1-b], autoscaling: [{max_node_count: 3}], node_config: [{machine_type: n2-standard-4, %s}]"
	change := planned{kind: "google_container_node_pool", before: fmt.Sprintf(values, ""), after: fmt.Sprintf(values, "taint: [{key: k, effect: NO_EXECUTE}]")}
	beside := func(maxSize string) []string {
		other := nodeGroup("other", "instanceType: n2-standard-4, maxSize: "+maxSize)
		return []string{plan(change), other, gkeNode("n1", "web", "r1-a"), gkeNode("n2", "web", "r1-b"), running("", "n1", "n2")}
	}
	checkVerdicts(t, map[string]verdictCase{
		"too little": {beside("1"), "Unknown with 2", "its next pod"},
		"enough":     {beside("2"), "Pass with 2", ""},
	})
}

func TestAPlanThatLeavesAPoolAloneHidesNoLaterFile(t *testing.T) {
	idle := strings.Replace(plan(planned{kind: "aws_eks_node_group", after: eksValues}), "[update]", "[no-op]", 1)
	full := strings.Replace(livePool, "maxSize: 3", "maxSize: 1", 1)
	checkVerdicts(t, map[string]verdictCase{
		"with a lower maximum": {[]string{idle, full, node("n1", webNode), workload(2, "3", "")}, "Fail with 1", ""},
	})
}
