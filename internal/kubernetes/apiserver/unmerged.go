package apiserver

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// doubtUnmerged names the scheduling fields that a custom workload loses because its manifest cannot be merged with it.
// kubectl would keep them, unless the earlier manifest had them. previous may be nil.
func (a *applier) doubtUnmerged(entry, live, previous *objects.Entry) {
	if previous == entry || entry.IsDigested() || !live.Deployed().FromCluster {
		return
	}
	wanted := customTemplates(a.given, entry)
	earlier := customTemplates(a.given, previous)
	var names []string
	for set, template := range customTemplates(a.given, live) {
		if wanted[set] != nil {
			names = append(names, onlyIn(schedulingFields(template), schedulingFields(wanted[set]), schedulingFields(earlier[set]))...)
		}
	}
	if len(names) == 0 {
		return
	}
	slices.Sort(names)
	a.diagnostics.Add(entry.Diagnose(diag.NotSimulated, words.Some(slices.Compact(names), 3),
		"only the live pod template has this, and kubectl may keep it; the merge needs the dump itself, in the manifest's apiVersion"))
}

// customTemplates is by pod set. It is empty for nil, and for what is no custom workload.
func customTemplates(store *objects.Store, entry *objects.Entry) map[string]*v1.PodTemplateSpec {
	if entry == nil {
		return nil
	}
	if _, isCustom := entry.Object.(*objects.Custom); !isCustom {
		return nil
	}
	kind := store.WorkloadKindOf(entry)
	if kind == nil {
		return nil
	}
	workload, err := objects.PodSetsOf(entry, kind, &diag.List{})
	if err != nil { // The controllers report it.
		return nil
	}
	templates := map[string]*v1.PodTemplateSpec{}
	for _, set := range workload.Sets {
		if set.Template != nil {
			templates[set.Name] = set.Template
		}
	}
	return templates
}

func schedulingFields(template *v1.PodTemplateSpec) fields {
	if template == nil {
		return nil
	}
	return fieldsIn(textOf(shareable.Template(template).Spec))
}

// onlyIn names the fields of live that neither manifest has. It does not look into lists, which a custom resource's merge replaces whole.
func onlyIn(live, wanted, earlier fields) []string {
	var names []string
	for _, key := range slices.Sorted(maps.Keys(live)) {
		inner, isMap := live[key].(fields)
		wantedInner, _ := wanted[key].(fields)
		earlierInner, _ := earlier[key].(fields)
		switch {
		case wanted[key] == nil && earlier[key] != nil:
		case wanted[key] == nil:
			names = append(names, key)
		case isMap:
			for _, name := range onlyIn(inner, wantedInner, earlierInner) {
				names = append(names, key+"."+name)
			}
		}
	}
	return names
}
