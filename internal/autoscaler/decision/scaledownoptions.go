package decision

import (
	"reflect"
	"time"
)

// ScaleDownOptions mirrors orchestrator.ScaleDownOptions, which explains each field.
type ScaleDownOptions struct {
	Disabled        bool
	UnreadyDisabled bool

	NodeGroupDefaults NodeGroupScaleDown
	IgnoreMirrorPods  bool

	EvictSystemPods           bool
	EvictLocalStorage         bool
	EvictCustomControllerPods bool
	MinReplicaCount           int
	SystemPodTimeout          *time.Duration

	DelayAfterAdd     *time.Duration
	DelayAfterDelete  time.Duration
	DelayAfterFailure *time.Duration
	DelayTypeLocal    bool
	RecheckTimeout    *time.Duration
	CandidateTTL      time.Duration

	MinCores     int64
	MinMemoryGiB int64
	MinGPUs      map[string]int64

	MaxParallelism      *int
	MaxDrainParallelism *int
	MaxSoftTaints       *int
	Cordon              *bool
	DelayAfterTaint     *time.Duration
	MaxPodEvictionTime  *time.Duration
}

// NodeGroupScaleDown mirrors orchestrator.NodeGroupScaleDown, which explains each field.
type NodeGroupScaleDown struct {
	UtilizationThreshold    *float64
	GPUUtilizationThreshold *float64
	UnneededTime            *time.Duration
	UnreadyTime             *time.Duration
	IgnoreDaemonSets        *bool
}

func scaleDownDefaults() ScaleDownOptions {
	return ScaleDownOptions{
		NodeGroupDefaults: NodeGroupScaleDown{
			UtilizationThreshold:    new(0.5),
			GPUUtilizationThreshold: new(0.5),
			UnneededTime:            new(10 * time.Minute),
			UnreadyTime:             new(20 * time.Minute),
			IgnoreDaemonSets:        new(false),
		},
		SystemPodTimeout:    new(time.Hour),
		DelayAfterAdd:       new(10 * time.Minute),
		DelayAfterFailure:   new(3 * time.Minute),
		RecheckTimeout:      new(5 * time.Minute),
		MaxParallelism:      new(10),
		MaxDrainParallelism: new(1),
		MaxSoftTaints:       new(10),
		DelayAfterTaint:     new(5 * time.Second),
		MaxPodEvictionTime:  new(2 * time.Minute),
	}
}

// ScaleDownOf is a group's own options, with the flags in the place of those that it lacks.
func (o *Options) ScaleDownOf(group *Group) NodeGroupScaleDown {
	own := group.Info.ScaleDown
	fillIn(reflect.ValueOf(&own).Elem(), reflect.ValueOf(o.ScaleDown.NodeGroupDefaults))
	return own
}
