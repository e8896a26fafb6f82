package scheduler

import (
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	"k8s.io/kubernetes/pkg/features"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/latest"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"
)

// standardFilters are the plugins that the fast engine knows, in the order in which it expects them.
var standardFilters = slices.Concat(leadingFilters, laterFilters)

// laterFilters are the same in every version of Kubernetes that we build on, and all have a PreFilter.
var laterFilters = []string{
	names.NodeAffinity, names.NodePorts,
	names.NodeResourcesFit, names.VolumeRestrictions, names.NodeVolumeLimits, names.VolumeBinding, names.VolumeZone,
	names.PodTopologySpread, names.InterPodAffinity, names.DynamicResources, names.NodeDeclaredFeatures,
}

// standardGates are the feature gates that change what those plugins do, as the fast engine expects them.
// The gates belong to the host process: we read them and never set them.
var standardGates = map[featuregate.Feature]bool{
	features.PodLevelResources:                      true,
	features.MatchLabelKeysInPodTopologySpread:      true,
	features.NodeInclusionPolicyInPodTopologySpread: true,
	features.TaintTolerationComparisonOperators:     false,
	features.DRANodeAllocatableResources:            false,
}

// simulationProfile adapts a copy of the user's profile to a scheduler that has no API server.
func simulationProfile(options Options, registry frameworkruntime.Registry) (*config.KubeSchedulerProfile, error) {
	configuration := options.Config
	if configuration == nil {
		var err error
		configuration, err = latest.Default()
		if err != nil {
			return nil, fmt.Errorf("default scheduler configuration: %w", err)
		}
	}
	if len(configuration.Profiles) != 1 || configuration.Profiles[0].Plugins == nil {
		return nil, fmt.Errorf("the scheduler configuration must have exactly one profile, with plugins; it has %d", len(configuration.Profiles))
	}
	profile := configuration.Profiles[0].DeepCopy()
	profile.SchedulerName = "scaleupsim" // Keeps our calls apart in the host's scheduler metrics.

	points := profile.Plugins
	mentioned := append(points.Names(), pluginNames(points.MultiPoint.Enabled)...)
	mentioned = append(mentioned, pluginNames(points.MultiPoint.Disabled)...)
	for _, name := range slices.Sorted(maps.Keys(options.Plugins)) {
		if !slices.Contains(mentioned, name) {
			points.MultiPoint.Enabled = append(points.MultiPoint.Enabled, config.Plugin{Name: name})
		}
	}
	// Only devices are reserved. Other plugins would remember a reservation beyond the simulation that made it.
	points.Reserve.Enabled = slices.DeleteFunc(points.Reserve.Enabled, func(p config.Plugin) bool { return p.Name != names.DynamicResources })
	for name := range registry {
		if name != names.DynamicResources {
			points.Reserve.Disabled = append(points.Reserve.Disabled, config.Plugin{Name: name})
		}
	}
	for _, plugin := range profile.PluginConfig {
		if args, ok := plugin.Args.(*config.DynamicResourcesArgs); ok && args.FilterTimeout != nil {
			args.FilterTimeout = &metav1.Duration{} // The answer must not depend on the machine's speed.
		}
	}
	return profile, nil
}

func isStandard(enabled *config.Plugins, profile *config.KubeSchedulerProfile) bool {
	for gate, expected := range standardGates {
		if utilfeature.DefaultFeatureGate.Enabled(gate) != expected {
			return false
		}
	}
	return !slices.ContainsFunc(newerGates, utilfeature.DefaultFeatureGate.Enabled) &&
		slices.Equal(pluginNames(enabled.PreFilter.Enabled), standardPreFilters) &&
		slices.Equal(pluginNames(enabled.Filter.Enabled), standardFilters) &&
		slices.Contains(pluginNames(enabled.Reserve.Enabled), names.DynamicResources) &&
		!slices.ContainsFunc(profile.PluginConfig, changesFiltering)
}

func changesFiltering(plugin config.PluginConfig) bool {
	switch args := plugin.Args.(type) {
	case *config.NodeResourcesFitArgs:
		return len(args.IgnoredResources)+len(args.IgnoredResourceGroups) > 0
	case *config.NodeAffinityArgs:
		return args.AddedAffinity != nil && args.AddedAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil
	case *config.PodTopologySpreadArgs:
		return slices.ContainsFunc(args.DefaultConstraints, func(c v1.TopologySpreadConstraint) bool {
			return c.WhenUnsatisfiable == v1.DoNotSchedule
		})
	}
	return false
}

func pluginNames(plugins []config.Plugin) []string {
	list := make([]string, len(plugins))
	for i, plugin := range plugins {
		list[i] = plugin.Name
	}
	return list
}
