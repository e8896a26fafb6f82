package nodegroups

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/kubernetes/pkg/util/taints"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// readTags is what a group's tags tell the autoscaler. It skips those that the autoscaler skips.
func (f *finder) readTags(group *Group, pool cloudfiles.Pool) *apis.NodeTemplate {
	tagged := &apis.NodeTemplate{Labels: map[string]string{}, Capacity: v1.ResourceList{}}
	for _, key := range slices.Sorted(maps.Keys(pool.Tags)) {
		rest, is := strings.CutPrefix(key, cloudfiles.TemplateTag)
		class, name, _ := strings.Cut(rest, "/")
		skip := func(why string) {
			skipped := diag.Simulated.New(diag.NodeGroup(group.ID), "node group %s: the autoscaler skips the tag %s, since its value %s", group.ID, key, why)
			f.diagnostics.Add(skipped.On("tag " + class))
		}
		switch value := pool.Tags[key]; {
		case !is || name == "":
		case class == "label":
			tagged.Labels[name] = value
		case class == "taint":
			if taint := cloudfiles.ParseTaint(name + "=" + value); taint.Effect != "" && taints.CheckTaintValidation(taint) == nil {
				tagged.Taints = append(tagged.Taints, taint)
			} else {
				skip("is not VALUE:EFFECT")
			}
		case class == "resources":
			if amount, err := objects.ParseQuantity(value); err == nil && amount.Sign() >= 0 {
				tagged.Capacity[v1.ResourceName(name)] = amount
			} else {
				skip("is not a quantity")
			}
		}
	}
	return tagged
}

var csiZoneLabels = map[instances.Cloud]string{
	instances.AWS: "topology.ebs.csi.aws.com/zone", instances.GCE: "topology.gke.io/zone", instances.Azure: "topology.disk.csi.azure.com/zone",
}

// cloudLabels are those that a node has for its type and place.
func cloudLabels(m instances.Machine, pool cloudfiles.Pool) map[string]string {
	zone := first(pool.Zones)
	if m.Cloud == instances.Azure && zone != "" && zone != "0" && !strings.Contains(zone, "-") {
		zone = pool.Region + "-" + zone
		if pool.Region == "" {
			zone = ""
		}
	}
	labels := map[string]string{
		v1.LabelInstanceTypeStable: m.Name, v1.LabelArchStable: "amd64", v1.LabelOSStable: osOf(pool),
		v1.LabelTopologyRegion: pool.Region, v1.LabelTopologyZone: zone, csiZoneLabels[m.Cloud]: zone, "cloud.google.com/gke-accelerator": m.GPUType,
	}
	if m.Arm {
		labels[v1.LabelArchStable] = "arm64"
	}
	if m.Cloud == instances.Azure && m.GPUs > 0 {
		labels["accelerator"] = "nvidia"
		labels["kubernetes.azure.com/accelerator"] = "nvidia"
	}
	if pool.Platform == cloudfiles.AKS && cmp.Or(first(pool.Zones), "0") == "0" {
		labels[v1.LabelTopologyZone] = "0"
		labels[csiZoneLabels[m.Cloud]] = ""
	}
	if pool.Platform == cloudfiles.GKE {
		maps.Copy(labels, gkeLabels(m, pool))
	}
	if pool.Platform == cloudfiles.EKS {
		labels[cloudfiles.EKSPoolLabel] = pool.Name
		labels[cloudfiles.CapacityTypeLabel] = pool.CapacityType()
	}
	maps.DeleteFunc(labels, func(_, value string) bool { return value == "" })
	return labels
}

func osOf(pool cloudfiles.Pool) string {
	if pool.Windows {
		return "windows"
	}
	return "linux"
}

func gkeLabels(m instances.Machine, pool cloudfiles.Pool) map[string]string {
	family, _, _ := strings.Cut(m.Name, "-")
	if family == "custom" {
		family = "n1"
	}
	labels := map[string]string{
		"cloud.google.com/machine-family":        family,
		"cloud.google.com/gke-max-pods-per-node": strconv.FormatInt(cmp.Or(m.MaxPods, instances.DefaultMaxPods), 10),
	}
	if ptr.Deref(pool.MetadataServer, false) {
		labels["iam.gke.io/gke-metadata-server-enabled"] = "true"
	}
	return labels
}

// cloudTaints are those that a node has for its type.
func cloudTaints(m instances.Machine, pool cloudfiles.Pool) []v1.Taint {
	if pool.Platform != cloudfiles.GKE || !m.Arm || pool.NoArmTaint {
		return nil
	}
	return []v1.Taint{{Key: v1.LabelArchStable, Value: "arm64", Effect: v1.TaintEffectNoSchedule}}
}

// realNode is the node that arrives. A live one of its type beats the estimate, but for what the pool sets itself.
func realNode(m instances.Machine, pool cloudfiles.Pool, tagged *apis.NodeTemplate, live *v1.Node) *apis.NodeTemplate {
	node := overlaid(&apis.NodeTemplate{Labels: cloudLabels(m, pool), Taints: cloudTaints(m, pool)}, tagged)
	node = overlaid(node, &apis.NodeTemplate{Labels: pool.Labels, Taints: pool.Taints})
	m.MaxPods = cmp.Or(m.MaxPods, tagged.Capacity.Pods().Value())
	capacity, allocatable := m.Resources()
	asLive := allocatable
	if live != nil && m.MaxPods > 0 {
		asLive = allocatableWith(m, live.Status.Capacity.Pods().Value())
	}
	m.Unreserved = true
	_, unreserved := m.Resources()
	for name, amount := range capacity {
		left := allocatable[name].DeepCopy()
		if pool.KubeReserved[string(name)] != "" {
			left = unreserved[name].DeepCopy()
		}
		for _, reserved := range []map[string]string{pool.KubeReserved, pool.SystemReserved} {
			taken, _ := objects.ParseQuantity(cmp.Or(reserved[string(name)], "0")) // It was checked when it was read.
			left.Sub(taken)
		}
		left.Sub(moreEviction(name, amount, pool.EvictionHard))
		_, isTagged := tagged.Capacity[name]
		own := name == v1.ResourcePods && m.MaxPods > 0 || name == v1.ResourceEphemeralStorage && m.DiskGiB+m.LocalSSDs > 0 ||
			name == instances.GPUResource || len(pool.KubeReserved)+len(pool.SystemReserved)+len(pool.EvictionHard) > 0
		if live != nil && !own && !live.Status.Allocatable.Name(name, resource.DecimalSI).IsZero() {
			amount = live.Status.Capacity[name]
			left = live.Status.Allocatable[name].DeepCopy()
			left.Add(allocatable[name]) // On GKE and AKS, what is reserved depends on the pod limit.
			left.Sub(asLive[name])
		} else if isTagged && name == v1.ResourceEphemeralStorage && m.DiskGiB == 0 { // Nothing else tells the disk's size.
			continue
		}
		if left.Sign() < 0 {
			left.Set(0)
		}
		node.Capacity[name] = amount
		node.Allocatable[name] = left
	}
	node.Allocatable = merged(node.Capacity, node.Allocatable)
	return node
}

func allocatableWith(m instances.Machine, maxPods int64) v1.ResourceList {
	m.MaxPods = maxPods
	_, allocatable := m.Resources()
	return allocatable
}

// evictionSignals have the kubelet's default thresholds.
var evictionSignals = map[v1.ResourceName]struct{ name, standard string }{
	v1.ResourceMemory:           {"memory.available", "100Mi"},
	v1.ResourceEphemeralStorage: {"nodefs.available", "10%"},
}

// moreEviction is how much more than by default the kubelet keeps free.
func moreEviction(name v1.ResourceName, capacity resource.Quantity, thresholds map[string]string) resource.Quantity {
	signal := evictionSignals[name]
	if thresholds[signal.name] == "" {
		return resource.Quantity{}
	}
	given, _ := objects.ParseThreshold(thresholds[signal.name], capacity) // It was checked when it was read.
	standard, _ := objects.ParseThreshold(signal.standard, capacity)
	given.Sub(standard)
	return given
}

// plannedNode is the template that the cloud's provider builds. GKE's autoscaler knows the real node.
func plannedNode(m instances.Machine, pool cloudfiles.Pool, tagged, arriving *apis.NodeTemplate) *apis.NodeTemplate {
	if m.Cloud == instances.GCE {
		return arriving
	}
	pool.Windows = pool.Windows && m.Cloud == instances.Azure // On AWS only a tag says so.
	node := overlaid(&apis.NodeTemplate{Labels: cloudLabels(m, pool), Capacity: m.Nominal()}, tagged)
	if pool.Platform == cloudfiles.Eksctl {
		return node
	}
	seen := filter(pool.Taints, func(taint v1.Taint) bool { return taint.Value != "" || pool.Platform != cloudfiles.EKS })
	return overlaid(node, &apis.NodeTemplate{Labels: pool.Labels, Taints: seen})
}
