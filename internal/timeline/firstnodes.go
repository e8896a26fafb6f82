package timeline

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// zonesOfNewGroup are those over which the cloud deals the first nodes of a group that the change adds. It passes over those that are lost or out.
// The list is empty for any other group.
func (s *Simulation) zonesOfNewGroup(g *nodeGroup) []string {
	source := s.history.Source()
	zones := source.Files[g.given.ID].Zones
	if !slices.Contains(source.FirstNodes.Groups, g.given.ID) || !slices.Contains(zones, g.shape.Node.Labels[v1.LabelTopologyZone]) {
		return nil
	}
	failing := slices.Concat(source.LoseNodes, source.Outage)
	return slices.DeleteFunc(slices.Clone(zones), func(zone string) bool { return matchesAny(failing, kube.MovedTo(zone, g.shape.Node)) })
}

// dealt has a zone for each node of the whole rounds. The cloud may start those that are left over anywhere.
func dealt(nodes int, zones []string) []string {
	if len(zones) == 0 {
		return nil
	}
	return slices.Repeat(zones, nodes/len(zones))
}
