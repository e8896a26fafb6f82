// Package report formats a result for people and for programs. For the facts behind a reason, it asks package explain.
package report

import (
	"sync"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

// Document is the result as the command prints it.
type Document struct {
	*run.Outcome
	Added Added `json:"added"`
	// PassedOver counts, by kind, the input's objects that play no part.
	PassedOver map[string]int `json:"passedOver"`
	// Incomplete lists what may have hidden pods or nodes.
	Incomplete []string `json:"incomplete,omitzero"`
	Timings    *Timings `json:"timings,omitempty"`

	input     *decision.Input
	flags     *decision.Options
	explainer *explain.Explainer
	// pending is by name. It is made on first use, which a table seldom has.
	pending func() map[string]*v1.Pod
	names   shortNames
}

// NewDocument works out the facts behind a reason only when a format shows them.
func NewDocument(outcome *run.Outcome) *Document {
	prepared := outcome.Finished.Prepared
	history := outcome.Finished.History
	d := &Document{
		Outcome: outcome, PassedOver: prepared.PassedOver, Incomplete: prepared.Diagnostics.Incomplete(), input: &prepared.Input, flags: history.Last.Flags,
		explainer: explain.New(history), names: prepared.Found.ShortNames(),
	}
	d.pending = sync.OnceValue(func() map[string]*v1.Pod {
		byName := make(map[string]*v1.Pod, outcome.PendingPods)
		for _, pod := range history.Pods.All() {
			byName[kube.Key(pod)] = pod
		}
		return byName
	})
	d.Added = d.added()
	return d
}

// pod is nil unless it is pending.
func (d *Document) pod(name string) *v1.Pod { return d.pending()[name] }

// Timings are wall-clock times.
type Timings struct {
	LoadSeconds     float64 `json:"loadSeconds"`
	SimulateSeconds float64 `json:"simulateSeconds"`
	// ExplainSeconds went on details and fixes.
	ExplainSeconds float64 `json:"explainSeconds"`
}
