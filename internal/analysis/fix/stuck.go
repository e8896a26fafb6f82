package fix

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// stuckPods are those that one fix should place: an entry of the outcomes, or
// several from one workload with the same reasons, as a StatefulSet makes.
type stuckPods struct {
	pods []*v1.Pod
	// names and workloads have an entry for each pod.
	names, workloads []string
	// entries has the first pod of each entry. reason and rejections are what the entries have in common.
	entries    []*v1.Pod
	reason     decision.DeferReason
	rejections map[string]*scheduler.Rejection

	// plans are those still to try, the nearest first.
	plans, worked []plan
	// waitsFor is the group on which a later loop places the pods with no change, if one does.
	waitsFor string
	done     bool
}

// findStuck puts the largest first, as a report does.
func findStuck(outcomes *decision.Outcomes, focus func(*v1.Pod) bool) (all []*stuckPods) {
	byKey := map[string][]*stuckPods{}
	add := func(pods []*v1.Pod, reason decision.DeferReason, rejections map[string]*scheduler.Rejection) {
		if focus != nil && !slices.ContainsFunc(pods, focus) {
			return
		}
		key := explain.ReplicaKey(pods[0])
		at := slices.IndexFunc(byKey[key], func(s *stuckPods) bool { return s.reason == reason && explain.SameReasons(s.rejections, rejections) })
		if at < 0 {
			at = len(byKey[key])
			all = append(all, &stuckPods{reason: reason, rejections: rejections})
			byKey[key] = append(byKey[key], all[len(all)-1])
		}
		s := byKey[key][at]
		s.entries = append(s.entries, pods[0])
		s.pods = append(s.pods, pods...)
		s.names = append(s.names, kube.Keys(pods)...)
		for _, pod := range pods {
			s.workloads = append(s.workloads, kube.Workload(pod))
		}
	}
	for _, entry := range outcomes.Unschedulable {
		add(entry.Pods, "", entry.Rejected)
	}
	for _, entry := range outcomes.Deferred {
		add(entry.Pods, entry.Reason, nil)
	}
	slices.SortStableFunc(all, func(a, b *stuckPods) int { return len(b.pods) - len(a.pods) })
	return all
}

// waits means that a later loop places the pods anyway, so a change counts only if it does so at once.
func (s *stuckPods) waits() bool { return s.waitsFor != "" }

// accept keeps no fix that is another with steps added, and drops the plans that could only lead to such a fix.
func (s *stuckPods) accept(p plan) {
	if slices.ContainsFunc(s.worked, func(known plan) bool { return containsAll(p.changes, known.changes) }) {
		return
	}
	s.worked = append(slices.DeleteFunc(s.worked, func(known plan) bool { return containsAll(known.changes, p.changes) }), p)
	withoutRaises := slices.DeleteFunc(slices.Clone(p.changes), change.Change.RaisesLimit)
	s.plans = slices.DeleteFunc(s.plans, func(other plan) bool {
		return other.distance > s.worked[0].distance+farOff || other.includes(p.changes) || other.group == p.group && other.includes(withoutRaises)
	})
	if p.weakensPod() { // More of its kind must not crowd out a change to the cluster.
		slices.SortStableFunc(s.plans, clusterFirst)
	}
}

func containsAll(changes, others []change.Change) bool {
	return !slices.ContainsFunc(others, func(other change.Change) bool { return !slices.Contains(changes, other) })
}

func (s *stuckPods) fixes() (fixes []Fix) {
	if s.waits() {
		fixes = append(fixes, Fix{NodeGroup: s.waitsFor})
	}
	for _, p := range slices.SortedStableFunc(slices.Values(s.worked), clusterFirst) {
		fix := Fix{Changes: p.changes}
		if p.group != nil {
			fix.NodeGroup = p.group.ID
		}
		fixes = append(fixes, fix)
	}
	return fixes
}
