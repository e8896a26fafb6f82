package nodegroups

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// settledPool is the group's pool, with what its NodeGroup, the other files and an example of its nodes add.
func (f *finder) settledPool(group *Group, example *v1.Node) cloudfiles.Pool {
	var pool cloudfiles.Pool
	if group.pool != nil {
		pool = *group.pool
	}
	launch := f.launchTemplate(pool.LaunchTemplate)
	pool.Spot = pool.Spot || launch.Spot
	pool.DiskGiB = cmp.Or(launch.DiskGiB, pool.DiskGiB)
	pool.Unsimulated = slices.Concat(pool.Unsimulated, launch.Unsimulated)
	pool.RoomChange = pool.RoomChangeWith(launch)
	if len(pool.InstanceTypes) == 0 && group.pool != nil {
		pool.Requirements = cmp.Or(pool.Requirements, launch.Requirements)
		if pool.Requirements != nil {
			launch.InstanceType = ""
		}
		pool.InstanceTypes = strings.Fields(cmp.Or(launch.InstanceType, pool.RunningType, kube.InstanceType(example)))
	}
	if len(pool.Zones) == 0 {
		for _, subnet := range pool.Subnets {
			if zone := f.subnetZones[subnet]; zone != "" && !slices.Contains(pool.Zones, zone) {
				pool.Zones = append(pool.Zones, zone)
			}
		}
	}
	if len(pool.Zones) == 0 {
		pool.Zones = strings.Fields(cmp.Or(group.parsed.zone, zoneOf(example)))
	}
	if spec := group.spec; spec != nil && spec.InstanceType != "" {
		pool.InstanceTypes = []string{spec.InstanceType}
		pool.Requirements = nil
		if spec.Zone != "" {
			pool.Zones = []string{spec.Zone}
			pool.Region = ""
		}
	}
	if group.pool == nil {
		pool.Windows = example.Labels[v1.LabelOSStable] == "windows"
	}
	pool.Region = cmp.Or(pool.Region, instances.RegionOfZone(instances.CloudOf(first(pool.InstanceTypes)), first(pool.Zones)), f.Prices.Region)
	return pool
}

// launchTemplate is zero if the input lacks the version referred to.
func (f *finder) launchTemplate(reference cloudfiles.LaunchTemplate) (found cloudfiles.LaunchTemplate) {
	if reference.InstanceType != "" || reference.DiskGiB > 0 || reference.Requirements != nil || len(reference.Unsimulated) > 0 {
		return reference
	}
	newest := 0
	for _, template := range filter(f.launchTemplates, reference.Names) {
		if template.RoomChange != nil { // A plan's is later than any version that exists.
			return template
		}
		version, _ := strconv.Atoi(template.Version) // Terraform's has none.
		isDefault := template.Default && cmp.Or(reference.Version, "$Default") == "$Default"
		if template.Version == "" || template.Version == reference.Version || isDefault || reference.Version == "$Latest" && version > newest {
			found = template
			newest = version
		}
	}
	return found
}

// machine looks a type up. One that no catalogue has is as large as a live node of it.
func (f *finder) machine(name string, pool cloudfiles.Pool, live *v1.Node) (_ instances.Machine, err error) {
	t := f.catalogue.Lookup(name)
	if t.Name == "" && live == nil {
		_, err = f.catalogue.Find(name)
	} else if t.Name == "" {
		capacity := live.Status.Capacity
		t = instances.Type{
			Cloud: instances.CloudOf(name), Name: name, CPUs: capacity.Cpu().Value(), MemoryMiB: capacity.Memory().Value() >> 20,
			Arm: live.Labels[v1.LabelArchStable] == "arm64", GPUs: kube.GPUs(capacity),
		}
	}
	return machineOf(t, pool), err
}

// leastMachine is the smallest that meets a pool's requirements. It has no name.
func leastMachine(pool cloudfiles.Pool) instances.Machine {
	wanted := pool.Requirements
	t := instances.Least(int64(wanted.CPUs), int64(wanted.MemoryMiB))
	t.GPUs = int64(wanted.GPUs)
	t.Arm = wanted.Arm
	return machineOf(t, pool)
}

func machineOf(t instances.Type, pool cloudfiles.Pool) instances.Machine {
	t.GPUs = cmp.Or(int64(pool.GPUs), t.GPUs)
	return instances.Machine{
		Type: t, DiskGiB: int64(pool.DiskGiB), MaxPods: int64(pool.MaxPods), Version: pool.Version, Windows: pool.Windows,
		SelfManaged: pool.Platform == cloudfiles.Eksctl || pool.Platform == cloudfiles.ASG && pool.Labels[cloudfiles.EKSPoolLabel] == "",
		Unreserved:  pool.Platform == cloudfiles.Kops, PodsByInterfaces: pool.PodsByInterfaces,
		LocalSSDs: int64(pool.LocalSSDs), ImageStreaming: ptr.Deref(pool.ImageStreaming, false),
	}
}

// liveNode is a usable node of the type, from the group itself if it has one.
func (f *finder) liveNode(group *Group, name string) *v1.Node {
	for _, nodes := range [][]*v1.Node{group.Members, f.nodes().byType[instances.Key(name)]} {
		for _, node := range nodes {
			if strings.EqualFold(kube.InstanceType(node), name) && isReady(node) {
				return node
			}
		}
	}
	return nil
}

// warnOfGaps names what the files leave open about a group that has no node to show it, and the command that tells.
func (f *finder) warnOfGaps(group *Group, pool cloudfiles.Pool) {
	if group.pool == nil || len(group.Members) > 0 || group.Info.Template != nil {
		return
	}
	lacks := func(kind *diag.Kind, what, remedy string) {
		f.diagnostics.Add(kind.New(diag.NodeGroup(group.ID), "node group %s: the input lacks its %s; %s", group.ID, what, remedy).On(what))
	}
	switch launch := pool.LaunchTemplate; {
	case hasHardware(pool):
	case launch.ID != "":
		lacks(diag.Examined, "instance type, so it cannot grow", fmt.Sprintf("add the output of aws ec2 describe-launch-template-versions --launch-template-id %s, or a NodeGroup with an instanceType", shellWord(launch.ID)))
	case launch.Name != "":
		lacks(diag.Examined, "instance type, so it cannot grow", fmt.Sprintf("add the output of aws ec2 describe-launch-template-versions --launch-template-name %s or of "+
			"aws autoscaling describe-launch-configurations, or a NodeGroup with an instanceType", shellWord(launch.Name)))
	default:
		lacks(diag.Examined, "instance type, so it cannot grow", "add a NodeGroup of that name with an instanceType")
	}
	switch {
	case pool.Platform == cloudfiles.ASG && pool.Labels[cloudfiles.EKSPoolLabel] != "":
		lacks(diag.TemplateAssumed, "labels and taints, which the autoscaler gets from EKS", fmt.Sprintf("add the output of aws eks describe-nodegroup --cluster-name %s --nodegroup-name %s",
			shellWord(cmp.Or(pool.Cluster, "CLUSTER")), shellWord(pool.Name)))
	case pool.Platform == cloudfiles.AKS && pool.Tool == cloudfiles.Terraform && pool.MaxPods == 0:
		lacks(diag.TemplateAssumed, "pod limit, so 110 is assumed, where the network plugin may allow 30", "set max_pods")
	}
	const noZone = "zone, so a pod that needs a zone does not fit it"
	switch cloud := instances.CloudOf(first(pool.InstanceTypes)); {
	case !hasHardware(pool):
	case cloud == instances.Azure && pool.Region == "" && len(pool.Zones) > 0:
		lacks(diag.MayHoldMore, noZone, "add the output of az aks show, which has the location")
	case len(pool.Zones) > 1:
		f.warn(diag.Examined, group.ID, "spans zones %s; new nodes are taken to be in the first, "+
			"so a pod that needs a particular zone may not get it", some(pool.Zones))
	case len(pool.Zones) > 0 || cloud == instances.Azure:
	case cloud == instances.GCE:
		lacks(diag.MayHoldMore, noZone, "add the output of gcloud container clusters describe")
	case pool.Platform == cloudfiles.Kops:
		lacks(diag.MayHoldMore, noZone, "add the output of kops get cluster -o yaml")
	default:
		lacks(diag.MayHoldMore, noZone, "add the output of aws autoscaling describe-auto-scaling-groups, or a NodeGroup with an instanceType and a zone")
	}
}

func hasHardware(pool cloudfiles.Pool) bool {
	return len(pool.InstanceTypes) > 0 || pool.Requirements != nil
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// shellWord keeps a name one word in a command that someone may paste.
func shellWord(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

func first[T any](list []T) (item T) {
	if len(list) > 0 {
		return list[0]
	}
	return item
}
