package cloudfiles

import (
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// resourceChange has a resource as it was before a plan. That is null for a new one.
type resourceChange struct {
	Address, Mode, Type string
	Change              struct{ Before jsontext.Value }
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

// markNew writes to the settings whose values the plan changes.
func (c resourceChange) markNew(settings []Setting, planned []byte) {
	if c.Address == "" { // A state changes nothing.
		return
	}
	for i, setting := range settings {
		if setting.Bearing == OnNode && !reflect.DeepEqual(valuesAt(c.Change.Before, setting.Field), valuesAt(planned, setting.Field)) {
			settings[i].Bearing = OnNewNode
		}
	}
}

// valuesAt follows a Setting's field through the lists that Terraform makes of blocks.
func valuesAt(text []byte, field string) []any {
	var root any
	_ = json.Unmarshal(text, &root, options) // What is missing has no values.
	values := []any{root}
	for name := range strings.SplitSeq(field, ".") {
		var inner []any
		for _, value := range values {
			object, _ := value.(map[string]any)
			inner = append(inner, itemsOf(object[name])...)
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
