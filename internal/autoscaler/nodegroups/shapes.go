package nodegroups

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// buildShapes gives a group of a known instance type its two shapes: the template that
// the autoscaler plans with, and the node that arrives. It prices every group.
func (f *finder) buildShapes(group *Group) error {
	example := cmp.Or(group.example, first(filter(group.Members, isUsable)), first(group.Members))
	if example == nil && group.Info.Template != nil {
		example = group.Info.Template.Node
	}
	example = cmp.Or(example, &v1.Node{})
	group.example = example
	pool := f.settledPool(group, example)
	spec := cmp.Or(group.spec, &apis.NodeGroupSpec{})
	f.warnOfGaps(group, pool)
	group.InstanceTypes = pool.InstanceTypes
	group.requirements = pool.Requirements
	group.Spot = pool.Spot
	group.zones = f.zonesToStartIn(group, pool)
	f.doubtSettings(group, pool)
	if hasHardware(pool) {
		switch err := f.buildFromType(group, pool, example); {
		case err == nil:
			example = group.Info.RealNode.Node
		case spec.InstanceType != "":
			return group.Declared.Problemf("spec.instanceType", "%v", err)
		case len(group.Members) > 0 && kube.InstanceType(example) != "":
			return fmt.Errorf("node group %s: %w", group.ID, err)
		default:
			f.diagnostics.Add(diag.Examined.New(diag.NodeGroup(group.ID), "node group %s has no template: %v", group.ID, err))
		}
	} else if spec.Template != nil {
		group.InstanceTypes = strings.Fields(kube.InstanceType(group.Info.Template.Node))
	}
	if spec.PricePerHour != nil {
		group.setPrice(&instances.Price{PerHour: *spec.PricePerHour})
	}
	group.setPrice(f.priceOfNewNode(group, example, pool))
	return nil
}

// zonesToStartIn names them as nodes do. It goes by the members where no file tells one, since the settled pool then has only that of its example.
func (f *finder) zonesToStartIn(group *Group, settled cloudfiles.Pool) (zones []string) {
	if group.pool == nil {
		return nil
	}
	isTold := len(group.pool.Zones) > 0 || f.subnetZones[first(group.pool.Subnets)] != ""
	if !isTold && len(group.Members) > 0 {
		return zonesOf(group.Members)
	}
	for _, zone := range settled.Zones {
		if settled.Platform == cloudfiles.AKS && settled.Region != "" && !strings.Contains(zone, "-") {
			zone = settled.Region + "-" + zone
		}
		zones = append(zones, zone)
	}
	return zones
}

// setPrice keeps the first price that is known.
func (g *Group) setPrice(price *instances.Price) {
	g.Price = cmp.Or(g.Price, price)
	if g.Price != nil {
		g.Info.PricePerHour = &g.Price.PerHour
	}
}

// buildFromType plans with the first of several types, as the autoscaler does. What arrives is the one that the group runs.
func (f *finder) buildFromType(group *Group, pool cloudfiles.Pool, example *v1.Node) error {
	planned, machine, live, err := f.machinesOf(group, pool, example)
	if err != nil {
		return err
	}
	tagged := f.readTags(group, pool)
	arriving := realNode(machine, pool, tagged, live)
	template := plannedNode(planned, pool, tagged, arriving)
	declared := template
	arriving = overlaid(&apis.NodeTemplate{Labels: pool.ScriptMarks().Labels}, arriving) // The autoscaler reads no script.
	borrows := group.pool == nil || pool.Platform == cloudfiles.ASG                      // No file says what the kubelet sets.
	if borrows {
		template = overlaid(identityOf(example), template)
		arriving = overlaid(identityOf(example), arriving)
	}
	if spec := group.spec; spec != nil {
		own := overlaid(&apis.NodeTemplate{Labels: spec.NodeSelector}, cmp.Or(spec.Template, &apis.NodeTemplate{}))
		declared = overlaid(declared, own)
		template = overlaid(template, own)
		arriving = overlaid(arriving, own)
	}
	static, daemons := f.podsOfNewNode(group, example)
	proxy := []*v1.Pod{kubeProxy(group.ID)}
	if pool.NoKubeProxy {
		proxy = nil
		static = filter(static, func(pod *v1.Pod) bool { return pod.Name != "kube-proxy" })
	}
	// A template that the autoscaler itself reported is better than ours.
	if given := group.Info.Template; given == nil || !group.Launches(given.Node) || group.spec != nil && group.spec.InstanceType != "" {
		group.Info.Template = newTemplate(group.ID, template)
		group.Info.Template.Pods = slices.Concat(proxy, daemons)
		if borrows && len(group.Members) > 0 {
			group.Borrowed = borrowedFrom(example, declared, pool)
		}
	}
	group.Info.RealNode = newTemplate(group.ID, arriving)
	group.Info.RealNode.Pods = slices.Concat(static, daemons)
	group.OtherTypes = f.otherTypes(group, pool, machine, tagged)
	return nil
}

// machinesOf has the one that the autoscaler plans with, and the one that arrives, with a live node of that.
func (f *finder) machinesOf(group *Group, pool cloudfiles.Pool, example *v1.Node) (planned, arriving instances.Machine, live *v1.Node, err error) {
	if len(pool.InstanceTypes) == 0 {
		return leastMachine(pool), leastMachine(pool), nil, nil
	}
	name := pool.InstanceTypes[0]
	if group.Launches(example) && len(group.Members) > 0 {
		name = cmp.Or(kube.InstanceType(example), name)
	}
	live = f.liveNode(group, name)
	arriving, err = f.machine(name, pool, live)

	planned = arriving
	if pool.Requirements != nil {
		planned = leastMachine(pool)
	} else if f.catalogue.Lookup(pool.InstanceTypes[0]).Name != "" {
		planned, _ = f.machine(pool.InstanceTypes[0], pool, nil) // A known type cannot fail.
	}
	return planned, arriving, live, err
}

// Launches is false only for a node that is known to be of another type than the group's.
func (g *Group) Launches(node *v1.Node) bool { return g.launchesType(kube.InstanceType(node)) }

func (g *Group) launchesType(name string) bool {
	same := func(own string) bool { return instances.Key(own) == instances.Key(name) }
	return name == "" || len(g.InstanceTypes) == 0 || g.requirements != nil || slices.ContainsFunc(g.InstanceTypes, same)
}

// These labels change with a node's type.
var (
	typeLabels     = []string{v1.LabelInstanceTypeStable, v1.LabelInstanceType, "cloud.google.com/machine-family"}
	archLabels     = []string{v1.LabelArchStable, "beta.kubernetes.io/arch"}
	hardwareLabels = slices.Concat(typeLabels, archLabels)
)

// identityOf is what a node shares with those of its group, whatever their type.
func identityOf(node *v1.Node) *apis.NodeTemplate {
	identity := &apis.NodeTemplate{Labels: merged(node.Labels), Taints: filter(node.Spec.Taints, func(taint v1.Taint) bool { return !isTransient(taint) })}
	for _, key := range append([]string{v1.LabelHostname}, hardwareLabels...) {
		delete(identity.Labels, key)
	}
	return identity
}

// overlaid lays one description of a node over another. A capacity that is given is all allocatable, unless that is given too.
func overlaid(under, over *apis.NodeTemplate) *apis.NodeTemplate {
	kept := filter(under.Taints, func(taint v1.Taint) bool {
		return !slices.ContainsFunc(over.Taints, func(other v1.Taint) bool { return other.MatchTaint(&taint) })
	})
	return &apis.NodeTemplate{
		Labels: merged(under.Labels, over.Labels), Taints: append(kept, over.Taints...), ResourceSlices: slices.Concat(under.ResourceSlices, over.ResourceSlices),
		Capacity: merged(under.Capacity, over.Capacity), Allocatable: merged(under.Allocatable, over.Capacity, over.Allocatable),
		AttachLimits: merged(under.AttachLimits, over.AttachLimits),
	}
}

// kubeProxy is the static pod that each cloud's provider puts on its templates.
func kubeProxy(group string) *v1.Pod {
	requests := v1.ResourceList{v1.ResourceCPU: resource.MustParse("100m")}
	return &v1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: "kube-proxy", Namespace: metav1.NamespaceSystem, UID: objects.UID("Pod", group, "kube-proxy"),
			Labels: map[string]string{"component": "kube-proxy"}, Annotations: map[string]string{v1.MirrorPodAnnotationKey: "kube-proxy"},
		},
		Spec: v1.PodSpec{Priority: new(int32(2_000_001_000)), Containers: []v1.Container{{Name: "kube-proxy", Resources: v1.ResourceRequirements{Requests: requests}}}},
	}
}

// podsOfNewNode are the example's static pods, and those of its DaemonSets that the input lacks.
// With none to go by, a node has a kube-proxy, unless a DaemonSet brings it or the cluster's system pods show that it has none.
func (f *finder) podsOfNewNode(group *Group, example *v1.Node) (static, daemons []*v1.Pod) {
	own := f.nodes().pods[example.Name]
	if len(own) == 0 && !f.nodes().lacksKubeProxy && f.store.Find("apps", "DaemonSet", metav1.NamespaceSystem, "kube-proxy") == nil {
		return []*v1.Pod{kubeProxy(group.ID)}, nil
	}
	return filter(own, kube.IsMirror), filter(own, func(pod *v1.Pod) bool {
		owner := metav1.GetControllerOfNoCopy(pod)
		return owner != nil && owner.Kind == "DaemonSet" && f.store.Find("apps", "DaemonSet", pod.Namespace, owner.Name) == nil
	})
}
