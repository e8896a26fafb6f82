package orchestrator

import (
	"context"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/simulator"
)

// Options are the autoscaler's flags, and a few of our own. The zero value gives
// the autoscaler's defaults, except that skipped node groups are simulated.
// A field is a pointer where zero is a setting and not the default.
type Options struct {
	// AutoscalerVersion is the release to act like, such as 1.33 or v1.33.2. The default is the newest behaviour.
	AutoscalerVersion string
	// CloudProvider is --cloud-provider. It decides which label names the type of GPU, and which groups balance.
	CloudProvider string

	// Expanders is --expander, a chain of names. The default is least-waste, and random up to release 1.32.
	Expanders []string
	// CustomExpanders may be named in that chain, and win over built-in ones of the same name.
	CustomExpanders map[string]Expander

	// MaxNodesTotal is --max-nodes-total. Zero is no limit.
	MaxNodesTotal int
	// MaxNodesPerScaleUp is --max-nodes-per-scaleup (1000). Zero is no limit.
	MaxNodesPerScaleUp *int
	// MaxCores is the maximum of --cores-total (320000).
	MaxCores *int64
	// MaxMemoryGiB is the maximum of --memory-total (6400000).
	MaxMemoryGiB *int64
	// MaxGPUs holds the maxima of --gpu-total, by accelerator type.
	MaxGPUs map[string]int64
	// EnforceMinSize is --enforce-node-group-min-size.
	EnforceMinSize bool
	// SalvoScaleUp is --salvo-scale-up.
	SalvoScaleUp bool

	// BalanceSimilarNodeGroups is --balance-similar-node-groups.
	BalanceSimilarNodeGroups bool
	// BalancingLabels is --balancing-label, and BalancingIgnoredLabels --balancing-ignore-label.
	BalancingLabels, BalancingIgnoredLabels []string
	// MemoryDifferenceRatio is --memory-difference-ratio (0.015).
	MemoryDifferenceRatio *float64
	// AllocatableDifferenceRatio is --max-allocatable-difference-ratio (0.05).
	AllocatableDifferenceRatio *float64
	// FreeDifferenceRatio is --max-free-difference-ratio (0.05).
	FreeDifferenceRatio *float64

	// ExpendablePriorityCutoff is --expendable-pods-priority-cutoff (-10).
	ExpendablePriorityCutoff *int
	// NewPodScaleUpDelay is --new-pod-scale-up-delay.
	NewPodScaleUpDelay time.Duration
	// AllowedSchedulerNames is --allowed-scheduler-names. Empty allows all.
	AllowedSchedulerNames []string
	// ProvisioningRequests is --enable-provisioning-requests.
	ProvisioningRequests bool
	// DynamicResourceAllocation is --enable-dynamic-resource-allocation (true, and false up to release 1.34).
	DynamicResourceAllocation *bool

	// MaxNodeStartupTime is --max-node-startup-time (15 minutes).
	MaxNodeStartupTime *time.Duration
	// OKUnreadyCount is --ok-total-unready-count (3).
	OKUnreadyCount *int
	// MaxUnreadyPercentage is --max-total-unready-percentage (45).
	MaxUnreadyPercentage *float64
	// DisableScaleUpFromZero is --scale-up-from-zero=false.
	DisableScaleUpFromZero bool

	// ForceDaemonSets is --force-ds.
	ForceDaemonSets bool
	// CSINodeAwareScheduling is --enable-csi-node-aware-scheduling.
	CSINodeAwareScheduling bool
	// ScaleFromUnschedulable is --scale-from-unschedulable.
	ScaleFromUnschedulable bool
	// StartupTaints is --startup-taint, StartupTaintPrefixes --startup-taint-prefix, and StatusTaints --status-taint.
	StartupTaints, StartupTaintPrefixes, StatusTaints []string

	// ScaleDown bears on a run with UntilStable.
	ScaleDown ScaleDownOptions

	// DisableSkippedGroupSimulation is --scaleup-simulation-for-skipped-node-groups-enabled=false.
	DisableSkippedGroupSimulation bool
	// AllOrNothing asks for capacity for every pod or for none.
	AllOrNothing bool
	// Seed decides what the autoscaler and the scheduler do at random.
	Seed int64
	// Runs is how many seeds to try, from Seed on. The result is the median run, with the Range of all.
	Runs int

	// UntilStable lets nodes arrive, controllers act and pods bind, until the cluster is at rest.
	UntilStable bool
	// NodeBootTime is how long a node takes to arrive. With zero, it is there before the next loop.
	NodeBootTime time.Duration
	// PodStartTime is how long a bound pod takes to become ready. Nil is each workload's own time in the dump, or else none.
	PodStartTime *time.Duration
	// ScanInterval is --scan-interval (10 seconds), the time between loops.
	ScanInterval time.Duration
	// MaxSimulatedTime stops a run that does not come to rest (6 hours).
	MaxSimulatedTime time.Duration

	// Details fills in the Detail of every rejection, skip and deferral.
	Details bool
	// Fixes looks for changes that place the pods that remain or are deferred. It
	// simulates each on a copy of the input, within a fixed allowance of work.
	Fixes bool

	// Scheduler decides every fit. Without one, each call starts a default
	// scheduler; a caller that loops should make one and keep it.
	Scheduler *simulator.Scheduler
	// Engine defaults to simulator.Fast.
	Engine simulator.Engine
	// Workers bounds how many node groups the fast engine works on at once. Zero
	// is one for each CPU. The result does not depend on it.
	Workers int
}

// Expander is a step of the expander chain: it returns the best of the offers,
// several if it cannot tell them apart, or none to refuse them all.
type Expander func(ctx context.Context, offers []Offer) ([]Offer, error)

// Offer is a way to grow, as a custom Expander sees it. What it points to is read-only.
type Offer struct {
	// NodeGroup is the caller's own value from Input.NodeGroups.
	NodeGroup NodeGroup
	Template  *simulator.Template
	NodeCount int
	Pods      []*v1.Pod
}
