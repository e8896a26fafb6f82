package objects

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/interpodaffinity"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodeaffinity"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodename"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodeports"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodeunschedulable"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodevolumelimits"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/podtopologyspread"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/volumebinding"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/volumerestrictions"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/volumezone"
)

// schedulerReasons are the words of kube-scheduler's own plugins. An extender or another plugin can say anything, such as its URL.
var schedulerReasons = []string{
	interpodaffinity.ErrReasonAffinityRulesNotMatch,
	interpodaffinity.ErrReasonAntiAffinityRulesNotMatch,
	interpodaffinity.ErrReasonExistingAntiAffinityRulesNotMatch,
	nodeaffinity.ErrReasonPod,
	nodename.ErrReason,
	nodeports.ErrReason,
	nodeunschedulable.ErrReasonUnschedulable,
	nodevolumelimits.ErrReasonMaxVolumeCountExceeded,
	podtopologyspread.ErrReasonConstraintsNotMatch,
	podtopologyspread.ErrReasonNodeLabelNotMatch,
	string(volumebinding.ErrReasonBindConflict),
	string(volumebinding.ErrReasonNodeConflict),
	volumebinding.ErrReasonNotEnoughSpace,
	volumebinding.ErrReasonPVNotExist,
	volumerestrictions.ErrReasonDiskConflict,
	volumerestrictions.ErrReasonReadWriteOncePodConflict,
	volumezone.ErrReasonConflict,
	// These have no exported name, or are those of older releases.
	"Too many pods",
	"cannot allocate all claims",
	"node(s) didn't match Pod's required features",
	"node(s) didn't match scheduler-enforced node affinity",
	"node(s) had untolerated taint(s)",
	"node(s) had volume node affinity conflict",
	"pod has unbound immediate PersistentVolumeClaims",
}

var (
	nodesAvailable = regexp.MustCompile(`^0/\d+ nodes are available`)
	leadingCount   = regexp.MustCompile(`^\d+ `)
	// namingReason matches the reasons that name a resource or a taint.
	namingReason = regexp.MustCompile(`^(Insufficient [\w./-]+|node\(s\) had untolerated taint \{[\w./-]+: [\w.-]*\})$`)
)

// schedulerSummary is kube-scheduler's count of nodes, with those of its reasons that may leave in a capture or a result.
func schedulerSummary(message string) string {
	summary := nodesAvailable.FindString(message)
	if summary == "" {
		return ""
	}
	// The sentences after the first are about preemption and claims.
	reasons, _, _ := strings.Cut(strings.TrimPrefix(message, summary+": "), ". ")
	separator := ": "
	for counted := range strings.SplitSeq(strings.TrimSuffix(reasons, "."), ", ") {
		reason := leadingCount.ReplaceAllString(counted, "")
		if slices.Contains(schedulerReasons, reason) || namingReason.MatchString(reason) {
			summary += separator + counted
			separator = ", "
		}
	}
	return summary
}
