package nodegroups

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// upcomingAnnotation marks the placeholder for a node that has been asked for and has not registered.
const upcomingAnnotation = "cluster-autoscaler.k8s.io/upcoming-node"

// listSnapshots takes the templates of /snapshotz. Its nodes and pods are in the store like any others.
func listSnapshots(f *finder) error {
	for snapshot, entry := range objects.Each[*objects.Snapshot](f.store) {
		if !slices.ContainsFunc(f.cluster.Pods, func(pod *v1.Pod) bool { return pod.Spec.NodeName == "" }) {
			f.diagnostics.Add(diag.PendingPodsNotDumped.New(diag.File(entry.At.File),
				"%s: a snapshot lacks the pods that need a scale-up; add those of kubectl get pods -A -o yaml", entry.At.File))
		}
		for _, id := range slices.Sorted(maps.Keys(snapshot.TemplateNodes)) {
			template := snapshot.TemplateNodes[id]
			f.group(id).Info.Template = &scheduler.Template{Node: template.Node, Pods: template.Pods}
			f.complete = true
		}
	}
	return nil
}

// dropUpcomingNodes leaves them in their groups' target sizes, from which the simulation makes its own.
func (f *finder) dropUpcomingNodes() {
	isUpcoming := func(node *v1.Node) bool { return metav1.HasAnnotation(node.ObjectMeta, upcomingAnnotation) }
	for _, group := range f.groups {
		group.target = new(group.TargetSize())
		group.Members = slices.DeleteFunc(group.Members, isUpcoming)
	}
	f.cluster.Nodes = slices.DeleteFunc(f.cluster.Nodes, isUpcoming)
}
