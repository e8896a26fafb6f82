package cloudfiles

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/utils/ptr"
)

// autoScalingGroups is aws autoscaling describe-auto-scaling-groups.
type autoScalingGroups struct {
	AutoScalingGroups []block[autoScalingGroup]
	NextToken         string
}

func (d *autoScalingGroups) addTo(file *File, _ []byte) {
	for _, group := range d.AutoScalingGroups {
		group.value.addTo(file, group.text)
	}
	file.Complete = d.NextToken == ""
	if !file.Complete {
		file.CutShort = "aws autoscaling describe-auto-scaling-groups"
	}
}

type tag struct{ Key, Value scalar }

// autoScalingGroup is also Terraform's aws_autoscaling_group. Fields on one line are names for the same thing.
type autoScalingGroup struct {
	AutoScalingGroupName, Name                   string
	MinSize                                      int32
	MaxSize                                      *int32
	DesiredCapacity                              *int32
	Region                                       string
	AvailabilityZones                            []string
	VPCZoneIdentifier                            nameList
	Instances                                    []struct{ InstanceID, InstanceType string }
	Tags, Tag                                    []tag
	SuspendedProcesses                           []process
	LaunchConfigurationName, LaunchConfiguration string
	LaunchTemplate                               block[launchReference]
	MixedInstancesPolicy                         block[struct {
		InstancesDistribution block[distribution]
		LaunchTemplate        block[struct {
			LaunchTemplateSpecification block[launchReference]
			Overrides, Override         []override
		}]
	}]
}

type override struct {
	InstanceType         string
	InstanceRequirements block[instanceRequirements]
}

// nameList is written as a list, or as one text with commas.
type nameList []string

func (l *nameList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '"' {
		return json.UnmarshalDecode(decoder, (*[]string)(l))
	}
	var text string
	err := json.UnmarshalDecode(decoder, &text)
	*l = listOf(strings.ReplaceAll(text, ",", " "))
	return err
}

// process is one of an auto scaling group's. The API writes an object, and the tools only its name.
type process struct{ ProcessName string }

func (p *process) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '"' {
		return json.UnmarshalDecode(decoder, &p.ProcessName)
	}
	return json.UnmarshalDecode(decoder, (*struct{ ProcessName string })(p))
}

func (p *Pool) suspend(processes []process) {
	p.LaunchSuspended = slices.Contains(processes, process{"Launch"})
	if slices.Contains(processes, process{"Terminate"}) {
		p.Unsimulated = append(p.Unsimulated, Setting{Field: "the suspended process Terminate", Bearing: OnScaleDown})
	}
}

type distribution struct {
	OnDemandBaseCapacity                int32
	OnDemandPercentageAboveBaseCapacity *int32
}

func (p *Pool) distribute(d distribution) {
	if onDemand := ptr.Deref(d.OnDemandPercentageAboveBaseCapacity, 100); onDemand < 100 {
		p.Spot = true
		p.PartlyOnDemand = onDemand > 0 || d.OnDemandBaseCapacity > 0
	}
}

type launchReference struct {
	LaunchTemplateID, ID     string
	LaunchTemplateName, Name string
	Version                  scalar
}

func (r launchReference) template() LaunchTemplate {
	return LaunchTemplate{ID: cmp.Or(r.LaunchTemplateID, r.ID), Name: cmp.Or(r.LaunchTemplateName, r.Name), Version: string(r.Version)}
}

func (g *autoScalingGroup) addTo(file *File, text []byte) {
	mixed := g.MixedInstancesPolicy.value.LaunchTemplate.value
	launch := cmp.Or(g.LaunchTemplate.value, mixed.LaunchTemplateSpecification.value, launchReference{Name: cmp.Or(g.LaunchConfigurationName, g.LaunchConfiguration)})
	pool := Pool{
		Platform: ASG, ID: cmp.Or(g.AutoScalingGroupName, g.Name), MinSize: g.MinSize, MaxSize: g.MaxSize, TargetSize: g.DesiredCapacity,
		Region: g.Region, Zones: g.AvailabilityZones, RunningType: first(g.Instances).InstanceType, LaunchTemplate: launch.template(),
		Subnets: g.VPCZoneIdentifier, Unsimulated: autoScalingGroupFields.survey(text).settings,
	}
	pool.distribute(g.MixedInstancesPolicy.value.InstancesDistribution.value)
	pool.suspend(g.SuspendedProcesses)
	pool.override(either(mixed.Overrides, mixed.Override))
	isWeighted := slices.ContainsFunc(pool.Unsimulated, func(s Setting) bool { return s.Bearing == OnSizes })
	if isWeighted && g.Instances != nil { // The units beyond its instances are no nodes on their way.
		pool.TargetSize = new(int32(len(g.Instances)))
	}

	for _, instance := range g.Instances {
		pool.InstanceIDs = append(pool.InstanceIDs, instance.InstanceID)
	}
	for _, t := range slices.Concat(g.Tags, g.Tag) {
		pool.Tags = with(pool.Tags, string(t.Key), string(t.Value))
	}
	managed := pool.Tags["eks:nodegroup-name"]
	pool.Name = cmp.Or(managed, pool.Tags["alpha.eksctl.io/nodegroup-name"], pool.Tags["kops.k8s.io/instancegroup"])
	pool.Cluster = cmp.Or(pool.Tags["eks:cluster-name"], pool.Tags["alpha.eksctl.io/cluster-name"], pool.Tags["KubernetesCluster"])
	pool.label(EKSPoolLabel, managed)
	file.Pools = append(file.Pools, pool)
}

func (p *Pool) override(overrides []override) {
	for _, o := range overrides {
		p.InstanceTypes = append(p.InstanceTypes, listOf(o.InstanceType)...)
		p.Requirements = cmp.Or(p.Requirements, o.InstanceRequirements.value.least())
	}
	if p.Requirements != nil && len(overrides) > 1 { // The autoscaler reads only a sole override's.
		p.Unsimulated = append(p.Unsimulated, Setting{Field: "InstanceRequirements in one of several overrides", Bearing: OnGrowth})
	}
}

// groupTag is Terraform's aws_autoscaling_group_tag. In a plan, the name of a group that is yet to be made is missing.
type groupTag struct {
	AutoScalingGroupName string
	Tag                  block[tag]
}

func (t *groupTag) addTo(file *File, _ []byte) {
	if file.GroupTags == nil {
		file.GroupTags = map[string]map[string]string{}
	}
	id := t.AutoScalingGroupName
	file.GroupTags[id] = with(file.GroupTags[id], string(t.Tag.value.Key), string(t.Tag.value.Value))
}
