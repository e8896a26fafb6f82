package diag

// What cannot change the verdict, and why not.
var (
	// Simulated is surprising, and is simulated as the message says.
	Simulated = declare("Simulated", None, Always, Warning)
	// NoEffect is a flag, a file or an object that changes nothing, here as on a real cluster.
	NoEffect = declare("NoEffect", None, Always, Warning)
	// Examined is a gap that the verdict looks into for each pod, and gives a reason of its own if it matters.
	Examined = declare("Examined", None, Always, Warning)
	// OtherInstanceType is a group with nodes of a type that it no longer launches. Both shapes are simulated.
	OtherInstanceType = declare("OtherInstanceType", None, Always, Warning)
	// SmallerSuccessor is a node whose successor leaves pods less, by up to its Amounts. The verdict looks into whether they fit.
	SmallerSuccessor = declare("SmallerSuccessor", None, Always, Nowhere)
	// UnknownSuccessor is a node whose successor may not run its pods at all, or may not come. The verdict looks into whether pods must move.
	UnknownSuccessor = declare("UnknownSuccessor", None, Always, Nowhere)
	// ReplicasDropped is a manifest that no longer gives replicas, which takes them to 1.
	ReplicasDropped = declare("ReplicasDropped", None, Always, Warning)
	// ScaleDownUnknown is a fact that scale-down needs, and that the input lacks. No node is then removed, and the result has nothing settled.
	ScaleDownUnknown = declare("ScaleDownUnknown", None, Always, Nowhere)
	// EvictedJob is a Job that scale-down makes fail if it still runs by then. It got its node, and no pod is left waiting.
	EvictedJob = declare("EvictedJob", None, Always, Warning)
	// CloudError quotes why a group is in backoff, which is simulated.
	CloudError = declare("CloudError", None, Always, Terminal)
)

// The input.
var (
	InputCutShort = declare("InputCutShort", CutShort, Always, Incomplete)
	// UnknownKind is a changed object that may make or alter pods.
	UnknownKind = declare("UnknownKind", Doubt, Always, Incomplete)
	// InvalidManifest is one that an API server would refuse, or that has a field which is not understood.
	InvalidManifest = declare("InvalidManifest", Doubt, Always, Warning)
	// PodsNotDumped means that nodes look emptier than they are.
	PodsNotDumped = declare("PodsNotDumped", Doubt, Always|IfAnyPodWaits, Warning)
	// ObjectsNotDumped may hold pods back, or take their room.
	ObjectsNotDumped = declare("ObjectsNotDumped", Doubt, IfAnyPodWaits, Warning)
	// PendingPodsNotDumped is a source that has only the pods that run.
	PendingPodsNotDumped = declare("PendingPodsNotDumped", Doubt, Always, Warning)
	// NodeNotDumped is a pod of the dump whose node is not in it.
	NodeNotDumped = declare("NodeNotDumped", Doubt, Always, Warning)
	// KindNotDumped is a pod that refers to a kind of which the dump holds nothing.
	KindNotDumped = declare("KindNotDumped", Doubt, Always|IfAnyPodIsStuck, Nowhere)
	// NamespacesNotDumped is a pod whose affinity, or another's to it, goes by the labels of namespaces.
	NamespacesNotDumped = declare("NamespacesNotDumped", Doubt, IfItsPodsWait|IfAnyPodIsStuck, Nowhere)
	// Namesake is a manifest that may be meant for another namespace.
	Namesake = declare("Namesake", Doubt, Always, Warning)
	// DeletionNotSimulated is a deleted object whose loss may stop pods or nodes later.
	DeletionNotSimulated = declare("DeletionNotSimulated", Doubt, Always, Nowhere)
	// LiveFieldsDropped are fields that kubectl may keep. The verdict has it only if keeping them turns a Pass into a Fail.
	LiveFieldsDropped = declare("LiveFieldsDropped", Doubt, Always, Nowhere)
)

// The workloads.
var (
	// PodsLeftOut is a workload whose pods may be other than those simulated.
	PodsLeftOut = declare("PodsLeftOut", Doubt, Always, Incomplete)
	// NotSimulated is a feature that bears on whether a workload's pods run.
	NotSimulated = declare("NotSimulated", Doubt, Always, Warning)
	// NotSimulatedForNewPods is one that bears only on pods that are yet to get a node.
	NotSimulatedForNewPods = declare("NotSimulatedForNewPods", Doubt, IfItsPodsWait, Warning)
	// AdmissionUnknown is a workload of which the input does not tell how its new pods are admitted.
	AdmissionUnknown = declare("AdmissionUnknown", Doubt, IfItsPodsWait, Nowhere)
	// VolumeToCome is a new claim that is provisioned at once, in a zone that the input does not tell.
	VolumeToCome = declare("VolumeToCome", Doubt, IfAnyPodIsStuck, Nowhere)
	// RolloutUnseen is a workload of which the input does not show whether, or how, it rolls.
	RolloutUnseen = declare("RolloutUnseen", Doubt, IfChanged, Warning)
	// PodsMayNotStart is a rollout whose new pods may never become ready.
	PodsMayNotStart = declare("PodsMayNotStart", Doubt, Always, Warning)
	// ReplicaFailure is a controller that says that it cannot create its pods.
	ReplicaFailure = declare("ReplicaFailure", Doubt, Always, Nowhere)
	// SchedulerDisagrees is a pod that fits here, and that the real scheduler turned away.
	SchedulerDisagrees = declare("SchedulerDisagrees", Doubt, Always, Nowhere)
	// OtherScheduler is a pod that kube-scheduler's rules do not bind.
	OtherScheduler = declare("OtherScheduler", Doubt, Always, Nowhere)
	// NodeFails is a pod on a node that is down or evicts it, of which the run does not tell what becomes.
	NodeFails = declare("NodeFails", Doubt, Always, Nowhere)
	// QueueNotSimulated is a feature of Kueue that bears on which Jobs are admitted.
	QueueNotSimulated = declare("QueueNotSimulated", Doubt, IfAnyJobIsQueued, Warning)
	// AdmissionOpen is a queued Job of which it is not known whether it starts.
	AdmissionOpen = declare("AdmissionOpen", Doubt, Always, Nowhere)
)

// The autoscaler and its node groups.
var (
	UnknownMaximum = declare("UnknownMaximum", Doubt, IfItsGroupGrows, Warning)
	// NoNodeMayCome is a group that the autoscaler asks in vain, or does not know.
	NoNodeMayCome = declare("NoNodeMayCome", Doubt, IfItsGroupGrows, Warning)
	// NodesAssumed are counted by a group's size, and are not in the input.
	NodesAssumed = declare("NodesAssumed", Doubt, IfItsGroupIsUsed, Warning)
	// TemplateAssumed is a group whose new node may hold other pods than it does here.
	TemplateAssumed = declare("TemplateAssumed", Doubt, IfItsGroupIsUsed|IfAnyPodIsStuck, Warning)
	// MayHoldMore is a group that may take pods which it does not take here.
	MayHoldMore = declare("MayHoldMore", Doubt, IfAnyPodIsStuck, Warning)
	// NoTemplate is a group that cannot grow here, and may on the real cluster.
	NoTemplate = declare("NoTemplate", Doubt, IfAnyPodIsStuck, Nowhere)
	// OtherProvisioner adds nodes beside the autoscaler.
	OtherProvisioner = declare("OtherProvisioner", Doubt, IfAnyPodIsStuck, Warning)
	// FargateMayRefuse is a workload that a Fargate profile selects, and whose pods ask for what only a node group may give.
	FargateMayRefuse = declare("FargateMayRefuse", Doubt, IfItsPodsWait, Warning)
	// FargateTakesPods is for pods that take room and cause growth here, and go to Fargate on the real cluster.
	FargateTakesPods = declare("FargateTakesPods", Doubt, IfAnyPodIsStuck, Nowhere)
	// GrowthNotSimulated is a group whose new nodes may not come, or may not take their pods.
	GrowthNotSimulated = declare("GrowthNotSimulated", Doubt, IfItsGroupIsUsed|IfItsGroupGrows, Warning)
	// NodeNotSimulated is a group with a setting that may give its nodes other resources, labels or taints.
	NodeNotSimulated = declare("NodeNotSimulated", Doubt, IfItsGroupIsUsed|IfAnyPodIsStuck, Warning)
	// OtherTypeRefuses is a group of mixed types, one of which would not hold the pods of its new nodes.
	OtherTypeRefuses = declare("OtherTypeRefuses", Doubt, IfItsGroupIsUsed, Nowhere)
	// MembersDiffer is a group for which the answer depends on the node that the autoscaler copies, or the cloud starts.
	MembersDiffer = declare("MembersDiffer", Doubt, IfItsGroupIsUsed, Nowhere)
	// OtherMemberHolds is a group that would take stuck pods, if another of its nodes were copied or started.
	OtherMemberHolds = declare("OtherMemberHolds", Doubt, IfAnyPodIsStuck, Nowhere)
	// LabelLost is a workload that runs on a node whose labels or taints its group's file changes, and whose next pod no group would hold.
	LabelLost = declare("LabelLost", Doubt, Always, Nowhere)
	// RemovalUntraced is a pool, a zone or a profile that a change may remove, and whose nodes the input does not tell.
	RemovalUntraced = declare("RemovalUntraced", Doubt, Always, Nowhere)
	// RoomLost is a group whose members hold more than the nodes that replace them may.
	RoomLost = declare("RoomLost", Doubt, Always, Nowhere)
	// AutoscalerDiffers is a real autoscaler that may not act as the simulated one does, or not at all.
	AutoscalerDiffers = declare("AutoscalerDiffers", Doubt, IfAnyGroupGrows, Warning)
	// UngroupedGPUNode makes the real autoscaler fail every scale-up.
	UngroupedGPUNode = declare("UngroupedGPUNode", Doubt, IfAnyGroupGrows, Nowhere)
	// UnknownChoice is an expander whose choice is not simulated.
	UnknownChoice = declare("UnknownChoice", Doubt, IfAnotherChoicePassesALimit, Warning)
	// CloudsChoice is the same for a managed autoscaler's own expander, which nobody chose.
	CloudsChoice = declare("CloudsChoice", Doubt, IfAnotherChoicePassesALimit, Nowhere)
	// Chance may pick a group, or leave a node in use, so that a limit is passed.
	Chance = declare("Chance", Doubt, Always, Nowhere)
	// AutoscalerMisled is a plan that may not hold once the nodes are there, which only a run over time shows.
	AutoscalerMisled = declare("AutoscalerMisled", Doubt, IfOneLoopCountsOnNewNodes, Warning)
)

// The run.
var (
	NotAtRest = declare("NotAtRest", Doubt, Always|IfAnyPodWaits|IfAnyPodIsStuck, Warning)
	// NotSettled is a run that came to rest, and whose scale-down did not end in time.
	NotSettled = declare("NotSettled", Doubt, IfAnyPodIsStuck, Nowhere)
	// Flapping is a node that is added and removed again and again.
	Flapping = declare("Flapping", Failure, Always, Nowhere)
	// UnknownMinimum is a group whose minimum size is not in the input, and decides whether a limit on cost holds.
	UnknownMinimum = declare("UnknownMinimum", Doubt, Always, Nowhere)
	// CostNotSettled is a limit on the lasting cost of a cluster that does not settle.
	CostNotSettled = declare("CostNotSettled", Doubt, Always, Nowhere)
	// CostNotSimulated is a limit on the lasting cost of an input that cannot answer for scale-down.
	CostNotSimulated = declare("CostNotSimulated", Doubt, Always, Nowhere)
	// PodsUndecided are those of which a single loop does not tell whether they run.
	PodsUndecided = declare("PodsUndecided", NoAnswer, Always, Nowhere)
	// UnderWay is a rollout or a drain of which a single loop shows only the first step.
	UnderWay = declare("UnderWay", NoAnswer, Always, Nowhere)
	// Unpriced is a group that grows under a limit on cost, and has no price.
	Unpriced = declare("Unpriced", NoAnswer, Always, Nowhere)
)

// What should run and does not.
var (
	Unschedulable = declare("Unschedulable", Failure, Always, Nowhere)
	Deferred      = declare("Deferred", Failure, Always, Nowhere)
	// NoRoom is for pods that cause no scale-up, and find no node.
	NoRoom = declare("NoRoom", Failure, Always, Nowhere)
	// NotCreated is for pods that an API server refuses.
	NotCreated = declare("NotCreated", Failure, Always, Nowhere)
	// OverQuota is for pods that a ResourceQuota has no room for.
	OverQuota = declare("OverQuota", Failure, Always, Nowhere)
	// NotStarted is for pods that have a node, and do not start there.
	NotStarted  = declare("NotStarted", Failure, Always, Nowhere)
	NoScheduler = declare("NoScheduler", Failure, Always, Nowhere)
	// NoSuchNode is a manifest that binds its pod to a node which the cluster lacks.
	NoSuchNode = declare("NoSuchNode", Failure, Always, Warning)
	PodsLost   = declare("PodsLost", Failure, Always, Nowhere)
	// PodsStranded are on an unreachable node, and are not replaced.
	PodsStranded = declare("PodsStranded", Failure, Always, Nowhere)
	// TemplateCannotRun makes no pod today, and none that can run later.
	TemplateCannotRun = declare("TemplateCannotRun", Failure, Always, Nowhere)
	RolloutStuck      = declare("RolloutStuck", Failure, Always, Nowhere)
	DrainBlocked      = declare("DrainBlocked", Failure, Always, Nowhere)
	// NeverAdmitted is a queued Job that no quota will ever let run.
	NeverAdmitted = declare("NeverAdmitted", Failure, Always, Nowhere)
	// StillNeeded is a workload whose Namespace, class or claim is deleted.
	StillNeeded = declare("StillNeeded", Failure, Always, Nowhere)
	// ChangeRefused is a create or an update that an API server refuses.
	ChangeRefused = declare("ChangeRefused", Failure, Always, Warning)
	// LimitPassed is the limit of a gate.
	LimitPassed = declare("LimitPassed", Failure, Always, Nowhere)
)
