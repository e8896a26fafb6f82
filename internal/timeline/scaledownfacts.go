package timeline

import (
	"time"

	v1 "k8s.io/api/core/v1"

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
	case h.Workloads.detached:
		messages = append(messages, "pods were added to the scenario's input or removed from it, so its workloads are not known")
	case len(messages) == 0 && !s.options.ScaleDown.EvictCustomControllerPods && lacksControllers(h.Input.Cluster.Pods, manager):
		messages = append(messages, "the input has pods and none of their controllers; add its ReplicaSets, StatefulSets, DaemonSets and Jobs")
	}
	return messages
}

// describesEmptyNodes is for an input that has nodes and no pod on them. It means that, unless an API server wrote it.
func (h *History) describesEmptyNodes(d diag.Diagnostic) bool {
	return d.Kind == diag.PodsNotDumped && len(d.Names("Node")) > 0 && !apiserver.IsServed(h.controllers().Store())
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

func unseenKind(kind string) string {
	return "a node's pod belongs to a " + kind + ", and the input has none at all; add them"
}

// ScaleDownAssumptions say what the input does not show, and scale-down takes not to exist.
func (h *History) ScaleDownAssumptions() []string {
	var assumptions []string
	if len(h.Workloads.Budgets()) == 0 {
		assumptions = append(assumptions, "no PodDisruptionBudget was seen, so none is taken to hold a node")
	}
	if groups := h.Source().AssumedMinimums; len(groups) > 0 {
		assumptions = append(assumptions, "the input gives no minimum size for "+words.Some(groups, 3)+", so 0 is assumed")
	}
	return assumptions
}
