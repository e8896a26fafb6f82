// Package capture writes what a simulation read as one scenario that replays to the same
// result. It is meant to be shared, so it keeps what scheduling and scale-down read, and drops the rest.
package capture

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/scenario"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/report"
)

// Format is how a capture is written: as a List in YAML, or in JSON with one object to a line.
// Either ends in something that a reader misses if the file is cut short.
type Format struct {
	head, separator, tail string
	encode                func(json []byte) ([]byte, error)
}

// The formats.
var (
	YAML = Format{
		head: "# A capture. Replay it with: simulate -f FILE\napiVersion: v1\nitems:\n", tail: "kind: List\n",
		encode: func(text []byte) ([]byte, error) {
			return report.PlainYAML(slices.Concat([]byte("["), text, []byte("]")))
		},
	}
	JSON = Format{
		head: `{"apiVersion":"v1","kind":"List","items":[` + "\n", separator: ",\n", tail: "\n]}\n",
		encode: func(text []byte) ([]byte, error) { return report.PlainJSON(text), nil },
	}
)

// Objects are encoded this many at a time, so that a large cluster is never in memory twice.
const chunk = 1024

// Write captures the objects and the settings of a scenario.
func Write(ctx context.Context, w io.Writer, format Format, built *scenario.Scenario) error {
	store := built.Store
	settings, err := settingsOf(built)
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
	r := &reducer{store: store, keepServices: built.SchedulerConfigText != nil, discovery: built.Found.Discovery}
	r.countingReplicaSets = apiserver.CountingReplicaSets(store)
	r.replicaSetsWithPods = replicaSetsWithPods(store)
	for entries := range slices.Chunk(withReplaced(store.Entries...), chunk) {
		texts := make([][]byte, len(entries))
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for i, entry := range entries {
			workers.Go(func() error {
				reduced, err := r.reduce(entry)
				if reduced != nil && err == nil {
					texts[i], err = format.marshal(reduced)
				}
				if err != nil {
					return entry.Problemf("", "%v", err)
				}
				return nil
			})
		}
		err := cmp.Or(workers.Wait(), ctx.Err())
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

// withReplaced puts before each manifest the object that it was laid over, so that a replay has the same change.
func withReplaced(entries ...*objects.Entry) (all []*objects.Entry) {
	for _, entry := range entries {
		if entry.Replaced != nil && (!entry.FromCluster || objects.TemplateOf(entry.Object) != nil || entry.Custom() != nil) {
			all = append(all, withReplaced(entry.Replaced)...)
		}
		all = append(all, entry)
	}
	return all
}
