package verdict

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// change says which workloads are added or altered.
type change struct {
	// workloads are by namespace/name. A large input has many, so they are listed on first use.
	workloads func() sets.Set[string]
	// templates are those of them whose pod template is new.
	templates sets.Set[string]
	// running are the workloads whose new template is shown to run: a pod of it got a node, and no old pod is left.
	running sets.Set[string]
	// dormant are the workloads that the change gives a new template, or more to make, for later.
	dormant sets.Set[string]
	// surroundings says that it alters something that decides whether other workloads' pods can run.
	surroundings bool
	// requoted are the namespaces in which it adds or alters a ResourceQuota.
	requoted sets.Set[string]
	// tries picks the templates to try, of those that make no pod today.
	tries func(controllers.AskKey, controllers.Ask) bool
}

func (c *change) alters(workload string) bool { return c.workloads().Has(workload) }

// notYetMade is for the earlier side, which must be asked the same questions for its answers to compare.
func (c *change) notYetMade() *change {
	return &change{
		workloads:    func() sets.Set[string] { return nil },
		surroundings: c.surroundings,
		requoted:     c.requoted,
		tries:        func(_ controllers.AskKey, ask controllers.Ask) bool { return c.surroundings && ask.Replicas > 0 },
	}
}

// manifestsOf takes as changed what does not come from the dump.
func manifestsOf(h *timeline.History) *change {
	workloads := func() sets.Set[string] {
		names := sets.New[string]()
		for key, ask := range asksOf(h) {
			if ask.Origin.IsManifest() {
				names.Insert(key.Workload, ask.Origin.Name())
			}
		}
		return names
	}
	return &change{
		workloads: sync.OnceValue(workloads),
		tries:     func(_ controllers.AskKey, ask controllers.Ask) bool { return ask.Origin.IsManifest() },
	}
}

func asksOf(h *timeline.History) map[controllers.AskKey]controllers.Ask {
	if owners := h.Source().Workloads; owners != nil {
		return owners.Asks()
	}
	return nil
}

// changeBetween also counts a workload as altered if more of its pods have to find a node, as after a drain.
func changeBetween(before, after *timeline.History) *change {
	c := &change{
		templates:    sets.New[string](),
		running:      sets.New[string](),
		dormant:      sets.New[string](),
		surroundings: surroundingsDiffer(before, after),
		requoted:     requotedNamespaces(before, after),
	}
	workloads := sets.New[string]()
	tried := sets.New[controllers.AskKey]()
	asked := asksOf(before)
	for key, is := range asksOf(after) {
		was, existed := asked[key]
		retemplated := !existed || was.Template != is.Template && !objects.SameTemplate(was.Template, is.Template)
		if is.Dormant && (retemplated || is.Replicas > was.Replicas) {
			tried.Insert(key)
			c.dormant.Insert(key.Workload, is.Origin.Name())
		}
		if is.Dormant && key.Kind == "CronJob" { // A workload of the same name is not touched by it.
			continue
		}
		if retemplated {
			c.templates.Insert(key.Workload)
		}
		if retemplated || is.Replicas != was.Replicas || customDiffers(was.Origin, is.Origin) {
			workloads.Insert(key.Workload, is.Origin.Name())
		}
	}
	waited := waitingPods(before)
	for workload, pods := range waitingPods(after) {
		if len(pods) > len(waited[workload]) {
			workloads.Insert(workload)
		}
	}
	c.running.Insert(kube.Workloads(slices.Concat(after.Pods.Fit, after.Pods.Triggered))...)
	for _, rollout := range after.Rollouts {
		if rollout.State == controllers.RolloutStuck && rollout.OldPods > 0 {
			c.running.Delete(rollout.Workload)
		}
	}
	c.workloads = func() sets.Set[string] { return workloads }
	c.tries = func(key controllers.AskKey, ask controllers.Ask) bool {
		return tried.Has(key) || c.surroundings && ask.Replicas > 0
	}
	return c
}

// customDiffers is for the kinds of a WorkloadKind, any field of which may bear on their pods.
func customDiffers(was, is *objects.Entry) bool {
	_, wasCustom := was.Object.(*objects.Custom)
	_, isCustom := is.Object.(*objects.Custom)
	return wasCustom && isCustom && !objects.NewOpaque(is).Restates(objects.NewOpaque(was))
}
