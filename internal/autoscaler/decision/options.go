package decision

import (
	"context"
	"reflect"
	"runtime"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// Options mirrors orchestrator.Options, which explains each field.
type Options struct {
	AutoscalerVersion string
	CloudProvider     string

	Expanders       []string
	CustomExpanders map[string]Expander

	MaxNodesTotal      int
	MaxNodesPerScaleUp *int
	MaxCores           *int64
	MaxMemoryGiB       *int64
	MaxGPUs            map[string]int64
	EnforceMinSize     bool
	SalvoScaleUp       bool

	BalanceSimilarNodeGroups                bool
	BalancingLabels, BalancingIgnoredLabels []string
	MemoryDifferenceRatio                   *float64
	AllocatableDifferenceRatio              *float64
	FreeDifferenceRatio                     *float64

	ExpendablePriorityCutoff  *int
	NewPodScaleUpDelay        time.Duration
	AllowedSchedulerNames     []string
	ProvisioningRequests      bool
	DynamicResourceAllocation *bool

	MaxNodeStartupTime     *time.Duration
	OKUnreadyCount         *int
	MaxUnreadyPercentage   *float64
	DisableScaleUpFromZero bool

	ForceDaemonSets                                   bool
	CSINodeAwareScheduling                            bool
	ScaleFromUnschedulable                            bool
	StartupTaints, StartupTaintPrefixes, StatusTaints []string

	ScaleDown ScaleDownOptions

	DisableSkippedGroupSimulation bool
	AllOrNothing                  bool
	Seed                          int64
	Runs                          int

	UntilStable      bool
	NodeBootTime     time.Duration
	PodStartTime     *time.Duration
	ScanInterval     time.Duration
	MaxSimulatedTime time.Duration

	Details bool
	Fixes   bool

	Scheduler *scheduler.Scheduler
	Engine    scheduler.Engine
	Workers   int
}

// Defaults spells out what the zero Options mean.
func Defaults() Options {
	return Options{
		Expanders: []string{"least-waste"}, Engine: scheduler.Fast, Runs: 1, ScanInterval: 10 * time.Second, MaxSimulatedTime: 6 * time.Hour,
		MaxNodesPerScaleUp: new(1000), MaxCores: new(int64(320_000)), MaxMemoryGiB: new(int64(6_400_000)),
		MemoryDifferenceRatio: new(0.015), AllocatableDifferenceRatio: new(0.05), FreeDifferenceRatio: new(0.05),
		ExpendablePriorityCutoff: new(-10), MaxNodeStartupTime: new(15 * time.Minute), OKUnreadyCount: new(3), MaxUnreadyPercentage: new(45.0),
		ScaleDown: scaleDownDefaults(),
	}
}

func (o *Options) provider() releases.Provider {
	return releases.Of(o.AutoscalerVersion).Provider(o.CloudProvider)
}

func defaultsOf(release releases.Release) Options {
	o := Defaults()
	o.DynamicResourceAllocation = new(release.Has(releases.DRAByDefault))
	o.ScaleDown.Cordon = new(release.Has(releases.CordonsByDefault))
	if !release.Has(releases.LeastWasteByDefault) {
		o.Expanders = []string{"random"}
	}
	return o
}

// Complete fills in the defaults, and starts a scheduler if there is none.
func Complete(ctx context.Context, o Options) (_ Options, err error) {
	release, err := releases.Parse(o.AutoscalerVersion)
	if err != nil {
		return o, err
	}
	o.AutoscalerVersion = release.String()
	fillIn(reflect.ValueOf(&o).Elem(), reflect.ValueOf(defaultsOf(release)))
	if o.Engine == scheduler.Reference {
		o.Workers = 1
	} else if o.Workers <= 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	if o.Scheduler == nil {
		o.Scheduler, err = scheduler.New(ctx, scheduler.Options{})
	}
	return o, err
}

// fillIn gives each empty field of a struct the value that the defaults have.
func fillIn(options, defaults reflect.Value) {
	for i := range options.NumField() {
		switch value := options.Field(i); {
		case value.Kind() == reflect.Struct:
			fillIn(value, defaults.Field(i))
		case value.IsZero(), value.Kind() == reflect.Slice && value.Len() == 0:
			value.Set(defaults.Field(i))
		}
	}
}

// tooManyUnready is the health test for the cluster and for each group.
func (o *Options) tooManyUnready(unready, all int) bool {
	return unready > *o.OKUnreadyCount && float64(unready) > *o.MaxUnreadyPercentage/100*float64(all)
}
