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
	Change              struct {
		Actions              []string
		Before, AfterUnknown jsontext.Value
	}
}

// plannedChanges are by address. A plan has one for each resource, even for one that stays as it is.
type plannedChanges map[string]resourceChange

func changesOf(changes []resourceChange) plannedChanges {
	byAddress := plannedChanges{}
	for _, change := range changes {
		byAddress[change.Address] = change
	}
	return byAddress
}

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

// mark adds, to the pools and launch templates of the resource, what the plan changes in their nodes or does not know yet.
func (c resourceChange) mark(read reader, pools []Pool, templates []LaunchTemplate) {
	before := c.before(read)
	for i := range pools {
		pool := &pools[i]
		was := *pool // Of a new pool, only what is not simulated is in doubt.
		was.Unsimulated = nil
		if at := slices.IndexFunc(before.Pools, func(old Pool) bool { return old.Title() == pool.Title() }); at >= 0 {
			was = before.Pools[at]
			pool.formerTemplate = &was.LaunchTemplate
		}
		pool.Unsimulated = append(pool.Unsimulated, c.settingsOf(was, *pool)...)
		pool.Unsimulated = append(pool.Unsimulated, c.unknownTags(*pool)...)
		pool.DroppedLabels = DroppedLabels(was.Labels, pool.Labels)
		pool.RoomChange = ChangedRoom(was, *pool)
	}
	for i := range templates {
		template := &templates[i]
		was := LaunchTemplate{DiskGiB: template.DiskGiB}
		if len(before.LaunchTemplates) > 0 {
			was = before.LaunchTemplates[0]
			template.former = &was
		}
		template.Unsimulated = append(template.Unsimulated, c.settingsOf(was.asPool(), template.asPool())...)
		template.RoomChange = ChangedRoom(was.asPool(), template.asPool())
	}
}

func (c resourceChange) before(read reader) (file File) {
	if len(c.Change.Before) > 0 && c.Change.Before.Kind() == '{' {
		_ = read(c.Change.Before, &file) // What cannot be read counts as new.
	}
	return file
}

func (c resourceChange) settingsOf(before, after Pool) []Setting {
	settings := NodeChanges(before, after)
	for field := range strings.FieldsSeq(givenFields[c.Type]) {
		whole := strings.TrimSuffix(field, ".*")
		if slices.Contains(c.Change.Actions, "update") { // A provider fills in a whole map only for a resource that it makes.
			field = whole
		}
		if len(valuesAt(c.Change.AfterUnknown, field)) > 0 {
			settings = append(settings, Setting{Field: whole, Bearing: OnNewNode})
		}
	}
	return settings
}

func (t LaunchTemplate) asPool() Pool { return Pool{DiskGiB: t.DiskGiB, Unsimulated: t.Unsimulated} }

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
	for _, change := range c {
		if change.Mode != "managed" || change.Type != "google_container_node_pool" {
			continue
		}
		var before struct{ Name, Cluster string }
		_ = json.Unmarshal(change.Change.Before, &before, options) // A new pool has no copy.
		listed = slices.DeleteFunc(listed, func(pool Pool) bool { return pool.Name == before.Name && pool.Cluster == lastPart(before.Cluster) })
	}
	return listed
}
