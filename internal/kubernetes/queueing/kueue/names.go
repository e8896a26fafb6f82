// Package kueue holds as much of Kueue's API as a simulation reads. The types
// are our own, so that an embedder does not inherit Kueue's module graph, and
// each holds the fields of both v1beta1 and v1beta2.
package kueue

// Kueue's API group and its versions.
const (
	Group   = "kueue.x-k8s.io"
	V1beta1 = Group + "/v1beta1"
	V1beta2 = Group + "/v1beta2"
)

// Labels and annotations of Jobs, Workloads and pods.
const (
	QueueNameLabel     = Group + "/queue-name"
	PriorityClassLabel = Group + "/priority-class"
	JobUIDLabel        = Group + "/job-uid"
	PodSetLabel        = Group + "/podset"
	LocalQueueLabel    = Group + "/local-queue-name"
	ClusterQueueLabel  = Group + "/cluster-queue-name"

	WorkloadAnnotation         = Group + "/workload"
	MinParallelismAnnotation   = Group + "/job-min-parallelism"
	EqualCompletionsAnnotation = Group + "/job-completions-equal-parallelism"
	// ParameterAnnotationPrefix starts a Job annotation that overrides a parameter of its ProvisioningRequest.
	ParameterAnnotationPrefix = "provreq." + Group + "/"
)

// The controllers of the admission checks that come with Kueue.
const (
	MultiKueueController   = Group + "/multikueue"
	ProvisioningController = Group + "/provisioning-request"
)

// The values of a queue's policies. The empty value is always Kueue's default.
const (
	StrictFIFO     = "StrictFIFO"
	BestEffortFIFO = "BestEffortFIFO"

	None         = "None"
	Hold         = "Hold"
	HoldAndDrain = "HoldAndDrain"

	Never                     = "Never"
	LowerPriority             = "LowerPriority"
	LowerOrNewerEqualPriority = "LowerOrNewerEqualPriority"
	Any                       = "Any"

	MayStopSearch           = "MayStopSearch"
	TryNextFlavor           = "TryNextFlavor"
	BorrowingOverPreemption = "BorrowingOverPreemption"
	PreemptionOverBorrowing = "PreemptionOverBorrowing"
)

// MainPodSet is the name of a Job's only pod set.
const MainPodSet = "main"
