package live

import "strings"

// KubectlGet is the command that dumps the Groups that every cluster has, and the ConfigMaps.
func KubectlGet() string {
	var resources []string
	for _, group := range Groups {
		if !group.Optional() {
			resources = append(resources, group.Resources...)
		}
	}
	return "kubectl get " + strings.Join(resources, ",") + ",configmaps -A -o json"
}

// Optional reports whether a cluster may lack the group. kubectl fails whole if one of the kinds that it is given is missing.
func (g Group) Optional() bool { return g.AddOn || g.Recent }
