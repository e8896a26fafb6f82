package cloudfiles

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/utils/ptr"
)

// terraformOutput is terraform show -json, of a state or a plan.
type terraformOutput struct {
	Values, PlannedValues struct{ RootModule terraformModule }
	PriorState            struct {
		Values struct{ RootModule terraformModule }
	}
	ResourceChanges []resourceChange
	Variables       map[string]struct{ Value any }
	Configuration   struct {
		RootModule     configuredModule
		ProviderConfig struct {
			AWS struct {
				Expressions struct {
					Region struct {
						ConstantValue string
						References    []string
					}
				}
			}
		}
	}
}

// configuredModule is a module's source, which a plan has too.
type configuredModule struct {
	ModuleCalls map[string]struct{ Module configuredModule }
	Resources   []struct {
		Address                        string
		Expressions, ForEachExpression jsontext.Value
	}
}

var (
	launchReferenceIn = regexp.MustCompile(`"aws_launch_(?:template|configuration)\.([\w-]+)`)
	groupReferenceIn  = regexp.MustCompile(`"((?:aws_eks_node_group|aws_autoscaling_group)\.[\w-]+)`)
	moduleCallIn      = regexp.MustCompile(`([\w-]+)(?:\[[^\]]*\])?$`)
)

// referenceOf finds what a resource refers to. It is empty if that is in a dynamic block, which a plan leaves out.
func (m configuredModule) referenceOf(address string, form *regexp.Regexp) string {
	for _, resource := range m.Resources {
		if resource.Address == address {
			return submatch(form, string(resource.Expressions)+string(resource.ForEachExpression))
		}
	}
	return ""
}

func submatch(form *regexp.Regexp, text string) string {
	if parts := form.FindStringSubmatch(text); parts != nil {
		return parts[1]
	}
	return ""
}

type terraformModule struct {
	Address      string
	ChildModules []terraformModule
	Resources    []terraformResource
}

type terraformResource struct {
	Address, Mode, Type, Name string
	Index                     scalar
	Values                    jsontext.Value
}

// terraformResources are the only ones whose values are decoded.
var terraformResources = map[string]reader{
	"aws_eks_node_group": read[eksNodeGroup], "aws_autoscaling_group": read[autoScalingGroup], "aws_subnet": read[subnet],
	"aws_launch_template": read[launchData], "aws_launch_configuration": read[launchData],
	"aws_autoscaling_group_tag": read[groupTag], "aws_eks_cluster": read[eksCluster], "aws_eks_fargate_profile": read[fargateProfile],
	"helm_release": read[helmRelease], "google_compute_instance_template": read[gceTemplate], "google_compute_region_instance_template": read[gceTemplate],
	"google_container_cluster": read[gkeCluster], "google_container_node_pool": read[gkePool],
	"azurerm_kubernetes_cluster": read[aksCluster], "azurerm_kubernetes_cluster_node_pool": read[aksPool],
}

// ResourceError is a fault in the values of one of Terraform's resources.
type ResourceError struct {
	Address string
	Err     error
}

func (e ResourceError) Error() string { return fmt.Sprintf("%s: %v", e.Address, e.Err) }

func (t *terraformOutput) addTo(file *File, _ []byte) {
	t.Values.RootModule.addTo(file, t.Configuration.RootModule, plannedChanges{})
	file.Plan = len(t.ResourceChanges) > 0 && t.hasState()
	changes := changesOf(t.ResourceChanges)
	changes.stateless = !file.Plan
	t.PlannedValues.RootModule.addTo(file, t.Configuration.RootModule, changes)
	changes.markSwaps(file)
	changes.markRemovals(file)
	region := t.Configuration.ProviderConfig.AWS.Expressions.Region
	variable, _ := t.Variables[strings.TrimPrefix(first(region.References), "var.")].Value.(string)
	if !awsZone.MatchString(variable + "a") { // The expression may only mention the variable.
		variable = ""
	}
	for i := range file.Pools {
		pool := &file.Pools[i]
		pool.Tool = Terraform
		if pool.Platform == ASG || pool.Platform == EKS {
			pool.Region = cmp.Or(pool.Region, region.ConstantValue, variable)
		}
		pool.InitialSize = ptr.Deref(pool.TargetSize, max(pool.InitialSize, pool.MinSize))
		pool.TargetSize = nil
	}
	file.placeStrayTags()
	// The launch templates and subnets of other machines are none of the cluster's business.
	file.LaunchTemplates = either(slices.DeleteFunc(file.LaunchTemplates, func(template LaunchTemplate) bool {
		return !slices.ContainsFunc(file.Pools, func(pool Pool) bool { return pool.LaunchTemplate.Names(template) })
	}))
	zones := file.SubnetZones
	file.SubnetZones = nil
	for _, id := range file.subnetsInUse() {
		if zones[id] != "" {
			file.SubnetZones = with(file.SubnetZones, id, zones[id])
		}
	}
}

// hasState is false for a plan that was made from nothing. That would create every resource, and so can name none that goes.
func (t *terraformOutput) hasState() bool {
	existed := func(change resourceChange) bool { return change.Mode == "managed" && change.existed() }
	return t.PriorState.Values.RootModule.managesAny() || slices.ContainsFunc(t.ResourceChanges, existed)
}

func (m terraformModule) managesAny() bool {
	isManaged := func(resource terraformResource) bool { return resource.Mode == "managed" }
	return slices.ContainsFunc(m.Resources, isManaged) || slices.ContainsFunc(m.ChildModules, terraformModule.managesAny)
}

// subnetsInUse has those that a pool leaves too.
func (f *File) subnetsInUse() (ids []string) {
	for _, pool := range f.Pools {
		ids = append(ids, pool.Subnets...)
	}
	for _, removal := range f.Removals {
		if removal.Move != nil {
			ids = append(ids, removal.Move.From.Subnets...)
		}
	}
	return ids
}

// Names reports whether a reference is to some version of the template.
func (t LaunchTemplate) Names(template LaunchTemplate) bool {
	if t.ID != "" && template.ID != "" { // A plan may keep the old name beside a new id.
		return t.ID == template.ID
	}
	return t.Name != "" && t.Name == template.Name
}

func (t LaunchTemplate) isNamed() bool { return t.ID != "" || t.Name != "" }

func (m *terraformModule) addTo(file *File, source configuredModule, changes plannedChanges) {
	// A plan lacks the ids that join a group to its launch template, so those of one module are joined by reference, or else by name and index.
	type key struct {
		name  string
		index scalar
	}
	templates := map[key][]LaunchTemplate{}
	groups := map[int]key{}
	tagging := newTagging(source)
	for _, resource := range m.Resources {
		read := terraformResources[resource.Type]
		if read == nil || resource.Mode != "managed" || len(resource.Values) == 0 {
			continue
		}
		if tagging.postpone(resource) {
			continue
		}
		pools := len(file.Pools)
		launches := len(file.LaunchTemplates)
		if err := read(resource.Values, file); err != nil {
			file.err = ResourceError{cmp.Or(resource.Address, resource.Type+"."+resource.Name), err}
			return
		}
		if resource.Type == "google_container_cluster" {
			file.Pools = append(file.Pools[:pools], changes.withoutCopies(file.Pools[pools:])...)
		}
		changes.mark(resource.Address, file.Pools[pools:], file.LaunchTemplates[launches:])
		for _, template := range file.LaunchTemplates[launches:] {
			for _, k := range []key{{resource.Name, resource.Index}, {"", resource.Index}} {
				templates[k] = append(templates[k], template)
			}
		}
		var planned struct {
			NamePrefix, NodeGroupNamePrefix      string
			LaunchTemplate, MixedInstancesPolicy []struct{}
		}
		_ = json.Unmarshal(resource.Values, &planned, options) // Without them, the resource's address will do.
		for i := pools; i < len(file.Pools); i++ {
			pool := &file.Pools[i]
			if pool.Name == "" && pool.ID == "" {
				prefix := strings.TrimRight(planned.NamePrefix+planned.NodeGroupNamePrefix, "-")
				pool.Name = cmp.Or(prefix, nameInAddress(resource.Address), resource.Name)
				pool.Unnamed = changes.stateless
				pool.Prefixed = changes.stateless && prefix != ""
			}
			tagging.addPool(resource, i)
			referred := source.referenceOf(resource.Type+"."+resource.Name, launchReferenceIn)
			if len(referred)+len(planned.LaunchTemplate)+len(planned.MixedInstancesPolicy) > 0 && !pool.LaunchTemplate.isNamed() {
				groups[i] = key{cmp.Or(referred, resource.Name), resource.Index}
			}
		}
	}
	for i, k := range groups {
		found := either(templates[k], templates[key{name: k.name}])
		if len(file.Pools[i].InstanceTypes) == 0 { // It must get its type somewhere, so the module's only template will do.
			found = either(found, templates[key{index: k.index}], templates[key{}])
		}
		if len(found) == 1 {
			file.Pools[i].LaunchTemplate = found[0]
		}
	}
	tagging.finish(file)
	for _, child := range m.ChildModules {
		if file.err == nil {
			child.addTo(file, source.ModuleCalls[submatch(moduleCallIn, child.Address)].Module, changes)
		}
	}
}

// nameInAddress is the last key, such as web in module.pools["web"].aws_eks_node_group.this[0], or else all of it.
func nameInAddress(address string) string {
	if parts := strings.Split(address, `"`); len(parts) > 2 {
		return parts[len(parts)-2]
	}
	return address
}
