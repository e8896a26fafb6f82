package cloudfiles

import (
	"cmp"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// ec2Lists is the output of one of the commands that say what a group's own description leaves out.
type ec2Lists struct {
	InstanceTypes          []instances.EC2Type
	LaunchConfigurations   []block[launchData]
	LaunchTemplateVersions []struct {
		launchReference
		VersionNumber      scalar
		DefaultVersion     bool
		LaunchTemplateData block[launchData]
	}
	Subnets   []subnet
	NextToken string
}

func (d *ec2Lists) addTo(file *File, _ []byte) {
	for _, described := range d.InstanceTypes {
		file.Types = append(file.Types, described.Type())
	}
	for _, version := range d.LaunchTemplateVersions {
		template := version.LaunchTemplateData.value.template(version.LaunchTemplateData.text)
		template.ID = version.LaunchTemplateID
		template.Name = version.LaunchTemplateName
		template.Version = string(version.VersionNumber)
		template.Default = version.DefaultVersion
		file.LaunchTemplates = append(file.LaunchTemplates, template)
	}
	for _, configuration := range d.LaunchConfigurations {
		configuration.value.addTo(file, configuration.text)
	}
	for _, s := range d.Subnets {
		s.addTo(file, nil)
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
	InstanceRequirements          block[instanceRequirements]
	RootBlockDevice               block[struct{ VolumeSize int32 }]
	BlockDeviceMappings           []struct {
		EBS block[struct{ VolumeSize int32 }]
	}
}

func (d *launchData) template(text []byte) LaunchTemplate {
	template := LaunchTemplate{
		ID: d.ID, Name: cmp.Or(d.LaunchConfigurationName, d.Name), InstanceType: d.InstanceType,
		Spot: d.SpotPrice != "" || strings.EqualFold(d.InstanceMarketOptions.value.MarketType, "spot"), DiskGiB: d.RootBlockDevice.value.VolumeSize,
		Requirements: d.InstanceRequirements.value.least(), Unsimulated: launchFields.survey(text).settings,
	}
	for _, device := range d.BlockDeviceMappings { // Where the system has a disk to itself, pods get the larger one.
		template.DiskGiB = max(template.DiskGiB, device.EBS.value.VolumeSize)
	}
	return template
}

func (d *launchData) addTo(file *File, text []byte) {
	file.LaunchTemplates = append(file.LaunchTemplates, d.template(text))
}

type subnet struct {
	SubnetID, ID     string
	AvailabilityZone string
}

func (s *subnet) addTo(file *File, _ []byte) {
	if id := cmp.Or(s.SubnetID, s.ID); id != "" {
		file.SubnetZones = with(file.SubnetZones, id, s.AvailabilityZone)
	}
}
