package scaledown

// Reason is why a node is not unneeded, or does not go, in the autoscaler's own word.
type Reason string

// Why a node is not unneeded.
const (
	NotAutoscaled               Reason = "NotAutoscaled"
	NodeGroupMinSizeReached     Reason = "NodeGroupMinSizeReached"
	RecentlyUnremovable         Reason = "RecentlyUnremovable"
	CurrentlyBeingDeleted       Reason = "CurrentlyBeingDeleted"
	ScaleDownDisabledAnnotation Reason = "ScaleDownDisabledAnnotation"
	UnexpectedError             Reason = "UnexpectedError"
	ScaleDownUnreadyDisabled    Reason = "ScaleDownUnreadyDisabled"
	NotUnderutilized            Reason = "NotUnderutilized"
	BlockedByPod                Reason = "BlockedByPod"
	NoPlaceToMovePods           Reason = "NoPlaceToMovePods"
	// NotUnneededOtherReason is for a node that the loop never looks at.
	NotUnneededOtherReason Reason = "NotUnneededOtherReason"
)

// Why an unneeded node does not go, beside NodeGroupMinSizeReached.
const (
	MinimalResourceLimitExceeded Reason = "MinimalResourceLimitExceeded"
	AtomicScaleDownFailed        Reason = "AtomicScaleDownFailed"
	BlockedByOnCompletionPod     Reason = "BlockedByOnCompletionPod"
)

// BlockingReason is why a pod keeps its node.
type BlockingReason string

// The blocking reasons.
const (
	ControllerNotFound       BlockingReason = "ControllerNotFound"
	MinReplicasReached       BlockingReason = "MinReplicasReached"
	NotReplicated            BlockingReason = "NotReplicated"
	UnmovableKubeSystemPod   BlockingReason = "UnmovableKubeSystemPod"
	NotSafeToEvictAnnotation BlockingReason = "NotSafeToEvictAnnotation"
	LocalStorageRequested    BlockingReason = "LocalStorageRequested"
	NotEnoughPdb             BlockingReason = "NotEnoughPdb"
)

// The annotations by which nodes and pods speak to scale-down.
const (
	DisabledAnnotation           = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
	SafeToEvictAnnotation        = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	SafeToEvictVolumesAnnotation = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
)
