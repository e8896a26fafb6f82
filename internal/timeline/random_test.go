package timeline_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

// randomCase is a running cluster, and a change to lay over it.
type randomCase struct {
	*rand.Rand
	dump, change, args []string
	nodes              []*randomNode
	workloads          []*randomWorkload
	// maxSizes is by group. maxNodes and maxCores are the cluster's limits.
	maxSizes           map[string]int
	maxNodes, maxCores int
	disrupted          bool
}

type randomNode struct {
	name          string
	freeMilliCPUs int
}

type randomWorkload struct {
	kind, name, strategy string
	milliCPUs, priority  int
	placement            string
	// running pods are in the dump, and replicas is what the change asks for.
	running, replicas, surge, unavailable int
}

func pick[T any](c *randomCase, values ...T) T { return values[c.IntN(len(values))] }

func newRandomCase(seed uint64) *randomCase {
	c := &randomCase{Rand: rand.New(rand.NewPCG(seed, 0)), maxSizes: map[string]int{}}
	c.args = []string{"--until-stable", fmt.Sprint("--seed=", seed), "--node-boot-time=" + pick(c, "0s", "0s", "25s", "1m"), pick(c, "--runs=1", "--runs=1", "--runs=1", "--runs=2")}
	for _, group := range []string{"a", "b", "c"}[:1+c.IntN(3)] {
		c.addGroup(group)
	}
	c.maxNodes = len(c.nodes) + pick(c, 1, 3, 100)
	c.maxCores = 4*len(c.nodes) + pick(c, 6, 1000, 1000)
	c.args = append(c.args, fmt.Sprint("--max-nodes-total=", c.maxNodes), fmt.Sprintf("'--cores-total=0:%d'", c.maxCores))
	for i := range 2 + c.IntN(4) {
		c.addWorkload(fmt.Sprint("w", i))
	}
	if c.IntN(6) == 0 {
		c.dump = append(c.dump, fmt.Sprintf("{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: %d}}}", 5+c.IntN(15)))
	}
	c.disrupted = c.IntN(3) == 0
	if c.disrupted {
		c.args = append(c.args, pick(c, "--drain=", "--lose-nodes=")+pick(c, "pool=a", "kubernetes.io/hostname=a0"))
	}
	if c.IntN(8) == 0 {
		c.args = append(c.args, "--out-of-stock=a")
	}
	return c
}

// addGroup gives each group a zone of its own.
func (c *randomCase) addGroup(name string) {
	size := 1 + c.IntN(3)
	labels := "pool: " + name + ", topology.kubernetes.io/zone: " + name
	c.maxSizes[name] = size + pick(c, 0, 1, 5)
	c.dump = append(c.dump, fmt.Sprintf(`{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: %s}, spec: {maxSize: %d, nodeSelector: {pool: %[1]s},
	  template: {labels: {%[3]s}, capacity: {cpu: 4, memory: 16Gi}}, %s}}`, name, c.maxSizes[name], labels, pick(c, "", "", "bootTime: 15s")))
	for i := range size {
		node := &randomNode{fmt.Sprint(name, i), 4000}
		c.nodes = append(c.nodes, node)
		c.dump = append(c.dump, fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %s, uid: %[1]s, labels: {kubernetes.io/hostname: %[1]s, %s}},
		  status: {capacity: {cpu: 4, memory: 16Gi}}}`, node.name, labels))
	}
}

// addWorkload makes one that is new, or one that runs and is then left alone, scaled or rolled.
func (c *randomCase) addWorkload(name string) {
	w := &randomWorkload{
		kind: pick(c, "Deployment", "Deployment", "StatefulSet", "DaemonSet"), name: name,
		milliCPUs: pick(c, 250, 500, 1000, 1500), priority: pick(c, -20, -1, 0, 0, 100),
	}
	c.workloads = append(c.workloads, w)
	c.chooseStrategy(w)
	w.placement = c.placement(w)
	if c.IntN(5) > 0 {
		c.addPods(w)
		c.dump = append(c.dump, w.manifest("uid: "+name, w.running, "app:1"))
	}
	w.replicas = w.running
	if w.running == 0 || c.IntN(4) == 0 {
		w.replicas = 1 + c.IntN(8)
	}
	if c.IntN(3) == 0 {
		w.milliCPUs = pick(c, 250, 1000, 2000, 3000, 5000)
		w.placement = c.placement(w)
	}
	c.change = append(c.change, w.manifest("", w.replicas, pick(c, "app:1", "app:2", "app:2")))
	if c.IntN(3) == 0 {
		c.dump = append(c.dump, fmt.Sprintf("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s}, spec: {selector: {matchLabels: {app: %[1]s}}, %s}}",
			name, pick(c, "maxUnavailable: 0", "maxUnavailable: 1", "minAvailable: 50%")))
	}
}

func (c *randomCase) chooseStrategy(w *randomWorkload) {
	w.surge = c.IntN(3)
	w.unavailable = c.IntN(3)
	if w.kind == "StatefulSet" || w.surge == 0 {
		w.surge = 0
		w.unavailable = max(1, w.unavailable)
	} else if w.kind == "DaemonSet" {
		w.unavailable = 0
	}
	bounds := fmt.Sprintf("{rollingUpdate: {maxSurge: %d, maxUnavailable: %d}}", w.surge, w.unavailable)
	switch {
	case w.kind == "StatefulSet":
		w.strategy = fmt.Sprintf("updateStrategy: {rollingUpdate: {maxUnavailable: %d}}, podManagementPolicy: %s", w.unavailable, pick(c, "Parallel", "OrderedReady"))
	case w.kind == "DaemonSet":
		w.strategy = "updateStrategy: " + bounds
	case c.IntN(6) == 0:
		w.strategy = "strategy: {type: Recreate}"
		w.surge = 0
		w.unavailable = 100
	default:
		w.strategy = "strategy: " + bounds
	}
}

func (c *randomCase) placement(w *randomWorkload) string {
	if w.kind == "DaemonSet" || c.IntN(2) == 0 {
		return ""
	}
	term := func(app string) string {
		return "labelSelector: {matchLabels: {app: " + app + "}}, topologyKey: " + pick(c, "kubernetes.io/hostname", "topology.kubernetes.io/zone")
	}
	other := pick(c, c.workloads...).name
	return pick(c,
		"nodeSelector: {pool: a}",
		"topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, "+term(w.name)+"}]",
		"topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, "+term(w.name)+"}]",
		"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"+term(pick(c, w.name, other))+"}]}}",
		"affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 50, podAffinityTerm: {"+term(w.name)+"}}]}}",
		"affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"+term(other)+"}]}}",
	)
}

// addPods heeds only the nodes' free resources, since other rules are ignored once a pod runs.
func (c *randomCase) addPods(w *randomWorkload) {
	nodes := c.nodes
	ownerKind := w.kind
	owner := w.name
	label := "controller-revision-hash"
	if w.kind == "Deployment" {
		ownerKind = "ReplicaSet"
		owner = w.name + "-old"
		label = "pod-template-hash"
	}
	switch {
	case w.kind != "DaemonSet":
		nodes = make([]*randomNode, 1+c.IntN(8))
		for i := range nodes {
			nodes[i] = pick(c, c.nodes...)
		}
	case slices.ContainsFunc(nodes, func(node *randomNode) bool { return node.freeMilliCPUs == 0 }):
		w.milliCPUs = 0
	default:
		w.milliCPUs = 250
	}
	for _, node := range nodes {
		if node.freeMilliCPUs < w.milliCPUs {
			continue
		}
		c.dump = append(c.dump, fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s-%d, uid: given-%[1]s-%[2]d, labels: {app: %s, %s: old},
		  ownerReferences: [{apiVersion: apps/v1, kind: %s, name: %[1]s, uid: %[1]s, controller: true}]}, spec: {nodeName: %[6]s, %s}}`,
			owner, w.running, w.name, label, ownerKind, node.name, w.podSpec("app:1")))
		node.freeMilliCPUs -= w.milliCPUs
		w.running++
	}
}

func (w *randomWorkload) podSpec(image string) string {
	return fmt.Sprintf("priority: %d, containers: [{name: main, image: '%s', resources: {requests: {cpu: %dm}}}], %s", w.priority, image, w.milliCPUs, w.placement)
}

func (w *randomWorkload) manifest(metadata string, replicas int, image string) string {
	spec := w.strategy
	if w.kind != "DaemonSet" {
		spec += fmt.Sprint(", replicas: ", replicas)
	}
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s, %s}, spec: {%s, selector: {matchLabels: {app: %[2]s}},
	  template: {metadata: {labels: {app: %[2]s}}, spec: {%[5]s}}}}`, w.kind, w.name, metadata, spec, w.podSpec(image))
}

func (c *randomCase) documents() []string {
	return slices.Concat([]string{in.Args(strings.Join(c.args, ", "))}, c.dump, c.change)
}
