package cloudfiles

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// unreadChanges are the fields by which the pool's nodes may change in a way that neither its Reservations nor its ScriptMarks tell.
func unreadChanges(before, after Pool) []string {
	fields := sets.New[string]()
	for setting := range unreadOf(before).SymmetricDifference(unreadOf(after)) {
		fields.Insert(setting.Field)
	}
	return either(sets.List(fields))
}

func unreadOf(pool Pool) sets.Set[Setting] {
	settings := sets.New[Setting]()
	for _, setting := range pool.Unsimulated {
		isUnknownTaint := setting.Bearing == OnNewNode && strings.Contains(setting.Field, "taint")
		if setting.unread != 0 || isUnknownScript(setting) || isUnknownTaint {
			settings.Insert(Setting{Field: setting.Field, unread: setting.unread})
		}
	}
	return settings
}
