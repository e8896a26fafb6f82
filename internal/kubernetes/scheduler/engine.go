// Package scheduler answers three questions on the real kube-scheduler framework: does
// this pod fit, how many new nodes do these pods need, and where would they be bound.
//
// A [Scheduler] holds the framework and lives long. A [Cache] follows one cluster, and hands out a [Snapshot]
// of it to try things on. A [Binder] binds that cluster's pods. None ever writes to an object that it is given.
package scheduler

import "fmt"

// Engine selects how fits are worked out. Both give the same answer.
type Engine string

const (
	// Fast asks the scheduler each question once and counts from there. It is the default.
	Fast Engine = "fast"
	// Reference runs the framework for every pod and node, as the Cluster Autoscaler does.
	Reference Engine = "reference"
)

func (e Engine) validate() error {
	if e != "" && e != Fast && e != Reference {
		return fmt.Errorf("unknown engine %q: want %s or %s", e, Fast, Reference)
	}
	return nil
}
