package cloudfiles

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// resourceChange has a resource as it was before a plan. That is null for a new one.
type resourceChange struct {
	Address, Mode, Type string
	// Deposed is set for what is left of an earlier replacement, under the address of its successor.
	Deposed string
	Change  struct {
		Actions              []string
		Before, AfterUnknown jsontext.Value
	}
}

// plannedChanges are those of a plan, which has one for each resource, even for one that stays as it is.
type plannedChanges struct {
	byAddress map[string]resourceChange
	// before has the pools of the resources that the plan updates, replaces or destroys, and the profiles of those.
	// It has the launch templates and subnets of all.
	before File
	// stateless is a plan that was made from nothing.
	stateless bool
}

func changesOf(changes []resourceChange) plannedChanges {
	planned := plannedChanges{byAddress: map[string]resourceChange{}}
	for _, change := range changes {
		if change.Mode != "managed" || terraformResources[change.Type] == nil {
			continue
		}
		if change.Deposed == "" {
			planned.byAddress[change.Address] = change
		}
		planned.addBefore(change)
	}
	return planned
}

func (c *plannedChanges) addBefore(change resourceChange) {
	own := change.before()
	c.before.LaunchTemplates = append(c.before.LaunchTemplates, own.LaunchTemplates...)
	for id, zone := range own.SubnetZones {
		c.before.SubnetZones = with(c.before.SubnetZones, id, zone)
	}
	if change.does("update") || change.does("delete") {
		c.before.Pools = append(c.before.Pools, own.Pools...)
		c.before.Provisioners = append(c.before.Provisioners, own.Provisioners...)
	}
}

// markRemovals needs all that the plan leaves.
func (c plannedChanges) markRemovals(file *File) {
	file.Removals = Removals(c.before.Pools, file.Pools)
	file.SubnetZones = laidOver(c.before.SubnetZones, file.SubnetZones)
	file.LostSelectors = LostSelectors(c.before.Provisioners, file.Provisioners)
}

func (c resourceChange) does(action string) bool { return slices.Contains(c.Change.Actions, action) }

// givenFields have, by resource, those that shape a node and that no provider fills in. So one that is unknown is yet to be computed from the user's own input.
var givenFields = map[string]string{
	"aws_launch_template":        "user_data",
	"aws_launch_configuration":   "user_data user_data_base64",
	"aws_eks_node_group":         "labels taint",
	"google_container_node_pool": "node_config.labels.* node_config.taint.key node_config.taint.value",
	"google_container_cluster": `node_config.labels.* node_config.taint.key node_config.taint.value
		node_pool.node_config.labels.* node_pool.node_config.taint.key node_pool.node_config.taint.value`,
	"azurerm_kubernetes_cluster":           "default_node_pool.node_labels.*",
	"azurerm_kubernetes_cluster_node_pool": "node_labels.* node_taints",
}

// mark adds, to the pools and launch templates of a resource, what the plan changes in their nodes or does not know yet.
func (c plannedChanges) mark(address string, pools []Pool, templates []LaunchTemplate) {
	change, isPlanned := c.byAddress[address]
	if !isPlanned {
		return
	}
	before := change.before()
	earlier := slices.Concat(before.Pools, c.before.Pools) // A pool may move to another resource.
	drawsName := len(pools) == 1 && len(before.Pools) == 1 && pools[0].Title() == ""
	if drawsName { // The old name stands in, which joins the pool to its live nodes.
		pools[0].Name = before.Pools[0].Name
		pools[0].ID = before.Pools[0].ID
	}
	for i := range pools {
		change.markPool(&pools[i], earlier)
	}
	if drawsName && pools[0].Platform == EKS {
		renamed := &RoomChange{NewLabels: map[string]string{EKSPoolLabel: "known-after-apply"}}
		pools[0].RoomChange = renamed.With(pools[0].RoomChange)
	}
	for i := range templates {
		change.markTemplate(&templates[i], before.LaunchTemplates)
	}
}

func (c resourceChange) markPool(pool *Pool, earlier []Pool) {
	pool.Planned = c.does("create") || c.does("update")
	was := *pool // Of a new pool, only what is not simulated is in doubt.
	was.Unsimulated = nil
	if at := slices.IndexFunc(earlier, pool.isSameAs); at >= 0 {
		was = earlier[at]
		pool.formerTemplate = &was.LaunchTemplate
	} else {
		pool.Created = pool.Planned
	}
	if len(without(was.Subnets, pool.Subnets)) > 0 && slices.Equal(was.Zones, pool.Zones) {
		pool.Zones = nil // They follow from the subnets, and a plan may keep the old ones.
	}
	if pool.Platform == GKE && len(was.Zones) > 0 {
		pool.AddedZones = without(pool.Zones, was.Zones)
	}
	pool.Unsimulated = append(pool.Unsimulated, c.settingsOf(was, *pool)...)
	pool.Unsimulated = append(pool.Unsimulated, c.unknownTags(*pool)...)
	pool.DroppedLabels = DroppedLabels(was.Labels, pool.Labels)
	if pool.Created {
		return
	}
	pool.RoomChange = ChangedRoom(was, *pool)
	if was.Platform == ASG && was.Size() != pool.Size() { // Whether that matters depends on its launch template, and on who else resizes it.
		pool.RoomChange = pool.RoomChange.With(&RoomChange{FormerSize: new(was.Size())})
	}
}

func (c resourceChange) markTemplate(template *LaunchTemplate, earlier []LaunchTemplate) {
	was := LaunchTemplate{DiskGiB: template.DiskGiB}
	if len(earlier) > 0 {
		was = earlier[0]
		template.former = &was
	}
	template.Unsimulated = append(template.Unsimulated, c.settingsOf(was.asPool(), template.asPool())...)
	template.RoomChange = ChangedRoom(was.asPool(), template.asPool())
}

func (c resourceChange) existed() bool {
	return len(c.Change.Before) > 0 && c.Change.Before.Kind() == '{'
}

func (c resourceChange) before() (file File) {
	if c.existed() {
		_ = terraformResources[c.Type](c.Change.Before, &file) // What cannot be read counts as new.
	}
	return file
}

func (c resourceChange) settingsOf(before, after Pool) []Setting {
	settings := NodeChanges(before, after)
	for field := range strings.FieldsSeq(givenFields[c.Type]) {
		whole := strings.TrimSuffix(field, ".*")
		if c.does("update") { // A provider fills in a whole map only for a resource that it makes.
			field = whole
		}
		if len(valuesAt(c.Change.AfterUnknown, field)) > 0 {
			settings = append(settings, Setting{Field: whole, Bearing: OnNewNode})
		}
	}
	return settings
}

func (t LaunchTemplate) asPool() Pool {
	return Pool{InstanceTypes: listOf(t.InstanceType), Requirements: t.Requirements, DiskGiB: t.DiskGiB, Unsimulated: t.Unsimulated}
}

// valuesAt follows a field through the lists that Terraform makes of blocks. A star stands for any key.
func valuesAt(text []byte, field string) []any {
	var root any
	_ = json.Unmarshal(text, &root, options) // What is missing has no values.
	values := []any{root}
	for name := range strings.SplitSeq(field, ".") {
		var inner []any
		for _, value := range values {
			object, _ := value.(map[string]any)
			if name == "*" {
				inner = slices.AppendSeq(inner, maps.Values(object))
			} else {
				inner = append(inner, itemsOf(object[name])...)
			}
		}
		values = inner
	}
	return slices.DeleteFunc(values, isUnset)
}

// withoutCopies takes the pools that a GKE cluster lists, and leaves out those that are resources of their own.
// A plan does not update that list, so it has their old values, and those that the plan destroys.
func (c plannedChanges) withoutCopies(listed []Pool) []Pool {
	for _, change := range c.byAddress {
		if change.Type != "google_container_node_pool" {
			continue
		}
		var before struct{ Name, Cluster string }
		_ = json.Unmarshal(change.Change.Before, &before, options) // A new pool has no copy.
		listed = slices.DeleteFunc(listed, func(pool Pool) bool { return pool.Name == before.Name && pool.Cluster == lastPart(before.Cluster) })
	}
	return listed
}
