package timeline

import (
	"maps"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// plannersWorkloads is the controllers, with the times that they leave out of their pods.
type plannersWorkloads struct {
	*controllers.Manager
	times map[*v1.Pod]time.Time
}

func (w plannersWorkloads) TimeOf(pod *v1.Pod) (time.Time, bool) {
	at, known := w.times[pod]
	return at, known
}

// gaps are the kinds of diagnostic under which a node may look more removable than it is.
var gaps = map[*diag.Kind]string{
	diag.PodsNotDumped: "the input lacks pods that run",
	diag.InputCutShort: "the input is incomplete",
	diag.NodesAssumed:  "a node group counts nodes that the input lacks, so their pods are not known",
	diag.NoNodeMayCome: "a node group is paused, so its nodes may not go",
}

// missingFacts says why scale-down cannot be simulated. It is empty if it can.
func (s *Simulation) missingFacts(manager *controllers.Manager) []string {
	h := s.history
	var missing, others diag.List
	for _, d := range h.Source().Diagnostics {
		if d.Kind == diag.ScaleDownUnknown {
			missing.AddNew(d)
		} else if gap := gaps[d.Kind]; gap != "" && !h.describesEmptyNodes(d) {
			others.AddNew(diag.ScaleDownUnknown.About(nil, "%s", gap))
		}
	}
	if len(missing) == 0 {
		missing = others
	}

	var messages []string
	for _, d := range missing {
		messages = append(messages, d.Message)
	}
	switch {
	case h.Setup.detached:
		messages = append(messages, "pods were added to the scenario's input or removed from it, so its workloads are not known")
	case len(messages) == 0 && !s.options.ScaleDown.EvictCustomControllerPods && lacksControllers(h.Input.Cluster.Pods, manager):
		messages = append(messages, "the input has pods and none of their controllers; add its ReplicaSets, StatefulSets, DaemonSets and Jobs")
	case len(messages) == 0:
		if kind := h.lackedKindOfClaim(); kind != "" {
			messages = append(messages, "a running pod needs a "+kind+", and the input has none at all; add them")
		}
	}
	return messages
}

// describesEmptyNodes is for an input that has nodes and no pod on them. It means that, unless an API server wrote it.
func (h *History) describesEmptyNodes(d diag.Diagnostic) bool {
	return d.Kind == diag.PodsNotDumped && len(d.Names("Node")) > 0 && !apiserver.IsServed(h.workloads().Store())
}

// lacksControllers reports whether some running pods have a controller that is looked up, and the input has nothing of those kinds.
func lacksControllers(pods []*v1.Pod, manager *controllers.Manager) bool {
	lacks := false
	for _, pod := range pods {
		if pod.Spec.NodeName == "" || len(pod.OwnerReferences) == 0 || kube.Finished(pod) {
			continue
		}
		owner := manager.OwnerOf(pod)
		if owner.LookedUp && !owner.Unseen {
			return false
		}
		lacks = lacks || owner.Unseen
	}
	return lacks
}

// lackedKindOfClaim is a kind without which a pod would seem to fit no other node. It is empty if the input lacks none.
func (h *History) lackedKindOfClaim() string {
	given := &h.Input.Cluster
	bound := map[types.NamespacedName]bool{}
	for _, claim := range given.PersistentVolumeClaims {
		bound[types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name}] = claim.Spec.VolumeName != ""
	}
	// A manifest may bring an object of a kind that the dump left out.
	lacks := func(kind string, count int) bool {
		if workloads := h.Source().Workloads; workloads != nil {
			return !workloads.Describes(kind)
		}
		return count == 0
	}

	for _, pod := range given.Pods {
		if pod.Spec.NodeName == "" || len(pod.Spec.Volumes)+len(pod.Spec.ResourceClaims) == 0 || kube.StaysOnItsNode(pod) || kube.Finished(pod) {
			continue
		}
		if len(pod.Spec.ResourceClaims) > 0 && len(given.ResourceClaims) == 0 {
			return "ResourceClaim"
		}
		for _, volume := range pod.Spec.Volumes {
			name := kube.ClaimName(pod, &volume)
			hasVolume, found := bound[types.NamespacedName{Namespace: pod.Namespace, Name: name}]
			switch {
			case name != "" && !found && lacks("PersistentVolumeClaim", len(given.PersistentVolumeClaims)):
				return "PersistentVolumeClaim"
			case hasVolume && len(given.PersistentVolumes) == 0:
				return "PersistentVolume"
			}
		}
	}
	return ""
}

func unseenKind(kind string) string {
	return "a node's pod belongs to a " + kind + ", and the input has none at all; add them"
}

// ScaleDownAssumptions say what the input does not show, and scale-down takes not to exist.
func (h *History) ScaleDownAssumptions() []string {
	var assumptions []string
	if len(h.Setup.Budgets()) == 0 {
		assumptions = append(assumptions, "no PodDisruptionBudget was seen, so none is taken to hold a node")
	}
	if groups := h.Source().AssumedMinimums; len(groups) > 0 {
		assumptions = append(assumptions, "the input gives no minimum size for "+words.Some(groups, 3)+", so 0 is assumed")
	}
	return assumptions
}

// JobsBeyond names the Jobs that end with more pods on nodes than in another run. Without --job-time none finishes, so their nodes seem to last.
func (h *History) JobsBeyond(other *History) []string {
	was := other.podsOfJobs()
	is := h.podsOfJobs()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(is)), func(job string) bool { return is[job] <= was[job] })
}

func (h *History) podsOfJobs() map[string]int {
	counts := map[string]int{}
	for _, pod := range h.LastRest().Last.Cluster.Pods.All() {
		owner := metav1.GetControllerOfNoCopy(pod)
		if owner != nil && owner.Kind == "Job" && pod.Spec.NodeName != "" && !kube.Finished(pod) {
			counts[kube.Workload(pod)]++
		}
	}
	return counts
}
