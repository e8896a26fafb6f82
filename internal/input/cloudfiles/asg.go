package cloudfiles

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// autoScalingGroups is aws autoscaling describe-auto-scaling-groups.
type autoScalingGroups struct {
	AutoScalingGroups []autoScalingGroup
	NextToken         string
}

func (d *autoScalingGroups) addTo(file *File) {
	for _, group := range d.AutoScalingGroups {
		group.addTo(file)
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
	Instances                                    []struct{ InstanceID, InstanceType string }
	Tags, Tag                                    []tag
	LaunchConfigurationName, LaunchConfiguration string
	LaunchTemplate                               block[launchReference]
	MixedInstancesPolicy                         block[struct {
		InstancesDistribution block[distribution]
		LaunchTemplate        block[struct {
			LaunchTemplateSpecification block[launchReference]
			Overrides, Override         []struct{ InstanceType string }
		}]
	}]
}

type distribution struct{ OnDemandPercentageAboveBaseCapacity *int32 }

// isSpot holds if any node that is added may be a spot instance.
func (d distribution) isSpot() bool {
	return d.OnDemandPercentageAboveBaseCapacity != nil && *d.OnDemandPercentageAboveBaseCapacity < 100
}

type launchReference struct {
	LaunchTemplateID, ID     string
	LaunchTemplateName, Name string
	Version                  scalar
}

func (r launchReference) template() LaunchTemplate {
	return LaunchTemplate{ID: cmp.Or(r.LaunchTemplateID, r.ID), Name: cmp.Or(r.LaunchTemplateName, r.Name), Version: string(r.Version)}
}

func (g *autoScalingGroup) addTo(file *File) {
	mixed := g.MixedInstancesPolicy.value.LaunchTemplate.value
	pool := Pool{
		Platform: ASG, ID: cmp.Or(g.AutoScalingGroupName, g.Name), MinSize: g.MinSize, MaxSize: g.MaxSize, TargetSize: g.DesiredCapacity,
		Region: g.Region, Zones: g.AvailabilityZones, Spot: g.MixedInstancesPolicy.value.InstancesDistribution.value.isSpot(), RunningType: first(g.Instances).InstanceType,
		LaunchTemplate: cmp.Or(g.LaunchTemplate.value.template(), mixed.LaunchTemplateSpecification.value.template(),
			LaunchTemplate{Name: cmp.Or(g.LaunchConfigurationName, g.LaunchConfiguration)}),
	}
	for _, override := range either(mixed.Overrides, mixed.Override) {
		pool.InstanceTypes = append(pool.InstanceTypes, listOf(override.InstanceType)...)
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

// ec2Lists is the output of one of the commands that say what a group's own description leaves out.
type ec2Lists struct {
	InstanceTypes          []instances.EC2Type
	LaunchConfigurations   []launchData
	LaunchTemplateVersions []struct {
		launchReference
		VersionNumber      scalar
		DefaultVersion     bool
		LaunchTemplateData launchData
	}
	Subnets   []subnet
	NextToken string
}

func (d *ec2Lists) addTo(file *File) {
	for _, described := range d.InstanceTypes {
		file.Types = append(file.Types, described.Type())
	}
	for _, version := range d.LaunchTemplateVersions {
		template := version.LaunchTemplateData.template()
		template.ID = version.LaunchTemplateID
		template.Name = version.LaunchTemplateName
		template.Version = string(version.VersionNumber)
		template.Default = version.DefaultVersion
		file.LaunchTemplates = append(file.LaunchTemplates, template)
	}
	for _, configuration := range d.LaunchConfigurations {
		file.LaunchTemplates = append(file.LaunchTemplates, configuration.template())
	}
	for _, s := range d.Subnets {
		s.addTo(file)
	}
	if d.NextToken != "" && len(d.InstanceTypes) > 0 {
		file.CutShort = "aws ec2 describe-instance-types"
	}
}

// launchData is also Terraform's aws_launch_template and aws_launch_configuration.
type launchData struct {
	ID                            string
	LaunchConfigurationName, Name string
	InstanceType                  string
	SpotPrice                     scalar
	InstanceMarketOptions         block[struct{ MarketType string }]
	BlockDeviceMappings           []struct {
		EBS block[struct{ VolumeSize int32 }]
	}
}

func (d *launchData) template() LaunchTemplate {
	template := LaunchTemplate{
		ID: d.ID, Name: cmp.Or(d.LaunchConfigurationName, d.Name), InstanceType: d.InstanceType,
		Spot: d.SpotPrice != "" || strings.EqualFold(d.InstanceMarketOptions.value.MarketType, "spot"),
	}
	for _, device := range d.BlockDeviceMappings { // Where the system has a disk to itself, pods get the larger one.
		template.DiskGiB = max(template.DiskGiB, device.EBS.value.VolumeSize)
	}
	return template
}

func (d *launchData) addTo(file *File) {
	file.LaunchTemplates = append(file.LaunchTemplates, d.template())
}

type subnet struct {
	SubnetID, ID     string
	AvailabilityZone string
}

func (s *subnet) addTo(file *File) {
	if id := cmp.Or(s.SubnetID, s.ID); id != "" {
		file.SubnetZones = with(file.SubnetZones, id, s.AvailabilityZone)
	}
}
