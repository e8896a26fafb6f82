// Package flags reads the Cluster Autoscaler's command line, and the few flags
// of ours that shape a simulation, wherever they were written.
package flags

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// Settings is what the flags say.
type Settings struct {
	Options decision.Options
	// Now is zero unless --now was given.
	Now time.Time
	// SchedulerConfig is a path.
	SchedulerConfig string
	// Nodes holds the values of --nodes.
	Nodes []GroupBounds
	// AutoDiscovery holds the values of --node-group-auto-discovery. With any, the autoscaler has more groups than Nodes.
	AutoDiscovery []string
	// Namespace is the autoscaler's --namespace, or empty if that is unknown.
	Namespace string
	// Deployment runs the autoscaler in the simulated cluster. It is empty if none is known to.
	Deployment types.NamespacedName
	// DefaultArch is that of a Cluster API group's template, if nothing else gives one.
	DefaultArch string
	// ExtendedResourceToleration is nil if the platform decides.
	ExtendedResourceToleration *bool
	// NodeGroupLabels are pool labels to look for before the well-known ones.
	NodeGroupLabels []string
	// CapacityQuotas is --capacity-quotas-enabled.
	CapacityQuotas bool
	// KueueFeatureGates holds the values of --kueue-feature-gates, each NAME=BOOL.
	KueueFeatureGates []string

	// Delete holds the values of --delete.
	Delete      []apiserver.Target
	WhatIf      controllers.WhatIf
	Disruptions Disruptions
}

// GroupBounds is a node group's id and its limits.
type GroupBounds struct {
	ID       string
	Min, Max int
}

// New returns the flags, unset, for a command to show and parse. Given turns them back into arguments.
func New() *pflag.FlagSet { return new(Settings).define() }

func (s *Settings) define() *pflag.FlagSet {
	set := pflag.NewFlagSet("simulation", pflag.ContinueOnError)
	o := &s.Options
	defaults := decision.Defaults()
	set.SortFlags = false
	custom := func(name, standard, usage string, parse func(string) error) {
		set.Var(&parsed{parse: parse, standard: standard}, name, usage)
	}

	set.BoolVar(&o.UntilStable, "until-stable", false, "let nodes arrive, pods bind and workloads roll, until the cluster is at rest")
	set.DurationVar(&o.NodeBootTime, "node-boot-time", 0, "how long a new node takes to arrive, with --until-stable")
	custom("pod-start-time", "", "the `DURATION` in which a bound pod becomes ready, with --until-stable (default: its workload's own in the dump)", func(text string) error {
		duration, err := time.ParseDuration(text)
		o.PodStartTime = &duration
		return err
	})
	custom("job-time", "", "each pod of a Job finishes after this `DURATION` (default: never)", s.setJobTime)
	set.DurationVar(&o.MaxSimulatedTime, "max-simulated-time", defaults.MaxSimulatedTime, "when to stop a run that does not come to rest")
	set.IntVar(&o.Runs, "runs", defaults.Runs, "try `N` seeds, and report the median run and the range of all")
	for _, flag := range whatIfFlags {
		custom(flag.name, "", flag.usage, func(text string) error { return flag.parse(s, text) })
	}
	set.BoolVar(&s.WhatIf.CronJobs, "cronjobs", false, "what if each CronJob that is not suspended started one Job")
	set.BoolVar(&o.AllOrNothing, "all-or-nothing", false, "ask for capacity for every pod or for none")
	set.Int64Var(&o.Seed, "seed", 0, "decides what the autoscaler and the scheduler do at random")
	custom("now", "", "the `TIME` of the simulation, in RFC 3339 (default: the newest in the input)", s.setNow)
	custom("engine", string(defaults.Engine), "`ENGINE` that works out fits: fast or reference", s.setEngine)
	set.StringArrayVar(&s.NodeGroupLabels, "node-group-label", nil, "node `LABEL` whose value names the node's group; repeatable")
	set.StringSliceVar(&s.KueueFeatureGates, "kueue-feature-gates", nil, "Kueue's feature gates, as `NAME=BOOL`")
	custom(versionFlag, "", "the autoscaler's `RELEASE`, such as 1.33 (default: its image's tag, or else the newest)", s.setVersion)
	set.StringVar(&s.Namespace, namespaceFlag, "", "the autoscaler's own --namespace: only ConfigMaps in this `NAMESPACE` count")
	custom(deploymentFlag, "", "the Deployment that runs the autoscaler, as `NAMESPACE/NAME`: no loop runs while it has no pod that does", s.setDeployment)
	custom(archFlag, "", "`ARCH` of a Cluster API group's new nodes, if nothing else gives one (default: amd64)", s.setDefaultArch)
	optional(set, "extended-resource-toleration", "new pods tolerate the taints named after their extended resources (default: on EKS, GKE and AKS)", &s.ExtendedResourceToleration)
	putUnder(SimulationHeading, set)

	custom("expander", defaults.Expanders[0], "`CHAIN` of least-waste, most-pods, least-nodes, priority, price and random", s.setExpanders)
	custom("nodes", "", "a node group, as `MIN:MAX:ID`; repeatable", s.addNodeGroup)
	set.StringArrayVar(&s.AutoDiscovery, "node-group-auto-discovery", nil, "with any `SPEC`, pools that --nodes leaves out may grow too")
	set.StringVar(&o.CloudProvider, "cloud-provider", "", "`NAME` of the cloud; it decides the GPU label, the form of --nodes and which groups balance")
	set.DurationVar(&o.ScanInterval, "scan-interval", defaults.ScanInterval, "time between loops, with --until-stable")
	set.IntVar(&o.MaxNodesTotal, "max-nodes-total", 0, "most nodes in the cluster; 0 is no limit")
	o.MaxNodesPerScaleUp = set.Int("max-nodes-per-scaleup", *defaults.MaxNodesPerScaleUp, "most nodes in one scale-up; 0 is no limit")
	custom("cores-total", fmt.Sprint("0:", *defaults.MaxCores), "cores in the cluster, as `MIN:MAX`", boundsInto(&o.ScaleDown.MinCores, &o.MaxCores))
	custom("memory-total", fmt.Sprint("0:", *defaults.MaxMemoryGiB), "GiB of memory in the cluster, as `MIN:MAX`", boundsInto(&o.ScaleDown.MinMemoryGiB, &o.MaxMemoryGiB))
	custom("gpu-total", "", "GPUs of one type in the cluster, as `TYPE:MIN:MAX`; repeatable", s.addGPULimit)
	set.BoolVar(&s.CapacityQuotas, "capacity-quotas-enabled", false, "enforce CapacityQuotas")
	set.BoolVar(&o.EnforceMinSize, "enforce-node-group-min-size", false, "grow groups to their minimum size")
	set.BoolVar(&o.SalvoScaleUp, "salvo-scale-up", false, "go on to further scale-ups in the same loop, for the pods that are left")
	negated(set, "scaleup-simulation-for-skipped-node-groups-enabled", "try the pods that remain on the skipped groups too", &o.DisableSkippedGroupSimulation)

	set.BoolVar(&o.BalanceSimilarNodeGroups, "balance-similar-node-groups", false, "share a scale-up among similar groups")
	set.StringArrayVar(&o.BalancingLabels, "balancing-label", nil, "compare groups by this `LABEL` alone; repeatable")
	set.StringArrayVar(&o.BalancingIgnoredLabels, "balancing-ignore-label", nil, "`LABEL` in which similar groups may differ; repeatable")
	o.MemoryDifferenceRatio = set.Float64("memory-difference-ratio", *defaults.MemoryDifferenceRatio, "how far similar groups' memory capacity may differ")
	o.AllocatableDifferenceRatio = set.Float64("max-allocatable-difference-ratio", *defaults.AllocatableDifferenceRatio, "how far their allocatable resources may differ")
	o.FreeDifferenceRatio = set.Float64("max-free-difference-ratio", *defaults.FreeDifferenceRatio, "how far their free resources may differ")

	o.ExpendablePriorityCutoff = set.Int("expendable-pods-priority-cutoff", *defaults.ExpendablePriorityCutoff, "pods with a lower priority are expendable")
	set.DurationVar(&o.NewPodScaleUpDelay, "new-pod-scale-up-delay", 0, "younger pods are ignored")
	set.StringSliceVar(&o.AllowedSchedulerNames, "allowed-scheduler-names", nil, "ignore the pods of schedulers other than these `NAMES`")
	set.StringVar(&s.SchedulerConfig, "scheduler-config", "", "`FILE` with a KubeSchedulerConfiguration of one profile")
	set.BoolVar(&o.ProvisioningRequests, "enable-provisioning-requests", false, "serve ProvisioningRequests")
	buffers := &s.WhatIf.Buffers
	set.BoolVar(&buffers.Inject, "capacity-buffer-pod-injection-enabled", false, "keep room for the CapacityBuffers that are ready")
	set.BoolVar(&buffers.Controller, "capacity-buffer-controller-enabled", false, "work out a CapacityBuffer's pods from its spec, and not from its status")
	negated(set, "capacity-buffer-pod-dry-run-enabled", "admit a CapacityBuffer's pod as the API server would", &buffers.NoDryRun)
	optional(set, "enable-dynamic-resource-allocation", "plan for the devices that pods claim (default: from release 1.35)", &o.DynamicResourceAllocation)

	o.MaxNodeStartupTime = set.Duration("max-node-startup-time", *defaults.MaxNodeStartupTime, "an unready node that is younger is still starting")
	o.OKUnreadyCount = set.Int("ok-total-unready-count", *defaults.OKUnreadyCount, "this many unready nodes are always tolerated")
	o.MaxUnreadyPercentage = set.Float64("max-total-unready-percentage", *defaults.MaxUnreadyPercentage, "a larger share of unready nodes stops scale-ups")
	negated(set, "scale-up-from-zero", "scale up a cluster that has no ready nodes", &o.DisableScaleUpFromZero)
	set.BoolVar(&o.ForceDaemonSets, "force-ds", false, "add missing DaemonSets to templates copied from nodes")
	set.BoolVar(&o.CSINodeAwareScheduling, "enable-csi-node-aware-scheduling", false, "give new nodes the CSI drivers and attach limits of their template")
	set.BoolVar(&o.ScaleFromUnschedulable, "scale-from-unschedulable", false, "uncordon templates copied from cordoned nodes")
	set.StringArrayVar(&o.StartupTaints, "startup-taint", nil, "taint `KEY` that a node has only while it starts; repeatable")
	set.StringArrayVar(&o.StartupTaintPrefixes, "startup-taint-prefix", nil, "`PREFIX` of such keys; repeatable")
	set.StringArrayVar(&o.StatusTaints, "status-taint", nil, "taint `KEY` that templates leave out; repeatable")
	custom("ignore-taint", "", "older name of --startup-taint `KEY`", func(key string) error { return set.Set("startup-taint", key) })
	putUnder(AutoscalerHeading, set)

	defineScaleDown(set, &o.ScaleDown)
	putUnder(ScaleDownHeading, set)
	set.SetNormalizeFunc(Normalize)
	return set
}

// Normalize accepts the other spellings that the autoscaler accepts.
func Normalize(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	name = strings.ReplaceAll(name, "_", "-")
	if name == "scheduler-config-file" {
		return "scheduler-config"
	}
	return pflag.NormalizedName(name)
}

func (s *Settings) setNow(text string) (err error) {
	s.Now, err = time.Parse(time.RFC3339, text)
	if err != nil {
		return errors.New("want a time such as 2026-01-05T10:00:00Z")
	}
	return nil
}

func (s *Settings) setEngine(name string) error {
	s.Options.Engine = scheduler.Engine(name)
	if s.Options.Engine != scheduler.Fast && s.Options.Engine != scheduler.Reference {
		return errors.New("want fast or reference")
	}
	return nil
}

func (s *Settings) setExpanders(chain string) error {
	s.Options.Expanders = nil
	for name := range strings.SplitSeq(chain, ",") {
		name = strings.TrimSpace(name)
		if !slices.Contains(decision.ExpanderNames, name) && name != "grpc" {
			return fmt.Errorf("unknown expander %q: want %s", name, strings.Join(decision.ExpanderNames, ", "))
		}
		s.Options.Expanders = append(s.Options.Expanders, name)
	}
	return nil
}

func (s *Settings) addNodeGroup(text string) error {
	if parts := strings.SplitN(text, ":", 3); len(parts) == 3 && parts[2] != "" {
		least, errLeast := strconv.ParseUint(parts[0], 10, 31)
		most, errMost := strconv.ParseUint(parts[1], 10, 31)
		if errLeast == nil && errMost == nil && least <= most {
			s.Nodes = append(s.Nodes, GroupBounds{ID: parts[2], Min: int(least), Max: int(most)})
			return nil
		}
	}
	return errors.New("want MIN:MAX:ID, with MIN from 0 to MAX")
}

func (s *Settings) addGPULimit(text string) error {
	gpuType, bounds, _ := strings.Cut(text, ":")
	least, most, err := parseBounds(bounds)
	if err != nil || gpuType == "" {
		return errors.New("want TYPE:MIN:MAX, with MIN from 0 to MAX")
	}
	if s.Options.MaxGPUs == nil {
		s.Options.MaxGPUs = map[string]int64{}
		s.Options.ScaleDown.MinGPUs = map[string]int64{}
	}
	s.Options.MaxGPUs[gpuType] = most
	s.Options.ScaleDown.MinGPUs[gpuType] = least
	return nil
}

func boundsInto(minimum *int64, maximum **int64) func(string) error {
	return func(text string) error {
		least, most, err := parseBounds(text)
		*minimum = least
		*maximum = &most
		return err
	}
}

func parseBounds(text string) (least, most int64, err error) {
	first, second, _ := strings.Cut(text, ":")
	least, errLeast := strconv.ParseInt(first, 10, 64)
	most, errMost := strconv.ParseInt(second, 10, 64)
	if errLeast != nil || errMost != nil || least < 0 || most < least {
		return 0, 0, errors.New("want MIN:MAX, with MIN from 0 to MAX")
	}
	return least, most, nil
}
