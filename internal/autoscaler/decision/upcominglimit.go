package decision

import "github.com/scaleupsim/scaleupsim/internal/limits"

// maxUpcomingObjects is for the nodes that are on their way when a loop starts, with their pods.
// The scheduler's plugins may have to be shown each as an object of its own.
const maxUpcomingObjects = 300_000

func checkUpcomingObjects(groups []*Group) error {
	left := int64(maxUpcomingObjects)
	for _, group := range groups {
		nodes := group.Upcoming(group.TargetSize)
		if nodes == 0 {
			continue
		}
		pods := len(group.Template.Pods)
		left -= int64(nodes) * int64(1+pods)
		if left < 0 {
			return limits.Errorf("node group %q: %d nodes with %d DaemonSet and static pods each pass the limit of %d nodes and pods on their way",
				group.ID, nodes, pods, maxUpcomingObjects)
		}
	}
	return nil
}
