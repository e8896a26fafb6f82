package timeline_test

import (
	"fmt"
	"slices"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

const zoneKey = "topology.kubernetes.io/zone"

// statefulCase adds volumes, outages and a quick scale-down to a randomCase.
type statefulCase struct {
	*randomCase
	// attachLimits has one for each node that is given.
	attachLimits map[string]int
	// volumes counts those that each node has attached.
	volumes map[string]int
}

func newStatefulCase(seed uint64) *statefulCase {
	c := &statefulCase{randomCase: newRandomCase(seed), attachLimits: map[string]int{}, volumes: map[string]int{}}
	c.args = append(c.args,
		"--runs=1", "--scale-down-unneeded-time=20s", "--scale-down-delay-after-add=20s",
		"--scale-down-utilization-threshold="+c.oneOf("0.5", "0.9"), "--max-drain-parallelism="+c.oneOf("1", "3"),
		"--pod-start-time="+c.oneOf("0s", "0s", "15s"), "--enable-csi-node-aware-scheduling="+c.oneOf("true", "false"),
		"--autoscaler-version="+c.oneOf("1.37", "1.37", "1.35"),
	)
	if c.IntN(6) == 0 {
		c.args = append(c.args, "--outage="+c.oneOf(zoneKey+"=a", "kubernetes.io/hostname=a0"))
	}
	if c.IntN(10) == 0 {
		c.addIdleNodes(64 - c.IntN(1+len(c.nodes)))
	}

	c.addStorage()
	for i := range 1 + c.IntN(2) {
		c.addStatefulSet(fmt.Sprint("db", i))
	}
	c.dump = append(c.dump, in.Running("web", "100m", "", c.placementOf("web"), c.roomyNodes(100)...))
	return c
}

func (c *statefulCase) oneOf(values ...string) string { return pick(c.randomCase, values...) }

// addIdleNodes puts tainted nodes first, so that the others lie around the end of the first word of the fast engine's sets.
func (c *statefulCase) addIdleNodes(count int) {
	var idle []string
	for i := range count {
		idle = append(idle, in.Node(fmt.Sprint("idle", i), "none", "", "taints: [{key: idle, effect: NoSchedule}]", ""))
	}
	c.dump = slices.Concat(idle, c.dump)
	c.args = append(c.args, fmt.Sprint("--max-nodes-total=", c.maxNodes+count), fmt.Sprintf("'--cores-total=0:%d'", c.maxCores+4*count))
}

func (c *statefulCase) addStorage() {
	topologies := c.oneOf("", "", "allowedTopologies: [{matchLabelExpressions: [{key: "+zoneKey+", values: [a, b]}]}]")
	c.dump = append(c.dump, fmt.Sprintf(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk, uid: disk},
	  provisioner: disks, volumeBindingMode: %s, %s}`, c.oneOf("WaitForFirstConsumer", "WaitForFirstConsumer", "WaitForFirstConsumer", "Immediate"), topologies))
	if c.IntN(5) == 0 {
		c.dump = append(c.dump, zonalVolume("spare", "a", "ReadWriteOnce", "", "Available"))
	}

	for _, node := range c.nodes {
		c.attachLimits[node.name] = pick(c.randomCase, 1, 2, 25)
		c.dump = append(c.dump, fmt.Sprintf(`{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: %s, uid: %[1]s},
		  spec: {drivers: [{name: disks, nodeID: %[1]s, topologyKeys: [%s], allocatable: {count: %d}}]}}`, node.name, zoneKey, c.attachLimits[node.name]))
	}
}

// addStatefulSet makes one whose running pods have bound volumes. The change may roll it, and add pods with new claims.
func (c *statefulCase) addStatefulSet(name string) {
	w := &randomWorkload{kind: "StatefulSet", name: name, milliCPUs: pick(c.randomCase, 250, 500, 1000), priority: pick(c.randomCase, 0, 0, 100)}
	c.chooseStrategy(w)
	w.placement = c.placementOf(name)
	mode := c.oneOf("ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod")
	w.strategy += ", volumeClaimTemplates: [{metadata: {name: data}, spec: {" + claimSpec(mode) + "}}]"

	for _, node := range c.roomyNodes(w.milliCPUs) {
		if c.volumes[node] < c.attachLimits[node] {
			c.addStatefulPod(w, node, mode)
		}
	}
	c.dump = append(c.dump, w.manifest("uid: "+name, w.running, "app:1"))
	c.change = append(c.change, w.manifest("", max(0, w.running+pick(c.randomCase, -1, 0, 1, 3)), c.oneOf("app:1", "app:2")))
	if c.IntN(2) == 0 {
		c.dump = append(c.dump, in.Budget(name, name, c.oneOf("maxUnavailable: 0", "maxUnavailable: 1", "maxUnavailable: 1")))
	}
}

func (c *statefulCase) addStatefulPod(w *randomWorkload, node, mode string) {
	pod := fmt.Sprint(w.name, "-", w.running)
	claim := "data-" + pod
	zone := node[:1]
	c.dump = append(c.dump,
		fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, uid: given-%[1]s, labels: {app: %s, controller-revision-hash: old},
		  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: %[2]s, uid: %[2]s, controller: true}]},
		  spec: {nodeName: %s, volumes: [{name: data, persistentVolumeClaim: {claimName: %s}}], %s}}`, pod, w.name, node, claim, w.podSpec("app:1")),
		fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, uid: %[1]s, annotations: {pv.kubernetes.io/bind-completed: 'yes'}},
		  spec: {volumeName: %[1]s, %s}, status: {phase: Bound}}`, claim, claimSpec(mode)),
		zonalVolume(claim, zone, mode, "claimRef: {namespace: default, name: "+claim+", uid: "+claim+"}", "Bound"),
	)
	c.volumes[node]++
	w.running++
}

func claimSpec(mode string) string {
	return "storageClassName: disk, accessModes: [" + mode + "], resources: {requests: {storage: 1Gi}}"
}

func zonalVolume(name, zone, mode, spec, phase string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s, uid: %[1]s}, spec: {storageClassName: disk, capacity: {storage: 1Gi},
	  accessModes: [%s], csi: {driver: disks, volumeHandle: %[1]s},
	  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %[3]s, operator: In, values: [%s]}]}]}}, %s}, status: {phase: %s}}`,
		name, mode, zoneKey, zone, spec, phase)
}

// roomyNodes draws the nodes of up to three pods, and takes their room.
func (c *statefulCase) roomyNodes(milliCPUs int) []string {
	var names []string
	for range 3 {
		if node := pick(c.randomCase, c.nodes...); node.freeMilliCPUs >= milliCPUs {
			node.freeMilliCPUs -= milliCPUs
			names = append(names, node.name)
		}
	}
	return names
}

func (c *statefulCase) placementOf(app string) string {
	selector := "labelSelector: {matchLabels: {app: " + app + "}}"
	spread := "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, topologyKey: " + zoneKey + ", " + selector + ", " +
		c.oneOf("", "nodeTaintsPolicy: Honor", "minDomains: 2") + "}]"
	antiAffinity := "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" + selector + ", topologyKey: " +
		c.oneOf("kubernetes.io/hostname", "kubernetes.io/hostname", zoneKey) + "}]}}"
	return c.oneOf("", spread, antiAffinity, spread+", "+antiAffinity)
}
