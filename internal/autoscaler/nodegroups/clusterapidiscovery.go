package nodegroups

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// ClusterAPIDiscovery starts a --node-group-auto-discovery that is for Cluster API.
const ClusterAPIDiscovery = "clusterapi:"

// discoveryFilters are alternatives. The keys of each are clusterName, namespace or a label.
type discoveryFilters []map[string]string

func parseDiscovery(specs []string) (filters discoveryFilters, err error) {
	for _, spec := range specs {
		pairs, isOurs := strings.CutPrefix(spec, ClusterAPIDiscovery)
		if !isOurs {
			continue
		}
		filter := map[string]string{}
		for pair := range strings.FieldsFuncSeq(pairs, func(c rune) bool { return c == ',' }) {
			key, value, found := strings.Cut(pair, "=")
			if !found {
				return nil, fmt.Errorf("--node-group-auto-discovery=%s: want KEY=VALUE, not %q", spec, pair)
			}
			if !strings.Contains(value, "$") { // A variable that the manifest does not resolve may have any value.
				filter[key] = value
			}
		}
		filters = append(filters, filter)
	}
	return filters, nil
}

// allow lets everything through if there are no filters.
func (filters discoveryFilters) allow(raw *objects.Raw, clusterName string) bool {
	fields := map[string]string{
		"namespace": cmp.Or(raw.Namespace, metav1.NamespaceDefault), "clusterName": cmp.Or(clusterName, raw.Labels[ClusterAPIGroup+"/cluster-name"]),
	}
	return len(filters) == 0 || slices.ContainsFunc(filters, func(filter map[string]string) bool {
		for key, wanted := range filter {
			if actual, isField := fields[key]; isField && wanted != "" && actual != wanted || !isField && raw.Labels[key] != wanted {
				return false
			}
		}
		return true
	})
}
