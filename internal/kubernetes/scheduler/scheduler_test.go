package scheduler

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/latest"
	"k8s.io/kubernetes/pkg/scheduler/metrics"
)

// If a Kubernetes upgrade fails the first case, every run has fallen back to the reference engine.
func TestOnlyAProfileThatFiltersDifferentlyLeavesTheFastEngine(t *testing.T) {
	fitArgs := func(profile *config.KubeSchedulerProfile) *config.NodeResourcesFitArgs {
		for _, plugin := range profile.PluginConfig {
			if args, ok := plugin.Args.(*config.NodeResourcesFitArgs); ok {
				return args
			}
		}
		return nil
	}
	for name, c := range map[string]struct {
		change   func(*config.KubeSchedulerProfile)
		standard bool
	}{
		"default":          {func(*config.KubeSchedulerProfile) {}, true},
		"other scoring":    {func(p *config.KubeSchedulerProfile) { fitArgs(p).ScoringStrategy.Type = config.MostAllocated }, true},
		"ignored resource": {func(p *config.KubeSchedulerProfile) { fitArgs(p).IgnoredResources = []string{"example.com/a"} }, false},
		"filter off":       {func(p *config.KubeSchedulerProfile) { p.Plugins.Filter.Disabled = []config.Plugin{{Name: "NodePorts"}} }, false},
	} {
		configuration, err := latest.Default()
		require.NoError(t, err)
		c.change(&configuration.Profiles[0])
		given := configuration.DeepCopy()
		scheduler, err := New(t.Context(), Options{Config: configuration})
		require.NoError(t, err)
		assert.Equal(t, c.standard, scheduler.standard, name)
		assert.Equal(t, given, configuration, name)
	}
}

func TestTheHostKeepsItsSchedulerMetrics(t *testing.T) {
	metrics.Register()
	hosts := metrics.PluginEvaluationTotal
	initMetricsUnlessHostHas()
	assert.Same(t, hosts, metrics.PluginEvaluationTotal)
}
