// Package report formats a result for people and for programs.
package report

import (
	"context"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/evidence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/scenario"
)

// Document is the result as the command prints it.
type Document struct {
	*scenario.Outcome
	Added Added `json:"added"`
	// PassedOver counts, by kind, the input's objects that play no part.
	PassedOver map[string]int `json:"passedOver"`
	Timings    *Timings       `json:"timings,omitempty"`

	scenario *scenario.Scenario
	witness  evidence.Witness
	pending  map[string]*v1.Pod
}

// Simulate runs a scenario, and keeps what it takes to answer questions about the result.
func Simulate(ctx context.Context, loaded *scenario.Scenario) (*Document, error) {
	ctx, recorder := evidence.Record(ctx)
	outcome, err := loaded.Simulate(ctx)
	if err != nil {
		return nil, err
	}
	d := &Document{Outcome: outcome, PassedOver: loaded.PassedOver, scenario: loaded, witness: recorder.Latest()}
	d.pending = make(map[string]*v1.Pod, outcome.PendingPods)
	for _, pod := range loaded.Input.Cluster.Pods {
		if kube.NodeOf(pod) == "" && !kube.Finished(pod) {
			d.pending[kube.Key(pod)] = pod
		}
	}
	d.Added = d.added()
	return d, nil
}

// AddDetails is for the formats that show every rejection. The others work out only those that they show.
func (d *Document) AddDetails(ctx context.Context) error { return d.witness.AddDetails(ctx) }

// AddFixes looks for changes that would place the stuck pods.
func (d *Document) AddFixes(ctx context.Context) error { return d.addFixes(ctx, nil) }

func (d *Document) addFixes(ctx context.Context, focus func(pod string) bool) error {
	search := evidence.Search{Focus: focus, Pinned: map[string]bool{}}
	for _, job := range d.Jobs {
		search.Pinned[job.Name] = true
	}
	return d.witness.AddFixes(ctx, search)
}

// pod is nil unless it is pending.
func (d *Document) pod(name string) *v1.Pod { return d.pending[name] }

// Timings are wall-clock times.
type Timings struct {
	LoadSeconds     float64 `json:"loadSeconds"`
	SimulateSeconds float64 `json:"simulateSeconds"`
	// ExplainSeconds went on details and fixes.
	ExplainSeconds float64 `json:"explainSeconds"`
}

// JSON writes any value, with equal bytes for equal values and no null lists.
func JSON(w io.Writer, value any) error {
	encoder := jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return json.MarshalEncode(encoder, value, json.Deterministic(true))
}

// YAML writes the same fields as JSON.
func YAML(w io.Writer, value any) error {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	if text, err = yaml.JSONToYAML(text); err != nil {
		return err
	}
	_, err = w.Write(text)
	return err
}
