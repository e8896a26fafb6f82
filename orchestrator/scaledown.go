package orchestrator

import "time"

// ScaleDownOptions are the autoscaler's flags for removing nodes. The zero value gives its defaults.
type ScaleDownOptions struct {
	// Disabled is --scale-down-enabled=false.
	Disabled bool
	// UnreadyDisabled is --scale-down-unready-enabled=false.
	UnreadyDisabled bool

	// NodeGroupDefaults are the flags that a node group may override.
	NodeGroupDefaults NodeGroupScaleDown
	// IgnoreMirrorPods is --ignore-mirror-pods-utilization.
	IgnoreMirrorPods bool

	// EvictSystemPods is --skip-nodes-with-system-pods=false.
	EvictSystemPods bool
	// EvictLocalStorage is --skip-nodes-with-local-storage=false.
	EvictLocalStorage bool
	// EvictCustomControllerPods is --skip-nodes-with-custom-controller-pods=false.
	EvictCustomControllerPods bool
	// MinReplicaCount is --min-replica-count.
	MinReplicaCount int
	// SystemPodTimeout is --blocking-system-pod-distruption-timeout (1 hour), which is spelled so.
	SystemPodTimeout *time.Duration

	// DelayAfterAdd is --scale-down-delay-after-add (10 minutes).
	DelayAfterAdd *time.Duration
	// DelayAfterDelete is --scale-down-delay-after-delete.
	DelayAfterDelete time.Duration
	// DelayAfterFailure is --scale-down-delay-after-failure (3 minutes).
	DelayAfterFailure *time.Duration
	// DelayTypeLocal is --scale-down-delay-type-local.
	DelayTypeLocal bool
	// RecheckTimeout is --unremovable-node-recheck-timeout (5 minutes).
	RecheckTimeout *time.Duration
	// CandidateTTL is --node-deletion-candidate-ttl.
	CandidateTTL time.Duration

	// MinCores is the minimum of --cores-total.
	MinCores int64
	// MinMemoryGiB is the minimum of --memory-total.
	MinMemoryGiB int64
	// MinGPUs holds the minima of --gpu-total, by accelerator type.
	MinGPUs map[string]int64

	// MaxParallelism is --max-scale-down-parallelism (10).
	MaxParallelism *int
	// MaxDrainParallelism is --max-drain-parallelism (1).
	MaxDrainParallelism *int
	// MaxSoftTaints is --max-bulk-soft-taint-count (10).
	MaxSoftTaints *int
	// Cordon is --cordon-node-before-terminating (true, and false up to release 1.33).
	Cordon *bool
	// DelayAfterTaint is --node-delete-delay-after-taint (5 seconds).
	DelayAfterTaint *time.Duration
	// MaxPodEvictionTime is --max-pod-eviction-time (2 minutes).
	MaxPodEvictionTime *time.Duration
}

// NodeGroupScaleDown are the options of scale-down that may differ from group to group. Nil is the default.
type NodeGroupScaleDown struct {
	// UtilizationThreshold is --scale-down-utilization-threshold (0.5).
	UtilizationThreshold *float64
	// GPUUtilizationThreshold is --scale-down-gpu-utilization-threshold (0.5).
	GPUUtilizationThreshold *float64
	// UnneededTime is --scale-down-unneeded-time (10 minutes).
	UnneededTime *time.Duration
	// UnreadyTime is --scale-down-unready-time (20 minutes).
	UnreadyTime *time.Duration
	// IgnoreDaemonSets is --ignore-daemonsets-utilization.
	IgnoreDaemonSets *bool
}

// Settled is a cluster in which no node is left to remove, and every evicted pod has been tried.
type Settled struct {
	// Sizes is by node group.
	Sizes map[string]int `json:"sizes"`
	// Seconds is when the last thing happened, counted from the start of the run.
	Seconds float64 `json:"seconds"`
	// Removed are the nodes that scale-down took, in order.
	Removed []RemovedNode `json:"removed"`
	// ClusterCost is that of all nodes. It is nil if none has a price.
	ClusterCost *Cost `json:"clusterCost,omitempty"`
	// Timeline goes on from the Result's.
	Timeline []Tick `json:"timeline"`
	// LatePods had no node at the first rest, and got one once scale-down had removed another.
	LatePods []LatePods `json:"latePods,omitempty"`
	// StuckPods have no node at the end.
	StuckPods []string `json:"stuckPods"`
	// StillChanging is empty if the cluster did settle. Otherwise it says what went on when the run stopped.
	StillChanging string `json:"stillChanging,omitempty"`
	// Assumptions say what the input does not show, if a node was removed.
	Assumptions []string `json:"assumptions,omitempty"`
}

// RemovedNode is one that scale-down took.
type RemovedNode struct {
	Node        string  `json:"node"`
	NodeGroup   string  `json:"nodeGroup"`
	Seconds     float64 `json:"seconds"`
	EvictedPods int     `json:"evictedPods"`
}

// LatePods are pods of one workload, and when they get a node.
type LatePods struct {
	Workload string   `json:"workload"`
	Pods     []string `json:"pods"`
	Seconds  float64  `json:"seconds"`
}

// Cost has a total only if every node has a price.
type Cost struct {
	Nodes         int      `json:"nodes"`
	UnpricedNodes int      `json:"unpricedNodes"`
	Hourly        *float64 `json:"hourly,omitempty"`
	Monthly       *float64 `json:"monthly,omitempty"`
	// HourlyAtLeast and MonthlyAtLeast are for the nodes that have a price.
	HourlyAtLeast  float64 `json:"hourlyAtLeast,omitzero"`
	MonthlyAtLeast float64 `json:"monthlyAtLeast,omitzero"`
	// Range is set where the cloud chooses among types, or between spot and on demand, for nodes that are yet to come.
	Range *CostRange `json:"range,omitempty"`
}

// CostRange is the least and the most that the same nodes may cost.
type CostRange struct {
	Least Rate `json:"least"`
	Most  Rate `json:"most"`
}

// Rate is a cost over time.
type Rate struct {
	Hourly  float64 `json:"hourly"`
	Monthly float64 `json:"monthly"`
}
