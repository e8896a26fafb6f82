package scheduler

import (
	"cmp"
	"slices"
	"time"

	corev1helpers "k8s.io/component-helpers/scheduling/corev1"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/defaultpreemption"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	"k8s.io/kubernetes/pkg/scheduler/framework/preemption"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// candidate is a node where preemption would work. It is a preemption.Candidate.
type candidate struct {
	node    int
	name    string
	victims extenderv1.Victims
	// These are the node's and the budgets' when the victims were chosen.
	nodeVersion    int32
	budgetsVersion int
}

func (c *candidate) Name() string                 { return c.name }
func (c *candidate) Victims() *extenderv1.Victims { return &c.victims }
func (*candidate) NumPodGroupDisruptions() int    { return 0 }

func (s *bindState) preemptionPlugin() *defaultpreemption.DefaultPreemption {
	return s.runner.plugins[names.DefaultPreemption].(*defaultpreemption.DefaultPreemption)
}

func (s *bindState) podsOn(node int) []*v1.Pod { return s.binder.cluster.PodsOn(s.nodeName(node)) }

func (s *bindState) hasPodBelow(node int, priority int32) bool {
	return slices.ContainsFunc(s.podsOn(node), func(pod *v1.Pod) bool { return corev1helpers.PodPriority(pod) < priority })
}

func (s *bindState) preemptByFramework(c *cycle, p *pendingPod) (int, []*v1.Pod) {
	if !s.mayPreempt(p.pod) {
		return -1, nil
	}
	return s.preempt(p.pod, func(from, to int) *candidate {
		for node := from; node < to; node++ {
			if found := s.dryRun(c, node, p.priority); found != nil {
				return found
			}
		}
		return nil
	})
}

// preempt collects candidates from a seeded offset until DefaultPreemption would have
// enough, and lets it choose. first returns the first candidate in [from, to), or nil.
func (s *bindState) preempt(pod *v1.Pod, first func(from, to int) *candidate) (int, []*v1.Pod) {
	present := s.present.count()
	if present == 0 {
		return -1, nil
	}
	plugin := s.preemptionPlugin()
	offset := s.present.nth(int(s.seedFor(pod) % uint64(present)))
	_, enough := plugin.GetOffsetAndNumCandidates(int32(present))
	var candidates []preemption.Candidate
	withinBudgets := false
	for _, span := range [][2]int{{offset, len(s.nodes)}, {0, offset}} {
		for from := span[0]; !withinBudgets || len(candidates) < int(enough); {
			found := first(from, span[1])
			if found == nil {
				break
			}
			candidates = append(candidates, found)
			from = found.node + 1
			withinBudgets = withinBudgets || found.victims.NumPDBViolations == 0
		}
	}
	chosen := plugin.Evaluator.SelectCandidate(s.ctx, candidates)
	if chosen == nil {
		return -1, nil
	}
	var victims []*v1.Pod
	for _, victim := range chosen.Victims().Pods {
		victims = append(victims, s.binder.cluster.Pods.Get(kube.NameOf(victim)))
	}
	return s.indexOf(chosen.Name()), victims
}

// dryRun has DefaultPreemption choose the victims on one node. It is nil if that would not help.
func (s *bindState) dryRun(c *cycle, node int, priority int32) *candidate {
	if !s.present.has(node) || !s.hasPodBelow(node, priority) || s.excludes(c, node) != nil {
		return nil
	}
	info := emptyNodeInfo(s.nodes[node].object)
	var lower []fwk.PodInfo
	for _, pod := range s.podsOn(node) {
		victim := s.binder.asVictim(pod)
		info.AddPodInfo(victim)
		if corev1helpers.PodPriority(pod) < priority {
			lower = append(lower, victim)
		}
	}
	budgets, version := s.binder.budgets.current()
	pods, violations, status := s.selectVictims(c, info, lower, budgets)
	if !status.IsSuccess() || len(pods) == 0 {
		return nil
	}
	return &candidate{node, s.nodeName(node), extenderv1.Victims{Pods: pods, NumPDBViolations: int64(violations)}, s.versions[node], version}
}

// afterAnyRealStart is when pods without a start time count as started.
var afterAnyRealStart = time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)

// asVictim gives the pod a UID, by which the plugin removes it, and a start time that
// no other has: the plugin reads the clock without one, and breaks ties in map order.
func (b *Binder) asVictim(original *v1.Pod) *framework.PodInfo {
	if known := b.victims[original]; known != nil {
		return known
	}
	pod := *original
	start := afterAnyRealStart
	if pod.Status.StartTime != nil {
		start = pod.Status.StartTime.Truncate(time.Second)
	}
	pod.UID = cmp.Or(pod.UID, types.UID(kube.Key(&pod)))
	pod.Status.StartTime = &metav1.Time{Time: start.Add(time.Duration(b.startOrder(original)))}
	b.victims[original] = b.cache.newPodInfo(&pod)
	return b.victims[original]
}

// startOrder is higher for a pod that got its node later.
func (b *Binder) startOrder(pod *v1.Pod) int {
	position, _ := b.cluster.Pods.Position(kube.NameOf(pod))
	if position < len(b.bindings) && b.bindings[position] > 0 {
		return b.bindings[position]
	}
	return position
}
