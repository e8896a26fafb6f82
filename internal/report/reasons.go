package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// A summary gives the details of this many reasons, and names this many node groups on a line.
const (
	mostDetailed   = 4
	mostNodeGroups = 4
)

var reasonWords = map[string]string{
	string(decision.DeferredCapped):               "a cluster-wide limit or a quota cut the nodes that would hold them",
	string(decision.DeferredNodeLimit):            "a size limit allowed no more nodes",
	string(decision.DeferredConstraint):           "their spread, affinity or claims keep them off more nodes of this group",
	string(decision.DeferredAllOrNothing):         "no node group can hold every pod",
	string(decision.DeferredClusterUnhealthy):     "too many nodes are unready",
	string(decision.DeferredAutoscalerNotRunning): "the autoscaler's own pod does not run",
	string(decision.DeferredNotBound):             "the autoscaler sees room for them, and the scheduler does not",
	string(decision.DeferredNoReadyNodes):         "no node is ready, and --scale-up-from-zero is off",

	string(decision.IgnoredExpendable):      "priority below --expendable-pods-priority-cutoff",
	string(decision.IgnoredDaemonSet):       "a DaemonSet's pods never cause a scale-up",
	string(decision.IgnoredSchedulingGated): "held by a scheduling gate",
	string(decision.IgnoredBeingDeleted):    "being deleted",
	string(decision.IgnoredTooYoung):        "younger than the scale-up delay",
	string(decision.IgnoredOtherScheduler):  "scheduler not in --allowed-scheduler-names",
	string(decision.IgnoredConsumer):        "a pod that relies on a ProvisioningRequest causes no scale-up of its own",
}

// reason is what some node groups said to a summary.
type reason struct {
	groups []string
	// Said is upstream's words, and Details are ours.
	Said     string
	Details  []string
	distance float64
}

// Groups names as many as fit in a narrow column.
func (r reason) Groups() string {
	const width = 36
	most := mostNodeGroups
	for most > 1 && len(words.Some(r.groups, most)) > width {
		most--
	}
	return words.Some(r.groups, most)
}

// reasons puts the nearest misses first. Beyond a few, groups that said the same share a line without details.
func (d *Document) reasons(c *summary) []reason {
	if c.outcome == deferred {
		return []reason{{Said: d.explainer.WhyDeferred(c.first, decision.DeferReason(c.reason))}}
	}
	rejections := maps.Clone(c.rejected)
	maps.Copy(rejections, c.skipped)
	obstacles := d.explainer.Obstacles(c.first, rejections)
	var all []reason
	for _, group := range d.NodeGroups {
		if rejections[group.Name] == nil {
			continue
		}
		r := reason{groups: []string{d.ShortName(group.Name)}, Said: explain.Said(rejections[group.Name]), distance: explain.Distance(obstacles[group.Name])}
		if c.skipped[group.Name] != nil {
			r.Said = "skipped: " + r.Said
		}
		for _, o := range obstacles[group.Name] {
			r.Details = append(r.Details, o.Detail)
		}
		all = append(all, r)
	}
	slices.SortStableFunc(all, func(a, b reason) int { return cmp.Compare(a.distance, b.distance) })
	all = merged(all)
	said := map[string]int{}
	detailed := 0
	for i, r := range all {
		said[r.Said]++
		if len(all) > mostDetailed && (said[r.Said] > 2 || detailed == mostDetailed) {
			all[i].Details = nil
		} else {
			detailed++
		}
	}
	switch {
	case len(all) > 0:
		return merged(all)
	case len(d.NodeGroups) == 0:
		return []reason{{Said: "there are no node groups"}}
	}
	return []reason{{Said: "the cluster is at --max-nodes-total"}}
}

func merged(reasons []reason) []reason {
	var distinct []reason
	for _, r := range reasons {
		if at := slices.IndexFunc(distinct, func(other reason) bool { return other.Said == r.Said && slices.Equal(other.Details, r.Details) }); at >= 0 {
			distinct[at].groups = append(distinct[at].groups, r.groups...)
		} else {
			distinct = append(distinct, r)
		}
	}
	return distinct
}
