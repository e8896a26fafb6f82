package decision

// ScaleUpResult is the Cluster Autoscaler's word for how a loop ended.
type ScaleUpResult string

// The verdicts.
const (
	ScaleUpSuccessful             ScaleUpResult = "ScaleUpSuccessful"
	ScaleUpNoOptionsAvailable     ScaleUpResult = "ScaleUpNoOptionsAvailable"
	ScaleUpNotNeeded              ScaleUpResult = "ScaleUpNotNeeded"
	ScaleUpNotTried               ScaleUpResult = "ScaleUpNotTried"
	ScaleUpLimitedByMaxNodesTotal ScaleUpResult = "ScaleUpLimitedByMaxNodesTotal"
)

// DeferReason says why pods got no node although no node group turned them away.
type DeferReason string

// The reasons for deferring a pod.
const (
	// DeferredCapped pods were packed on nodes that a cluster-wide limit or a quota then cut. Upstream calls them triggered.
	DeferredCapped DeferReason = "Capped"
	// DeferredNodeLimit pods were left when the packing could open no more nodes.
	DeferredNodeLimit DeferReason = "NodeLimit"
	// DeferredConstraint pods fit one new node, but their spread, affinity or claims keep them off more of the same.
	DeferredConstraint DeferReason = "Constraint"
	// DeferredAllOrNothing pods had no option that holds every pod.
	DeferredAllOrNothing DeferReason = "AllOrNothing"
	// DeferredClusterUnhealthy pods were not looked at, because too many nodes are unready.
	DeferredClusterUnhealthy DeferReason = "ClusterUnhealthy"
	// DeferredNoReadyNodes pods were not looked at, because scaling up from zero is off.
	DeferredNoReadyNodes DeferReason = "NoReadyNodes"
	// DeferredAutoscalerNotRunning pods were not looked at, because the autoscaler's own pod does not run.
	DeferredAutoscalerNotRunning DeferReason = "AutoscalerNotRunning"
	// DeferredNotBound pods get no node because the autoscaler sees room for them, where the scheduler does not.
	DeferredNotBound DeferReason = "NotBound"
)

// IgnoreReason says why a pending pod never causes a scale-up.
type IgnoreReason string

// The reasons for ignoring a pod.
const (
	IgnoredExpendable      IgnoreReason = "Expendable"
	IgnoredDaemonSet       IgnoreReason = "DaemonSet"
	IgnoredSchedulingGated IgnoreReason = "SchedulingGated"
	IgnoredBeingDeleted    IgnoreReason = "BeingDeleted"
	IgnoredTooYoung        IgnoreReason = "TooYoung"
	IgnoredOtherScheduler  IgnoreReason = "OtherScheduler"
	// IgnoredConsumer pods rely on a ProvisioningRequest for their room.
	IgnoredConsumer IgnoreReason = "ProvisioningRequest"
)

// ignoreReasons is the order in which they are listed.
var ignoreReasons = []IgnoreReason{
	IgnoredBeingDeleted, IgnoredDaemonSet, IgnoredExpendable, IgnoredOtherScheduler, IgnoredSchedulingGated, IgnoredTooYoung, IgnoredConsumer,
}

// Withdrawal is why a loop that had options added no node. Its value is upstream's message.
type Withdrawal string

// The reasons for withdrawing a scale-up.
const (
	FilteredOut    Withdrawal = "expansion options filtered out and no longer considered"
	NotAllWouldFit Withdrawal = "not all pods would fit and scale-up is using all-or-nothing strategy"
)
