package cloudfiles

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// document is one format's own shape. It is given its text too, for the table of its fields.
type document interface{ addTo(file *File, text []byte) }

// read decodes a document and adds what it says.
func read[T any, P interface {
	*T
	document
}](text []byte, file *File) error {
	var d T
	if err := json.Unmarshal(text, &d, options); err != nil {
		return err
	}
	P(&d).addTo(file, text)
	return file.err
}

// Names match whatever their case and underscores, so that one type can read a command's output and Terraform's.
var options = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

type reader func(text []byte, file *File) error

func refuse(why string) reader { return func([]byte, *File) error { return errors.New(why) } }

// kinds are the formats that have an apiVersion, by its group and their kind.
var kinds = map[[2]string]reader{
	{"eksctl.io", "ClusterConfig"}:   read[eksctlConfig],
	{"kops.k8s.io", "InstanceGroup"}: read[kopsGroup],
	{"kops.k8s.io", "Cluster"}:       read[kopsCluster],
	{"kops", "InstanceGroup"}:        read[kopsGroup],
	{"kops", "Cluster"}:              read[kopsCluster],

	{"autoscaling.openshift.io", "ClusterAutoscaler"}: read[openShiftAutoscaler],
}

// formats are the others, told by their keys. The first that has all its keys there is taken.
// A key that a chart's values could have too is followed to one below it.
var formats = []struct {
	keys string
	read reader
}{
	{"AutoScalingGroups", read[autoScalingGroups]},
	{"AutoScalingGroupName MaxSize", read[autoScalingGroup]},
	{"nodegroup.nodegroupName", read[describedNodeGroup]},
	{"nodegroupName scalingConfig", read[eksNodeGroup]},
	{"nodegroups", refuse("this lists only names; give the output of aws eks describe-nodegroup for each")},
	{"fargateProfile.fargateProfileName", read[describedFargateProfile]},
	{"cluster.resourcesVpcConfig", read[describedCluster]},
	{"InstanceTypes", read[ec2Lists]},
	{"LaunchTemplateVersions", read[ec2Lists]},
	{"LaunchConfigurations", read[ec2Lists]},
	{"Subnets.SubnetId", read[ec2Lists]},
	{"nodePools.config.machineType", read[gkeCluster]},
	{"name currentMasterVersion", read[gkeCluster]},
	{"clusters.currentMasterVersion", read[gkeClusters]},
	{"name config.machineType", read[gkePool]},
	{"guestCpus", read[gceMachineType]},
	{"name properties.machineType", read[gceTemplate]},
	{"agentPoolProfiles", read[aksCluster]},
	{"name vmSize", read[aksPool]},
	{"resourceType capabilities", read[azureSKU]},
	{"resourceType locations", read[azureSKU]},
	{"format_version values", read[terraformOutput]},
	{"format_version planned_values", read[terraformOutput]},
	{"format_version", refuse("this Terraform state is empty; give a plan: terraform plan -out plan && terraform show -json plan")},
	{"terraform_version version", refuse("this is Terraform's own state file; give the output of terraform show -json")},
}

// Read returns neither a file nor an error if the JSON is in none of the formats.
func Read(apiVersion, kind string, text []byte) (*File, error) {
	group, _, _ := strings.Cut(apiVersion, "/")
	read := kinds[[2]string{group, kind}]
	if apiVersion == "" {
		read = readerByKeys(text)
	}
	isStub := kind == "ClusterAutoscaler" && membersOf(text)["spec"] == nil // An earlier capture has only its name.
	if read == nil || isStub {
		return nil, nil
	}
	file := &File{}
	return file, read(text, file)
}

func readerByKeys(text []byte) reader {
	top := membersOf(text)
	lacks := func(path string) bool {
		keys := strings.Split(path, ".")
		value := top[keys[0]]
		for _, key := range keys[1:] {
			value = membersOf(value)[key]
		}
		return value == nil
	}
	for _, format := range formats {
		if !slices.ContainsFunc(strings.Fields(format.keys), lacks) {
			return format.read
		}
	}
	return nil
}

// membersOf takes a list for its first item.
func membersOf(text []byte) map[string]jsontext.Value {
	var object block[map[string]jsontext.Value]
	_ = json.Unmarshal(text, &object, options) // Whatever it has is enough.
	return object.value
}

// block is an object, which Terraform writes as a list of at most one.
type block[T any] struct {
	value T
	given bool
	text  []byte
}

func (b *block[T]) UnmarshalJSON(text []byte) error {
	b.text = slices.Clone(text)
	if kind := jsontext.Value(text).Kind(); kind != '[' {
		b.given = kind != 'n'
		return json.Unmarshal(text, &b.value, options)
	}
	var list []T
	err := json.Unmarshal(text, &list, options)
	b.value = first(list)
	b.given = len(list) > 0
	return err
}

// number may be written as text, as Google's APIs do.
type number int32

func (n *number) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return json.UnmarshalDecode(decoder, (*int32)(n), json.StringifyNumbers(decoder.PeekKind() == '"'))
}

// scalar is text that may lack its quotes, as a label's true or a version's 1.30 often does.
type scalar string

func (s *scalar) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if !slices.Contains([]jsontext.Kind{'0', 't', 'f'}, decoder.PeekKind()) {
		return json.UnmarshalDecode(decoder, (*string)(s))
	}
	value, err := decoder.ReadValue()
	*s = scalar(value)
	return err
}

type scalars map[string]scalar

func (s scalars) texts() (texts map[string]string) {
	for key, value := range s {
		texts = with(texts, key, string(value))
	}
	return texts
}

func first[T any](list []T) (item T) {
	if len(list) > 0 {
		return list[0]
	}
	return item
}

// either is the first list that has items.
func either[T any](lists ...[]T) []T {
	return first(slices.DeleteFunc(lists, func(list []T) bool { return len(list) == 0 }))
}

// listOf is nil for an empty name.
func listOf(name string) []string { return either(strings.Fields(name)) }

// lastPart is the name at the end of a resource's path.
func lastPart(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

func isWindows(image string) bool { return strings.HasPrefix(strings.ToLower(image), "windows") }
