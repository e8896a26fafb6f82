package verdict

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// stuckPods are one workload's pods that end without a node, in one way.
type stuckPods struct {
	kind     *diag.Kind
	workload string
	pods     []*v1.Pod
	// rejected has the objections of the groups, if they were asked.
	rejected map[string]*scheduler.Rejection
}

// stuckPodsOf has those that cause no scale-up only for a run at rest, since a single loop binds nothing.
func stuckPodsOf(h *timeline.History) []stuckPods {
	var all []stuckPods
	add := func(kind *diag.Kind, pods []*v1.Pod, rejected map[string]*scheduler.Rejection) {
		for workload, run := range kube.Runs(pods) {
			all = append(all, stuckPods{kind, workload, run, rejected})
		}
	}
	for _, entry := range h.Pods.Unschedulable {
		add(diag.Unschedulable, entry.Pods, entry.Rejected)
	}
	for _, entry := range h.Pods.Deferred {
		add(diag.Deferred, entry.Pods, nil)
	}
	for _, entry := range h.Pods.Ignored {
		if h.End == timeline.AtRest && (entry.Reason == decision.IgnoredExpendable || entry.Reason == decision.IgnoredOtherScheduler) {
			add(diag.NoRoom, entry.Pods, nil)
		}
	}
	return all
}

// judgeStuckPods makes a failure of each workload's stuck pods, unless a doubt may give them a node. It returns the workloads that fail.
func (q *inquiry) judgeStuckPods(ctx context.Context) (sets.Set[string], error) {
	type group struct {
		kind     *diag.Kind
		workload string
		hope     *diag.Diagnostic
	}
	var order []group
	counts := map[group]int{}
	for _, stuck := range stuckPodsOf(q.history) {
		if !q.isSimulatedScheduler(stuck.pods[0]) { // examineNewPods has judged these.
			continue
		}
		hope, err := q.findHope(ctx, stuck)
		if err != nil {
			return nil, err
		}
		key := group{stuck.kind, stuck.workload, hope}
		if counts[key] == 0 {
			order = append(order, key)
		}
		counts[key] += len(stuck.pods)
	}

	deferred := sets.New[string]()
	for _, entry := range q.history.First.Deferred {
		deferred.Insert(kube.Workloads(entry.Pods)...)
	}
	failing := sets.New[string]()
	slices.SortStableFunc(order, func(a, b group) int { return counts[b] - counts[a] })
	for _, key := range order {
		lack := "no node for " + words.Count(counts[key], "pod") + " of " + key.workload
		if key.hope != nil {
			q.excused.Insert(key.workload)
			q.add(hoping(key.hope, key.workload, lack), counts[key])
			continue
		}
		failing.Insert(key.workload)
		failure := diag.Diagnostic{Kind: key.kind, Subjects: []diag.Subject{diag.Workload(key.workload)}, Message: lack + stuckWords[key.kind]}
		q.concerns = append(q.concerns, concern{Diagnostic: failure, amount: counts[key], onceDeferred: deferred.Has(key.workload)})
	}
	return failing, nil
}

var stuckWords = map[*diag.Kind]string{
	diag.Deferred: " (deferred)",
	diag.NoRoom:   " (ignored by the autoscaler)",
}

func isWorkload(subject diag.Subject) bool { return subject.Kind == diag.WorkloadKind }

// hoping is the doubt that stands in the place of a workload's failure.
func hoping(hope *diag.Diagnostic, workload, lack string) diag.Diagnostic {
	others := slices.DeleteFunc(slices.Clone(hope.Subjects), isWorkload)
	subjects := slices.Concat([]diag.Subject{diag.Workload(workload)}, others)
	return hope.Kind.About(subjects, "there is %s here, but %s", lack, hope.Message).On("stuck")
}

// findHope is the first doubt under which the pods may get a node, or nil.
func (q *inquiry) findHope(ctx context.Context, stuck stuckPods) (*diag.Diagnostic, error) {
	for i := range q.hopes {
		if mayRun, err := q.mayRunUnder(ctx, q.hopes[i], stuck); mayRun || err != nil {
			return &q.hopes[i], err
		}
	}
	return nil, nil
}

func (q *inquiry) mayRunUnder(ctx context.Context, hope diag.Diagnostic, stuck stuckPods) (bool, error) {
	forSome := slices.ContainsFunc(hope.Subjects, isWorkload)
	if forSome && !slices.Contains(hope.Subjects, diag.Workload(stuck.workload)) {
		return false, nil
	}
	groups := hope.Names(diag.NodeGroupKind)
	switch {
	case hope.Kind == diag.OtherProvisioner:
		return !q.lacksAClaim(stuck.pods[0]), nil
	case hope.Kind == diag.FargateTakesPods:
		found, err := q.tryInEmptyCluster(ctx, stuck.pods[0], kube.Cluster{})
		return found.fits && !q.lacksAClaim(stuck.pods[0]), err
	case len(groups) == 0 && (forSome || hope.Kind == diag.NotAtRest || hope.Kind == diag.NotSettled):
		found, err := q.tryInEmptyCluster(ctx, withoutReferences(stuck.pods[0]), kube.Cluster{})
		return found.fits, err
	case stuck.kind == diag.NoRoom: // No group grows for these.
		return false, nil
	case hope.Kind == diag.NodeNotSimulated:
		return slices.ContainsFunc(groups, func(id string) bool { return couldHold(q.history.Last.Group(id), stuck.pods[0]) }), nil
	case len(groups) == 0:
		return true, nil
	case forSome: // They have been tried on another node of the group.
		mayGrow := len(q.history.Last.Group(groups[0]).Skips) == 0
		return mayGrow || q.hasFirstNodeOfOpenZone(groups[0]), nil
	}
	return slices.ContainsFunc(groups, func(id string) bool {
		rejection := stuck.rejected[id]
		return q.history.Last.Group(id) != nil && (rejection == nil || rejection.Plugin != names.NodeResourcesFit)
	}), nil
}

// hasFirstNodeOfOpenZone reports whether the cloud chooses the zone of one of a new group's first nodes.
func (q *inquiry) hasFirstNodeOfOpenZone(group string) bool {
	isOpen := func(node decision.Node) bool { return node.NodeGroup == group && !node.Added && !node.ZoneIsSure }
	return slices.Contains(q.source.FirstNodes.Groups, group) && slices.ContainsFunc(q.history.Layout.Nodes, isOpen)
}

// lacksAClaim reports whether the pod needs an object that does not exist, which no node can make up for.
func (q *inquiry) lacksAClaim(pod *v1.Pod) bool {
	owners := q.source.Workloads
	return owners != nil && slices.ContainsFunc(q.missingClaims(pod), func(r reference) bool { return owners.Describes(r.kind) })
}

// withoutReferences is the pod without all that an object which the input lacks could decide.
func withoutReferences(original *v1.Pod) *v1.Pod {
	pod := toleratingAll(original)
	pod.Spec.Volumes = nil
	pod.Spec.ResourceClaims = nil
	return pod
}

func toleratingAll(original *v1.Pod) *v1.Pod {
	pod := *original
	pod.Spec.Tolerations = []v1.Toleration{{Operator: v1.TolerationOpExists}}
	return &pod
}
