// Package capture writes what a simulation read as one scenario that replays to the same
// result. It is meant for strangers' eyes, so it keeps what scheduling reads and drops the rest.
package capture

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/apis"
	"github.com/scaleupsim/scaleupsim/internal/flags"
	"github.com/scaleupsim/scaleupsim/internal/objects"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
	"github.com/scaleupsim/scaleupsim/internal/scenario"
)

// Format is how a capture is written: as YAML documents, or as a JSON List with one object to a line.
type Format struct {
	head, separator, tail string
	encode                func(json []byte) ([]byte, error)
}

// The formats.
var (
	YAML = Format{head: "# A capture. Replay it with: simulate -f FILE\n", separator: "---\n", encode: yaml.JSONToYAML}
	JSON = Format{
		head: `{"apiVersion":"v1","kind":"List","items":[` + "\n", separator: ",\n", tail: "\n]}\n",
		encode: func(text []byte) ([]byte, error) { return text, nil },
	}
)

// Objects are encoded this many at a time, so that a large cluster is never in memory twice.
const chunk = 1024

// Write captures a store, and the settings of the scenario that was built from it.
func Write(ctx context.Context, w io.Writer, format Format, store *objects.Store, built *scenario.Scenario) error {
	autoscaler, err := settingsOf(built)
	if err != nil {
		return err
	}
	settings, err := runtime.DefaultUnstructuredConverter.ToUnstructured(autoscaler)
	if err != nil {
		return err
	}
	text, err := format.marshal(settings)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "%s%s", format.head, text); err != nil {
		return err
	}
	r := &reducer{store: store, keepServices: built.SchedulerConfigText != nil}
	for entries := range slices.Chunk(withHistory(store.Entries), chunk) {
		texts := make([][]byte, len(entries))
		err := parallel.Each(ctx, 0, len(entries), func(i int) error {
			reduced, err := r.reduce(entries[i])
			if reduced != nil && err == nil {
				texts[i], err = format.marshal(reduced)
			}
			if err != nil {
				return entries[i].Problemf("", "%v", err)
			}
			return nil
		})
		for _, text := range texts {
			if text != nil && err == nil {
				_, err = fmt.Fprintf(w, "%s%s", format.separator, text)
			}
		}
		if err != nil {
			return err
		}
	}
	_, err = io.WriteString(w, format.tail)
	return err
}

func (f Format) marshal(object any) ([]byte, error) {
	text, err := json.Marshal(object, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	return f.encode(text)
}

// withHistory puts before a change the object that it was laid over, from which it takes its identity on replay too.
func withHistory(entries []*objects.Entry) []*objects.Entry {
	var all []*objects.Entry
	var add func(*objects.Entry)
	add = func(entry *objects.Entry) {
		if entry.Replaced != nil && (!entry.Created || entry.Kind == "Job") {
			add(entry.Replaced)
		}
		all = append(all, entry)
	}
	for _, entry := range entries {
		add(entry)
	}
	return all
}

// settingsOf gathers the flags from wherever they came, and fixes the clock, since most timestamps are dropped.
func settingsOf(built *scenario.Scenario) (*apis.Autoscaler, error) {
	settings := &apis.Autoscaler{
		TypeMeta: metav1.TypeMeta{APIVersion: apis.Group + "/" + apis.Version, Kind: "Autoscaler"}, ObjectMeta: metav1.ObjectMeta{Name: "default"},
	}
	args := built.Args
	if now := built.Input.Now; !now.IsZero() {
		args = flags.Overlay(args, []flags.Arg{{Name: "now", Value: now.UTC().Format(time.RFC3339Nano)}})
	}
	for _, arg := range args {
		if arg.Name == "node-group-auto-discovery" { // Only its presence is read.
			arg.Value = "on"
		}
		if arg.Name != "scheduler-config" {
			settings.Spec.Args = append(settings.Spec.Args, arg.String())
		}
	}
	if built.SchedulerConfigText == nil {
		return settings, nil
	}
	var config map[string]any
	if err := yaml.Unmarshal(built.SchedulerConfigText, &config); err != nil {
		return nil, err
	}
	// The rest says how to reach servers, and can hold their keys.
	maps.DeleteFunc(config, func(key string, _ any) bool { return key != "apiVersion" && key != "kind" && key != "profiles" })
	text, err := json.Marshal(config, json.Deterministic(true))
	settings.Spec.SchedulerConfig = &runtime.RawExtension{Raw: text}
	return settings, err
}
