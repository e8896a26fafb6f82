package capture

import (
	"maps"
	"strings"
	"time"

	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/scheme"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/scenario"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// settingsOf gathers the flags from wherever they came, and fixes the clock, since most timestamps are dropped.
func settingsOf(built *scenario.Scenario) (any, error) {
	var texts []string
	args := built.Args
	if now := built.Input.Now; !now.IsZero() {
		args = flags.Overlay(args, []flags.Arg{{Name: "now", Value: now.UTC().Format(time.RFC3339Nano)}})
	}
	for _, arg := range args {
		// The groups that a cloud's discovery does not find are left out. Cluster API's objects are all kept, so its filter must stay.
		if arg.Name == "node-group-auto-discovery" && !strings.HasPrefix(arg.Value, nodegroups.ClusterAPIDiscovery) {
			arg.Value = "on"
		}
		if arg.Name != "scheduler-config" {
			texts = append(texts, arg.String())
		}
	}

	config, err := shareableSchedulerConfig(built.SchedulerConfigText)
	if err != nil {
		return nil, err
	}

	spec := struct {
		Args            []string       `json:"args,omitempty"`
		SchedulerConfig map[string]any `json:"schedulerConfig,omitzero"`
	}{texts, config}
	annotations := map[string]string{objects.FormatAnnotation: objects.CaptureFormat}
	if len(built.Unrepeatable) > 0 {
		annotations[objects.DiagnosticsAnnotation] = built.Unrepeatable.JSON()
	}
	if apiserver.IsServed(built.Store) {
		annotations[objects.ServedAnnotation] = "true"
	}
	metadata := map[string]any{"name": "default", "annotations": annotations}
	return map[string]any{"apiVersion": apis.Group + "/" + apis.Version, "kind": "Autoscaler", "metadata": metadata, "spec": spec}, nil
}

// shareableSchedulerConfig keeps the profiles. The rest says how to reach servers, and can hold their keys.
func shareableSchedulerConfig(text []byte) (map[string]any, error) {
	var config map[string]any
	if err := yaml.Unmarshal(text, &config); err != nil {
		return nil, err
	}
	maps.DeleteFunc(config, func(key string, _ any) bool { return key != "apiVersion" && key != "kind" && key != "profiles" })

	for _, profile := range objectsIn(config["profiles"]) {
		for _, plugin := range objectsIn(profile["pluginConfig"]) {
			name, _ := plugin["name"].(string)
			if !hasInTreeArgs(name) {
				delete(plugin, "args")
			}
		}
	}
	return config, nil
}

// hasInTreeArgs reports whether Kubernetes defines a plugin's arguments. Any others are free-form, and can hold keys too.
func hasInTreeArgs(plugin string) bool {
	return scheme.Scheme.Recognizes(configv1.SchemeGroupVersion.WithKind(plugin + "Args"))
}

// objectsIn is empty for a value that is no list.
func objectsIn(value any) []map[string]any {
	items, _ := value.([]any)
	var found []map[string]any
	for _, item := range items {
		if object, is := item.(map[string]any); is {
			found = append(found, object)
		}
	}
	return found
}
