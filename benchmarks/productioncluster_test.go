package benchmarks_test

import (
	"fmt"
	"strings"
)

// A production cluster has five pools in three zones, with a group for each pair. At scale 1 each group has 33 nodes.
const (
	productionPools  = 5
	productionGroups = 3 * productionPools
	podsOnEachNode   = 17
	productionAgents = 6
	// productionGrowth is a group's maximum over its size.
	productionGrowth = 3
)

// production is a running cluster whose nodes are two thirds full.
type production struct {
	scale scale
	// apart gives most workloads a spread over zones and an anti-affinity. stateful makes a third of them StatefulSets with zonal volumes.
	apart, stateful bool
}

// app is a workload. Its pods are on the nodes from first on, so a third are in each zone.
type app struct {
	number, replicas, first int
}

func everyApp(app) bool        { return true }
func (a app) keepsApart() bool { return a.number%7 > 0 }
func (a app) hasHPA() bool     { return a.number%3 == 1 }
func (a app) hasVolumes() bool { return a.number%3 == 0 }

func (p production) nodes() int { return productionGroups * p.scale.of(33) }

func (p production) apps() (apps []app) {
	sizes := []int{3, 6, 12, 3, 30, 6, 24, 9}
	for first := 0; first < podsOnEachNode*p.nodes(); first += apps[len(apps)-1].replicas {
		apps = append(apps, app{number: len(apps), replicas: sizes[len(apps)%len(sizes)], first: first})
	}
	return apps
}

func (p production) pods(counts func(app) bool) (pods int) {
	for _, a := range p.apps() {
		if counts(a) {
			pods += a.replicas
		}
	}
	return pods
}

// stream is JSON objects, one after another.
type stream struct{ strings.Builder }

// add takes no uid for a manifest.
func (s *stream) add(apiVersion, kind, name, uid, metadata, rest string) {
	if uid != "" {
		metadata = fmt.Sprintf(`, "uid": %q, "creationTimestamp": "2026-01-05T10:00:00Z"%s`, uid, metadata)
	}
	fmt.Fprintf(&s.Builder, `{"apiVersion": %q, "kind": %q, "metadata": {"name": %q%s}, %s}`+"\n", apiVersion, kind, name, metadata, rest)
}

func (s *stream) addPod(name, labels, ownerKind, owner string, node int, spec string) {
	metadata := fmt.Sprintf(`, "labels": {%s}, "ownerReferences": [{"apiVersion": "apps/v1", "kind": %q, "name": %q, "uid": %[3]q, "controller": true}]`, labels, ownerKind, owner)
	s.add("v1", "Pod", name, name, metadata, fmt.Sprintf(`"spec": {"nodeName": "n%d", %s}, "status": {"phase": "Running"}`, node, spec))
}

func (p production) dump() string {
	var s stream
	for g := range productionGroups {
		labels := groupLabels(g)
		s.add("scaleupsim/v1", "NodeGroup", fmt.Sprint("g", g), "", "", fmt.Sprintf(`"spec": {"maxSize": %d, "pricePerHour": 0.8, "nodeSelector": {%s},
			"template": {"labels": {%[2]s}, "capacity": {"cpu": "16", "memory": "64Gi"}}}`, productionGrowth*p.nodes()/productionGroups, labels))
	}
	s.add("storage.k8s.io/v1", "StorageClass", "disk", "disk", "", `"provisioner": "disk.example.com", "volumeBindingMode": "WaitForFirstConsumer"`)
	for agent := range productionAgents {
		s.addAgent(fmt.Sprint("agent-", agent), fmt.Sprint("agent-", agent))
	}
	for node := range p.nodes() {
		name := fmt.Sprint("n", node)
		labels := fmt.Sprintf(`, "labels": {%s, "kubernetes.io/hostname": %q}`, groupLabels(node), name)
		s.add("v1", "Node", name, name, labels, `"status": {"capacity": {"cpu": "16", "memory": "64Gi"}}`)
		for agent := range productionAgents {
			set := fmt.Sprint("agent-", agent)
			s.addPod(set+"-"+name, fmt.Sprintf(`"app": %q`, set), "DaemonSet", set, node, containers("agent", 50))
		}
	}
	for _, a := range p.apps() {
		p.addRunning(&s, a)
	}
	return s.String()
}

// groupLabels takes the number of a group or of a node.
func groupLabels(number int) string {
	return fmt.Sprintf(`"pool": "p%d", "topology.kubernetes.io/zone": "z%d"`, number%productionPools, number%3)
}

func containers(image string, milliCPU int) string {
	return fmt.Sprintf(`"containers": [{"name": "main", "image": %q, "resources": {"requests": {"cpu": "%dm", "memory": "%[2]dMi"}}}]`, image, milliCPU)
}

func selectorOf(name string) string { return fmt.Sprintf(`{"matchLabels": {"app": %q}}`, name) }

func templateOf(name, spec string) string {
	return labelledTemplate(fmt.Sprintf(`"app": %q`, name), spec)
}

func labelledTemplate(labels, spec string) string {
	return fmt.Sprintf(`"selector": {"matchLabels": {%s}}, "template": {"metadata": {"labels": {%[1]s}}, "spec": {%s}}`, labels, spec)
}

func (s *stream) addAgent(name, uid string) {
	s.add("apps/v1", "DaemonSet", name, uid, "", `"spec": {`+templateOf(name, containers("agent", 50))+`}`)
}

func (a app) name() string { return fmt.Sprint("app", a.number) }

func (p production) podSpec(a app, image string) string {
	spec := containers(image, 400+100*(a.number%5))
	if !p.apart || !a.keepsApart() {
		return spec
	}
	return spec + fmt.Sprintf(`, "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "topology.kubernetes.io/zone", "whenUnsatisfiable": "DoNotSchedule", "labelSelector": %s}],
		"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "kubernetes.io/hostname", "labelSelector": %[1]s}]}}`, selectorOf(a.name()))
}

const diskSpec = `"accessModes": ["ReadWriteOnce"], "storageClassName": "disk"`

// addWorkload returns its kind.
func (p production) addWorkload(s *stream, a app, uid, image string) string {
	kind := "Deployment"
	spec := fmt.Sprintf(`"replicas": %d, %s`, a.replicas, templateOf(a.name(), p.podSpec(a, image)))
	if p.stateful && a.hasVolumes() {
		kind = "StatefulSet"
		spec += `, "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": {` + diskSpec + `, "resources": {"requests": {"storage": "1Gi"}}}}]`
	}
	s.add("apps/v1", kind, a.name(), uid, "", `"spec": {`+spec+`}`)
	return kind
}

func (p production) addRunning(s *stream, a app) {
	name := a.name()
	kind := p.addWorkload(s, a, name, "old")
	s.add("policy/v1", "PodDisruptionBudget", name, "budget-"+name, "", `"spec": {"maxUnavailable": 1, "selector": `+selectorOf(name)+`}`)
	if a.hasHPA() {
		s.add("autoscaling/v2", "HorizontalPodAutoscaler", name, "hpa-"+name, "",
			fmt.Sprintf(`"spec": {"maxReplicas": %d, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": %q, "name": %q}}`, 2*a.replicas, kind, name))
	}

	set := name + "-old"
	setLabels := fmt.Sprintf(`"app": %q, "pod-template-hash": "old"`, name)
	if kind == "Deployment" {
		owner := fmt.Sprintf(`, "ownerReferences": [{"apiVersion": "apps/v1", "kind": "Deployment", "name": %q, "uid": %[1]q, "controller": true}]`, name)
		s.add("apps/v1", "ReplicaSet", set, set, owner, fmt.Sprintf(`"spec": {"replicas": %d, %s}`, a.replicas, labelledTemplate(setLabels, p.podSpec(a, "old"))))
	}
	for i := range a.replicas {
		node := (a.first + i) % p.nodes()
		if kind == "Deployment" {
			s.addPod(fmt.Sprint(set, "-", i), setLabels, "ReplicaSet", set, node, p.podSpec(a, "old"))
			continue
		}
		pod := fmt.Sprint(name, "-", i)
		volumes := fmt.Sprintf(`, "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data-%s"}}]`, pod)
		s.addPod(pod, fmt.Sprintf(`"app": %q, "controller-revision-hash": %q`, name, set), kind, name, node, p.podSpec(a, "old")+volumes)
		s.addVolume("data-"+pod, node%3)
	}
}

func (s *stream) addVolume(name string, zone int) {
	s.add("v1", "PersistentVolumeClaim", name, name, `, "annotations": {"pv.kubernetes.io/bind-completed": "yes"}`,
		fmt.Sprintf(`"spec": {%s, "volumeName": %q, "resources": {"requests": {"storage": "1Gi"}}}, "status": {"phase": "Bound"}`, diskSpec, name))
	s.add("v1", "PersistentVolume", name, "volume-"+name, "", fmt.Sprintf(`"spec": {%s, "capacity": {"storage": "1Gi"},
		"claimRef": {"namespace": "default", "name": %q}, "csi": {"driver": "disk.example.com", "volumeHandle": %[2]q},
		"nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [{"key": "topology.kubernetes.io/zone", "operator": "In", "values": ["z%d"]}]}]}}}`, diskSpec, name, zone))
}

func (p production) newImages() string {
	var s stream
	for _, a := range p.apps() {
		p.addWorkload(&s, a, "", "new")
	}
	return s.String()
}

func (p production) oneNewImage() string {
	var s stream
	p.addWorkload(&s, p.apps()[4], "", "new")
	return s.String()
}

func (production) newAgent() string {
	var s stream
	s.addAgent("new-agent", "")
	return s.String()
}
