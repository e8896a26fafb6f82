// Package report formats a result for people and for programs.
package report

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/scenario"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// Document is the result as the command prints it.
type Document struct {
	*scenario.Outcome
	// PassedOver counts, by kind, the input's objects that play no part.
	PassedOver map[string]int `json:"passedOver"`
	Timings    *Timings       `json:"timings,omitempty"`

	// Input is what was simulated. Reports use it to tell pods by workload.
	Input *orchestrator.Input `json:"-"`
}

// Timings are wall-clock times.
type Timings struct {
	LoadSeconds     float64 `json:"loadSeconds"`
	SimulateSeconds float64 `json:"simulateSeconds"`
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
