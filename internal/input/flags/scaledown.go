package flags

import (
	"github.com/spf13/pflag"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
)

func defineScaleDown(set *pflag.FlagSet, o *decision.ScaleDownOptions) {
	defaults := decision.Defaults().ScaleDown
	negated(set, "scale-down-enabled", "remove unneeded nodes, with --until-stable", &o.Disabled)
	negated(set, "scale-down-unready-enabled", "remove unready nodes too", &o.UnreadyDisabled)

	group := &o.NodeGroupDefaults
	standard := defaults.NodeGroupDefaults
	group.UtilizationThreshold = set.Float64("scale-down-utilization-threshold", *standard.UtilizationThreshold, "a node with a larger share requested stays")
	group.GPUUtilizationThreshold = set.Float64("scale-down-gpu-utilization-threshold", *standard.GPUUtilizationThreshold, "the same for a node's GPUs")
	group.UnneededTime = set.Duration("scale-down-unneeded-time", *standard.UnneededTime, "how long a node is unneeded before it goes")
	group.UnreadyTime = set.Duration("scale-down-unready-time", *standard.UnreadyTime, "the same for an unready node")
	group.IgnoreDaemonSets = set.Bool("ignore-daemonsets-utilization", false, "leave DaemonSet pods out of a node's utilisation")
	set.BoolVar(&o.IgnoreMirrorPods, "ignore-mirror-pods-utilization", false, "leave static pods out of a node's utilisation")

	negated(set, "skip-nodes-with-system-pods", "a kube-system pod without a budget keeps its node", &o.EvictSystemPods)
	o.SystemPodTimeout = set.Duration("blocking-system-pod-distruption-timeout", *defaults.SystemPodTimeout, "the age from which such a pod no longer does")
	negated(set, "skip-nodes-with-local-storage", "a pod with an emptyDir or a hostPath keeps its node", &o.EvictLocalStorage)
	negated(set, "skip-nodes-with-custom-controller-pods", "a pod of a controller that is not Kubernetes' own keeps its node", &o.EvictCustomControllerPods)
	set.IntVar(&o.MinReplicaCount, "min-replica-count", 0, "a pod of a ReplicaSet with fewer replicas keeps its node")

	o.DelayAfterAdd = set.Duration("scale-down-delay-after-add", *defaults.DelayAfterAdd, "no node goes for this long after a scale-up")
	set.DurationVar(&o.DelayAfterDelete, "scale-down-delay-after-delete", 0, "the same after a scale-down")
	o.DelayAfterFailure = set.Duration("scale-down-delay-after-failure", *defaults.DelayAfterFailure, "the same after a failed drain, if delays are local")
	set.BoolVar(&o.DelayTypeLocal, "scale-down-delay-type-local", false, "these delays hold for each node group apart")
	o.RecheckTimeout = set.Duration("unremovable-node-recheck-timeout", *defaults.RecheckTimeout, "how long until a node whose pods could not move is tried again")
	set.DurationVar(&o.CandidateTTL, "node-deletion-candidate-ttl", 0, "a node has been unneeded since its DeletionCandidate taint, if that is no older")

	o.MaxParallelism = set.Int("max-scale-down-parallelism", *defaults.MaxParallelism, "most nodes that are removed at once")
	set.Int("max-empty-bulk-delete", *defaults.MaxParallelism, "older name of --max-scale-down-parallelism")
	o.MaxDrainParallelism = set.Int("max-drain-parallelism", *defaults.MaxDrainParallelism, "most of those that have pods to move")
	o.MaxSoftTaints = set.Int("max-bulk-soft-taint-count", *defaults.MaxSoftTaints, "most DeletionCandidate taints that one loop adds or removes")
	optional(set, "cordon-node-before-terminating", "cordon a node that is to be removed (default: from release 1.34)", &o.Cordon)
	o.DelayAfterTaint = set.Duration("node-delete-delay-after-taint", *defaults.DelayAfterTaint, "the wait before its pods are evicted")
	o.MaxPodEvictionTime = set.Duration("max-pod-eviction-time", *defaults.MaxPodEvictionTime, "how long a refused eviction is tried again")
	set.Bool("parallel-drain", true, "false chooses the older planner of releases up to 1.31, which is not simulated")

	defineWithoutEffect(set)
}

// defineWithoutEffect takes the flags of scale-down that nothing reads, or that only bound a wait which takes no time here.
func defineWithoutEffect(set *pflag.FlagSet) {
	hidden := pflag.NewFlagSet("", pflag.ContinueOnError)
	hidden.Int("scale-down-non-empty-candidates-count", 0, "")
	hidden.Float64("scale-down-candidates-pool-ratio", 0, "")
	hidden.Int("scale-down-candidates-pool-min-count", 0, "")
	hidden.Duration("scale-down-simulation-timeout", 0, "")
	hidden.Duration("max-bulk-soft-taint-time", 0, "")
	hidden.Int("max-graceful-termination-sec", 0, "")
	hidden.String("drain-priority-config", "", "")
	hidden.Duration("node-deletion-delay-timeout", 0, "")
	hidden.Duration("node-deletion-batcher-interval", 0, "")
	hidden.Bool("daemonset-eviction-for-empty-nodes", false, "")
	hidden.Bool("daemonset-eviction-for-occupied-nodes", false, "")
	hidden.Bool("dynamic-node-delete-delay-after-taint-enabled", false, "")
	hidden.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	set.AddFlagSet(hidden)
}

// readOlderScaleDownFlags takes those that the newest release no longer has.
func readOlderScaleDownFlags(set *pflag.FlagSet, o *decision.ScaleDownOptions, diagnostics *diag.List) {
	if set.Changed("max-empty-bulk-delete") && !set.Changed("max-scale-down-parallelism") {
		*o.MaxParallelism, _ = set.GetInt("max-empty-bulk-delete") // It is defined as one.
	}
	if parallel, _ := set.GetBool("parallel-drain"); !parallel {
		diagnostics.Add(diag.ScaleDownUnknown.New(diag.Flag("parallel-drain"), "--parallel-drain=false chooses an older planner, which is not simulated"))
	}
}
