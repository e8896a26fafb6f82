package cloudfiles

import (
	"maps"
	"slices"
	"strings"
)

// Autoscaler is what a file says of the autoscaler itself.
type Autoscaler struct {
	// Flags are its command line. Unsets names the others that the file could set, whose values in an earlier source no longer hold.
	Flags  []string `json:"flags,omitempty"`
	Unsets []string `json:"unsets,omitempty"`
	// Priorities are the priority expander's, as its ConfigMap has them. With RanksPools they come from the pools.
	Priorities  map[int32][]string `json:"priorities,omitempty"`
	RanksPools  bool               `json:"ranksPools,omitzero"`
	Unsimulated []Setting          `json:"unsimulated,omitempty"`
}

// newAutoscaler lays an object's settings over the platform's default flags.
func newAutoscaler(fields *table, text []byte, defaults ...string) *Autoscaler {
	found := fields.survey(text)
	isSet := func(standard string) bool {
		name, _, _ := strings.Cut(standard, "=")
		return slices.ContainsFunc(found.flags, func(flag string) bool { return strings.HasPrefix(flag, name+"=") })
	}
	flags := append(slices.DeleteFunc(defaults, isSet), found.flags...)
	return &Autoscaler{Flags: flags, Unsets: fields.flagNames(), Unsimulated: found.settings}
}

// set adds a flag, unless the value is empty.
func (a *Autoscaler) set(flag, value string) {
	if value != "" {
		a.Flags = append(a.Flags, "--"+flag+"="+value)
	}
}

func (t *table) flagNames() []string {
	names := slices.Collect(maps.Values(t.flags))
	for _, block := range t.blocks {
		names = append(names, block.flagNames()...)
	}
	slices.Sort(names)
	return names
}
