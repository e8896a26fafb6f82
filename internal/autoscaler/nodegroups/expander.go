package nodegroups

import (
	"cmp"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
)

// managedChoices say how a service's own autoscaler chooses among its pools.
var managedChoices = []struct {
	service cloudfiles.Platform
	words   string
}{
	{cloudfiles.GKE, "GKE chooses among its pools by its own prices, and least-waste stands in for that"},
	{cloudfiles.AKS, "AKS chooses among its pools at random by default, and least-waste stands in for that; add the output of az aks show"},
}

// doubtManagedExpander is for an input that names no expander.
func (f *finder) doubtManagedExpander() {
	if len(f.settings.Options.Expanders) > 0 {
		return
	}
	for _, row := range managedChoices {
		growing := map[string]bool{}
		for _, group := range f.groups {
			if f.managerOf(group) == row.service && (!group.sized || group.MaxSize > group.MinSize) {
				growing[cmp.Or(group.Info.Pool, group.ID)] = true
			}
		}
		if len(growing) > 1 {
			f.diagnostics.Add(diag.CloudsChoice.New(diag.Flag("expander"), "%s", row.words))
		}
	}
}

// managerOf is the service of a group's pool. It is empty for a group that a NodeGroup defines, or that an autoscaler in the cluster resizes.
func (f *finder) managerOf(group *Group) cloudfiles.Platform {
	switch {
	case group.spec != nil && group.spec.MaxSize != nil:
		return ""
	case group.pool != nil:
		return serviceOfPlatform[group.pool.Platform]
	case f.settings.Namespace != "":
		return ""
	}
	return serviceOfLabels(group.example.Labels)
}
